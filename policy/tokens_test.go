package policy_test

import (
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/policy"
)

func TestParseTokens(t *testing.T) {
	for text, want := range map[string]int64{"200000": 200_000, "200k": 200_000, "200K": 200_000, "200,000": 200_000, "1m": 1_000_000} {
		if got, err := policy.ParseTokens(text); err != nil || got != want {
			t.Errorf("ParseTokens(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "k", "lots", "0", "-5k", "1.5m", "1,5m", "200kk", "9223372036854775807k"} {
		if _, err := policy.ParseTokens(text); err == nil || !strings.Contains(err.Error(), "200k") {
			t.Errorf("ParseTokens(%q): error %v; want one that shows what to write", text, err)
		}
	}
}
