//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

// pause makes the test command stop, having seen the draft, until the file "signals/go" exists.
// The function that it returns waits for that moment.
func (d *drafter) pause(t *testing.T) (reached func()) {
	d.Write("signals/started", "")
	d.check(`grep -q 'a + b' "$1" || exit 1; echo yes > signals/started; until [ -e signals/go ]; do sleep 0.05; done`)
	return func() {
		eventually(t, "the test command runs", func() bool { return d.Read("signals/started") == "yes\n" })
		d.Write("signals/started", "")
	}
}

func TestAnInterruptedCheckLeavesTheTarget(t *testing.T) {
	eachWay(t, replies(rightRuby), func(t *testing.T, d *drafter, confined bool) {
		d.Write("old.rb", oldRuby)
		reached := d.pause(t)
		before := d.tree()
		for _, target := range []string{"old.rb", "deep/er/new.rb"} {
			for how, interrupt := range map[string]func(*toolstest.Client, toolstest.Pending){
				"kill -9":   func(server *toolstest.Client, _ toolstest.Pending) { server.Kill() },
				"hang-up":   func(server *toolstest.Client, _ toolstest.Pending) { server.Close() },
				"cancelled": func(_ *toolstest.Client, call toolstest.Pending) { call.Cancel(); call.Wait() },
			} {
				server := toolstest.Serve(d.Bed)
				call := server.Begin(draftTool, addTask(target))
				reached()
				if confined {
					same(t, d.tree(), before)
				}
				interrupt(server, call)
				eventually(t, "the project is as it was after "+how, func() bool { return d.tree() == before })
			}
		}
	})
}

func TestASwapThatNoOneCouldUndoIsUndoneAndReported(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func(*drafter, *toolstest.Client) string{
		"job": func(_ *drafter, running *toolstest.Client) string {
			return running.Call(draftTool, args{"target_file": "other.rb", "spec": "Add."}).Text
		},
		"start":  func(d *drafter, _ *toolstest.Client) string { return d.call("agy_configure_workspace", args{}).Text },
		"doctor": func(d *drafter, _ *toolstest.Client) string { return d.Hook("", "doctor").Stdout },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDrafter(t, replies(rightRuby))
			d.Write("old.rb", oldRuby)
			reached := d.pause(t)
			server := toolstest.Serve(d.Bed)
			call := server.Begin(draftTool, addTask("old.rb"))
			reached()
			if name != "job" { // which would wait its turn
				has(t, next(d, server), "!interrupted draft")
				same(t, d.Read("old.rb"), rightRuby)
			}
			journals, _ := filepath.Glob(filepath.Join(d.Home, ".local/state/spillway/drafts/*/journal.json"))
			if len(journals) != 1 {
				t.Fatalf("journals: %v", journals)
			}
			journal := d.Read(journals[0])
			call.Cancel()
			call.Wait()
			// This is the disk after a power cut.
			d.Write(journals[0], journal)
			d.Write("old.rb", rightRuby)
			has(t, next(d, server), "old.rb still held an interrupted draft")
			same(t, d.Read("old.rb"), oldRuby)
		})
	}
}

func TestAnEditOnTopOfAKilledDraftIsKeptAndReported(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	d.Write("old.rb", oldRuby)
	reached := d.pause(t)
	server := toolstest.Serve(d.Bed)
	server.Begin(draftTool, addTask("old.rb"))
	reached()
	d.Write("old.rb", "# the user's edit\n")
	server.Kill()
	var kept []string
	eventually(t, "a new server reports it", func() bool {
		next := toolstest.Serve(d.Bed)
		defer next.Close()
		kept = regexp.MustCompile(`held before is in (\S+)`).FindStringSubmatch(next.Call("agy_configure_workspace", args{}).Text)
		return kept != nil
	})
	same(t, d.Read(kept[1]), oldRuby)
	same(t, d.Read("old.rb"), "# the user's edit\n")
}

