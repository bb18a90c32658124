package mirror

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// A fixture is a user's project, with what is needed to copy it.
type fixture struct {
	*testbed.Bed
	source string
	denied []string // parts of paths to hide, besides secret files
	git    string
}

func newFixture(t *testing.T, files ...string) *fixture {
	t.Parallel()
	s := &fixture{Bed: testbed.New(t)}
	s.source = s.Project
	for pair := range slices.Chunk(files, 2) {
		s.Write(pair[0], pair[1])
	}
	return s
}

// newRepo is newFixture with the files committed.
func newRepo(t *testing.T, files ...string) *fixture {
	s := newFixture(t, files...)
	s.git = testbed.Need(t, "git")
	s.Write(filepath.Join(s.Home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n")
	s.in(s.Project, "init -q")
	s.commit("first")
	return s
}

// in runs git, which must succeed, with the words of a line.
func (s *fixture) in(dir, line string) string {
	s.T.Helper()
	r := s.Run("", s.git, append([]string{"-C", dir}, strings.Fields(line)...)...)
	if r.Status != 0 {
		s.T.Fatalf("git %s in %s: %s", line, dir, r.Stderr)
	}
	return r.Stdout
}

func (s *fixture) commit(message string) {
	s.in(s.Project, "add -A")
	s.in(s.Project, "commit -q --allow-empty -m "+message)
}

func (s *fixture) must(err error) {
	s.T.Helper()
	if err != nil {
		s.T.Fatal(err)
	}
}

func (s *fixture) link(target, name string) {
	if err := os.Symlink(target, s.Path(name)); err != nil {
		s.T.Skip(err) // Windows needs a privilege
	}
}

// sync begins a round as a new process would.
func (s *fixture) sync(extra ...string) *Mirror {
	s.T.Helper()
	m := New(Config{Store: filepath.Join(s.Home, "store"), Source: s.source, Git: s.git, Env: s.Env, Hidden: func(path string) bool {
		return secrets.IsSecretFile(path) || slices.ContainsFunc(s.denied, func(part string) bool { return strings.Contains(filepath.ToSlash(path), part) })
	}})
	s.must(m.Sync(s.T.Context(), extra))
	return m
}

// tree maps each file below dir to its content, and each link to "-> target".
func tree(dir string, withGit bool) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		name := filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))
		if target, err := os.Readlink(path); err == nil {
			files[name] = "-> " + filepath.ToSlash(target)
		} else if entry.Type().IsRegular() && (withGit || !inGit(name)) {
			data, _ := os.ReadFile(path)
			files[name] = string(data)
		}
		return nil
	})
	return files
}

