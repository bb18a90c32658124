//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

type args = toolstest.Args

const (
	draftTool = "local_draft_leaf_code"
	// Ruby has no checker here, so these need no toolchain.
	oldRuby   = "def add(a, b)\n  0\nend\n\ndef legacy\n  1\nend\n"
	wrongRuby = "def add(a, b)\n  a - b\nend\n"
	rightRuby = "def add(a, b)\n  a + b\nend\n"
)

// A drafter is a user with a scripted local model, who has allowed the command "check".
type drafter struct {
	*testbed.Bed
	model *gputest.Fake
	bin   string
}

func newDrafter(t *testing.T, reply func(gputest.Chat) gputest.Answer) *drafter {
	t.Parallel()
	d := &drafter{Bed: testbed.New(t), model: gputest.StartFake(t, gputest.Script{Reply: reply})}
	d.bin = filepath.Join(d.Home, "bin")
	d.Setenv("PATH", d.bin)
	d.link("sh", "grep", "sleep", "seq", "cat")
	d.check(`grep -q 'a + b' "$1" || { echo "FAIL: add(2, 1) is not 3"; exit 1; }`)
	d.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	d.Setenv("SPILLWAY_LOCAL_BASE_URL", d.model.URL)
	d.Setenv("SPILLWAY_MCP_ALLOW_COMMANDS", "check")
	d.Setenv("SPILLWAY_MCP_TOOLSETS", "code")
	return d
}

// link puts some of this machine's programs on the user's PATH.
func (d *drafter) link(programs ...string) {
	_ = os.MkdirAll(d.bin, 0o755)
	for _, program := range programs {
		if err := os.Symlink(testbed.Need(d.T, program), filepath.Join(d.bin, program)); err != nil {
			d.T.Fatal(err)
		}
	}
}

func (d *drafter) check(script string) {
	d.Write(filepath.Join(d.bin, "check"), "#!/bin/sh\n"+script+"\n")
}

func (d *drafter) confine() {
	d.link("bwrap")
	if d.Run("", testbed.Need(d.T, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "/bin/sh", "-c", ":").Status != 0 {
		testbed.Need(d.T, "a bubblewrap that works")
	}
}

// eachWay runs a test with the draft swapped in, and with it shown only inside bubblewrap.
func eachWay(t *testing.T, reply func(gputest.Chat) gputest.Answer, test func(t *testing.T, d *drafter, confined bool)) {
	t.Parallel()
	t.Run("swapped", func(t *testing.T) { test(t, newDrafter(t, reply), false) })
	t.Run("confined", func(t *testing.T) {
		d := newDrafter(t, reply)
		d.confine()
		test(t, d, true)
	})
}

func (d *drafter) call(tool string, a args) toolstest.Result {
	return toolstest.Serve(d.Bed).Call(tool, a)
}

func addTask(target string) args {
	return args{"target_file": target, "spec": "add(a, b) gives the sum. Remove legacy.", "test_command": "check " + target}
}

// tree describes every folder and file of the project.
func (d *drafter) tree() string {
	var text strings.Builder
	_ = filepath.WalkDir(d.Project, func(path string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Lstat(path); err == nil && statErr == nil {
			data, _ := os.ReadFile(path)
			text.WriteString(strings.TrimPrefix(path, d.Project) + " " + info.Mode().String() + "\n" + string(data))
		}
		return nil
	})
	return text.String()
}

func replies(codes ...string) func(gputest.Chat) gputest.Answer {
	var texts []string
	for _, code := range codes {
		texts = append(texts, "```\n"+code+"```")
	}
	return gputest.Texts(texts...)
}

func has(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if absent, ok := strings.CutPrefix(want, "!"); ok && strings.Contains(text, absent) || !ok && !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
