package cloud

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

// A fixture is a user who has allowed spillover, with a fake agy and a clock that moves only when told.
type fixture struct {
	*testbed.Bed
	fake   *agytest.Fake
	policy policy.Cloud
	now    time.Time
	state  string
}

func newFixture(t *testing.T, script agytest.Script) *fixture {
	t.Parallel()
	r := &fixture{Bed: testbed.New(t), fake: agytest.New(t, script), policy: policy.Default().Cloud, now: time.Now().UTC()}
	r.policy.AgyPath, r.policy.Spillover, r.state = r.fake.Path, true, filepath.Join(r.Home, "state")
	return r
}

// governor makes a new one each time, as a restart would.
func (r *fixture) governor() *Governor {
	return New(Config{Policy: r.policy, StateDir: r.state, Getenv: r.Getenv, Env: r.Env, Project: r.Project, Now: func() time.Time { return r.now }})
}

// expect calls a tier, and checks the model that answered or a part of the error.
func (r *fixture) expect(tier, want string) Reply {
	r.T.Helper()
	reply, err := r.governor().Spill(r.T.Context(), tier, "question")
	if err == nil && reply.Model != want || err != nil && !strings.Contains(err.Error(), want) {
		r.T.Errorf("%s: got %q, %v; want %q", tier, reply.Model, err, want)
	}
	return reply
}

func (r *fixture) called(want ...string) {
	r.T.Helper()
	var got []string
	for _, turn := range r.fake.Turns() {
		got = append(got, strings.TrimPrefix(turn.Model, "gemini-"))
	}
	if !slices.Equal(got, want) {
		r.T.Errorf("called %q, want %q", got, want)
	}
}

func (r *fixture) usage() Usage {
	usage, err := ReadUsage(r.state, r.policy, r.now)
	if err != nil {
		r.T.Fatal(err)
	}
	return usage
}

func TestTiersResolveAgainstTheAccount(t *testing.T) {
	r := newFixture(t, agytest.Script{Models: append(agytest.FlashModels(), "gemini-3.10-flash-low")})
	r.expect("flash-low", "gemini-3.10-flash-low")
	r.expect("gemini-3.7-flash-low", "gemini-3.7-flash-low")
	r.expect("gemini-1-flash-medium", "gemini-3.8-flash-medium")
	r.expect("gpt-oss-120b-medium", "gpt-oss-120b-medium")
	r.expect("neon", "use one of argon-high")
	if notes := r.expect("argon-high", "gemini-3.8-flash-high").Notes; len(notes) != 1 || !strings.Contains(notes[0], "no model for argon") {
		t.Errorf("notes: %q", notes)
	}
	if used := r.usage().FiveHours.Used; used != 1+1+1+6+2 {
		t.Errorf("%d units were used", used)
	}
	if questions := len(r.fake.Calls()) - len(r.fake.Turns()); questions != 3 {
		t.Errorf("agy was asked about the account %d times", questions)
	}
}

func TestNewerFamiliesStandInAtTheSameEffort(t *testing.T) {
	r := newFixture(t, agytest.Script{Models: []string{"gemini-4-neon-medium", "gemini-4-carbon-low", "gemini-4-hydrogen-high", "gemini-4-hydrogen-low"}})
	r.expect("argon-medium", "gemini-4-neon-medium")
	if notes := r.expect("argon-low", "gemini-4-carbon-low").Notes; len(notes) != 1 || strings.Count(notes[0], "no model for") != 1 {
		t.Errorf("notes: %q", notes)
	}
	r.expect("flash-low", "gemini-4-hydrogen-low")
	if used := r.usage().FiveHours.Used; used != 4+4+1 {
		t.Errorf("%d units were used", used)
	}
}

func TestAModelThatVanishedOrIsBusyIsSteppedPast(t *testing.T) {
	r := newFixture(t, agytest.Script{})
	r.expect("argon-low", "gemini-4-argon-low")
	r.fake.Set(agytest.Script{Models: agytest.FlashModels(), Replies: []agytest.Reply{{Ending: agytest.NoCapacity}, {}}})
	r.expect("argon-low", "gemini-3.8-flash-medium")
	r.expect("flash-high", "gemini-3.8-flash-high")
	if usage := r.usage(); usage.Locks != nil || usage.Week.Used != 4+1+2 || slices.Contains(r.governor().Account().Models, "gemini-4-argon-low") {
		t.Errorf("usage %+v, account %+v", usage, r.governor().Account())
	}
}