func (s *fixture) expect(dir string, files ...string) {
	s.T.Helper()
	want := map[string]string{}
	for pair := range slices.Chunk(files, 2) {
		want[pair[0]] = pair[1]
	}
	if got := tree(dir, false); !maps.Equal(got, want) {
		s.T.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func TestWhatIsCopied(t *testing.T) {
	s := newRepo(t, "a.go", "a", "gone.go", "g", ".gitignore", "out/\n", ".env", "K=1", "private/plan.md", "p", ".agents/hooks.json", "{}")
	s.denied = []string{"/private/"}
	s.Write("new dir/é b.go", "b")
	s.Write("out/x.js", "x")
	s.Write("out/named.js", "n")
	s.must(os.Remove(s.Path("gone.go")))
	s.must(os.Truncate(s.Write("huge.bin", ""), maxFileBytes+1))
	m := s.sync(s.Path("out/named.js"), s.Path(".env"), s.Path(".git/config"), s.Write(filepath.Join(s.Home, "outside"), "o"))
	s.expect(m.Root, "a.go", "a", ".gitignore", "out/\n", "new dir/é b.go", "b", "out/named.js", "n")
	if len(m.Notes) != 1 || !strings.Contains(m.Notes[0], "huge.bin") {
		t.Errorf("notes: %q", m.Notes)
	}
}

func TestAFolderOutsideGit(t *testing.T) {
	s := newFixture(t, "a.py", "a", "pkg/b.py", "b", "node_modules/x/i.js", "x", "key.pem", "k", ".hg/store/data", "h")
	s.expect(s.sync().Root, "a.py", "a", "pkg/b.py", "b")
}

func TestLinksLeadNowhereOutside(t *testing.T) {
	s := newRepo(t, "src/a.go", "a", ".env", "K=1", "swapped/notes", "tracked")
	s.Write(filepath.Join(s.Home, "notes"), "outside")
	s.must(os.RemoveAll(s.Path("swapped")))
	for name, target := range map[string]string{
		"swapped": s.Home, "near": "src/a.go", "absolute": s.Path("src/a.go"), "roundabout": "../app/src", "secret": ".env", "chain": "secret",
		"out": "../home/notes", "dangling": "../home/missing", "history": ".git", "loop": "loop", "up": "..",
	} {
		s.link(target, name)
	}
	m := s.sync()
	s.expect(m.Root, "src/a.go", "a", "near", "-> src/a.go", "absolute", "-> src/a.go", "roundabout", "-> src")
	s.must(m.Reset())

	s.denied = []string{"a.go"}
	s.expect(s.sync().Root, "roundabout", "-> src")
}

func TestOnlyWhatChangedIsCopiedAgain(t *testing.T) {
	s := newRepo(t, "same.go", "same", "edited.go", "one")
	for st, _ := lstat(s.Path("same.go")); !st.settled(time.Now()); {
		time.Sleep(10 * time.Millisecond)
	}
	m := s.sync()
	s.must(m.Reset())
	before, gitBefore := m.manifest.files["same.go"], m.manifest.gitFiles

	// The same size and time, as some tools leave them.
	info, _ := os.Stat(s.Path("edited.go"))
	if s.Write("edited.go", "two"); runtime.GOOS != "windows" {
		s.must(os.Chtimes(s.Path("edited.go"), info.ModTime(), info.ModTime()))
	}
	m = s.sync()
	s.expect(m.Root, "same.go", "same", "edited.go", "two")
	if m.manifest.files["same.go"] != before || !maps.Equal(m.manifest.gitFiles, gitBefore) {
		t.Error("an unchanged file, or .git, was written again")
	}
}

func TestNothingSurvivesARound(t *testing.T) {
	for name, cutShort := range map[string]bool{"finished": false, "killed": true} {
		t.Run(name, func(t *testing.T) {
			s := newRepo(t, "a.go", "aaa", "b.go", "b", "dir/c.go", "c")
			before := tree(s.Project, true)
			m := s.sync()
			s.Write(filepath.Join(m.Root, "a.go"), "AAA")
			s.Write(filepath.Join(m.Root, "made/d.go"), "d")
			s.Write(filepath.Join(m.Root, ".git/config"), "[broken")
			s.must(errors.Join(os.Remove(filepath.Join(m.Root, "b.go")), os.RemoveAll(filepath.Join(m.Root, "dir")), os.Chmod(filepath.Join(m.Root, "made"), 0o500)))
			s.link(s.Path("dir"), filepath.Join(m.Root, "dir"))
			if !cutShort {
				changes, err := m.Changes()
				if want := []string{s.Path("a.go"), s.Path("b.go"), s.Path("dir"), s.Path("dir/c.go"), s.Path("made/d.go")}; !slices.Equal(changes, want) {
					t.Errorf("changes: %q, %v", changes, err)
				}
				s.must(m.Reset())
			}
			m = s.sync()
			s.expect(m.Root, "a.go", "aaa", "b.go", "b", "dir/c.go", "c")
			if status := s.in(m.Root, "status --short"); status != "" || !maps.Equal(before, tree(s.Project, true)) {
				t.Errorf("the copy's status is %q, or the user's tree changed", status)
			}
		})
	}
}

func TestACopyAlwaysEqualsItsSource(t *testing.T) {
	s := newFixture(t)
	names := rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "a/d", "e"})
	mutate := func(r *rapid.T, root string) {
		for range rapid.IntRange(0, 3).Draw(r, "changes") {
			path := filepath.Join(root, names.Draw(r, "name"))
			_ = os.RemoveAll(path)
			if text := rapid.SampledFrom([]string{"", "x", "y"}).Draw(r, "text"); text != "" && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
				s.Write(path, text)
			}
		}
	}
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		s.must(seed.Value.Set("1"))
	}
	rapid.Check(t, func(r *rapid.T) {
		mutate(r, s.Project)
		m := s.sync()
		if got, want := tree(m.Root, true), tree(s.Project, true); !maps.Equal(got, want) {
			r.Fatalf("got %q, want %q", got, want)
		}
		if mutate(r, m.Root); rapid.Bool().Draw(r, "finished") {
			s.must(m.Reset())
		}
	})
}

func TestPrune(t *testing.T) {
	s := newFixture(t, "used/a", "a", "idle/a", "a", "gone/a", "a")
	copies := map[string]*Mirror{}
	for _, name := range []string{"used", "idle", "gone"} {
		s.source = s.Path(name)
		copies[name] = s.sync()
	}
	s.must(errors.Join(os.RemoveAll(s.Path("gone")), os.Chtimes(copies["idle"].home, time.Time{}, time.Now().Add(-2*time.Hour))))
	Prune(copies["used"].Store, time.Hour)
	for name, m := range copies {
		if m.exists() != (name == "used") {
			t.Errorf("%s: kept %v", name, m.exists())
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(manifestFormat + "\x00/top\x00key\x000\x000\x00f\x00a\x00-ff\x001\x002\x00end\x00\x00\x000\x000\x00")
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := parseManifest(text); err == nil && (m == nil || !strings.Contains(text, "end")) {
			t.Errorf("accepted a manifest that was cut short")
		}
	})
}
