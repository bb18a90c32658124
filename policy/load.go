package policy

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// A Source says where to look for settings.
type Source struct {
	Getenv  func(string) string
	Project string // the project's folder; may be empty
	// TrustEnv is for the MCP server, whose variables come from an entry that the user approved.
	// Without it, a variable that the project's shared settings define counts as the project's.
	TrustEnv bool
}

// Loaded is a policy with the story of how it came about.
type Loaded struct {
	Policy
	Problems []Problem
	Project  string // the project's folder
	// StateDir is the folder of the ledger and other lasting state, or "" with no home folder.
	StateDir string
	// Paused is the folder, at or above the project, in which the user has paused the hooks, or "".
	Paused string
	// Getenv is the source's, less what the project may not decide, such as where the user's
	// folders are. Use it for any variable that names a server, a program or a folder.
	Getenv  func(string) string
	origins map[string]string
	trial   []key // of a scratch policy, in which an untrusted value is tried first
}

// A Problem is a setting that did not count.
type Problem struct {
	Where   string // a file or a variable
	Line    int    // 0 when it has none
	Message string
	// Untrusted marks a well-formed setting that was ignored because the project made it.
	Untrusted bool
}

func (p Problem) String() string {
	if p.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", p.Where, p.Line, p.Message)
	}
	return p.Where + ": " + p.Message
}

// A Setting is one key as it stands after loading.
type Setting struct {
	Key      string
	Value    string // as TOML
	Origin   string // "default", a file or a variable
	Variable string
}

// Load reads every layer.
func Load(src Source) Loaded {
	l := Loaded{Policy: Default(), Getenv: src.Getenv, origins: map[string]string{}}
	var shared sharedSettings
	if !src.TrustEnv {
		shared = readSharedSettings(src.Getenv, src.Project)
		l.Getenv = shared.hide(src.Getenv)
	}
	l.Project, l.StateDir = src.Project, StateDir(l.Getenv)
	userFile, cloudIsSound := UserFile(l.Getenv), true
	if userFile != "" {
		cloudIsSound = l.readFile(userFile, true)
	}
	if file := ProjectFile(src.Project); src.Project != "" && file != userFile {
		l.readFile(file, false)
	}
	cloudIsSound = l.readEnv(src.Getenv, shared) && cloudIsSound
	l.readPause()
	if !cloudIsSound {
		// What could not be read may have been a limit on what leaves the machine.
		l.Cloud.Enabled, l.Cloud.Spillover = false, false
		l.origins["cloud.enabled"] = "off until the mistake is mended"
		l.origins["cloud.spillover"] = l.origins["cloud.enabled"]
	}
	return l
}

// Settings lists every key. The API key, and a password in the server's URL, are masked.
func (l Loaded) Settings() []Setting {
	if l.Local.APIKey != "" {
		l.Local.APIKey = "(set)"
	}
	if u, err := url.Parse(l.Local.BaseURL); err == nil && u.User != nil {
		l.Local.BaseURL = u.Redacted()
	}
	var settings []Setting
	for _, k := range l.keys() {
		origin, ok := l.origins[k.name]
		if !ok {
			origin = "default"
		}
		settings = append(settings, Setting{k.name, k.value.literal(), origin, k.variable()})
	}
	return settings
}

// Setting returns one of Settings, or one tier of a table.
func (l Loaded) Setting(name string) (Setting, error) {
	if _, err := blankValue(name); err != nil {
		return Setting{}, err
	}
	keys := l.keys()
	for i, s := range l.Settings() {
		if s.Key == name {
			return s, nil
		}
		if tier, ok := strings.CutPrefix(name, s.Key+"."); ok {
			if cell, ok := keys[i].value.(tiers).tier(tier); ok {
				return Setting{Key: name, Value: cell.literal(), Origin: s.Origin}, nil
			}
		}
	}
	return Setting{}, fmt.Errorf("%s is not set", name)
}

// apply gives a key its value through assign, unless the layer may not. It returns the problem, if
// there is one, for the caller to place.
func (l *Loaded) apply(k key, origin string, trusted bool, assign func(value) error) (Problem, bool) {
	target := k
	if trusted = trusted || k.reach == anywhere; !trusted {
		if l.trial == nil {
			scratch := Default()
			l.trial = scratch.keys()
		}
		target, _ = find(l.trial, k.name)
	}
	if err := assign(target.value); err != nil {
		return Problem{Where: origin, Message: k.name + " " + err.Error()}, true
	}
	if !trusted {
		if !target.trusts() {
			if target.value.literal() == k.value.literal() {
				return Problem{}, false // it would change nothing, as in a copy of the example file
			}
			message := k.name + " is ignored, because a project may not decide it; set it in your own policy with `spillway-hook config set`"
			return Problem{Where: origin, Message: message, Untrusted: true}, true
		}
		_ = assign(k.value) // it has just succeeded
	}
	l.origins[k.name] = origin
	return Problem{}, false
}

// Off reports whether SPILLWAY=off turns the hooks off. It needs no policy to be loaded.
func Off(getenv func(string) string) bool {
	on := true
	_ = boolean{&on}.parse(strings.TrimSpace(getenv("SPILLWAY"))) // any other value leaves them on
	return !on
}

// ProjectFile is the policy file of the project in dir.
func ProjectFile(dir string) string { return filepath.Join(dir, fileName) }
