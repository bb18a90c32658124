package mirror

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
)

// agrees checks that each read-only command prints the same in the copy as in the source.
func (s *fixture) agrees(m *Mirror) {
	s.T.Helper()
	for _, line := range agy.GitLines() {
		line = strings.TrimPrefix(line, "git ")
		if got, want := s.in(m.Root, line), s.in(s.source, "--no-optional-locks "+line); got != want {
			s.T.Errorf("git %s printed\n%s\nwant\n%s", line, got, want)
		}
	}
	if m.Notes != nil {
		s.T.Errorf("notes: %q", m.Notes)
	}
	s.must(m.Reset())
}

// lacks checks that no object, file or read-only command of the copy gives some text away.
func (s *fixture) lacks(m *Mirror, text string) {
	s.T.Helper()
	all := s.in(m.Root, "--no-replace-objects cat-file --batch-all-objects --batch") + s.in(m.Root, "log -p --all") + fmt.Sprint(tree(m.home, true))
	for _, line := range agy.GitLines() {
		all += s.in(m.Root, strings.TrimPrefix(line, "git "))
	}
	if strings.Contains(all, text) {
		s.T.Errorf("%q can be had in the copy", text)
	}
	s.must(m.Reset())
}

func TestGitWorksInTheCopy(t *testing.T) {
	s := newRepo(t, "a.go", "one\n", "b.go", "b\n", "c.go", "c\n", "run.sh", "#!/bin/sh\n")
	before := tree(s.Project, true)
	m := s.sync()
	if !maps.Equal(before, tree(s.Project, true)) {
		t.Error("the sync wrote to the user's repository")
	}
	s.agrees(m)

	s.in(s.Project, "checkout -q -b feature/x")
	s.Write("a.go", "two\n")
	s.commit("second")
	s.Write("a.go", "staged\n")
	s.in(s.Project, "add a.go")
	s.in(s.Project, "mv c.go d.go")
	s.Write("a.go", "unstaged\n")
	s.Write("new.go", "new\n")
	s.Write("mine.txt", "excluded\n")
	s.Write(".git/info/exclude", "mine.txt\n")
	s.must(os.Remove(s.Path("b.go")))
	s.agrees(s.sync())

	s.in(s.Project, "update-index --split-index")
	s.agrees(s.sync())
}

func TestOtherKindsOfCheckout(t *testing.T) {
	s := newRepo(t, "a.go", "a\n", "sub/b.go", "b\n")
	var commits strings.Builder
	for i := range maxCommits + 5 {
		fmt.Fprintf(&commits, "commit refs/heads/main\ncommitter Test <test@example.com> %d +0000\ndata 1\nm\n", 2_000_000_000+i)
		if i == 0 {
			commits.WriteString("from refs/heads/main^0\n")
		}
		fmt.Fprintf(&commits, "M 644 inline a.go\ndata 3\n%02d\n", i)
	}
	s.Run(commits.String(), s.git, "fast-import", "--quiet")
	s.in(s.Project, "reset -q --hard")
	s.in(s.Project, "config uploadpack.allowFilter true")
	origin := "file://" + filepath.ToSlash(s.Project)
	for name, command := range map[string]string{
		"worktree": "worktree add -q", "shallow": "clone -q --depth 2 " + origin, "partial": "clone -q --filter=blob:none " + origin,
	} {
		s.source = filepath.Join(s.Temp, name)
		s.in(s.Project, command+" "+s.source)
		if name != "worktree" {
			s.in(s.source, "branch --unset-upstream")
			s.in(s.source, "show --stat HEAD") // fetches what a partial clone needs for it
		}
		m := s.sync()
		if remotes := s.in(m.Root, "remote"); remotes != "" {
			t.Errorf("the copy has remotes: %s", remotes)
		}
		s.agrees(m)
	}

	s.source = filepath.Join(s.Temp, "unborn")
	s.in(s.Temp, "init -q --object-format=sha256 unborn")
	s.Write(filepath.Join(s.source, "x.go"), "x")
	s.in(s.source, "add x.go")
	if m := s.sync(); s.in(m.Root, "status --short --branch") != "## No commits yet on main\nA  x.go\n" {
		t.Errorf("a new repository's status is %q", s.in(m.Root, "status --short --branch"))
	}

	s.source = s.Project
	s.in(s.Project, "checkout -q --detach")
	if got, want := s.in(s.sync().Root, "log -20"), s.in(s.Project, "log -20"); got != want {
		t.Errorf("a detached HEAD's log is\n%s", got)
	}
}

func TestHiddenFilesCannotBeBroughtBack(t *testing.T) {
	long := strings.Repeat("a line that stays the same\n", 20)
	s := newRepo(t, "a.go", "a\n", ".env", "SECRET-1\n", "old.pem", "SECRET-2\n", "config.txt", long+"SECRET-3\n",
		"private/plan.md", "LATER-1\n", ".env.example", "", "empty.key", "")
	s.in(s.Project, "remote add origin https://user:SECRET-4@example.com/app.git")
	s.in(s.Project, "rm -q old.pem")
	s.in(s.Project, "mv config.txt prod.env")
	s.Write("prod.env", long+"SECRET-5\n")
	s.Write(".env", "SECRET-6\n")
	s.Write("a.go", "b\n")
	s.commit("second")
	s.Write(".env", "SECRET-7\n")
	s.in(s.Project, "stash -q")
	s.Write(".env", "SECRET-8\n")
	s.Write("private/draft.md", "LATER-2\n")
	s.in(s.Project, "add -A")
	s.Write(".env", "SECRET-9\n")

	m := s.sync()
	if old := s.in(m.Root, "show HEAD~1:a.go HEAD:.env.example HEAD:.env"); old != "a\n[left out by Spillway]\n" {
		t.Errorf("git show printed %q", old)
	}
	if unstaged := s.in(m.Root, "diff --stat"); unstaged != "" {
		t.Errorf("the files left out look deleted:\n%s", unstaged)
	}
	s.lacks(m, "SECRET")

	// Rules that come later hold for what was copied before, even if the user no longer has it.
	s.in(s.Project, "rm -qf private/draft.md")
	s.must(s.sync().Reset())
	s.denied = []string{"draft.md"}
	s.lacks(s.sync(), "LATER-2")
	s.denied = []string{"/private/"}
	s.lacks(s.sync(), "LATER")
}

func TestAFolderInsideARepository(t *testing.T) {
	s := newRepo(t, "web/a.go", "a\n", "billing/b.go", "OUTSIDE\n", ".gitignore", "scratch/\n")
	s.Write("web/a.go", "changed\n")
	s.source = s.Path("web")
	m := s.sync()
	s.expect(m.copy, "web/a.go", "changed\n")
	if status := s.in(m.Root, "status --short"); status != " M a.go\n" {
		t.Errorf("status: %q", status)
	}
	s.lacks(m, "OUTSIDE")

	s.source = filepath.Dir(s.Write("scratch/c.go", "c"))
	s.expect(s.sync().Root, "c.go", "c")
}

func TestNestedRepositories(t *testing.T) {
	s := newRepo(t, "a.go", "a", "lib.pem", "SECRET")
	s.in(s.Project, "submodule add -q "+s.Project+" lib")
	s.in(s.Project, "rm -qf .gitmodules")
	s.commit("second")
	s.in(s.Project, "worktree add -q trees/one")
	s.in(s.Project, "clone -q . other")
	m := s.sync()
	s.expect(m.Root, "a.go", "a", "lib/a.go", "a", "other/a.go", "a")
	s.lacks(m, "SECRET")
}
