package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/jsonfile"
)

// A machine is a home, a project and a managed folder under one temporary root.
type machine struct {
	t    *testing.T
	root string
	env  map[string]string
}

func newMachine(t *testing.T) machine {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return machine{t, root, map[string]string{"HOME": filepath.Join(root, "home")}}
}

func (m machine) path(name string) string { return filepath.Join(m.root, name) }

func (m machine) write(name, text string) {
	m.t.Helper()
	if err := os.MkdirAll(filepath.Dir(m.path(name)), 0o755); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(m.path(name), []byte(text), 0o644); err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) link(target, name string) {
	m.t.Helper()
	if err := os.Symlink(m.path(target), m.path(name)); err != nil {
		m.t.Skip("cannot make symlinks:", err)
	}
}

func (m machine) deny(file string, rules ...string) {
	quoted := make([]string, len(rules))
	for i, rule := range rules {
		quoted[i] = jsonfile.Quote(strings.ReplaceAll(rule, "/ROOT", canonicalRoot(m.root)))
	}
	m.write(file, `{"permissions": {"deny": [`+strings.Join(quoted, ",")+`]}}`)
}

func canonicalRoot(root string) string {
	if filepath.VolumeName(root) != "" {
		return canonical(root)
	}
	return root
}

func (m machine) load(project string) Settings {
	return load(func(name string) string { return m.env[name] }, m.path(project), m.path("managed"))
}

const (
	projectFile = "project/.claude/settings.json"
	localFile   = "project/.claude/settings.local.json"
	userFile    = "home/.claude/settings.json"
)

// The tagged suite puts the same cases to real Claude Code. Paths count from the project.
var readCases = []struct{ file, rules, denied, allowed string }{
	{projectFile, "Read(./a.txt)", "a.txt s/a.txt", "xa.txt ../a.txt"},
	{projectFile, "Read(b.txt)", "b.txt s/b.txt", "../home/b.txt"},
	{projectFile, "Read(/c.txt)", "c.txt", "s/c.txt .claude/c.txt"},
	{projectFile, "Read(d/**)", "d/x d/y/x s/d/x", "dd/x"},
	{projectFile, "Read(e/f.txt)", "e/f.txt", "s/e/f.txt"},
	{projectFile, "Read(g/)", "g/x s/g/x", "t/g"},
	{projectFile, "Read(*.key) Read(!ok.key)", "x.key s/.key", "ok.key ../out/x.key"},
	{projectFile, "Read(~/h.txt)", "../home/h.txt", "../home/s/h.txt h.txt"},
	{projectFile, "Read(j/*)", "j/x j/q/x", "s/j/x"},
	{projectFile, "Read({k,l}.txt)", "{k,l}.txt", "k.txt"},
	{projectFile, "Read(CASE.txt)", "case.txt", ""},
	{projectFile, "Read(/m/**)", "m/x", "s/m/x"},
	{projectFile, "Read(**/n?.[ch])", "n1.c s/t/n2.h", "n1.o"},
	{projectFile, "Read(//ROOT/out/abs/**)", "../out/abs/x", "out/abs/x"},
	{projectFile, "Read(//**/*.vault)", "../out/x.vault x.vault", ""},
	{projectFile, "Edit(ed.txt)", "", "ed.txt"},
	{localFile, "Read(/o.txt)", "o.txt", "s/o.txt"},
	{userFile, "Read(/u.txt)", "../home/.claude/u.txt", "u.txt"},
	{userFile, "Read(v.txt)", "v.txt", "../home/v.txt"},
}

func TestReadRules(t *testing.T) {
	for _, c := range readCases {
		m := newMachine(t)
		m.deny(c.file, strings.Fields(c.rules)...)
		s := m.load("project")
		for want, names := range map[bool]string{true: c.denied, false: c.allowed} {
			for name := range strings.FieldsSeq(names) {
				if _, got := s.DeniesRead(m.path("project/" + name)); got != want {
					t.Errorf("%s: %s denied = %v, want %v", c.rules, name, got, want)
				}
			}
		}
	}
}

func TestRulesThatCoverEverything(t *testing.T) {
	for _, rule := range []string{"Read", "Read(*)", "Read()", "*", "Read(**)", "Read(./**)", "Read(/**)", "Read(//**)", "Read(./)"} {
		m := newMachine(t)
		m.deny(projectFile, rule)
		if _, denied := m.load("project").DeniesRead(m.path("project/a/b.go")); !denied {
			t.Errorf("%s does not deny a file of the project", rule)
		}
	}
}

