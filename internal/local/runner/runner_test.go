//go:build unix

package runner

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func run(t *testing.T, r Runner, line string, o Options) Result {
	t.Helper()
	c, err := r.Allow(r.Workspace.Root, line)
	if err != nil {
		t.Fatal(err)
	}
	result, err := r.Run(t.Context(), c, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestStreamsKeepTheirOrderAndArgumentsStayText(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("node_modules/.bin/jest", "#!/bin/sh\necho one; echo two >&2; printf '%s\\n' \"$@\"; cat; exit 3\n")
	got := run(t, runnerIn(t, bed), `npx jest '$(touch x); y'`, Options{})
	if string(got.Output) != "one\ntwo\n$(touch x); y\n" || got.Status != 3 {
		t.Errorf("got %d, %q", got.Status, got.Output)
	}
}

func TestTheProjectsProgramsLeadPath(t *testing.T) {
	bed := testbed.New(t)
	for _, dir := range []string{"api/.venv/bin", ".venv/bin", "node_modules/.bin", "env/bin", "stored"} {
		bed.Write(dir+"/pytest", "#!/bin/sh\n")
	}
	bed.Setenv("PATH", "/usr/bin:.:")
	r := runnerIn(t, bed)
	r.Workspace.Stored.Path = []string{"stored"}
	got := strings.ReplaceAll(r.searchPath(bed.Path("api")), bed.Project+"/", "")
	if want := "api/.venv/bin:.venv/bin:node_modules/.bin:stored:/usr/bin"; got != want {
		t.Errorf("PATH = %s, want %s", got, want)
	}
}

func TestAStoredVariableThatHijacksIsStillNotPassed(t *testing.T) {
	bed := testbed.New(t)
	bed.Setenv("SPILLWAY_LOCAL_API_KEY", "key")
	bed.Write(".venv/bin/pytest", "#!/bin/sh\necho \"$MODE,$NODE_OPTIONS,$SPILLWAY_LOCAL_API_KEY\"\n")
	r := runnerIn(t, bed)
	r.Workspace.Stored.Env = map[string]string{"MODE": "ci", "NODE_OPTIONS": "--require x"}
	if got := run(t, r, "pytest", Options{}); string(got.Output) != "ci,,\n" {
		t.Errorf("got %q", got.Output)
	}
}

func TestCaptureKeepsBothEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := &proc.Capture{Limit: rapid.IntRange(1, 20).Draw(t, "limit")}
		chunks := rapid.SliceOf(rapid.SliceOf(rapid.SampledFrom([]byte("ab\n")))).Draw(t, "chunks")
		for _, chunk := range chunks {
			_, _ = c.Write(chunk)
		}
		whole := bytes.Join(chunks, nil)
		kept, dropped := marked(c)
		head, rest, cut := bytes.Cut(kept, []byte(droppedMark))
		_, tail, _ := bytes.Cut(rest, []byte("\n"))
		switch {
		case cut != (len(whole) > 2*c.Limit) || cut != (dropped > 0):
			t.Fatalf("%q became %q, less %d", whole, kept, dropped)
		case !cut && !bytes.Equal(kept, whole):
			t.Fatalf("%q became %q", whole, kept)
		case cut && (!bytes.HasPrefix(whole, head[:len(head)-1]) || !bytes.HasSuffix(whole, tail) || len(tail) == 0):
			t.Fatalf("%q became %q", whole, kept)
		}
	})
}

