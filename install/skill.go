package install

import (
	_ "embed" // for the skill
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
)

// The plugin offers the same file.
//
//go:embed skills/spillway-delegate/SKILL.md
var skill string

// skillPath is beside the scope's settings file. The local scope has no skills of its own.
func (e Env) skillPath(scope settings.Scope) string {
	return filepath.Join(filepath.Dir(settings.Path(e.Getenv, e.Project, scope)), "skills", "spillway-delegate", "SKILL.md")
}

// setSkill adds or removes the skill. A copy that differs may hold the user's words, and stays.
func (p *Plan) setSkill(scope settings.Scope) {
	path := p.env.skillPath(scope)
	data, err := disk.Read(path, maxTextBytes)
	switch text := string(data); {
	case errors.Is(err, fs.ErrNotExist):
		if !p.undoing {
			p.texts = append(p.texts, change{path, "", skill, func() error { return disk.Replace(path, []byte(skill), 0o644) }})
		}
	case strings.ReplaceAll(text, "\r", "") != strings.ReplaceAll(skill, "\r", ""):
		p.notef("%s differs from this version's skill, so it is left as it is. Delete it if you do not need it.", p.name(path))
	case p.undoing:
		p.texts = append(p.texts, change{path, text, "", func() error { return os.Remove(path) }})
	}
}
