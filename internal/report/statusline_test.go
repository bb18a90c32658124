package report

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/ledger"
)

func TestStatuslineFollowsTheLedger(t *testing.T) {
	state := sampleState(t, "/web")
	l, now := ledger.In(state), noon()
	expect := func(when, session, want string) {
		t.Helper()
		for range 2 { // the second call starts from the bookmark
			if got := Statusline(l, session, now); got != want {
				t.Errorf("%s: got %q, want %q", when, got, want)
			}
		}
	}
	edit := func(name string, change func([]byte) []byte) {
		t.Helper()
		data, _ := os.ReadFile(filepath.Join(l.Dir, name))
		if err := os.WriteFile(filepath.Join(l.Dir, name), change(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	add := func(text string) {
		edit("2026-03-10.jsonl", func(data []byte) []byte { return append(data, text...) })
	}
	expect("at first", "a", "spillway +8k chars net · 1 rescued")
	expect("at first", "b", "spillway -9k chars net · backed off")
	expect("at first", "", "spillway -9k chars net today")
	expect("named in another field", "view", "spillway 0 chars net")

	add(strings.Repeat("x", 600<<10) + "\n" + `{"v":1,"time":"2026-03-10T02:00:00Z","session":"a","fetch":{"kind":"view",`)
	expect("a line half written", "a", "spillway +8k chars net · 1 rescued")
	add(`"chars":500}}` + "\n")
	expect("that line finished", "a", "spillway +7.5k chars net · 1 rescued")

	now = now.Add(24 * time.Hour)
	record(t, state, ledger.Entry{Time: now, Session: "a", Fetch: &ledger.Fetch{Chars: 500}})
	expect("next day", "a", "spillway +7k chars net · 1 rescued")
	expect("next day", "", "spillway -500 chars net today")

	edit("2026-03-09.jsonl", func(data []byte) []byte {
		return bytes.ReplaceAll(data, []byte(`"host":10000`), []byte(`"host":90000`))
	})
	expect("old entries are not read again", "a", "spillway +7k chars net · 1 rescued")
	edit(bookmarkFile, func(data []byte) []byte { return data[:len(data)/2] })
	expect("a torn bookmark", "a", "spillway +87k chars net · 1 rescued")

	for _, day := range []string{"2026-03-09", "2026-03-10", "2026-03-11"} {
		if err := os.Remove(filepath.Join(l.Dir, day+".jsonl")); err != nil {
			t.Fatal(err)
		}
	}
	expect("after a purge", "a", "spillway 0 chars net")
}

// BenchmarkStatusline compares a ledger of a million entries with one of a dozen.
func BenchmarkStatusline(b *testing.B) {
	small, huge := ledger.In(sampleState(b, "/web")), ledger.In(sampleState(b, "/web"))
	line := `{"v":1,"time":"2026-03-01T02:00:00Z","project":"/home/user/src/app","session":"3f9a1c52-77b0-4e0c-9d55-0123456789ab","saving":{"kind":"view","source":30000,"host":30000,"shown":9000}}` + "\n"
	day := bytes.Repeat([]byte(line), 10_000)
	for i := range 100 {
		if err := os.WriteFile(filepath.Join(huge.Dir, noon().AddDate(0, 0, -2-i).Format(time.DateOnly)+".jsonl"), day, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	timed := func(l ledger.Ledger) time.Duration {
		start := time.Now()
		Statusline(l, "a", noon())
		return time.Since(start)
	}
	timed(small)
	first := timed(huge)
	var few, many time.Duration
	for b.Loop() {
		few, many = few+timed(small), many+timed(huge)
	}
	b.ReportMetric(float64(first.Milliseconds()), "first-ms")
	b.ReportMetric(float64(many.Microseconds())/float64(b.N), "later-µs")
	b.ReportMetric(float64(many)/float64(few), "huge/small")
}
