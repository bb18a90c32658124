// Package excerpt holds what every kind of shortened text shares: spans of lines, the marks that
// tell Spillway's words from the source's, and the interface through which a model picks lines.
package excerpt

import (
	"cmp"
	"slices"
	"strconv"
)

// A Span is a run of whole lines, counted from 1, with both ends included.
type Span struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// Len is the number of lines in s.
func (s Span) Len() int { return max(0, s.Last-s.First+1) }

// String gives "7" or "7-12".
func (s Span) String() string {
	if s.First == s.Last {
		return strconv.Itoa(s.First)
	}
	return strconv.Itoa(s.First) + "-" + strconv.Itoa(s.Last)
}

// Merge returns the same lines as sorted spans that neither overlap nor touch.
func Merge(spans []Span) []Span {
	sorted := slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	merged := sorted[:0]
	for _, s := range sorted {
		switch n := len(merged); {
		case s.Len() == 0:
		case n > 0 && s.First <= merged[n-1].Last+1:
			merged[n-1].Last = max(merged[n-1].Last, s.Last)
		default:
			merged = append(merged, s)
		}
	}
	return merged
}

// Gaps returns the lines of whole that no span covers.
func Gaps(spans []Span, whole Span) []Span {
	var gaps []Span
	next := whole.First
	for _, s := range Merge(spans) {
		if gap := (Span{next, min(s.First-1, whole.Last)}); gap.Len() > 0 {
			gaps = append(gaps, gap)
		}
		next = max(next, s.Last+1)
	}
	if next <= whole.Last {
		gaps = append(gaps, Span{next, whole.Last})
	}
	return gaps
}

// Covers reports whether every line of s is in one of the spans.
func Covers(spans []Span, s Span) bool { return len(Gaps(spans, s)) == 0 }