func TestAQuotaErrorLocksItsWholePoolUntilTheReset(t *testing.T) {
	r := newFixture(t, agytest.Script{Exhausted: []string{"argon"}})
	r.expect("argon-high", "gemini-3.8-flash-high")
	r.expect("argon-low", "gemini-3.8-flash-high")
	r.called("4-argon-high", "3.8-flash-high", "3.8-flash-high")

	reset := r.now.Add(2*time.Hour + 26*time.Minute + 13*time.Second)
	r.now = r.now.Add(time.Hour)
	r.fake.Set(agytest.Script{Exhausted: []string{"argon", "flash"}})
	r.expect("argon-high", "one will at "+reset.Format("15:04")+" UTC (in 1h27m)")
	r.expect("flash-low", "(in 2h27m)")
	r.called("4-argon-high", "3.8-flash-high", "3.8-flash-high", "3.8-flash-high")
	if note := LockNote(r.state, r.now); !strings.Contains(note, "argon pool is locked until "+reset.Format("15:04")) || !strings.Contains(note, "gemini pool") {
		t.Errorf("note: %q", note)
	}

	r.fake.Set(agytest.Script{})
	r.now = reset.Add(-time.Second)
	r.expect("argon-low", "(in 1m)")
	r.now = reset
	r.expect("argon-low", "gemini-4-argon-low")
	if err := r.governor().Unlock(t.Context()); err != nil || LockNote(r.state, r.now) != "" {
		t.Errorf("after Unlock: %q, %v", LockNote(r.state, r.now), err)
	}
	r.expect("flash-low", "gemini-3.8-flash-low")
}

func TestOtherOutcomesLockNothing(t *testing.T) {
	r := newFixture(t, agytest.Script{Replies: []agytest.Reply{
		{Text: "The log says RESOURCE_EXHAUSTED: quota reached. Resets in 5h."}, {Ending: agytest.ModelError}, {Ending: agytest.NoCredits},
	}})
	r.expect("flash-high", "gemini-3.8-flash-high")
	r.expect("flash-high", "Internal error")
	r.expect("flash-low", "(in 15m)")
	r.called("3.8-flash-high", "3.8-flash-high", "3.8-flash-low")
}

func TestBudgetsRoll(t *testing.T) {
	r := newFixture(t, agytest.Script{APIKey: true})
	r.policy.FiveHourBudget, r.policy.WeeklyBudget = 7, 9
	r.expect("argon-high", "gemini-4-argon-high")
	r.now = r.now.Add(time.Hour)
	r.expect("argon-high", "gemini-3.8-flash-medium")
	r.expect("flash-low", "5h budget of 7 is left); one will at "+r.now.Add(4*time.Hour).Format("15:04"))
	r.now = r.now.Add(-3 * time.Hour) // a clock that is set back frees nothing
	r.expect("flash-low", "5h budget")
	r.now = r.now.Add(7 * time.Hour)
	r.expect("argon-low", "gemini-3.8-flash-high")
	r.expect("flash-low", "(in 163h00m)")
	r.policy.FiveHourBudget = 0
	r.expect("flash-low", "more than the whole 5h budget")
}

func TestAgysReportLowersTheBudget(t *testing.T) {
	r := newFixture(t, agytest.Script{Left: map[string]float64{"gemini-5h": 0.008, "gemini-argon-wtu-weekly": 0}})
	r.expect("argon-high", "gemini-3.8-flash-high")
	r.expect("flash-low", "agy reports 1% of the 5h quota left")
	if usage := r.usage(); usage.FiveHours.Left != 0 || usage.FiveHours.Used != 2 || !strings.Contains(LockNote(r.state, r.now), "argon") {
		t.Errorf("usage: %+v", usage)
	}
	r.fake.Set(agytest.Script{})
	r.now = r.now.Add(usageLife)
	r.expect("argon-high", "gemini-4-argon-high")
}

