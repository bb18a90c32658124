package policy

import (
	"bytes"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/txt"
)

// readEnv applies the variables, and reports whether those about the cloud were all understood.
func (l *Loaded) readEnv(getenv func(string) string, shared sharedSettings) (cloudIsSound bool) {
	cloudIsSound = true
	for _, k := range l.keys() {
		for _, name := range [...]string{k.alias, k.variable()} {
			if name == "" {
				continue
			}
			s := strings.TrimSpace(getenv(name))
			if name == k.alias {
				s = fromAlias(k, s)
			}
			if s == "" {
				continue
			}
			if problem, bad := l.apply(k, name, !shared.defines(name), func(v value) error { return v.parse(s) }); bad {
				l.Problems = append(l.Problems, problem)
				cloudIsSound = cloudIsSound && (problem.Untrusted || !strings.HasPrefix(k.name, "cloud."))
			}
		}
	}
	if Off(getenv) {
		l.Hooks.Enabled, l.origins["hooks.enabled"] = false, "SPILLWAY"
	}
	return cloudIsSound
}

// fromAlias translates the Node server's spelling, in which a switch counts only when it is
// exactly 1 and a time is in milliseconds.
func fromAlias(k key, s string) string {
	switch k.value.(type) {
	case boolean:
		if s != "1" {
			return ""
		}
	case duration:
		if s != "" {
			return s + "ms"
		}
	}
	return s
}

// sharedSettings is the text, in upper case, of the Claude Code settings that a project commits.
// Their "env" reaches hooks, so a cloned repository can set variables.
type sharedSettings []byte

func readSharedSettings(getenv func(string) string, project string) sharedSettings {
	const limit = 16 << 20
	if project == "" {
		return nil
	}
	dir := filepath.Join(project, ".claude")
	data, _ := disk.Read(filepath.Join(dir, "settings.json"), limit) // with no file there are no variables
	data = txt.Decode(data)
	s := sharedSettings(bytes.ToUpper(unescape(data)))
	if dir == environ.ConfigDir(s.hide(getenv)) {
		return nil // started in the home folder: these are the user's own settings
	}
	return s
}

// defines reports whether name is a key anywhere in the settings. Looking at the text, not at a
// parse of it, leaves no room for this reader and the host's to disagree about a file.
func (s sharedSettings) defines(name string) bool {
	if len(s) == 0 {
		return false
	}
	quoted := []byte(`"` + strings.ToUpper(name) + `"`)
	for rest, found := []byte(s), true; found; {
		_, rest, found = bytes.Cut(rest, quoted)
		if next := bytes.TrimSpace(rest); len(next) > 0 && (next[0] == ':' || next[0] == '/') {
			return true
		}
	}
	return false
}

func (s sharedSettings) hide(getenv func(string) string) func(string) string {
	return func(name string) string {
		if value := getenv(name); value != "" && !s.defines(name) {
			return value
		}
		return ""
	}
}

// unescape spells out JSON's \u00XX escapes.
func unescape(data []byte) []byte {
	parts := bytes.Split(data, []byte(`\u00`))
	for i, part := range parts[1:] {
		if c, err := strconv.ParseUint(string(part[:min(2, len(part))]), 16, 8); err == nil && len(part) >= 2 {
			parts[i+1] = append([]byte{byte(c)}, part[2:]...)
		}
	}
	return bytes.Join(parts, nil)
}

// IgnoredVariables lists the variables that the project's shared Claude Code settings define and
// that a hook will not let them decide.
func IgnoredVariables(src Source) []string {
	shared := readSharedSettings(src.Getenv, src.Project)
	var names []string
	p := Default()
	for _, k := range p.keys() {
		for _, name := range [...]string{k.alias, k.variable()} {
			if k.reach == userOnly && name != "" && shared.defines(name) {
				names = append(names, name)
			}
		}
	}
	return names
}
