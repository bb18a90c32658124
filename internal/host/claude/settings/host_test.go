//go:build real

package settings

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/e2e"
)

// realHost is Claude Code with a machine's folders. It is always the pinned version, whose reading
// of the rules is the one to match.
func realHost(m machine) *e2e.Claude {
	c := e2e.New(m.t)
	c.Version, c.Project = e2e.Pinned, m.path("project")
	c.Setenv("HOME", m.path("home"))
	m.write("project/.keep", "")
	return c
}

func TestTheHostAgreesOnRules(t *testing.T) {
	m := newMachine(t)
	c := realHost(m)
	rules := map[string][]string{}
	var steps []e2e.Step
	var want []bool
	for _, r := range readCases {
		rules[r.file] = append(rules[r.file], strings.Fields(r.rules)...)
		for denied, names := range map[bool]string{true: r.denied, false: r.allowed} {
			for name := range strings.FieldsSeq(names) {
				m.write(filepath.Join("project", name), "text")
				steps, want = append(steps, e2e.Read(m.path("project/"+name))), append(want, denied)
			}
		}
	}
	for _, r := range commandCases {
		rules[projectFile] = append(rules[projectFile], r.rule)
		for denied, lines := range map[bool][]string{true: r.denied, false: r.allowed} {
			for _, line := range lines {
				steps, want = append(steps, e2e.Bash(line)), append(want, denied)
			}
		}
	}
	for file, list := range rules {
		m.deny(file, list...)
	}
	for i, got := range c.Play(e2e.Allow("Read", "Bash"), steps...) {
		if denied := got.IsError && strings.Contains(got.Text, "denied"); denied != want[i] {
			t.Errorf("%s: the host said %q", steps[i].Input, got.Text)
		}
	}
}

func TestTheHostIgnoresAFileWithAComment(t *testing.T) {
	m := newMachine(t)
	c := realHost(m)
	m.write(projectFile, `{"permissions": {"deny": ["Read(a)"]}} // why`)
	m.write("project/a", "text")
	if got := c.Play(nil, e2e.Read(m.path("project/a")))[0]; got.IsError {
		t.Errorf("the host now reads comments, so Strict is wrong: %s", got.Text)
	}
}
