//go:build unix

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
	"github.com/spillway-hook/spillway/policy"
)

const execName = "local_exec_and_triage"

var pytest = toolstest.Args{"command": "pytest"}

// fakePytest makes "pytest" print a text and end with a status.
func fakePytest(bed *testbed.Bed, output string, status int) {
	bed.Write(".venv/bin/pytest", fmt.Sprintf("#!/bin/sh\ncat '%s'\nexit %d\n", bed.Write("output.txt", output), status))
}

// chatter is a log with one odd line in the middle.
func chatter(lines int, odd string) string {
	var log strings.Builder
	for i := 1; i <= lines; i++ {
		if i == lines/2 {
			log.WriteString(odd + "\n")
		} else {
			fmt.Fprintf(&log, "step %d of the suite went by\n", i)
		}
	}
	return log.String()
}

// murkyLog ends in a failure that no rule can name.
func murkyLog() string {
	var log strings.Builder
	words := strings.Fields("amber birch cedar delta ember flint grove heath inlet jetty knoll larch marsh")
	for i := range 400 {
		if i == 200 {
			log.WriteString("the widget drifted sideways\n")
		}
		fmt.Fprintf(&log, "%s %s %s\n", words[i%13], words[i/13%13], words[i/169])
	}
	return log.String()
}

func useModel(bed *testbed.Bed, url string) {
	bed.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	bed.Setenv("SPILLWAY_LOCAL_BASE_URL", url)
}

func TestFortyLinesComeBackWholeAndMoreAsADigest(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	client := toolstest.Serve(bed)
	const failure = "FAILED tests/test_a.py::test_b - assert 1 == 2"
	fakePytest(bed, chatter(40, failure), 1)
	expect(t, client.Call(execName, pytest), false, "Exit code 1", chatter(40, failure), "![spillway]")

	fakePytest(bed, chatter(3000, failure), 1)
	got := client.Call(execName, pytest)
	expect(t, got, false, "Exit code 1", failure, "of 3,000 lines", "!step 700 ")
	_, rest, _ := strings.Cut(got.Text, "Full output: ")
	if path, _, _ := strings.Cut(rest, "\n"); !saved.IsCopy(path) || bed.Read(path) != chatter(3000, failure) {
		t.Errorf("%q is not the whole output", path)
	}
	var savings []ledger.Saving
	err := ledger.In(policy.StateDir(bed.Getenv)).Scan(time.Time{}, func(e ledger.Entry) { savings = append(savings, *e.Saving) })
	if err != nil || len(savings) != 1 || savings[0].Host != 10_000 || savings[0].Family != "pytest" {
		t.Errorf("the ledger holds %+v, %v", savings, err)
	}
}

func TestShortOutputIsCleanedAndAHugeLineIsNotShort(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	client := toolstest.Serve(bed)
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	fakePytest(bed, "\x1b[31mred\x1b[0m\r\n10%\r100%\ntoken "+token+"\nnaïve \xff\n", 0)
	expect(t, client.Call(execName, pytest), false, "red\n100%\ntoken [redacted]\nnaïve \uFFFD\n")

	fakePytest(bed, strings.Repeat("word ", 400_000)+"\nError: the last line\n", 2)
	got := client.Call(execName, pytest)
	if expect(t, got, false, "Error: the last line", "Full output: "); len(got.Text) > 12_000 {
		t.Errorf("the result has %d bytes", len(got.Text))
	}
}

func TestALongDiffShowsItsStartAndCountsTheRest(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("node_modules/.bin/git", "#!/bin/sh\nseq 100000 105000\n")
	got := toolstest.Serve(bed).Call(execName, toolstest.Args{"command": "git log --oneline"})
	expect(t, got, false, "of 5,001 lines. Full output: ", "100000\n100001\n", "-5001]\n")
}

func TestRefusalsAreErrorsAndRunNothing(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(".venv/bin/pytest", "#!/bin/sh\ntouch '"+bed.Path("ran")+"'\n")
	client := toolstest.Serve(bed)
	for _, args := range []toolstest.Args{
		{"command": "pytest > ran"}, {"command": "pytest -p x"}, {"command": "touch ran"}, {"command": "pytest", "working_dir": ".."},
	} {
		expect(t, client.Call(execName, args), true, "refused: ")
	}
	bed.Write(".claude/settings.local.json", `{"permissions": {"deny": ["Bash(pytest:*)"]}}`)
	expect(t, client.Call(execName, pytest), true, "Bash(pytest:*)", "settings.local.json")
	if _, err := os.Stat(bed.Path("ran")); err == nil {
		t.Error("a refused command ran")
	}
}

func TestATreeEndsWithItsCallOrItsServer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		timeout int
		end     func(*toolstest.Client, toolstest.Pending)
		want    string
	}{
		"timeout":      {4000, func(*toolstest.Client, toolstest.Pending) {}, "Exit code 124: timed out"},
		"cancel":       {600_000, func(_ *toolstest.Client, call toolstest.Pending) { call.Cancel() }, "Exit code 130: cancelled"},
		"end of input": {600_000, func(client *toolstest.Client, _ toolstest.Pending) { client.Close() }, ""},
		"kill -9":      {600_000, func(client *toolstest.Client, _ toolstest.Pending) { client.Kill() }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			// The pause lets a busy server tell its watcher of the tree.
			bed.Write(".venv/bin/pytest", "#!/bin/sh\necho collected 3 items\nsleep 1\nsleep 300 &\necho $! >pid\nwait\n")
			client := toolstest.Serve(bed)
			call := client.Begin(execName, toolstest.Args{"command": "pytest", "timeout_ms": c.timeout})
			var pid int
			agytest.Eventually(t, "the grandchild starts", func() bool {
				text, _ := os.ReadFile(bed.Path("pid"))
				pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
				return pid > 0
			})
			if c.end(client, call); c.want != "" {
				expect(t, call.Wait(), false, c.want, "collected 3 items")
			}
			agytest.Eventually(t, "the grandchild ends", func() bool { return !proc.Alive(pid) })
		})
	}
}

