//go:build unix

package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func eachShell(t *testing.T, test func(t *testing.T, bed *testbed.Bed, shell string)) {
	for _, name := range []string{"sh", "bash", "zsh"} {
		t.Run(name, func(t *testing.T) {
			bed := testbed.New(t)
			bed.Setenv("PATH", filepath.Dir(testbed.Need(t, "cat"))+":"+filepath.Dir(testbed.Need(t, "grep")))
			test(t, bed, testbed.Need(t, name))
		})
	}
}

func TestLineRunsFromAnAwkwardPath(t *testing.T) {
	eachShell(t, func(t *testing.T, bed *testbed.Bed, shell string) {
		program := bed.Write(`C:\Users\A B/it's $HOME "é" !`+"`x`/spillway-hook", "#!/bin/sh\necho \"$# arguments\"; cat")
		if got := bed.Run("event", shell, "-c", hookLine(preToolUse, "", program)); got != (testbed.Result{Stdout: "0 arguments\nevent"}) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestLineNeverFails(t *testing.T) {
	eachShell(t, func(t *testing.T, bed *testbed.Bed, shell string) {
		bed.Setenv("PATH", bed.Project+":"+bed.Getenv("PATH"))
		for _, content := range []string{"#!/bin/sh\nexit 2", "#!/bin/sh\nkill -9 $$", "#!/no/such/interpreter", "half a download ((("} {
			program := bed.Write(hookProgram, content)
			if err := os.Chmod(program, 0o755); err != nil {
				t.Fatal(err)
			}
			for _, name := range []string{program, hookProgram} {
				if got := bed.Run("{}", shell, "-c", hookLine(preToolUse, "", name)); got.Status != 0 {
					t.Errorf("%q as %s: %+v", content, name, got)
				}
			}
		}
		bed.Setenv("PATH", bed.Home) // not even cat
		for _, event := range []string{sessionStart, preToolUse} {
			if got := bed.Run("{}", shell, "-ec", hookLine(event, "", hookProgram)); got.Status != 0 || got.Stdout != "" {
				t.Errorf("%s with an empty PATH: %+v", event, got)
			}
		}
	})
}

func TestALineThatExitsOneIsUpdatedAndRemoved(t *testing.T) {
	const bare = "if command -v spillway-hook >/dev/null; then spillway-hook || exit 1; else cat >/dev/null; fi"
	for _, old := range []string{bare, "if [ -x '/a b/spillway-hook' ]; then '/a b/spillway-hook' || exit 1; el" + bare} {
		u := newUser(t)
		before := u.files()
		file := `{"hooks":{"PostToolUse":[{"matcher":"Bash|Read","hooks":[{"type":"command","command":` + jsonfile.Quote(old) + `}]}]}}`
		u.Write(sharedFile, file)
		u.run(Uninstall, Options{})
		u.wantFiles(before)

		u.Write(sharedFile, file)
		u.run(Install, Options{})
		u.want(sharedFile, "hooks.PostToolUse.#.hooks.#.command", "[["+jsonfile.Quote(hookLine(postToolUse, "", hookProgram))+"]]")
		if strings.Contains(u.Read(sharedFile), "exit 1") {
			t.Error(u.Read(sharedFile))
		}
	}
}

func TestLineWithoutTheProgramHintsOnce(t *testing.T) {
	eachShell(t, func(t *testing.T, bed *testbed.Bed, shell string) {
		bed.Setenv("CLAUDE_CODE_SESSION_ID", "s")
		for _, program := range []string{hookProgram, bed.Path("gone/spillway-hook")} {
			got := bed.Run(`{"session_id":"s","source":"startup"}`, shell, "-c", hookLine(sessionStart, "", program))
			if !gjson.Valid(got.Stdout) || gjson.Get(got.Stdout, "systemMessage").Str != missingHint || got.Stderr != "" || got.Status != 0 {
				t.Errorf("at the start: %+v", got)
			}
			for payload, event := range map[string]string{
				`{"session_id":"s","source":"compact"}`: sessionStart, `{"session_id":"another host's","source":"startup"}`: sessionStart,
				strings.Repeat("x", 1<<20): postToolUse,
			} {
				if got := bed.Run(payload, shell, "-c", hookLine(event, "", program)); got != (testbed.Result{}) {
					t.Errorf("%s: %+v", event, got)
				}
			}
		}
	})
}

func TestIsOurs(t *testing.T) {
	for line, want := range map[string]bool{
		hookLine(sessionStart, "", hookProgram): true, hookLine(postToolUse, "", "/a b/renamed"): true,
		"spillway-hook": true, "$HOME/go/bin/spillway-hook": true, `"C:\A B\spillway-hook.exe"`: true,
		`C:\Users\A B\spillway-hook.exe`: true, "/usr/bin/mask /bin/spillway-hook": false,
		"spillway-hook stats": false, "my-spillway-hook": false, "/opt/spillway-hook/audit": false,
		"mask | spillway-hook": false, "nice /bin/spillway-hook": false, hookLine(postToolUse, "", hookProgram) + " | mask": false,
	} {
		if got := (settings.Hook{Command: line}).IsOurs(); got != want {
			t.Errorf("IsOurs(%s) = %v", line, got)
		}
	}
}

// FuzzProgramOf checks that the program can be read back from any line that hookLine writes.
func FuzzProgramOf(f *testing.F) {
	for _, program := range []string{hookProgram, "/a b/it's", `C:\x`, "' ]; then '"} {
		f.Add(program)
	}
	f.Fuzz(func(t *testing.T, program string) {
		// No path has a NUL, and settings are UTF-8. The shell parser drops the CR of a CRLF, so such a line is not exact.
		program = strings.ToValidUTF8(strings.NewReplacer("\x00", "", "\r", "").Replace(program), "?")
		hook := settings.Hook{Event: sessionStart, Command: hookLine(sessionStart, "", program)}
		if got, exact := ProgramOf(hook); !hook.IsOurs() || !exact || got != program {
			t.Errorf("ours %v, exact %v, program %q", hook.IsOurs(), exact, got)
		}
	})
}
