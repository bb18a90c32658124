package txt

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Count writes n with a comma between thousands.
func Count[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Short writes n in three figures at most: 950, 12.3k, 4.56M.
func Short(n int64) string {
	value := math.Abs(float64(n))
	if value < 1000 {
		return strconv.FormatInt(n, 10)
	}
	units := "kMGTPE"
	for value /= 1000; value >= 999.5; value /= 1000 {
		units = units[1:]
	}
	return strconv.FormatFloat(math.Copysign(value, float64(n)), 'g', 3, 64) + units[:1]
}

// Plural gives "1 view" or "2,000 views".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Some lists the first few items and counts the rest.
func Some(items []string) string {
	const few = 8
	if len(items) <= few {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
}

// When writes a future time for a reader who may be in another zone: "14:05 UTC (in 2h26m)".
func When(t, now time.Time) string {
	layout, wait := "15:04 MST", t.Sub(now)
	if wait > 20*time.Hour {
		layout = "Mon 2 Jan " + layout
	}
	minutes := int((wait + time.Minute - 1) / time.Minute)
	if minutes < 60 {
		return fmt.Sprintf("%s (in %dm)", t.In(now.Location()).Format(layout), minutes)
	}
	return fmt.Sprintf("%s (in %dh%02dm)", t.In(now.Location()).Format(layout), minutes/60, minutes%60)
}
