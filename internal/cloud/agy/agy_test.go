package agy

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func setUp(t *testing.T, script agytest.Script) (*agytest.Fake, Client, Turn) {
	fake, dir := agytest.New(t, script), t.TempDir()
	turn := Turn{Prompt: "Where is it?", Model: "gemini-3.8-flash-low", Mode: Plan, Dir: dir, Folders: []string{dir}, Timeout: time.Minute}
	return fake, Client{Path: fake.Path}, turn
}

func replying(replies ...agytest.Reply) agytest.Script { return agytest.Script{Replies: replies} }

func TestOutcomes(t *testing.T) {
	const quoted = `error: RESOURCE_EXHAUSTED (code 429): Individual quota reached. Resets in 2h. AGY_ERROR: {} print timeout after 2s`
	const reset = 2*time.Hour + 26*time.Minute + 13*time.Second
	for name, c := range map[string]struct {
		reply         agytest.Reply
		signedOut     bool
		change        func(*Turn)
		want          Outcome
		text, message string
		resetIn       time.Duration
		denied        []string
	}{
		"success":                  {reply: agytest.Reply{Text: "In db.go\n"}, want: Success, text: "In db.go"},
		"an answer quoting errors": {reply: agytest.Reply{Text: quoted}, want: Success, text: quoted},
		"a retried 429":            {reply: agytest.Reply{Ending: agytest.Retried}, want: Success, text: "OK"},
		"a huge line":              {reply: agytest.Reply{Text: strings.Repeat("é", 300_000)}, want: Success, text: strings.Repeat("é", 300_000)},
		"denied":                   {reply: agytest.Reply{Ending: agytest.Denied}, want: Denied, message: "name the files", denied: []string{"command"}},
		"denied, with text":        {reply: agytest.Reply{Ending: agytest.Denied, Text: "Some"}, want: Success, text: "Some", denied: []string{"command"}},
		"blank":                    {reply: agytest.Reply{Text: " \n"}, want: Empty},
		"timeout in 1.1.28":        {reply: agytest.Reply{Ending: agytest.OldTimeout, Text: "Half"}, want: TimedOut, text: "Half"},
		"timeout in 1.4.11":        {reply: agytest.Reply{Ending: agytest.QuietTimeout}, want: TimedOut},
		"timeout in 1.5.0":         {reply: agytest.Reply{Ending: agytest.Timeout}, want: TimedOut},
		"quota":                    {reply: agytest.Reply{Ending: agytest.Quota}, want: Quota, resetIn: reset},
		"quota in 1.2.2":           {reply: agytest.Reply{Ending: agytest.OldQuota}, want: Quota, resetIn: reset},
		"no credits":               {reply: agytest.Reply{Ending: agytest.NoCredits}, want: Quota},
		"no capacity":              {reply: agytest.Reply{Ending: agytest.NoCapacity}, want: Busy},
		"model error":              {reply: agytest.Reply{Ending: agytest.ModelError, Text: quoted}, want: Failed, text: quoted, message: "Internal error"},
		"crash":                    {reply: agytest.Reply{Ending: agytest.Crash, Text: "Half"}, want: Failed, text: "Half", message: "panic: nil map"},
		"no output":                {reply: agytest.Reply{Ending: agytest.Silent}, want: Empty},
		"hang after the result":    {reply: agytest.Reply{Ending: agytest.Hang}, want: Success, text: "OK"},
		"signed out":               {signedOut: true, want: SignedOut, message: "log in"},
		"unknown model":            {change: func(t *Turn) { t.Model = "x" }, want: UnknownModel, message: "not recognized"},
		"unknown conversation":     {change: func(t *Turn) { t.Conversation = "gone" }, want: Forgotten, text: "OK", message: "silently began"},
		"bad flag":                 {change: func(t *Turn) { t.Mode = "new" }, want: Rejected, message: "-mode"},
		"slash command":            {change: func(t *Turn) { t.Prompt = "/logout" }, want: Failed, message: "slash commands"},
		"too long":                 {change: func(t *Turn) { t.Prompt = strings.Repeat("x", MaxPrompt+1) }, want: Rejected, message: "silently cuts"},
		"our own deadline":         {reply: agytest.Reply{Sleep: time.Minute}, change: func(t *Turn) { t.Timeout = 300 * time.Millisecond }, want: TimedOut},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, client, turn := setUp(t, agytest.Script{SignedOut: c.signedOut, Replies: []agytest.Reply{c.reply}})
			if c.change != nil {
				c.change(&turn)
			}
			r := client.Run(t.Context(), turn)
			if r.Outcome != c.want || r.Text != c.text || r.ResetIn != c.resetIn || !slices.Equal(r.Denied, c.denied) ||
				!strings.Contains(r.Message, c.message) || (r.Message == "") != (c.want == Success) {
				t.Errorf("got %+v", r)
			}
		})
	}
}

