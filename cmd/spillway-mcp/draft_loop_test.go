//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
)

func TestEachFailureIsFedBackUntilADraftPasses(t *testing.T) {
	script := gputest.Texts("Sure! I will write that.", "def sum(a, b)\n  a + b\nend", wrongRuby, rightRuby)
	eachWay(t, script, func(t *testing.T, d *drafter, confined bool) {
		d.Write("types.rb", "LIMIT = 99\n")
		task := addTask("lib/math/add.rb")
		task["contract"], task["reference_files"] = args{"required_symbols": []string{"add"}}, []string{"types.rb"}
		result := d.call(draftTool, task)
		has(t, result.Text, "Created lib/math/add.rb: 3 lines", "Gates passed: balanced brackets, contract, check lib/math/add.rb",
			"Attempts: 4", "engine: "+gputest.FakeName, "!a + b", "!decision_required")
		if result.IsError || strings.Contains(result.Text, "ran unconfined") == confined {
			t.Errorf("confined = %v, and got %+v", confined, result)
		}
		same(t, d.Read("lib/math/add.rb"), rightRuby)
		chats := d.model.Chats()
		has(t, chats[0].User, "LIMIT = 99", "gives the sum", "must have these names: add")
		has(t, chats[1].User, "conversation, not the file")
		has(t, chats[2].User, "def sum", "required symbol add is missing", "!conversation")
		has(t, chats[3].User, "a - b", "FAIL: add(2, 1) is not 3", "!def sum")
	})
}

func TestRepairsRunOutAndNothingIsLeftBehind(t *testing.T) {
	eachWay(t, replies(wrongRuby), func(t *testing.T, d *drafter, _ bool) {
		d.Write("old.rb", oldRuby)
		d.check(`seq 3000; echo "FAIL: add(2, 1) is not 3"; seq 3000; exit 1`)
		d.Setenv("SPILLWAY_MCP_MAX_REPAIRS", "1")
		before := d.tree()
		for _, target := range []string{"old.rb", "new.rb", "deep/er/new.rb"} {
			result := d.call(draftTool, addTask(target))
			has(t, result.Text, "decision_required: true", "question: ", "attempts: 2", "FAIL: add(2, 1) is not 3", "!\n1500\n")
			same(t, d.tree(), before)
		}
		if chats := d.model.Chats(); len(chats) != 6 || len(chats[1].User) > 4000 {
			t.Errorf("%d requests, the second of %d bytes", len(chats), len(chats[1].User))
		}
	})
}

func TestAQuestionStopsTheLoop(t *testing.T) {
	d := newDrafter(t, gputest.Texts(wrongRuby, "QUESTION: Should add accept strings?"))
	cloud := d.allowCloud(rightRuby)
	has(t, d.call(draftTool, addTask("add.rb")).Text,
		"decision_required: true", "Should add accept strings?", "add.rb was not created", "FAIL: add(2, 1)")
	if len(d.model.Chats()) != 2 || len(cloud.Turns()) > 0 {
		t.Errorf("%d local and %d cloud requests", len(d.model.Chats()), len(cloud.Turns()))
	}
}

func TestACutReplyIsNeverWritten(t *testing.T) {
	d := newDrafter(t, func(gputest.Chat) gputest.Answer { return gputest.Answer{Text: rightRuby, Cut: true} })
	has(t, d.call(draftTool, addTask("add.rb")).Text, "decision_required: true", "cut off at the token limit", "was not created")
}

