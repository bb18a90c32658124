package ledger

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func scanAll(t *testing.T, l Ledger, since time.Time) (all []Entry) {
	t.Helper()
	if err := l.Scan(since, func(e Entry) { all = append(all, e) }); err != nil {
		t.Fatal(err)
	}
	return all
}

// The sample is a ledger of format version 1. Writing it again shows that no field was dropped.
func TestFormatVersionOneOpensWhole(t *testing.T) {
	const day = "2026-01-15.jsonl"
	again := Ledger{Dir: t.TempDir()}
	for _, e := range scanAll(t, Ledger{Dir: "testdata"}, time.Time{}) {
		if err := again.Append(e); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(filepath.Join("testdata", day))
	if got, err := os.ReadFile(filepath.Join(again.Dir, day)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	l, now := Ledger{Dir: t.TempDir()}, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	junk := strings.Repeat("x", 3*maxLineBytes) + "\n" + `{"v":2,"time":"2026-03-01T12:00:00Z"}` + "\n" + `{"v":1,"time":"2026-03-`
	if err := os.WriteFile(filepath.Join(l.Dir, "2026-03-01.jsonl"), []byte(junk), 0o600); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for i := range 50 {
		writers.Go(func() {
			if err := l.Append(Entry{Time: now.Add(time.Duration(i) * time.Hour), Fetch: &Fetch{Chars: i}}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if all, recent := scanAll(t, l, time.Time{}), scanAll(t, l, now.Add(40*time.Hour)); len(all) != 50 || len(recent) != 10 {
		t.Errorf("%d entries, %d of them recent", len(all), len(recent))
	}
}