// These come from reports of the real program, in shapes that the fake does not produce.
func TestReportedEndings(t *testing.T) {
	for _, c := range []struct {
		result, stderr string
		status         int
		want           Outcome
		resetIn        time.Duration
	}{
		{`{"status":"ERROR","error":"You have exhausted your capacity on this model. Your quota will reset after 161h39m41s."}`, "", 3, Quota, 161*time.Hour + 39*time.Minute + 41*time.Second},
		{"", `AGY_ERROR: {"short_error":"RESOURCE_EXHAUSTED (code 429): Resets in 45s."}`, 3, Quota, 45 * time.Second},
		{`{"status":"ERROR","error":"boom"}`, "attempt 1: RESOURCE_EXHAUSTED\nerror: boom", 1, Failed, 0},
		{`{"status":"ERROR","error":"invalid stream-json input"}`, "", 1, Failed, 0},
		{`{"status":"SUCCESS","response":"Half","finished_reason":"print_timeout"}`, "", 0, TimedOut, 0},
		{`{"status":"SUCCESS","response":"Half","finished_reason":"error"}`, "", 0, Failed, 0},
		{`{"status":"SUCCESS","response":"Fine"}`, "", 3, Failed, 0},
		{`{"status":"WAITING","response":"Shall I?"}`, "", 0, Failed, 0},
		{`{"status":"CANCELED"}`, "", 0, Interrupted, 0},
		{"", "flags provided but not defined: -x\nUsage:", 2, Rejected, 0},
		{`{"status":"SUCCESS","response":"Fine","new_field":[1]}`, "", 0, Success, 0},
	} {
		events := newStream()
		_, _ = events.Write([]byte("a banner\n{\"event\":\"novel\"}\n" + `{"event":"result","result":` + c.result + "}"))
		events.flush()
		if r := events.result(ending{status: c.status, stderr: c.stderr}); r.Outcome != c.want || r.ResetIn != c.resetIn {
			t.Errorf("%s with %q gave %+v", c.result, c.stderr, r)
		}
	}
}

func TestPromptGoesOnStdinAndCountersAddUp(t *testing.T) {
	t.Parallel()
	fake, client, turn := setUp(t, replying(agytest.Reply{Context: 100}, agytest.Reply{Context: 250}))
	turn.Prompt = "line one\n\"two\" <&>"
	first := client.Run(t.Context(), turn)
	turn.Conversation = first.Conversation
	second := client.Run(t.Context(), turn)
	if second.Outcome != Success || second.Conversation != first.Conversation || second.Context != 250 || second.InputSoFar != 350 || second.Turns != 2 {
		t.Errorf("got %+v after %+v", second, first)
	}
	call := fake.Turns()[1]
	if args := strings.Join(call.Args, " "); call.Prompt != turn.Prompt || strings.Contains(args, "line one") ||
		!strings.Contains(args, "--mode plan --add-dir "+turn.Dir) {
		t.Errorf("agy got %q and %q", call.Args, call.Stdin)
	}
}

func TestTheTreeEndsWithTheRun(t *testing.T) {
	t.Parallel()
	fake, client, turn := setUp(t, replying(agytest.Reply{Child: true}, agytest.Reply{Child: true, Sleep: time.Minute}))
	if r := client.Run(t.Context(), turn); r.Outcome != Success {
		t.Errorf("got %+v", r)
	}
	ctx, cancel := context.WithCancel(t.Context())
	results := make(chan Result)
	go func() { results <- client.Run(ctx, turn) }()
	fake.AwaitTurn(2)
	cancel()
	if r := <-results; r.Outcome != Cancelled {
		t.Errorf("got %+v", r)
	}
	for _, call := range fake.Turns() {
		agytest.Eventually(t, "agy and its child to end", func() bool { return !proc.Alive(call.Pid) && !proc.Alive(call.Child) })
	}
}

func TestASignalFromElsewhereIsAnInterruption(t *testing.T) {
	t.Parallel()
	fake, client, turn := setUp(t, replying(agytest.Reply{Sleep: time.Minute}))
	results := make(chan Result, 1)
	go func() { results <- client.Run(t.Context(), turn) }()
	process, _ := os.FindProcess(fake.AwaitTurn(1).Pid)
	if err := process.Signal(os.Interrupt); err != nil {
		t.Skip(err) // Windows cannot send one
	}
	if r := <-results; r.Outcome != Interrupted {
		t.Errorf("got %+v", r)
	}
}

