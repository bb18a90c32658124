package report

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// hostile would act in a terminal or a browser that took it for more than text.
const hostile = "\x1b[2J\u009b\u202e\n\"'><img src=x onerror=alert(1)></table><script>alert(1)</script>%s&amp;"

// noon is in a zone whose day begins ten hours before the ledger's.
func noon() time.Time { return time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("east", 10*3600)) }

func record(t testing.TB, state string, entries ...ledger.Entry) {
	t.Helper()
	for _, e := range entries {
		if e.Time.IsZero() {
			e.Time = noon()
		}
		if err := ledger.In(state).Append(e); err != nil {
			t.Fatal(err)
		}
	}
}

// sampleState has a gain in /app yesterday and a loss in another project today.
func sampleState(t testing.TB, other string) string {
	state, yesterday, early := t.TempDir(), noon().Add(-13*time.Hour), noon().Add(-11*time.Hour)
	record(t, state,
		ledger.Entry{Time: yesterday, Project: "/app", Session: "a", Saving: &ledger.Saving{Kind: ledger.Note, Shown: 400}},
		ledger.Entry{Time: yesterday, Project: "/app", Session: "a", Saving: &ledger.Saving{Kind: ledger.Digest, Source: 38_000_000, Host: 10_000, Shown: 600, Rescued: true}},
		ledger.Entry{Time: yesterday, Project: "/app", Session: "a", Fetch: &ledger.Fetch{Kind: ledger.Digest, Chars: 1000}},
		ledger.Entry{Time: early, Project: other, Session: "b", Saving: &ledger.Saving{Kind: ledger.View, Host: 30_000, Shown: 9000}},
		ledger.Entry{Project: other, Session: "b", Fetch: &ledger.Fetch{Kind: ledger.View, Chars: 30_000, Whole: true}},
		ledger.Entry{Project: other, Session: "b", Backoff: &ledger.Backoff{Kind: ledger.View}},
		ledger.Entry{Fault: &ledger.Fault{Message: "disk full"}},
		ledger.Entry{GPU: &ledger.GPU{Model: other, Caller: ledger.GPUByHook, Outcome: ledger.GPUAnswered, Millis: 500, PromptTokens: 900}},
		ledger.Entry{GPU: &ledger.GPU{Outcome: ledger.GPUMissed, Millis: 3000}},
		ledger.Entry{Cloud: &ledger.Cloud{Step: ledger.Start, Call: "1", Pool: "gemini", Weight: 6}},
		ledger.Entry{Cloud: &ledger.Cloud{Step: ledger.End, Call: "1", Pool: "gemini", Outcome: "success"}},
		ledger.Entry{Cloud: &ledger.Cloud{Step: ledger.Lock, Pool: "claude", Until: noon().Add(time.Hour)}},
	)
	return state
}

