package cloud

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/policy"
)

const workerVariable = "GOVERNOR_TEST_WORKER"

// A worker is another process that calls random tiers until the shared clock reaches End.
type worker struct {
	Policy       policy.Cloud
	State, Clock string
	Seed         uint64
	End          time.Time
}

func TestMain(m *testing.M) {
	var w worker
	if json.Unmarshal([]byte(os.Getenv(workerVariable)), &w) != nil {
		os.Exit(m.Run())
	}
	now := func() time.Time { now, _ := disk.Load[time.Time](w.Clock); return now }
	g := New(Config{Policy: w.Policy, StateDir: w.State, Getenv: os.Getenv, Now: now})
	random, tick := rand.New(rand.NewPCG(w.Seed, 0)), flock.New(w.Clock+".lock")
	tiers := w.Policy.Chain[:slices.Index(w.Policy.Chain, "flash-low")+1] // the account has no model below it
	for now().Before(w.End) {
		_, err := g.Spill(context.Background(), tiers[random.IntN(len(tiers))], "question")
		if err != nil && !strings.Contains(err.Error(), "one will at") {
			fmt.Println(err)
			os.Exit(1)
		}
		if random.IntN(6) == 0 && tick.Lock() == nil { // so calls come in bursts
			_ = disk.Store(w.Clock, now().Add(time.Duration(random.IntN(8*60))*time.Minute))
			_ = tick.Unlock()
		}
	}
}

func (r *fixture) startWorker(seed uint64, end time.Time) *exec.Cmd {
	clock := filepath.Join(r.Home, "clock")
	if _, err := disk.Load[time.Time](clock); err != nil {
		_ = disk.Store(clock, r.now) // a worker with no clock never ends, which fails the test
	}
	config, _ := json.Marshal(worker{Policy: r.policy, State: r.state, Clock: clock, Seed: seed, End: end})
	self, _ := os.Executable()
	cmd := r.Command(self)
	cmd.Env, cmd.Stdout = append(slices.Clone(cmd.Env), workerVariable+"="+string(config)), r.T.Output()
	if err := cmd.Start(); err != nil {
		r.T.Fatal(err)
	}
	return cmd
}

func TestARefusalGivesATimeWhenTheLockHasJustEnded(t *testing.T) {
	r := newFixture(t, agytest.Script{APIKey: true, Replies: []agytest.Reply{{Ending: agytest.Quota, ResetIn: "1s"}}})
	hurried := func() time.Time {
		r.now = r.now.Add(time.Minute)
		return r.now
	}
	g := New(Config{Policy: r.policy, StateDir: r.state, Getenv: r.Getenv, Env: r.Env, Now: hurried})
	if _, err := g.Spill(t.Context(), "flash-low", "question"); err == nil || !strings.Contains(err.Error(), "one will at") {
		t.Error(err)
	}
}