func TestAccountQuestions(t *testing.T) {
	t.Parallel()
	fake, client, _ := setUp(t, agytest.Script{Left: map[string]float64{"gemini-5h": 0.25}})
	if models, err := client.Models(t.Context()); err != nil || !slices.Equal(models, agytest.DefaultModels()) {
		t.Errorf("models: %v, %v", models, err)
	}
	limits, err := client.Usage(t.Context())
	if err != nil || len(limits) != 5 || limits[1].Left != 0.25 || limits[1].Window != FiveHours || limits[1].Reset.IsZero() ||
		limits[1].Pool != PoolGemini || limits[2].Pool != PoolThirdParty || limits[4].Pool != PoolArgon {
		t.Errorf("usage: %+v, %v", limits, err)
	}
	for version, ok := range map[string]bool{"1.1.27": true, "1.10.0": true, "2.0.0-rc1": true, "1.1.9": false, "usage: agy": false} {
		fake.Set(agytest.Script{Version: version, SignedOut: true})
		if _, err := client.Check(t.Context()); (err == nil) != ok {
			t.Errorf("version %s: %v", version, err)
		}
	}
	if _, err := client.Models(t.Context()); !errors.Is(err, ErrSignedOut) {
		t.Errorf("signed out: %v", err)
	}
}

func TestFind(t *testing.T) {
	bed, fake := testbed.New(t), agytest.New(t, agytest.Script{})
	bed.Setenv("PATH", "."+string(os.PathListSeparator)+bed.Temp)
	bed.Write("agy", "#!/bin/sh\n")
	t.Chdir(bed.Project)
	if path, err := Find("", bed.Getenv); !errors.Is(err, ErrNotFound) {
		t.Errorf("found %q in the project (%v)", path, err)
	}
	if _, err := Find(bed.Path("missing"), bed.Getenv); err == nil || !strings.Contains(err.Error(), "cloud.agy_path") {
		t.Errorf("a missing binary gave %v", err)
	}
	bed.Setenv("PATH", filepath.Dir(fake.Path))
	if path, _ := Find("", bed.Getenv); path != fake.Path {
		t.Errorf("found %q on PATH", path)
	}
	installed := bed.Write(filepath.Join(bed.Home, ".local", "bin", filepath.Base(fake.Path)), "#!/bin/sh\n")
	if path, _ := Find("", bed.Getenv); path != installed {
		t.Errorf("found %q, not the install folder's", path)
	}
}

func TestGitSettings(t *testing.T) {
	bed := testbed.New(t)
	settings := filepath.Join(bed.Home, ".gemini", "antigravity-cli", "settings.json")
	for rules, want := range map[string]int{``: 0, `"command(git)"`: 12, `"command(git status)","command(gi)","read_file(git)"`: 2} {
		bed.Write(settings, `{"permissions":{"allow":[`+rules+`]}}`)
		if got := AllowedGitLines(bed.Home); len(got) != want {
			t.Errorf("%s allows %q", rules, got)
		}
	}
	bed.Write("linked/.git", "gitdir: ../.git/worktrees/linked\n")
	bed.Write(".git/worktrees/linked/commondir", "../..\n")
	for line, want := range map[string]bool{"\tworktreeConfig = true\r": true, "worktreeconfig": true, "worktreeConfig = false": false, "# worktreeConfig = true": false} {
		bed.Write(".git/config", "[extensions]\n"+line+"\n")
		if (RepoProblem(bed.Project) != "") != want || (RepoProblem(bed.Path("linked")) != "") != want {
			t.Errorf("%q: got %q", line, RepoProblem(bed.Project))
		}
	}
}

func TestASettingThatACheckoutNeedsIsNoProblem(t *testing.T) {
	for _, gitDir := range []string{".git", ".git/worktrees/linked"} {
		bed := testbed.New(t)
		bed.Write(".git/config", "[extensions]\nworktreeConfig = true\n")
		bed.Write(gitDir+"/config.worktree", "[core]\nsparseCheckout = true\n")
		if problem := RepoProblem(bed.Project); problem != "" {
			t.Errorf("with %s sparse: %s", gitDir, problem)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add(`{"event":"init","conversation_id":"../x"}`+"\n"+`{"event":"result","result":{"status":"SUCCESS","response":"a"}}`, "AGY_ERROR: {", 0)
	f.Add(`{"command":{"name":"usage","data":{"groups":[{"buckets":[{"remaining_fraction":7}]}]}}}`, "quota reached. Resets in 99999999999h", 3)
	f.Add("--flag\tlabel\nslug\tlabel\n", "", 2)
	f.Fuzz(func(t *testing.T, stdout, stderr string, status int) {
		events := newStream()
		_, _ = events.Write([]byte(stdout[:len(stdout)/2]))
		_, _ = events.Write([]byte(stdout[len(stdout)/2:]))
		events.flush()
		r := events.result(ending{status: status, stderr: stderr})
		if r.Outcome == Success && (r.Text == "" || status != 0) || r.ResetIn < 0 || strings.ContainsAny(r.Conversation, `/\`) {
			t.Errorf("got %+v", r)
		}
		limits, _ := parseUsage([]byte(stdout))
		if slices.ContainsFunc(limits, func(l Limit) bool { return l.Left < 0 || l.Left > 1 }) ||
			slices.ContainsFunc(parseModels(stdout), func(slug string) bool { return slug[0] == '-' }) {
			t.Errorf("got %v and %q", limits, parseModels(stdout))
		}
	})
}
