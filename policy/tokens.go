package policy

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// ParseTokens reads a number of tokens as a person types it: 200000, 200,000, 200k or 1m, in either case.
func ParseTokens(text string) (int64, error) {
	digits, unit := strings.ToLower(strings.TrimSpace(text)), int64(1)
	if rest, ok := strings.CutSuffix(digits, "k"); ok {
		digits, unit = rest, 1_000
	} else if rest, ok := strings.CutSuffix(digits, "m"); ok {
		digits, unit = rest, 1_000_000
	}
	groups := strings.Split(digits, ",")
	count, err := strconv.ParseInt(strings.Join(groups, ""), 10, 64)
	valid := err == nil && count > 0 && count <= math.MaxInt64/unit
	for _, group := range groups[1:] {
		valid = valid && len(group) == 3 // "1,5m" is one and a half million to many, and never 15 million.
	}
	if !valid {
		return 0, fmt.Errorf("%q is not a number of tokens: write a whole number above zero, such as 200000 or 200k", text)
	}
	return count * unit, nil
}