func TestAWeekOfCallsFromSeveralProcesses(t *testing.T) {
	replies := make([]agytest.Reply, 60)
	for i := 5; i < len(replies)-1; i += 9 {
		replies[i] = agytest.Reply{Ending: agytest.Quota, ResetIn: fmt.Sprintf("%dh30m", 2+i%7)}
	}
	r := newFixture(t, agytest.Script{APIKey: true, Replies: replies})
	r.policy.FiveHourBudget, r.policy.WeeklyBudget, r.policy.Concurrency = 12, 160, 4
	var workers []*exec.Cmd
	for seed := range uint64(4) {
		workers = append(workers, r.startWorker(seed, r.now.Add(week+24*time.Hour)))
	}
	for _, w := range workers {
		if err := w.Wait(); err != nil {
			t.Error(err)
		}
	}

	// The audit shares no code with quotaState. It replays the ledger in the order written.
	var spent []ledger.Entry
	var models []string
	locks, peak := map[string]time.Time{}, map[time.Duration]int{}
	err := ledger.In(r.state).Scan(time.Time{}, func(e ledger.Entry) {
		switch c := e.Cloud; {
		case c.Step == ledger.Lock && c.Until.After(locks[c.Pool]):
			locks[c.Pool] = c.Until
		case c.Step == ledger.End && c.Weight < 0:
			spent = slices.DeleteFunc(spent, func(s ledger.Entry) bool { return s.Cloud.Call == c.Call })
		case c.Step == ledger.Start:
			if e.Time.Before(locks[agy.Pool(c.Model)]) {
				t.Errorf("%s was called at %s, in a lock until %s", c.Model, e.Time, locks[c.Pool])
			}
			spent, models = append(spent, e), append(models, c.Model)
		}
	})
	for _, window := range []time.Duration{5 * time.Hour, week} {
		for _, last := range spent {
			sum := 0
			for _, s := range spent {
				if age := last.Time.Sub(s.Time); age >= 0 && age < window {
					sum += s.Cloud.Weight
				}
			}
			peak[window] = max(peak[window], sum)
		}
	}
	t.Logf("%d calls, %d pools locked, peaks %v", len(models), len(locks), peak)
	if err != nil || peak[5*time.Hour] > 12 || peak[week] > 160 {
		t.Errorf("a budget was overspent, or the ledger is unreadable (%v)", err)
	}
	if peak[5*time.Hour] < 11 || peak[week] < 150 || len(locks) == 0 {
		t.Error("the week was too quiet to prove anything")
	}
	var seen []string
	for _, turn := range r.fake.Turns() {
		seen = append(seen, turn.Model)
	}
	if slices.Sort(models); !slices.Equal(models, slices.Sorted(slices.Values(seen))) {
		t.Errorf("the ledger has %d calls, but agy had %d", len(models), len(seen))
	}
}

func TestKillsLeaveALedgerThatOpensAndAQueueThatMoves(t *testing.T) {
	r := newFixture(t, agytest.Script{APIKey: true, Replies: []agytest.Reply{{Child: true, Sleep: 10 * time.Millisecond}}})
	r.policy.FiveHourBudget, r.policy.WeeklyBudget = 1e6, 1e6
	random := rand.New(rand.NewPCG(1, 2))
	for round := range uint64(12) {
		turns := len(r.fake.Turns())
		victims := []*exec.Cmd{r.startWorker(round, r.now.AddDate(1, 0, 0)), r.startWorker(round+100, r.now.AddDate(1, 0, 0))}
		r.fake.AwaitTurn(turns + 1) // the queue has moved since the last kills
		for _, victim := range victims {
			time.Sleep(time.Duration(random.IntN(40_000)) * time.Microsecond)
			_ = victim.Process.Kill()
			_ = victim.Wait()
		}
	}
	for _, turn := range r.fake.Turns() {
		agytest.Eventually(t, "agy and its child to end", func() bool { return !proc.Alive(turn.Pid) && !proc.Alive(turn.Child) })
	}
	starts := 0
	err := ledger.In(r.state).Scan(time.Time{}, func(e ledger.Entry) {
		if e.Cloud.Step == ledger.Start {
			starts++
		}
	})
	if running, waiting := r.governor().Queue(); err != nil || starts < len(r.fake.Turns()) || running+waiting != 0 {
		t.Errorf("%d of %d calls are in the ledger (%v); %d run and %d wait", starts, len(r.fake.Turns()), err, running, waiting)
	}
}

func TestOneAtATimeInOrderOfArrival(t *testing.T) {
	r := newFixture(t, agytest.Script{})
	gate := r.Path("gate")
	r.fake.Set(agytest.Script{Replies: []agytest.Reply{{Await: gate}}})
	var callers sync.WaitGroup
	for i := range 4 {
		callers.Go(func() { _, _ = r.governor().Spill(t.Context(), "flash-low", fmt.Sprint("number ", i)) })
		r.fake.AwaitTurn(1)
		agytest.Eventually(t, "the call to queue", func() bool { running, waiting := r.governor().Queue(); return running == 1 && waiting == i })
		time.Sleep(2 * time.Millisecond) // tickets are timed to the millisecond
	}
	r.Write(gate, "")
	callers.Wait()
	for i, turn := range r.fake.Turns() {
		if turn.Overlapped || !strings.HasSuffix(turn.Prompt, fmt.Sprint(i)) {
			t.Errorf("turn %d: %q, overlapped %v", i, turn.Prompt, turn.Overlapped)
		}
	}
	r.called("3.8-flash-low", "3.8-flash-low", "3.8-flash-low", "3.8-flash-low")
}