func TestGitWithholdsThePatchesOfClosedFiles(t *testing.T) {
	bed := testbed.New(t)
	git := func(args ...string) string {
		r := bed.Run("", testbed.Need(t, "git"), append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
		if r.Status != 0 {
			t.Fatal(r.Stderr)
		}
		return strings.TrimSpace(r.Stdout)
	}
	write := func(version string) {
		for _, name := range []string{".env", "private/a b/c.txt", "private/é\".txt"} {
			bed.Write(name, "HIDDEN\n\n"+version+" HIDDEN\n")
		}
		bed.Write("z.txt", version+" shown\n")
	}
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./private/**)"]}}`)
	git("init", "-q")
	for _, setting := range []string{"diff.noprefix", "diff.mnemonicPrefix", "diff.suppressBlankEmpty"} {
		git("config", setting, "true")
	}
	git("config", "color.ui", "always")
	write("old")
	git("add", ".")
	git("commit", "-qm", "first")
	write("new")
	r := runnerIn(t, bed)
	for line, want := range map[string]string{
		"git diff": "+new shown", "git log -p": "+old shown", "git diff HEAD -W": "+new shown",
		"git diff " + git("rev-parse", "HEAD:.env") + " " + git("rev-parse", "HEAD:z.txt"): "withheld",
	} {
		if got := string(run(t, r, line, Options{}).Output); strings.Contains(got, "HIDDEN") || !strings.Contains(got, want) {
			t.Errorf("%s printed:\n%s", line, got)
		}
	}
}

func TestGitWithholdsClosedFilesWhenItComparesFolders(t *testing.T) {
	testbed.Need(t, "git")
	bed := testbed.New(t)
	bed.Write("a/open.txt", "shown\n")
	bed.Write("b/closed.txt", "HIDDEN\n")
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./b/closed.txt)"]}}`)
	got := string(run(t, runnerIn(t, bed), "git diff "+bed.Path("a")+" "+bed.Path("b"), Options{}).Output)
	if strings.Contains(got, "HIDDEN") || !strings.Contains(got, "-shown") {
		t.Errorf("printed:\n%s", got)
	}
}

func TestAHunkStaysWithheldAfterAWarningOrAGap(t *testing.T) {
	r := runnerIn(t, testbed.New(t))
	const output = "diff --git a/.env b/.env\n@@ -1 +1 @@\n-HIDDEN\nwarning: x\n+HIDDEN\ncommit 1\n    shown\n" + droppedMark + "9 bytes.\n+HIDDEN\n"
	if got := string(r.withholdPatches(r.Workspace.Root, []byte(output))); strings.Contains(got, "HIDDEN") || !strings.Contains(got, "shown") {
		t.Errorf("printed:\n%s", got)
	}
}

func FuzzPatchNames(f *testing.F) {
	f.Add("a b/c")
	f.Fuzz(func(t *testing.T, name string) {
		if strings.ContainsAny(name, "\n\"`'") { // git quotes those
			return
		}
		if got := patchNames("diff --git a/" + name + " b/" + name + "\n"); !strings.Contains("\n"+strings.Join(got, "\n")+"\n", "\n"+name+"\n") {
			t.Errorf("%q is not among %q", name, got)
		}
	})
}

func needSandbox(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("bubblewrap is for Linux")
	}
	if _, err := runnerIn(t, testbed.New(t)).bubblewrap(t.Context()); err != nil {
		testbed.Need(t, "a bubblewrap that works")
	}
}

func TestConfinement(t *testing.T) {
	needSandbox(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	bed := testbed.New(t)
	added := filepath.Dir(bed.Write(filepath.Join(bed.Temp, "added", "x"), ""))
	for _, name := range []string{"~/.ssh/id_rsa", "~/notes/a", "~/plain", "~/.cache/pip/x", "private/a", "gen/a", "gen/b.sec", ".git/config"} {
		bed.Write(strings.Replace(name, "~", bed.Home, 1), "text\n")
	}
	bed.Write(".claude/settings.json", `{"sandbox": {"filesystem": {"denyRead": ["~/notes"]}},
		"permissions": {"deny": ["Read(./private/**)", "Read(*.sec)", "Edit(./gen/**)"]}}`)
	bed.Write(".venv/bin/pytest", "#!"+testbed.Need(t, "bash")+fmt.Sprintf(`
exec 2>/dev/null
for f in out "$TMPDIR/t" ~/.cache/pip/x ~/plain %s/x gen/a .git/config .claude/settings.local.json; do echo x >>"$f" && echo -n "w " || echo -n "- "; done
for f in ~/plain gen/a ~/.ssh/id_rsa ~/notes/a private/a gen/b.sec; do grep -q text "$f" && echo -n "r " || echo -n "- "; done
(: </dev/tcp/%s) && echo -n net || echo -n -
rm -f .claude/settings.local.json
`, added, strings.Replace(listener.Addr().String(), ":", "/", 1)))

	for _, c := range []struct {
		name                      string
		confine, host, userAllows bool
		want                      string
	}{
		{"not asked", false, false, false, "w w w w w w w w r r r r r r net"},
		{"asked", true, false, false, "w w w - w - - - r r - - - - -"},
		{"the host's sandbox", false, true, false, "w w w - - - - - r r - - - - -"},
		{"the user's exception", false, true, true, "w w w w w w w w r r r r r r net"},
	} {
		r := runnerIn(t, bed)
		r.Workspace.Added, r.Workspace.Host.Sandbox, r.Policy.AllowUnsandboxed = []string{added}, c.host, c.userAllows
		got := run(t, r, "pytest", Options{Confine: c.confine})
		if string(got.Output) != c.want || got.Confined != strings.HasSuffix(c.want, "-") {
			t.Errorf("%s: confined %t\n got %s\nwant %s", c.name, got.Confined, got.Output, c.want)
		}
	}
}

func TestStoredFoldersBringNoSocketIntoTheSandbox(t *testing.T) {
	needSandbox(t)
	bed := testbed.New(t)
	var dirs []string
	for _, name := range []string{"added", "path"} {
		dirs = append(dirs, filepath.Dir(bed.Write(filepath.Join(bed.Temp, name, "x"), "")))
		listener, err := net.Listen("unix", filepath.Join(bed.Temp, name, "socket"))
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
	}
	bed.Write(".venv/bin/pytest", "#!/bin/sh\nfor s in "+bed.Temp+"/*/socket; do test -S $s && echo $s; done\n")
	r := runnerIn(t, bed)
	r.Workspace.Added, r.Workspace.Stored.Path = dirs[:1], dirs[1:]
	if got := run(t, r, "pytest", Options{Confine: true}); len(got.Output) > 0 && strings.HasPrefix(bed.Temp, "/tmp/") {
		t.Errorf("reachable: %s", got.Output)
	}
}

func TestASandboxedCommandCannotPlantSettings(t *testing.T) {
	needSandbox(t)
	bed := testbed.New(t)
	bed.Write(filepath.Join(bed.Home, ".claude", "settings.json"), `{"sandbox": {"enabled": true}}`)
	bed.Write(".venv/bin/pytest", "#!/bin/sh\nmkdir -p .claude; echo {} >.claude/settings.local.json\n")
	got := run(t, runnerIn(t, bed), "pytest", Options{})
	if _, err := os.Stat(bed.Path(".claude")); err == nil || got.Status == 0 {
		t.Errorf("status %d, and .claude is left: %v", got.Status, err)
	}
}

func TestWithoutBubblewrap(t *testing.T) {
	bed := testbed.New(t)
	bed.Write(".venv/bin/pytest", "#!/bin/sh\n")
	bed.Write(".venv/bin/bwrap", "#!/bin/sh\n") // the project's own does not count
	bed.Setenv("PATH", bed.Path(".venv/bin"))
	r := runnerIn(t, bed)
	if run(t, r, "pytest", Options{Confine: true}).Confined {
		t.Error("the run claims to have been confined")
	}
	r.Workspace.Host.Sandbox = true
	c, _ := r.Allow(bed.Project, "pytest")
	if _, err := r.Run(t.Context(), c, Options{}); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "mcp.allow_unsandboxed") {
		t.Errorf("with the host's sandbox on, got %v", err)
	}
}