func TestEditRules(t *testing.T) {
	m := newMachine(t)
	m.deny(projectFile, "Edit(/gen/**)", "Write(w.txt)", "Read(.env)", "WebFetch")
	s := m.load("project")
	for name, want := range map[string]string{"gen/new/x.go": "Edit(/gen/**)", "w.txt": "Write(w.txt)", ".env": "Read(.env)", "main.go": ""} {
		if rule, _ := s.DeniesEdit(m.path("project/" + name)); rule.Text != want {
			t.Errorf("%s: denied by %q, want %q", name, rule.Text, want)
		}
	}
}

func TestEitherFormOfAnAccentIsDenied(t *testing.T) {
	m := newMachine(t)
	m.deny(projectFile, "Read(/donne\u0301es/**)", "Read(*.cl\u00e9)")
	for _, name := range []string{"donn\u00e9es/a", "a.cle\u0301"} {
		if _, denied := m.load("project").DeniesRead(m.path("project/" + name)); !denied {
			t.Errorf("%+q is not denied", name)
		}
	}
}

func TestNegationCannotUndoAnotherFile(t *testing.T) {
	m := newMachine(t)
	m.deny(userFile, "Read(*.key)")
	m.deny(projectFile, "Read(!*.key)")
	if rule, _ := m.load("project").DeniesRead(m.path("project/a.key")); rule.File != m.path(userFile) {
		t.Errorf("denied by %v, want the user's rule", rule)
	}
}

func TestSymlinksDoNotEvadeRules(t *testing.T) {
	m := newMachine(t)
	m.deny(projectFile, "Read(/secrets/**)", "Read(~/linked/**)")
	m.write("project/secrets/a", "")
	m.write("elsewhere/b", "")
	m.write("home/.profile", "")
	m.link("project/secrets", "project/alias")
	m.link("project/secrets/new", "project/dangling")
	m.link("project", "by-link")
	m.link("elsewhere", "home/linked")
	for _, c := range [][2]string{
		{"project", "project/alias/a"}, {"project", "project/dangling"}, {"project", "project/alias/not/yet/there"},
		{"by-link", "project/secrets/a"}, {"project", "by-link/secrets/a"}, {"project", "elsewhere/b"},
	} {
		if _, denied := m.load(c[0]).DeniesEdit(m.path(c[1])); !denied {
			t.Errorf("from %s, %s is not denied", c[0], c[1])
		}
	}
}

var commandCases = []struct {
	rule            string
	denied, allowed []string
}{
	{"Bash(touch x:*)", []string{"touch x", "touch x a", "A=1 touch x", "timeout 5 touch x", "nice -n 5 touch x", "env touch x", "/usr/bin/touch x"}, []string{"touch xy", "echo touch x"}},
	{"Bash(mkdir * y)", []string{"mkdir a y", "mkdir a b y"}, []string{"mkdir y", "mkdir c yy"}},
	{"Bash(true z)", []string{"true z"}, []string{"true z a", "true"}},
	{"Bash(sleep *)", []string{"sleep", "sleep 0"}, []string{"sleepy"}},
	{"Bash(seq*)", []string{"seq 1", "sequel"}, nil},
	{"Bash(* --force)", []string{"printf a --force"}, []string{"printf --force a"}},
}

func TestCommandRules(t *testing.T) {
	for _, c := range commandCases {
		m := newMachine(t)
		m.deny(projectFile, c.rule)
		s := m.load("project")
		for want, lines := range map[bool][]string{true: c.denied, false: c.allowed} {
			for _, line := range lines {
				if _, got := s.DeniesCommand(strings.Fields(line)); got != want {
					t.Errorf("%s: %q denied = %v, want %v", c.rule, line, got, want)
				}
			}
		}
	}
}

func TestCommandRulesIgnoreQuoting(t *testing.T) {
	for _, rule := range []string{"Bash", "Bash(*)", `Bash(pytest -k "a b":*)`, `Bash(pytest  -k 'a b' f\(x\))`} {
		m := newMachine(t)
		m.deny(projectFile, rule)
		if _, denied := m.load("project").DeniesCommand([]string{"pytest", "-k", "a b", "f(x)"}); !denied {
			t.Errorf("%s does not deny the command", rule)
		}
	}
}

func FuzzRule(f *testing.F) {
	for _, c := range readCases {
		f.Add(c.rules, c.denied)
	}
	f.Add(`Bash(a\* * b:*)`, "env a b")
	f.Fuzz(func(t *testing.T, text, subject string) {
		s := Settings{getenv: func(string) string { return "/no/home" }, projects: []string{"/no/project"}}
		s.addRule(Rule{Text: text}, s.projects)
		path := filepath.Join("/no/project", subject)
		_, read := s.DeniesReadResolved(path)
		if _, edit := matchPath(s.edits, path); read && !edit {
			t.Errorf("%q may be edited but not read", path)
		}
		if rule, denied := s.DeniesCommand(strings.Fields(subject)); denied && rule.Text != text {
			t.Errorf("denied by %q", rule.Text)
		}
	})
}