func TestArgonSharesGeminisLimitsUnlessItHasItsOwn(t *testing.T) {
	r := newFixture(t, agytest.Script{Models: append(agytest.FlashModels(), "gemini-4-argon-low"), Left: map[string]float64{"gemini-weekly": 0}})
	r.expect("argon-low", "argon pool is out of quota")
	r.called()
}

func TestTheTopTierIsSparedWhenLittleIsLeft(t *testing.T) {
	r := newFixture(t, agytest.Script{})
	err := r.governor().record(r.now, ledger.Cloud{Step: ledger.Start, Pool: agy.PoolGemini, Weight: 170})
	if notes := r.expect("argon-high", "gemini-4-argon-medium").Notes; err != nil || !strings.Contains(notes[0], "under 30%") {
		t.Errorf("notes: %q, %v", notes, err)
	}
}

func TestReservationsNeverRace(t *testing.T) {
	r := newFixture(t, agytest.Script{})
	r.policy.FiveHourBudget = 20
	var granted atomic.Int32
	var callers sync.WaitGroup
	for range 64 {
		callers.Go(func() {
			if _, err := r.governor().reserve(t.Context(), &tierSearch{chain: []model{{"flash-low", "gemini-flash", 1}}}, "test"); err == nil {
				granted.Add(1)
			}
		})
	}
	if callers.Wait(); granted.Load() != 20 {
		t.Errorf("%d calls were let through", granted.Load())
	}
}

func TestNoLedgerNoCall(t *testing.T) {
	r := newFixture(t, agytest.Script{})
	r.Write(filepath.Join(r.state, "ledger"), "a file in the way")
	r.expect("flash-low", "ledger")
	r.called()
}

func TestAnOldOrSignedOutAgyIsNeverPrompted(t *testing.T) {
	r := newFixture(t, agytest.Script{Version: "1.1.9"})
	if r.expect("flash-low", "too old"); len(r.fake.Calls()) != 1 {
		t.Errorf("calls: %+v", r.fake.Calls())
	}
	r.fake.Set(agytest.Script{SignedOut: true})
	r.expect("flash-low", "log in")
}

func TestSpillNeedsConsent(t *testing.T) {
	r := newFixture(t, agytest.Script{})
	for _, c := range []struct {
		enabled, spillover bool
		projects           []string
		want               bool
	}{
		{true, false, nil, false},
		{false, true, nil, false},
		{true, false, []string{r.Project}, false},
		{true, true, []string{r.Project + "le", r.Project[:len(r.Project)-1], r.Path("sub"), ".", ""}, false},
		{true, true, []string{r.Temp, filepath.Dir(r.Project) + "/"}, true},
	} {
		r.policy.Enabled, r.policy.Spillover, r.policy.SpilloverProjects = c.enabled, c.spillover, c.projects
		_, err := r.governor().Spill(t.Context(), "flash-low", "question")
		if errors.Is(err, ErrNoConsent) == c.want || (r.fake.Calls() != nil) != c.want {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func TestSpillRedactsAndShowsAgyNoFiles(t *testing.T) {
	r := newFixture(t, agytest.Script{Replies: []agytest.Reply{{Text: "done", Read: []string{"a.go"}, Write: map[string]string{"b.go": "b"}}}})
	r.Write("a.go", "package a")
	r.Setenv("CLAUDE_PROJECT_DIR", r.Project)
	token := "ghp_" + strings.Repeat("aB3", 12)
	reply, err := r.governor().Spill(t.Context(), "flash-low", "/help with token "+token)
	turn := r.fake.Turns()[0]
	if _, left := os.Stat(turn.Dir); err != nil || reply.Text != "donecannot read a.go" || left == nil ||
		strings.Contains(turn.Stdin, token) || strings.Contains(strings.Join(turn.Env, " "), r.Project) {
		t.Errorf("got %+v, %v from %+v", reply, err, turn)
	}
}

func TestReadingCreatesNothing(t *testing.T) {
	r := newFixture(t, agytest.Script{})
	g := r.governor()
	running, waiting := g.Queue()
	if r.usage().Week.PercentLeft() != 100 || LockNote(r.state, r.now) != "" || running+waiting != 0 || g.Jobs() != nil || g.Account().Models != nil {
		t.Error("a new user has a history")
	}
	if _, err := os.Stat(r.state); err == nil {
		t.Error("the state folder was made")
	}
}
