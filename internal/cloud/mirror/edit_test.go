package mirror

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func (s *fixture) capture(m *Mirror, wanted ...string) *Edit {
	s.T.Helper()
	dir := filepath.Join(s.T.TempDir(), "edit")
	_, err := Capture(s.T.Context(), dir, []*Mirror{m}, Scope{
		Wanted: func(path string) bool { return slices.Contains(wanted, path) },
		Check: func(path string) error {
			if filepath.Base(path) == "locked.go" {
				return errors.New("denied")
			}
			return nil
		},
	})
	s.must(errors.Join(err, m.Reset()))
	edit, err := LoadEdit(dir)
	s.must(err)
	return edit
}

func TestApplyAndRestore(t *testing.T) {
	s := newRepo(t, "a.go", "committed\n", "same.go", "same", "old", "o", "tool.sh", "echo", ".gitignore", "out/\n")
	s.Write("a.go", "uncommitted\n-- keep\n")
	s.must(os.Chmod(s.Write("notes.txt", "untracked"), 0o600))
	before := tree(s.Project, true)

	m := s.sync()
	s.must(errors.Join(os.Remove(filepath.Join(m.Root, "notes.txt")), os.Remove(filepath.Join(m.Root, "old")), os.Chmod(filepath.Join(m.Root, "tool.sh"), 0o700)))
	for name, text := range map[string]string{"a.go": "uncommitted\n++ new\nmore\n", "same.go": "same", "old/new.go": m.Root + "/x", "out/junk": "j", "out/asked": "a"} {
		s.Write(filepath.Join(m.Root, name), text)
	}
	edit := s.capture(m, s.Path("out/asked"))
	if !maps.Equal(before, tree(s.Project, true)) {
		t.Fatal("Capture changed the user's tree")
	}
	if d, ok := edit.Diff(edit.Changes[0], "a.go"); !ok || d.Added != 2 || d.Removed != 1 {
		t.Errorf("diff: %+v", d)
	}

	s.must(edit.Apply())
	s.expect(s.Project, "a.go", "uncommitted\n++ new\nmore\n", "same.go", "same", "old/new.go", s.Project+"/x", "out/asked", "a", "tool.sh", "echo", ".gitignore", "out/\n")
	s.expectMode("tool.sh", 0o755)
	s.must(edit.Restore())
	s.must(edit.Restore())
	if after := tree(s.Project, true); !maps.Equal(before, after) {
		t.Errorf("restored to %q", tree(s.Project, false))
	}
	s.expectMode("tool.sh", 0o644)
	s.expectMode("notes.txt", 0o600)
}

func (s *fixture) expectMode(name string, want os.FileMode) {
	s.T.Helper()
	if info, err := os.Stat(s.Path(name)); runtime.GOOS != "windows" && (err != nil || info.Mode() != want) {
		s.T.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
	}
}

func TestARecordOfTheFirstFormatStillOpens(t *testing.T) {
	s := newFixture(t, "a.go", "new")
	dir := s.T.TempDir()
	s.Write(filepath.Join(dir, "before", "a.go"), "old")
	s.Write(filepath.Join(dir, "after", "a.go"), "new")
	s.Write(filepath.Join(dir, "edit.json"), fmt.Sprintf(`{"changes":[{"path":%q,"name":"a.go","before":"-%x","after":"-%x"}]}`,
		s.Path("a.go"), sha256.Sum256([]byte("old")), sha256.Sum256([]byte("new"))))
	edit, err := LoadEdit(dir)
	s.must(errors.Join(err, edit.Restore()))
	s.expect(s.Project, "a.go", "old")
}

func TestLaterWorkIsNeverOverwritten(t *testing.T) {
	s := newFixture(t, "a.go", "a", "b.go", "b")
	m := s.sync()
	for _, name := range []string{"a.go", "b.go", "c.go"} {
		s.Write(filepath.Join(m.Root, name), "agy")
	}
	s.Write("b.go", "user")
	s.Write("c.go", "user")
	edit := s.capture(m)
	var conflict *ConflictError
	if err := edit.Apply(); !errors.As(err, &conflict) || len(conflict.Paths) != 2 {
		t.Errorf("Apply: %v", err)
	}
	s.expect(s.Project, "a.go", "a", "b.go", "user", "c.go", "user")

	s.Write("b.go", "b")
	s.must(os.Remove(s.Path("c.go")))
	s.must(edit.Apply())
	s.Write("a.go", "user")
	if err := edit.Restore(); !errors.As(err, &conflict) || !slices.Equal(conflict.Paths, []string{s.Path("a.go")}) {
		t.Errorf("Restore: %v", err)
	}
	s.expect(s.Project, "a.go", "user", "b.go", "b")
}

func TestAFailedApplyIsRolledBack(t *testing.T) {
	s := newFixture(t, "a.go", "a", "z/.env", "K=1")
	m := s.sync()
	s.Write(filepath.Join(m.Root, "a.go"), "agy")
	s.Write(filepath.Join(m.Root, "z"), "a file where the user has a folder")
	if err := s.capture(m).Apply(); err == nil {
		t.Error("a folder was replaced")
	}
	s.expect(s.Project, "a.go", "a", "z/.env", "K=1")
}

func TestRefusedChanges(t *testing.T) {
	s := newRepo(t, "locked.go", "l", ".gitignore", ".env\n")
	s.Write(".env", "K=1")
	s.link(s.Temp, "away")
	before := tree(s.Project, true)
	m := s.sync()
	for _, name := range []string{"locked.go", ".env", "away/x", ".agents/hooks.json", ".git/hooks/pre-commit"} {
		s.Write(filepath.Join(m.Root, name), "agy")
	}
	s.link(s.Home, filepath.Join(m.Root, "link"))
	edit := s.capture(m)
	s.must(edit.Apply())
	var refused []string
	for _, c := range edit.Changes {
		if c.Refused != "" {
			refused = append(refused, c.Name)
		}
	}
	if got := strings.Join(refused, " "); got != ".agents/hooks.json .env away/x link locked.go" || !maps.Equal(before, tree(s.Project, true)) {
		t.Errorf("refused %s, and left %q", got, tree(s.Project, false))
	}
	s.expect(s.Temp)
}