func TestRewritingKeepsTheFilesForm(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	d.link("git")
	windows := func(text string) string {
		return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	const name = "-$(touch x) [a].rb"
	path := d.Write(name, windows(oldRuby))
	if err := os.Chmod(path, 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(name, d.Path("link.rb")); err != nil {
		t.Fatal(err)
	}
	d.Run("", "git", "init", "-q")
	d.Run("", "git", "add", ".")
	has(t, d.call(draftTool, args{"target_file": "link.rb", "spec": "Add. Remove legacy."}).Text,
		"Updated "+name+": 3 lines", "(+1 -5)", "No longer declared: legacy", "git diff --stat: "+name+" | 6 +-----")
	has(t, d.tree(), "/"+name+" -rwxr-x---\n"+windows(rightRuby), "/link.rb L", "!/x ")
	has(t, d.model.Chats()[0].User, oldRuby)
}

func TestBadArgumentsAreRefusedBeforeTheModelIsAsked(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	d.Write(".claude/settings.json", `{"permissions":{"deny":["Edit(./vendor/**)"]}}`)
	d.Write("logo.png", "\x89PNG\x00")
	d.Write("src/keep.rb", oldRuby)
	if os.Symlink(d.Home, d.Path("out")) != nil || os.Chmod(d.Write("frozen.rb", oldRuby), 0o444) != nil {
		t.Fatal("cannot prepare the project")
	}
	before := d.tree()
	for _, test := range []struct {
		key   string
		value any
		want  string
	}{
		{"target_file", "../a.rb", "outside the workspace"}, {"target_file", "out/a.rb", "outside the workspace"},
		{"target_file", ".env", "secret"}, {"target_file", "vendor/a.rb", "denied"}, {"target_file", ".git/hooks/pre-commit", "what may run"},
		{"target_file", "src", "not a regular file"}, {"target_file", "new/", "names a folder"}, {"target_file", "logo.png", "not text"},
		{"target_file", "frozen.rb", "read-only"}, {"target_file", "src/keep.rb/a.rb", "keep.rb"}, {"spec", " ", "spec is blank"},
		{"test_command", "check a; check b", "test_command: refused"}, {"test_command", "sh x", "test_command: refused"},
		{"contract", `{"requires":["a"]}`, `unknown field "requires"`}, {"contract", "contract.json", "does not exist"},
	} {
		task := addTask("a.rb")
		task[test.key] = test.value
		if result := d.call(draftTool, task); !result.IsError || !strings.Contains(result.Text, test.want) {
			t.Errorf("%s = %v gives %+v, want %q", test.key, test.value, result, test.want)
		}
	}
	if same(t, d.tree(), before); len(d.model.Chats()) > 0 {
		t.Error("the model was asked")
	}
}

func TestClosedReferencesAreNamedAndNotSent(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	d.Write(".env", "PRIVATE=1\n")
	task := addTask("add.rb")
	task["reference_files"] = []string{".env", "gone.rb", d.Write(filepath.Join(d.Home, "notes"), "PRIVATE")}
	has(t, d.call(draftTool, task).Text, "Created add.rb", ".env is a secret", "gone.rb does not exist", "outside the workspace")
	has(t, d.model.Chats()[0].User, "!PRIVATE")
}

func TestNothingRunsOutsideARequiredSandbox(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	d.Write(".claude/settings.json", `{"sandbox":{"enabled":true}}`)
	d.check(": > ran")
	before := d.tree()
	has(t, d.call(draftTool, addTask("add.rb")).Text, "sandbox is on", "was not created")
	same(t, d.tree(), before)
}

func (d *drafter) allowCloud(codes ...string) *agytest.Fake {
	var script agytest.Script
	for _, code := range codes {
		script.Replies = append(script.Replies, agytest.Reply{Text: "```ruby\n" + code + "```"})
	}
	cloud := agytest.New(d.T, script)
	d.Setenv("AGY_BIN_PATH", cloud.Path)
	d.Setenv("SPILLWAY_CLOUD_SPILLOVER", "true")
	return cloud
}

var token = "ghp_" + strings.Repeat("aB3dE6", 6)

func TestSpillover(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*drafter){
		"rejected": func(*drafter) {},
		"offline":  func(d *drafter) { d.Setenv("SPILLWAY_LOCAL_BASE_URL", "http://"+gputest.FreeAddress(d.T)) },
		"oversize": func(d *drafter) { d.Write("api.rb", d.Read("api.rb")+strings.Repeat("# a line of padding\n", 2000)) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDrafter(t, replies(wrongRuby))
			d.Write("api.rb", "TOKEN = '"+token+"'\n")
			prepare(d)
			task := addTask("add.rb")
			task["reference_files"] = []string{"api.rb"}
			cloud := d.allowCloud("KEY = '[redacted]'\n"+rightRuby, rightRuby)

			d.Setenv("SPILLWAY_CLOUD_SPILLOVER", "")
			has(t, d.call(draftTool, task).Text, "install --cloud", "was not created", "!cloud was used")
			if len(cloud.Turns()) > 0 {
				t.Fatal("the cloud was used without consent")
			}

			d.Setenv("SPILLWAY_CLOUD_SPILLOVER", "true")
			result := d.call(draftTool, task)
			has(t, result.Text, "The cloud was used", "Created add.rb", "check add.rb", "flash-high")
			same(t, d.Read("add.rb"), rightRuby)
			if turns := cloud.Turns(); result.IsError || len(turns) != 2 || strings.Contains(turns[0].Prompt+turns[1].Prompt, token) {
				t.Errorf("got %+v after %+v", result, turns)
			}
		})
	}
}

func TestCloudDraftsMeetTheSameGates(t *testing.T) {
	d := newDrafter(t, replies(wrongRuby))
	d.allowCloud("def add(a, b)\n  a * b\nend\n", "def add(a, b)\n  # ... rest of code\nend\n")
	has(t, d.call(draftTool, addTask("add.rb")).Text, "The cloud was used", "decision_required: true", "attempts: 6", "FAIL: add", "leaves code out")
}

func TestAFileWithASecretIsNotRewrittenInTheCloud(t *testing.T) {
	d := newDrafter(t, replies(wrongRuby))
	cloud := d.allowCloud(rightRuby)
	d.Write("add.rb", "TOKEN = '"+token+"'\n")
	has(t, d.call(draftTool, addTask("add.rb")).Text, "The cloud was not asked", "add.rb is unchanged", "!"+token)
	if len(cloud.Turns()) > 0 {
		t.Error("the cloud was used")
	}
}
