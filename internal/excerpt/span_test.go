package excerpt

import (
	"math/rand/v2"
	"testing"

	"github.com/spillway-hook/spillway/internal/txt"
)

func TestSpansAndGapsCoverTheWholeOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var spans []Span
		var wanted [40]bool
		for range random.IntN(6) {
			s := Span{1 + random.IntN(39), 1 + random.IntN(39)}
			spans = append(spans, s)
			for n := s.First; n <= s.Last; n++ {
				wanted[n] = true
			}
		}
		whole, merged := Span{5, 30}, Merge(spans)
		for i := 1; i < len(merged); i++ {
			if merged[i].First <= merged[i-1].Last+1 {
				t.Fatalf("Merge(%v) = %v", spans, merged)
			}
		}
		gaps := Gaps(spans, whole)
		for n := 1; n < len(wanted); n++ {
			inGap := false
			for _, gap := range gaps {
				inGap = inGap || gap.First <= n && n <= gap.Last
			}
			if Covers(merged, Span{n, n}) != wanted[n] || inGap != (n >= whole.First && n <= whole.Last && !wanted[n]) {
				t.Fatalf("line %d of %v: merged %v, gaps %v", n, spans, merged, gaps)
			}
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0", 999: "999", 4220: "4,220", -123456: "-123,456", 1000000: "1,000,000"} {
		if got := txt.Count(n); got != want {
			t.Errorf("txt.Count(%d) = %s", n, got)
		}
	}
}

func TestClipKeepsWholeCharacters(t *testing.T) {
	for n, want := range map[int]string{0: "[… 3 chars]", 2: "a[… 2 chars]", 3: "aé[… 1 chars]", 4: "aéb"} {
		if got := Clip("aéb", n); got != want {
			t.Errorf("Clip(%d) = %s", n, got)
		}
	}
}
