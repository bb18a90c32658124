package git

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spillway-hook/spillway/internal/txt"
)

// Ignores holds the patterns of some .gitignore files, the outermost first. It needs no git and no repository.
type Ignores []ignorePattern

type ignorePattern struct {
	dir      string // from which it counts, ending in a slash
	glob     string
	anchored bool // it is matched against the path from dir, and not just the last name
	dirOnly  bool
	negated  bool
}

// With returns these patterns and then those of the ignore file of the absolute folder dir.
func (ignores Ignores) With(dir string, file []byte) Ignores {
	ignores = slices.Clip(ignores)
	for line := range strings.Lines(string(txt.Decode(file))) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		if glob == "" || glob[0] == '#' {
			continue
		}
		p := ignorePattern{dir: strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"}
		glob, p.negated = strings.CutPrefix(glob, "!")
		glob, p.dirOnly = strings.CutSuffix(glob, "/")
		p.anchored = strings.Contains(glob, "/")
		if strings.HasSuffix(glob, "/**") { // in git, what is inside the folder, and not the folder
			glob += "/*"
		}
		p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(glob, "/"))
		if doublestar.ValidatePattern(p.glob) {
			ignores = append(ignores, p)
		}
	}
	return ignores
}

// Match reports whether the last pattern to match an absolute path ignores it. It does not look at
// the folders above the path, which a walk has already passed.
func (ignores Ignores) Match(path string, isDir bool) bool {
	path, base := filepath.ToSlash(path), filepath.Base(path)
	for _, p := range slices.Backward(ignores) {
		name := base
		if p.anchored {
			name = strings.TrimPrefix(path, p.dir)
		}
		if (isDir || !p.dirOnly) && doublestar.MatchUnvalidated(p.glob, name) {
			return !p.negated
		}
	}
	return false
}
