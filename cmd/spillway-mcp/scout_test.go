//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
	"github.com/spillway-hook/spillway/policy"
)

func symlink(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func TestScoutAnswersWithNoModel(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	filler := strings.Repeat("var _ = 0\n", 20_000)
	bed.Write("pkg/big.go", "package p\n"+filler+"func findTheMiddle() {}\n"+filler)
	client := toolstest.Serve(bed)
	args := question("findTheMiddle", "big.go", "./big.go")
	args["cwd"] = "pkg"
	got := client.Call(scoutName, args)
	if expect(t, got, false, "pkg/big.go:L20002", "!cloud"); strings.Count(got.Text, "big.go") != 1 {
		t.Errorf("one file was cited twice:\n%s", got.Text)
	}
	expect(t, client.Call(scoutName, question("findTheEnd", "pkg/big.go")), false, "NOT_FOUND_ON_DISK: findTheEnd", "!cloud")
}

func TestScoutSkipsWhatItMayNotOrCannotRead(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const text = "needleName = HIDDEN\n"
	outside := bed.Write(filepath.Join(bed.Home, "notes.txt"), text)
	bed.Write(".env", text)
	bed.Write("private/a.txt", text)
	bed.Write("blob.bin", "\x00"+text)
	bed.Write("open.txt", "needleName = shown\n")
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./private/**)"]}}`)
	symlink(t, ".env", bed.Path("harmless.txt"))
	symlink(t, outside, bed.Path("near.txt"))
	if err := syscall.Mkfifo(bed.Path("pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	client := toolstest.Serve(bed)
	expect(t, client.Call(scoutName, question("needleName", ".env", "harmless.txt", "near.txt", "private/a.txt", "blob.bin", "pipe", "gone\n.txt", "open.txt")),
		false, "!HIDDEN", "needleName = shown", "SKIPPED SECRET FILE: harmless.txt", "near.txt is outside", "Read(./private/**)",
		"blob.bin", "not a regular file", "MISSING FILE: gone .txt")
	expect(t, client.Call(scoutName, question("needleName", outside)), true, "!HIDDEN", "!NOT_FOUND")
	expect(t, client.Call(scoutName, question("needleName", "gone.txt")), false, "MISSING FILE", "!NOT_FOUND")
	for _, cwd := range []string{bed.Home, "private"} {
		args := question("needleName", "notes.txt", "a.txt")
		args["cwd"] = cwd
		expect(t, client.Call(scoutName, args), true, "!HIDDEN")
	}
}

func TestWhatAFolderHidesLeavesNoTrace(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("src/open.go", "package p\nfunc shownName() {}\n")
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./private/**)", "Read(**/alias/*.txt)", "Read(./src/.gitignore)"], "ask": ["Read(*.sql)"]}}`)
	outside := filepath.Dir(bed.Write(filepath.Join(bed.Home, "other/empty.go"), ""))
	symlink(t, outside, bed.Path("src/away"))
	symlink(t, filepath.Join(outside, "a.go"), bed.Path("src/near.go"))
	symlink(t, "../.env", bed.Path("src/harmless.go"))
	symlink(t, "node_modules/real", bed.Path("alias"))
	bed.Write("node_modules/real/b.go", "package p\n")
	client := toolstest.Serve(bed)
	askAll := func() (texts string) {
		for _, paths := range [][]string{nil, {"."}, {"src"}, {"**/*"}, {"*/*.go"}, {"private/*"}, {"src/away/*"}, {"../*"}, {"alias"}} {
			for _, query := range []string{"needleName", "shownName", "which name is the needle"} {
				args := question(query, paths...)
				if paths == nil {
					delete(args, "file_paths")
				}
				texts += client.Call(scoutName, args).Text + "\n"
			}
		}
		return texts
	}
	before := askAll()
	for _, name := range []string{".env", "src/id_rsa", "private/a.go", "src/a.sql", "node_modules/real/a.txt", filepath.Join(outside, "a.go")} {
		bed.Write(name, "package p\nfunc needleName() { shownName() }\n")
	}
	bed.Write("private/large.txt", strings.Repeat("needleName\n", 1<<19))
	bed.Write("src/.gitignore", "open.go\n")
	if after := askAll(); after != before || !strings.HasPrefix(after, "NOT_FOUND_ON_DISK: needleName") || !strings.Contains(after, "src/open.go:L2") {
		t.Errorf("without the hidden files:\n%s\nwith them:\n%s", before, after)
	}
}

func TestScoutSpillsOverOnlyByChoiceAndWhenTheRulesFail(t *testing.T) {
	t.Parallel()
	for _, allowed := range []bool{false, true} {
		bed := testbed.New(t)
		bed.Write("lease.go", leaseSource)
		agy := agytest.New(t, agytest.Script{Replies: []agytest.Reply{{Text: "1-3"}}})
		bed.Setenv("AGY_BIN_PATH", agy.Path)
		bed.Setenv("SPILLWAY_CLOUD_SPILLOVER", strconv.FormatBool(allowed))
		client := toolstest.Serve(bed)
		expect(t, client.Call(scoutName, question("Renew", "lease.go")), false, "lease.go:L", "!cloud")
		expect(t, client.Call(scoutName, question("renewAll", "lease.go")), false, "NOT_FOUND_ON_DISK", "!cloud")
		for _, paths := range [][]string{{"."}, {"*.go"}, {"lease.go", "."}} {
			expect(t, client.Call(scoutName, question("where does randomness spread load", paths...)), false, "!cloud")
		}
		vague := client.Call(scoutName, question("where does randomness spread load", "lease.go"))
		if allowed {
			expect(t, vague, false, "The cloud was used", "func jitter")
		} else {
			expect(t, vague, false, "install --cloud", "!func jitter")
		}
		if got := len(agy.Turns()); got > 1 || (got == 1) != allowed {
			t.Errorf("allowed %t, and agy took %d turns", allowed, got)
		}
	}
}

func TestAHungModelIsWaitedForOnce(t *testing.T) {
	t.Parallel()
	for query, want := range map[string]string{"Renew": "func Renew", "where does the owner spread random load": "lease.go:L"} {
		bed := testbed.New(t)
		bed.Write("lease.go", leaseSource)
		model := gputest.StartFake(t, gputest.Script{Reply: func(gputest.Chat) gputest.Answer { return gputest.Answer{Fault: gputest.Hang} }})
		useModel(bed, model.URL)
		bed.Setenv("SPILLWAY_LOCAL_DEADLINE", "3s")
		bed.Setenv("SPILLWAY_LOCAL_REQUEST_TIMEOUT", "1s")
		client := toolstest.Serve(bed)
		for range 3 {
			got := client.Call(scoutName, question(query, "lease.go"))
			if expect(t, got, false, want); query == "Renew" {
				expect(t, got, false, "!local.request_timeout")
			}
		}
		if asked := len(model.Chats()); asked > 1 {
			t.Errorf("%s: the model was asked %d times", query, asked)
		}
	}
}

func TestAModelIsLoadedOnlyWhenTheRulesHaveNoAnswer(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("lease.go", leaseSource)
	model := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{{Name: gputest.FakeName, Unloaded: true}}, Reply: gputest.PickLines("jitter")})
	useModel(bed, model.URL)
	bed.Setenv("SPILLWAY_LOCAL_MODEL", gputest.FakeName)
	bed.Setenv("SPILLWAY_LOCAL_DEADLINE", "20s")
	client := toolstest.Serve(bed)
	expect(t, client.Call(scoutName, question("Renew", "lease.go")), false, "func Renew", "!func jitter")
	expect(t, client.Call(scoutName, question("where does randomness spread load", "lease.go")), false, "func jitter")
	expect(t, client.Call(scoutName, question("Renew", "lease.go")), false, "func Renew", "func jitter", gputest.FakeName)
}

func TestTheWorkspaceIsTheCallers(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("a.go", "package a\nfunc whichTree() { inMain() }\n")
	tree := filepath.Dir(bed.Write(".claude/worktrees/w/a.go", "package a\nfunc whichTree() { inWorktree() }\n"))
	bed.Write(filepath.Join(tree, ".git"), "gitdir: "+filepath.Dir(bed.Write(".git/worktrees/w/commondir", "../..")))
	if err := state.RecordCaller(policy.StateDir(bed.Getenv), "toolu_1", state.Caller{Dir: tree}, time.Now()); err != nil {
		t.Fatal(err)
	}
	bed.Setenv("AGY_WORKSPACE_ROOT", bed.Project) // as the Node server's users have it
	client := toolstest.Serve(bed)
	from := func(use string) toolstest.Result {
		return client.BeginWithMeta(scoutName, question("whichTree", "a.go"), toolstest.Args{"claudecode/toolUseId": use}).Wait()
	}
	expect(t, from("toolu_1"), false, "inWorktree", "workspace: "+tree+" ")
	expect(t, from("toolu_2"), false, "inMain", "workspace: "+bed.Project+" ")
}
