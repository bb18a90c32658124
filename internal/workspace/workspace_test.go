//go:build unix

package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

func open(t *testing.T, bed *testbed.Bed, caller string) *Workspace {
	t.Helper()
	w, err := Open(Source{Getenv: bed.Getenv, Project: bed.Project, CallerDir: caller})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func TestAccess(t *testing.T) {
	bed := testbed.New(t)
	outside := bed.Write(filepath.Join(bed.Home, "deep", "notes.txt"), "")
	neighbour := bed.Write(bed.Project+"2/a.go", "")
	shared := bed.Write(filepath.Join(bed.Temp, "lib", "a.go"), "")
	for _, name := range []string{"a.go", ".env", "private/a.go", ".git/config"} {
		bed.Write(name, "")
	}
	bed.Write(".claude/settings.json", fmt.Sprintf(`{"permissions": {"deny": ["Read(./private/**)", "Edit(./gen/**)", "Read(./alias.go)"],
		"additionalDirectories": [%q]}}`, filepath.Dir(shared)))
	for name, target := range map[string]string{
		"out.txt": outside, "away": filepath.Dir(outside), "dangling": filepath.Join(bed.Home, "new"), "harmless.txt": ".env",
		"prod.env": "a.go", "public": "private", "hooks": ".git", "same.go": "a.go", "alias.go": "a.go", "private/link.go": "../a.go",
	} {
		link(t, target, bed.Path(name))
	}
	bed.Setenv("XDG_STATE_HOME", bed.Path("state"))
	w := open(t, bed, "")
	for _, c := range []struct {
		path        string
		read, write error
	}{
		{"a.go", nil, nil}, {"same.go", nil, nil}, {"new/dir/b.go", nil, nil}, {"new/../a.go", nil, nil}, {shared, nil, nil},
		{".env.example", nil, nil}, {".claude/worktrees/w/a.go", nil, nil}, {".github/x.yml", nil, nil},
		{outside, ErrOutside, ErrOutside}, {neighbour, ErrOutside, ErrOutside}, {"../home/x", ErrOutside, ErrOutside},
		{"~/deep/notes.txt", ErrOutside, ErrOutside}, {"out.txt", ErrOutside, ErrOutside}, {"away/new.go", ErrOutside, ErrOutside},
		{"away/../a.go", ErrOutside, ErrOutside}, {"dangling", ErrOutside, ErrOutside}, {"none/../away/x", ErrOutside, ErrOutside},
		{".env", ErrSecret, ErrSecret}, {"harmless.txt", ErrSecret, ErrSecret}, {"prod.env", ErrSecret, ErrSecret},
		{"private/a.go", ErrDenied, ErrDenied}, {"public/a.go", ErrDenied, ErrDenied}, {"alias.go", ErrDenied, ErrDenied},
		{"public/link.go", ErrDenied, ErrDenied}, {"gen/a.go", nil, ErrDenied}, {"state/spillway/workspaces/x.json", nil, ErrProtected},
		{".git/hooks/pre-commit", nil, ErrProtected}, {"hooks/config", nil, ErrProtected}, {".Claude/settings.json", nil, ErrProtected},
		{".mcp.json", nil, ErrProtected}, {"sub/spillway.toml", nil, ErrProtected}, {".vscode/tasks.json", nil, ErrProtected},
	} {
		if _, err := w.Readable(w.Root, c.path); !errors.Is(err, c.read) {
			t.Errorf("read %s: got %v, want %v", c.path, err, c.read)
		}
		if _, err := w.Writable(w.Root, c.path); !errors.Is(err, c.write) {
			t.Errorf("write %s: got %v, want %v", c.path, err, c.write)
		}
	}
	for _, cwd := range []string{"..", "away", "private", "a.go", "none"} {
		if dir, err := w.Dir(cwd); err == nil {
			t.Errorf("cwd %s gave %s", cwd, dir)
		}
	}
}

func TestUnreadableSettingsRefuseEverything(t *testing.T) {
	bed := testbed.New(t)
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(`)
	w := open(t, bed, "")
	_, err := w.Readable(w.Root, "a.go")
	if !errors.Is(err, ErrDenied) || !strings.Contains(err.Error(), "settings.json") || w.CheckCommand([]string{"go"}) == nil {
		t.Errorf("got %v", err)
	}
}

func TestASubfolderObeysTheProjectsRules(t *testing.T) {
	bed := testbed.New(t)
	bed.Write(".git/config", "")
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./sub/a.go)"]}}`)
	bed.Project = filepath.Dir(bed.Write("sub/a.go", ""))
	if _, err := open(t, bed, "").Readable(bed.Project, "a.go"); !errors.Is(err, ErrDenied) {
		t.Errorf("got %v", err)
	}
}

func TestTheRootFollowsAWorktreeButNotACd(t *testing.T) {
	bed := testbed.New(t)
	pointer := func(dir, gitDir string) string {
		bed.Write(filepath.Join(dir, "sub", "a.go"), "")
		return filepath.Dir(bed.Write(filepath.Join(dir, ".git"), "gitdir: "+gitDir+"\n"))
	}
	state := filepath.Dir(bed.Write(".git/worktrees/w/commondir", "../..\n"))
	inside, beside := pointer(".claude/worktrees/w", state), pointer(filepath.Join(bed.Temp, "w"), state)
	submodule := pointer("vendor/m", filepath.Dir(bed.Write(".git/modules/m/HEAD", "")))
	bed.Write(".claude/settings.local.json", `{"permissions": {"deny": ["Read(./sub/a.go)"]}}`)
	for caller, want := range map[string]string{
		"": bed.Project, bed.Path("vendor"): bed.Project, submodule: bed.Project, bed.Path("gone"): bed.Project,
		inside: inside, inside + "/sub": inside, beside + "/sub": beside,
	} {
		w := open(t, bed, caller)
		if w.Root != want || w.Project != bed.Project {
			t.Errorf("from %s the root is %s, want %s", caller, w.Root, want)
		}
		if _, err := w.Readable(w.Root, "sub/a.go"); !errors.Is(err, ErrDenied) {
			t.Errorf("from %s the project's rule gives %v", caller, err)
		}
	}
	if _, err := open(t, bed, inside).Writable(inside, bed.Path("a.go")); !errors.Is(err, ErrOutside) {
		t.Errorf("from a worktree, the main checkout gives %v", err)
	}
}

func TestOnlyAFolderOfWorkCanBeAdded(t *testing.T) {
	bed := testbed.New(t)
	for _, dir := range []string{".ssh", ".config/app", ".claude/projects", "code/lib", "code/closed", "Library/x"} {
		bed.Write(filepath.Join(bed.Home, dir, "x"), "")
	}
	bed.Project = filepath.Dir(bed.Write(filepath.Join(bed.Home, "code", "app", "a.go"), ""))
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(~/code/closed/**)"]}}`)
	bed.Setenv("XDG_STATE_HOME", filepath.Join(bed.Home, "state"))
	bed.Write(filepath.Join(bed.Home, "state", "x"), "")
	link(t, bed.Home, bed.Path("home"))
	w := open(t, bed, "")
	for path := range strings.FieldsSeq("/ /etc /usr/bin ~ ~/.. home .. ~/.ssh ~/.config/app ~/.claude/projects ~/Library/x ~/state ../closed none a.go") {
		if dir, err := w.AddableFolder(w.Root, path); err == nil {
			t.Errorf("%s can be added as %s", path, dir)
		}
	}
	if dir, err := w.AddableFolder(w.Root, "../lib"); err != nil || dir != filepath.Join(bed.Home, "code", "lib") {
		t.Errorf("a neighbour gives %s, %v", dir, err)
	}
}

func TestAnAddedFolderThatBecameALinkIsDropped(t *testing.T) {
	bed := testbed.New(t)
	lib := filepath.Join(bed.Temp, "lib")
	link(t, bed.Home, lib)
	w := open(t, bed, "")
	if err := w.Update(t.Context(), func(s *Stored) error { s.Dirs = []string{lib}; return nil }); err != nil || len(w.Added) > 0 {
		t.Errorf("added %q, %v", w.Added, err)
	}
}

func TestConcurrentUpdatesAreAllKeptAndPrivate(t *testing.T) {
	bed := testbed.New(t)
	var all sync.WaitGroup
	for i := range 8 {
		w := open(t, bed, "")
		all.Go(func() {
			if err := w.Update(t.Context(), func(s *Stored) error { s.Path = append(s.Path, fmt.Sprint(i)); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	w := open(t, bed, "")
	if info, err := os.Stat(w.storedFile()); err != nil || info.Mode().Perm() != 0o600 || len(w.Stored.Path) != 8 {
		t.Errorf("stored %q in %v, %v", w.Stored.Path, info, err)
	}
	bed.Write(w.storedFile(), "{")
	if w = open(t, bed, ""); len(w.Problems) != 1 || w.Update(t.Context(), func(*Stored) error { return nil }) == nil {
		t.Errorf("a damaged file gives %v, or is overwritten", w.Problems)
	}
}
