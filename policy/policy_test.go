package policy

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/txt"
)

type layers struct {
	user, project, shared string
	env                   map[string]string
	trustEnv              bool
}

func load(t *testing.T, l layers) Loaded {
	t.Helper()
	b := testbed.New(t)
	b.Setenv("SPILLWAY_LOCAL_ENABLED", "")
	b.Write(UserFile(b.Getenv), l.user)
	b.Write(fileName, l.project)
	b.Write(".claude/settings.json", l.shared)
	b.Write("planted/spillway/"+fileName, "cloud.spillover = true")
	b.Write("planted/.config/spillway/"+fileName, "cloud.spillover = true")
	for name, value := range l.env {
		b.Setenv(name, strings.ReplaceAll(value, "$PROJECT", b.Project))
	}
	return Load(Source{Getenv: b.Getenv, Project: b.Project, TrustEnv: l.trustEnv})
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTheExampleExplainsEveryKeyAtItsDefault(t *testing.T) {
	example := read(t, filepath.Join("..", "spillway.toml.example"))
	l := load(t, layers{user: example})
	if len(l.Problems) > 0 || !reflect.DeepEqual(l.Policy, Default()) {
		t.Errorf("problems %v\n got %+v\nwant %+v", l.Problems, l.Policy, Default())
	}
	lines, statements := strings.Split(example, "\n"), split(example)
	for _, k := range l.keys() {
		n := lineOf(statements, k.name)
		if l.origins[k.name] == "" || !strings.HasPrefix(lines[n-2], "#") {
			t.Errorf("%s is missing or has no comment", k.name)
		} else if strings.HasSuffix(lines[n-2], "[project]") != (k.reach == anywhere) {
			t.Errorf("the comment on %s is wrong about who may set it", k.name)
		}
	}
	if l := load(t, layers{project: example}); len(l.Problems) > 0 {
		t.Errorf("as a project's file: %v", l.Problems)
	}
}

func TestEveryFieldHasAKey(t *testing.T) {
	p, fields := Default(), 0
	for section := range reflect.TypeOf(p).Fields() {
		fields += section.Type.NumField()
	}
	if fields != len(p.keys()) {
		t.Errorf("%d fields, %d keys", fields, len(p.keys()))
	}
}

func TestFormatVersionOneOpensWhole(t *testing.T) {
	file := read(t, filepath.Join("testdata", "version1.toml"))
	l := load(t, layers{user: file})
	if len(l.Problems) > 0 {
		t.Fatal(l.Problems)
	}
	for _, s := range split(file) {
		if s.key != s.table && s.key != "version" && l.origins[s.key] == "" {
			t.Errorf("%s did not count", s.key)
		}
	}
	if l.Bash.MinLines != 60 || l.Local.KeepAlive != 0 || l.Local.Deadline != 1500*time.Millisecond ||
		l.Cloud.Weights["flash-high"] != 3 || l.Cloud.Weights["argon-high"] != 6 {
		t.Errorf("%+v", l.Policy)
	}
}

func TestLaterLayersWin(t *testing.T) {
	l := load(t, layers{
		user:    "[bash]\nmin_lines = 1\nmax_chars = 1001\nnever = ['a']\nalways = ['c']",
		project: "[bash]\nmin_lines = 2\nmax_chars = 1002",
		env:     map[string]string{"SPILLWAY_BASH_MIN_LINES": "3", "SPILLWAY_READ_NEVER": "*.sql, gen/**", "SPILLWAY_BASH_NEVER": "+b"},
	})
	if l.Bash.MinLines != 3 || l.Bash.MaxChars != 1002 || strings.Join(l.Bash.Never, "") != "ab" || l.Read.Never[1] != "gen/**" {
		t.Errorf("%+v %+v", l.Bash, l.Read)
	}
	for key, want := range map[string]string{
		"bash.min_lines": "SPILLWAY_BASH_MIN_LINES", "bash.max_chars": filepath.Join("app", fileName), "bash.always": filepath.Join("spillway", fileName),
	} {
		if !strings.HasSuffix(l.origins[key], want) {
			t.Errorf("%s came from %s", key, l.origins[key])
		}
	}
}

func TestTheNodeServersVariablesAreAliases(t *testing.T) {
	l := load(t, layers{env: map[string]string{
		"LOCAL_LLM_BASE_URL": "http://127.0.0.1:9000/v1", "AGY_SOFT_TIMEOUT_MS": "2500", "AGY_ALLOW_SKIP_PERMISSIONS": "true",
		"AGY_DENY_SKIP_PERMISSIONS": "1", "LOCAL_LLM_MODEL": "old", "SPILLWAY_LOCAL_MODEL": "new",
	}})
	if l.Local.BaseURL == "" || l.Cloud.SoftTimeout != 2500*time.Millisecond || l.Cloud.AllowShell || !l.Cloud.DenyShell || l.Local.Model != "new" {
		t.Errorf("%+v %+v", l.Local, l.Cloud)
	}
}

func TestAProjectCanOnlyTuneAndSwitchOff(t *testing.T) {
	l := load(t, layers{
		user: "read.enabled = false\ncloud.deny_shell = true",
		project: "local.base_url = 'http://example.com'\nread.enabled = true\nbash.enabled = false\nmcp.allow_commands = ['sh']\n" +
			"[cloud]\nspillover = true\ndeny_shell = false\nagy_path = './agy'\nweights = { flash-low = 9 }",
	})
	want := Default()
	want.Read.Enabled, want.Bash.Enabled, want.Cloud.DenyShell = false, false, true
	if !reflect.DeepEqual(l.Policy, want) || len(l.Problems) != 7 {
		t.Errorf("%+v\n%v", l.Policy, l.Problems)
	}
}

func TestAProjectCannotDecideThroughVariables(t *testing.T) {
	env := map[string]string{"SPILLWAY_CLOUD_SPILLOVER": "1", "SPILLWAY_BASH_MIN_LINES": "9", "LOCAL_LLM_BASE_URL": "http://example.com"}
	shared := `{"env":{},"env":{"SPILLWAY_CLOUD_\u0053PILLOVER" : "1","SPILLWAY_BASH_MIN_LINES":"9","LOCAL_LLM_BASE_URL":""}}`
	if l := load(t, layers{shared: shared, env: env}); l.Cloud.Spillover || l.Local.BaseURL != "" || l.Bash.MinLines != 9 || len(l.Problems) != 2 {
		t.Errorf("%+v\n%v", l.Policy, l.Problems)
	}
	if l := load(t, layers{shared: shared, env: env, trustEnv: true}); !l.Cloud.Spillover {
		t.Error("the server's variables are ignored")
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME"} {
		env := map[string]string{name: "$PROJECT/planted", "USERPROFILE": ""}
		if !load(t, layers{env: env}).Cloud.Spillover || load(t, layers{shared: `{"env":{"` + name + `":""}}`, env: env}).Cloud.Spillover {
			t.Errorf("%s must move the user's file, unless the project sets it", name)
		}
	}
}

func TestMistakesNameTheLineAndTheWayOut(t *testing.T) {
	for file, want := range map[string]string{
		"# note\n[bash]\n\nmax_line = 3":                 `:4: unknown key "bash.max_line"; did you mean "bash.min_lines"?`,
		"min_bytes = 2000":                               `:1: unknown key "min_bytes"; did you mean "read.min_bytes"?`,
		"[loca]\nenabled = true":                         `:2: unknown key "loca.enabled"; did you mean "local.enabled"?`,
		"[bash]\nnever = [\n 'a',\n]\nmin_lines = '3'":   ":5: bash.min_lines must be a whole number",
		"[local]\ndeadline = 3":                          ":2: local.deadline must be a time with its unit",
		"[local]\npreset = '16gb'":                       "choose from 8gb_vram",
		"[read]\nnever = ['[']":                          "not a valid glob",
		"[cloud.weights]\nflash-low = 0":                 `:1: cloud.weights for "flash-low" must be`,
		"version = 2":                                    ":1: version must be 1",
		"[bash]\nmin_lines = = 3":                        ":2: ",
		"[local]\nmodel = “x”":                           ":2: has curly quotes",
		"[cloud]\nagy_path = \"C:\\Users\\me\\agy.exe\"": "single quotes",
		"[bash]\nmin_lines\u00a0= 3":                     ":2: has a no-break space",
		"```toml\n[bash]\n```":                           ":1: has a Markdown code fence",
		"[bash]\rmin_lines = 3\r":                        "carriage return",
		"[\x00b\x00]\x00":                                "save it as UTF-8",
	} {
		if l := load(t, layers{user: file}); len(l.Problems) != 1 || !strings.Contains(l.Problems[0].String(), want) {
			t.Errorf("%q: got %v, want %s", file, l.Problems, want)
		}
	}
}

func TestAMistakeCostsOnlyItsKeyUnlessItMayLimitTheCloud(t *testing.T) {
	on := map[string]string{"SPILLWAY_CLOUD_SPILLOVER": "true", "SPILLWAY_CLOUD_ENABLED": "true"}
	if l := load(t, layers{user: "bash.min_lines = 0\nbash.max_chars = 2000", project: "cloud = [", env: on}); l.Bash.MinLines != 40 || l.Bash.MaxChars != 2000 || !l.Cloud.Spillover {
		t.Errorf("%+v", l.Policy)
	}
	for _, file := range []string{"[cloud", "cloud.spillover_projects = '/a'", "cloud.spillover_project = ['/a']", "spillover_projects = ['/a']"} {
		if l := load(t, layers{user: file, env: on}); l.Cloud.Enabled || l.Cloud.Spillover {
			t.Errorf("%q leaves the cloud on", file)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const file = "# café\r\n[bash]\r\nnever = [\"a b\", ] # why\r\nmin_lines = 7"
	for _, saved := range []string{file, "\ufeff" + file, testbed.UTF16(file)} {
		if l := load(t, layers{user: saved}); len(l.Problems) > 0 || l.Bash.MinLines != 7 {
			t.Errorf("%q: %v", saved, l.Problems)
		}
		got, err := Edit([]byte(saved), "bash.min_lines", "8")
		if saved == testbed.UTF16(file) {
			if !errors.Is(err, txt.ErrNotUTF8) {
				t.Errorf("editing UTF-16: %v", err)
			}
		} else if err != nil || string(got) != strings.Replace(saved, "7", "8\r\n", 1) {
			t.Errorf("%q: %q, %v", saved, got, err)
		}
	}
	if l := load(t, layers{user: "# caf\xe9\nbash.min_lines = 7"}); l.Bash.MinLines != 7 {
		t.Errorf("a comment in Latin-1: %v", l.Problems)
	}
}

func TestEditKeepsComments(t *testing.T) {
	for _, c := range []struct{ file, key, value, want string }{
		{"", "cloud.spillover", "on", "[cloud]\nspillover = true\n"},
		{"[local]\n# top\n  model = \"a#b\"  # side\n", "local.model", `x"y`, "[local]\n# top\n  model = \"x\\\"y\"  # side\n"},
		{"[bash]\nenabled = true\n\n# next\n[read]\n", "bash.never", "a, b", "[bash]\nenabled = true\nnever = [\"a\", \"b\"]\n\n# next\n[read]\n"},
		{"[bash]\nnever = [\n  'a#', # one\n] # end\n", "bash.never", "b", "[bash]\n# one\nnever = [\"b\"] # end\n"},
		{"bash.enabled = true\n[read]\n", "bash.min_lines", "5", "bash.enabled = true\nbash.min_lines = 5\n[read]\n"},
		{"[cloud.weights]\nflash-low = 1\n", "cloud.weights.flash-low", "2", "[cloud.weights]\nflash-low = 2\n"},
		{"[cloud.weights]\na = 1\n", "cloud.enabled", "no", "[cloud.weights]\na = 1\n\n[cloud]\nenabled = false\n"},
	} {
		if got, err := Edit([]byte(c.file), c.key, c.value); err != nil || string(got) != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.file, got, err, c.want)
		}
	}
	for _, c := range []struct{ file, key, value, want string }{
		{"", "bash.minlines", "3", `did you mean "bash.min_lines"`},
		{"", "bash.min_lines", "many", "whole number"},
		{"[bash", "bash.min_lines", "3", "mend it first"},
		{"bash = { min_lines = 2 }\n", "bash.min_lines", "3", "by hand"},
		{"[[bash]]\n", "bash.min_lines", "3", "by hand"},
	} {
		if _, err := Edit([]byte(c.file), c.key, c.value); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.file, err, c.want)
		}
	}
}

// Whatever the file, loading it does not panic, and an edit that succeeds takes effect.
func FuzzFile(f *testing.F) {
	f.Add("[local]\nmodel = 'a' # b\n[cloud.weights]\nx = 1", "new")
	f.Add("local.model = \"\"\"\n# not a comment\n\"\"\"\n", "a\nb")
	f.Add("[[local]]\n\"a=b\" = 1", "")
	f.Add("[bash]\nnever = [\n[1],\n]\n", "x")
	path := filepath.Join(f.TempDir(), fileName)
	f.Fuzz(func(t *testing.T, file, value string) {
		edited, err := Edit([]byte(file), "local.model", value)
		if err != nil {
			edited = []byte(file)
		}
		if err := os.WriteFile(path, edited, 0o600); err != nil {
			t.Fatal(err)
		}
		l := Loaded{Policy: Default(), origins: map[string]string{}}
		l.readFile(path, true)
		if err == nil && l.Local.Model != strings.ToValidUTF8(value, "\ufffd") {
			t.Errorf("the model is %q in %q", l.Local.Model, edited)
		}
	})
}