func TestATargetEditedDuringTheCheckIsNotOverwritten(t *testing.T) {
	eachWay(t, replies(rightRuby), func(t *testing.T, d *drafter, confined bool) {
		d.Write("old.rb", oldRuby)
		reached := d.pause(t)
		call := toolstest.Serve(d.Bed).Begin(draftTool, addTask("old.rb"))
		reached()
		d.Write("old.rb", "# the user's edit\n")
		d.Write("signals/go", "")
		result := call.Wait()
		has(t, result.Text, "changed while the draft was being made")
		same(t, d.Read("old.rb"), "# the user's edit\n")
		if !confined {
			same(t, d.Read(regexp.MustCompile(`held before is in (\S+)`).FindStringSubmatch(result.Text)[1]), oldRuby)
		}
	})
}

func TestATargetThatChangesWhileTheModelWritesIsNotOverwritten(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		target string
		change func(d *drafter) error
	}{
		"edited":  {"old.rb", func(d *drafter) error { return os.WriteFile(d.Path("old.rb"), []byte("# edited\n"), 0o644) }},
		"deleted": {"old.rb", func(d *drafter) error { return os.Remove(d.Path("old.rb")) }},
		"created": {"new.rb", func(d *drafter) error { return os.WriteFile(d.Path("new.rb"), nil, 0o644) }},
		"linked":  {"lib/new.rb", func(d *drafter) error { return os.Symlink(d.Home, d.Path("lib")) }},
	} {
		t.Run(name, func(t *testing.T) {
			asked, changed := make(chan struct{}), make(chan struct{})
			d := newDrafter(t, func(gputest.Chat) gputest.Answer {
				close(asked)
				<-changed
				return gputest.Answer{Text: rightRuby}
			})
			d.Write("old.rb", oldRuby)
			call := toolstest.Serve(d.Bed).Begin(draftTool, args{"target_file": test.target, "spec": "Add. Remove legacy."})
			<-asked
			if err := test.change(d); err != nil {
				t.Error(err)
			}
			before := d.tree()
			close(changed)
			has(t, call.Wait().Text, "changed while the draft was being made")
			same(t, d.tree(), before)
		})
	}
}

func TestConcurrentDraftsShareTheGPUAndNeverSeeEachOther(t *testing.T) {
	eachWay(t, func(c gputest.Chat) gputest.Answer {
		if strings.Contains(c.User, "bad") {
			return gputest.Answer{Text: wrongRuby}
		}
		return gputest.Answer{Text: rightRuby}
	}, func(t *testing.T, d *drafter, _ bool) {
		d.check(`! grep -q 'a - b' *.rb`)
		servers := []*toolstest.Client{toolstest.Serve(d.Bed), toolstest.Serve(d.Bed)}
		var calls sync.WaitGroup
		for i := range 8 {
			name := fmt.Sprintf("%s%d.rb", []string{"good", "bad"}[i/2%2], i)
			calls.Go(func() {
				result := servers[i%2].Call(draftTool, addTask(name))
				if _, err := os.Stat(d.Path(name)); (err == nil) != strings.HasPrefix(name, "good") || result.IsError == (err == nil) {
					t.Errorf("%s: %v after %+v", name, err, result)
				}
			})
		}
		calls.Wait()
		if d.model.Peak() != 1 {
			t.Errorf("%d requests at once", d.model.Peak())
		}
	})
}

// A new file's folder is rebuilt inside the sandbox, which must not undo what is hidden or protected there.
func TestConfinedTestsKeepToTheRules(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	d.confine()
	d.Write(".claude/settings.json", `{"permissions":{"deny":["Read(./private.txt)"]}}`)
	d.Write("private.txt", "PRIVATE\n")
	d.Write("public.txt", "PUBLIC\n")
	d.check(`cat public.txt private.txt; echo x >> .claude/settings.json; echo x > "$HOME/outside"; exit 1`)
	before := d.tree()
	has(t, d.call(draftTool, addTask("add.rb")).Text, "PUBLIC", "!PRIVATE")
	if _, err := os.Stat(filepath.Join(d.Home, "outside")); err == nil {
		t.Error("the test wrote outside the workspace")
	}
	same(t, d.tree(), before)
}