func sum(t testing.TB, state string, only Filter) Stats {
	t.Helper()
	s, err := Sum(state, only, policy.Default().Cloud, noon())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func nets(rows []Row) (text string) {
	for _, r := range rows {
		text += fmt.Sprintf("%s=%d ", r.Name, r.Net)
	}
	return text
}

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(got), " ")
	for _, want := range wants {
		if !strings.Contains(flat, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestSumCreditsOnlyWhatTheHostWouldHaveShown(t *testing.T) {
	s := sum(t, sampleState(t, "/web"), Filter{})
	want := Tally{Results: 2, Host: 40_000, Shown: 10_000, Fixed: 400, Fetched: 31_000, Net: -1000, Fetches: 2, Undone: 1, Rescued: 1}
	if s.Total != want || s.NetTokens != (TokenEstimate{-476, -357}) || s.Conversations != 2 {
		t.Errorf("got %+v", s)
	}
	got := nets(s.Days) + nets(s.Projects) + nets(s.Kinds)
	if got != "2026-03-09=8000 2026-03-10=-9000 /app=8000 /web=-9000 digest=8400 note=-400 view=-9000 " {
		t.Errorf("got %s", got)
	}
	wantAll(t, s.Text(), "Net saved -1,000 a loss", "an estimate, at 2.1 to 2.8", "-9k ░░░░░░░", "+8k ██████", "1 failure shown",
		"backed off 1 time. Last on 2026-03-10 in /web", "2 requests, 1 from hooks: 1 answered, 1 too late, 0 failed. 3.5s",
		"1 call, 1 successful, for 6 units. Quota left: 234 of 240", "claude pool is locked until Mar 10 13:00", "1 hook error")
}

func TestRecordsAndFixedCostsAreChargedAndABudgetIsNotCredited(t *testing.T) {
	state := t.TempDir()
	record(t, state,
		ledger.Entry{Session: "a", Saving: &ledger.Saving{Kind: ledger.Note, Shown: 400}},
		ledger.Entry{Saving: &ledger.Saving{Kind: ledger.Note, Family: "server", Shown: 600}},
		ledger.Entry{Session: "a", Compaction: &ledger.Compaction{Tokens: 201_000, Record: 12_000, Budget: 200_000}},
		ledger.Entry{Session: "a", Compaction: &ledger.Compaction{Tokens: 90_000, Record: 9000}},
		ledger.Entry{Session: "b", Host: "copilot", Saving: &ledger.Saving{Kind: ledger.View, Host: 30_000, Shown: 5000}},
	)
	s := sum(t, state, Filter{})
	want := Tally{Results: 1, Host: 30_000, Shown: 27_000, Fixed: 1000, Records: 21_000, Compactions: 2, Net: 3000}
	if s.Total != want || s.Budget != (BudgetUse{1, 200_000, 201_000}) || s.Conversations != 2 {
		t.Errorf("got %+v", s)
	}
	if got := nets(s.Hosts) + nets(s.Kinds); got != "copilot=25000 claude=-22000 view=25000 note=-400 server=-600 record=-21000 " {
		t.Errorf("got %s", got)
	}
	var page strings.Builder
	if err := s.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	wantAll(t, s.Text(), "The host would have shown 30,000", "fixed cost 1,000", "records 21,000 after 2 compactions",
		"copilot 1 30k 5k 0 +25k", "1 compaction under a budget", "due to Claude Code's own setting, and is not in the net")
	wantAll(t, page.String(), "1k of fixed cost and 21k of records", ">copilot<", "1 compaction under a budget")
	wantAll(t, Statusline(ledger.In(state), "a", noon()), "-21.4k chars net · 2 compactions (records cost 21k)")
}

func TestFilter(t *testing.T) {
	state := sampleState(t, "/web")
	for only, want := range map[Filter]int64{{Since: Midnight(noon())}: -9000, {Project: "/app"}: 8000, {Session: "b"}: -9000, {Project: "/ap"}: 0} {
		if got := sum(t, state, only).Total.Net; got != want {
			t.Errorf("%+v: net %d, want %d", only, got, want)
		}
	}
}

func TestAnEmptyLedgerSaysWhatToDo(t *testing.T) {
	state := filepath.Join(t.TempDir(), "absent")
	s := sum(t, state, Filter{})
	var page, data strings.Builder
	if s.WriteHTML(&page) != nil || WriteJSON(&data, s) != nil || strings.Contains(data.String(), "null") {
		t.Errorf("got %s", &data)
	}
	wantAll(t, s.Text(), "spillway-hook doctor")
	wantAll(t, page.String(), "spillway-hook doctor")
	Statusline(ledger.In(state), "a", noon())
	if _, err := os.Stat(state); err == nil {
		t.Error("a report made the state folder")
	}
}

func TestLongTablesStillAddUp(t *testing.T) {
	state := t.TempDir()
	for i := range 100 {
		record(t, state, ledger.Entry{Time: noon().AddDate(0, 0, -i), Project: fmt.Sprint("/p", i), Saving: &ledger.Saving{Kind: ledger.View, Host: 1000}})
	}
	wantAll(t, sum(t, state, Filter{}).Text(), "86 earlier days 86 86k 0 0 +86k", "90 other projects 90 90k 0 0 +90k")
}

func TestLedgerTextStaysText(t *testing.T) {
	state := sampleState(t, hostile)
	record(t, state, ledger.Entry{Host: hostile, Saving: &ledger.Saving{Kind: "\x1b<img>"}})
	s := sum(t, state, Filter{})
	var page, data strings.Builder
	if s.WriteHTML(&page) != nil || WriteJSON(&data, s) != nil {
		t.Fatal("cannot write")
	}
	for _, out := range []string{s.Text(), page.String(), data.String()} {
		if strings.ContainsFunc(out, txt.Controls) || strings.Contains(out, "%!") {
			t.Errorf("not plain text: %q", out)
		}
	}
	if got := page.String(); strings.Contains(got, "<img") || strings.Contains(got, "<script") || strings.Count(got, "</table>") != 4 {
		t.Errorf("markup got into the page:\n%s", got)
	}
	var back Stats
	if err := json.Unmarshal([]byte(data.String()), &back); err != nil || !slices.Equal(back.Projects, s.Projects) {
		t.Errorf("the JSON changed the names: %v, %+v", err, back.Projects)
	}
}

func TestShort(t *testing.T) {
	for n, want := range map[int64]string{0: "0", -999: "-999", 1000: "1k", 12_345: "12.3k", 999_499: "999k", 999_500: "1M", -4_560_000: "-4.56M", math.MinInt64: "-9.22E"} {
		if got := txt.Short(n); got != want {
			t.Errorf("txt.Short(%d) = %s, want %s", n, got, want)
		}
	}
}