func TestTheLocalModelAddsLinesToADigest(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	fakePytest(bed, murkyLog(), 1)
	useModel(bed, gputest.StartFake(t, gputest.Script{Reply: gputest.PickLines("widget")}).URL)
	expect(t, toolstest.Serve(bed).Call(execName, pytest), false, "the widget drifted sideways", "engine: "+gputest.FakeName)
}

func TestTriageSpillsOverOnlyByChoiceAndWhenTheRulesFail(t *testing.T) {
	t.Parallel()
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	murky := strings.Replace(murkyLog(), "sideways", "sideways with "+token, 1)
	for name, c := range map[string]struct {
		allowed, model bool
		log            string
		ending         agytest.Ending
		turns          int
		want           []string
	}{
		"not allowed":     {log: murky, want: []string{"install --cloud", "engine: rules"}},
		"allowed":         {allowed: true, log: murky, turns: 1, want: []string{"The cloud was used", "the widget drifted", "engine: gemini", "!invented", "!" + token}},
		"cloud fails":     {allowed: true, log: murky, ending: agytest.Crash, turns: 1, want: []string{"No cloud model helped", "Full output"}},
		"rules suffice":   {allowed: true, log: chatter(400, "FAILED a.py::b - assert 0"), want: []string{"assert 0", "!cloud"}},
		"the GPU answers": {allowed: true, model: true, log: murky, want: []string{"the widget drifted", "!cloud"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			fakePytest(bed, c.log, 1)
			agy := agytest.New(t, agytest.Script{Replies: []agytest.Reply{{Text: "201: an invented cause", Ending: c.ending}}})
			bed.Setenv("AGY_BIN_PATH", agy.Path)
			bed.Setenv("SPILLWAY_CLOUD_SPILLOVER", strconv.FormatBool(c.allowed))
			if useModel(bed, "http://"+gputest.FreeAddress(t)); c.model {
				useModel(bed, gputest.StartFake(t, gputest.Script{Reply: gputest.PickLines("widget")}).URL)
			}
			expect(t, toolstest.Serve(bed).Call(execName, pytest), false, c.want...)
			turns := agy.Turns()
			if len(turns) != c.turns || c.turns > 0 && (strings.Contains(turns[0].Prompt, token) || !strings.Contains(turns[0].Model, "flash-low")) {
				t.Errorf("agy took %d turns, want %d redacted ones on flash-low", len(turns), c.turns)
			}
		})
	}
}

func TestTwentyCallsBesideHooksSendOneRequestAtATime(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	fakePytest(bed, murkyLog(), 1)
	bed.Write("lease.go", leaseSource)
	gpu := gputest.StartFake(t, gputest.Script{Reply: func(chat gputest.Chat) gputest.Answer {
		answer := gputest.PickLines("w")(chat)
		answer.Delay = 15 * time.Millisecond
		return answer
	}})
	useModel(bed, gpu.URL)
	bed.Setenv("SPILLWAY_LOCAL_DEADLINE", "20s")
	var source strings.Builder
	source.WriteString("package big\n")
	for i := range 150 {
		fmt.Fprintf(&source, "\nfunc renewLease%d(owner string) {\n%s}\n", i, strings.Repeat("\tprintln(owner)\n", 12))
	}
	big := bed.Write("big.go", source.String())
	transcript := bed.Write("talk.jsonl", `{"type":"user","message":{"role":"user","content":"Why does a renewed lease lose its owner?"}}`+"\n")
	hook := func(id string) {
		event := fmt.Sprintf(`{"session_id":%q,"tool_use_id":%[1]q,"cwd":%q,"transcript_path":%q,"tool_name":"Read","tool_input":{"file_path":%q`,
			id, bed.Project, transcript, big)
		bed.Hook(event + `},"hook_event_name":"PreToolUse"}`)
		bed.Hook(event + `,"limit":1},"hook_event_name":"PostToolUse",` +
			`"tool_response":{"type":"text","file":{"content":"package big","startLine":1,"numLines":1,"totalLines":2251}}}`)
	}
	// A hook that finds the GPU free uses it, so those below really compete.
	hook("first")
	if len(gpu.Chats()) != 1 {
		t.Fatalf("a hook alone sent %d requests", len(gpu.Chats()))
	}
	servers := []*toolstest.Client{toolstest.Serve(bed), toolstest.Serve(bed)}
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() { hook(strconv.Itoa(i)) })
		all.Go(func() {
			tool, args := execName, pytest
			if i%4 < 2 {
				tool, args = scoutName, toolstest.Args{"file_paths": []string{"lease.go"}, "query": "who renews the owner of a lease"}
			}
			expect(t, servers[i%2].Call(tool, args), false, "engine: "+gputest.FakeName)
		})
	}
	all.Wait()
	if gpu.Peak() != 1 || len(gpu.Chats()) < 21 {
		t.Errorf("%d requests, and %d at once", len(gpu.Chats()), gpu.Peak())
	}
}
