package settings

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/spillway-hook/spillway/internal/disk"
)

// A pathRule is a gitignore pattern anchored at one folder. Like the host, it ignores case.
type pathRule struct {
	Rule
	base    string // comparable, ending in a slash; "" for a rule that covers every path
	glob    string
	dirOnly bool
	negated bool
}

// DeniesRead returns a rule that forbids reading the absolute path, as it is spelt or with its
// symlinks resolved.
func (s Settings) DeniesRead(path string) (Rule, bool) { return deniesPath(s.reads, path) }

// DeniesEdit is DeniesRead for changing or creating a file.
func (s Settings) DeniesEdit(path string) (Rule, bool) { return deniesPath(s.edits, path) }

// DeniesReadResolved is DeniesRead for a path known to hold no symlink. It does not touch the disk.
func (s Settings) DeniesReadResolved(path string) (Rule, bool) { return matchPath(s.reads, path) }

func deniesPath(rules []pathRule, path string) (Rule, bool) {
	if rule, denied := matchPath(rules, path); denied || len(rules) == 0 {
		return rule, denied
	}
	return matchPath(rules, disk.Resolved(path))
}

// matchPath applies gitignore's logic: the last pattern to match decides, and nothing under a
// denied folder can be let back in. A negation undoes only the rules of its own list.
func matchPath(rules []pathRule, name string) (Rule, bool) {
	if len(rules) == 0 {
		return Rule{}, false
	}
	name = canonical(name)
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		var denier *pathRule
		for i := range rules {
			r := &rules[i]
			if denier != nil && (denier.File != r.File || denier.Asks != r.Asks) {
				break
			}
			if r.matches(name[:end], end < len(name)) {
				denier = r
				if r.negated {
					denier = nil
				}
			}
		}
		if denier != nil {
			return denier.Rule, true
		}
	}
	return Rule{}, false
}

func (r *pathRule) matches(name string, isDir bool) bool {
	if r.base == "" {
		return true
	}
	relative, inside := strings.CutPrefix(name, r.base)
	return inside && (isDir || !r.dirOnly) && doublestar.MatchUnvalidated(r.glob, relative)
}

func (s *Settings) newPathRules(rule Rule, pattern string, roots []string) []pathRule {
	if pattern == "" {
		return []pathRule{{Rule: rule}}
	}
	pattern, negated := strings.CutPrefix(pattern, "!")
	pattern, bases := s.anchor(pattern, roots)
	pattern, dirOnly := strings.CutSuffix(pattern, "/")
	// As in the host, "name/**" is "name" and so matches at any depth.
	pattern = strings.TrimSuffix(pattern, "/**")
	if !strings.Contains(pattern, "/") && pattern != "" && pattern != ".." {
		pattern = "**/" + pattern
	}
	literal, glob := splitLiteral(strings.TrimPrefix(pattern, "/"))

	var rules []pathRule
	add := func(fixed string) {
		r := pathRule{Rule: rule, base: canonical(fixed), glob: glob, dirOnly: dirOnly, negated: negated}
		if glob == "" {
			r.base, r.glob = path.Dir(r.base), escape(path.Base(r.base), `*?[]{}\`)
		}
		if r.glob == "/" {
			r.glob = "*"
		}
		r.base = strings.TrimSuffix(r.base, "/") + "/"
		rules = append(rules, r)
	}
	for _, base := range bases {
		fixed := filepath.Join(base, literal)
		add(fixed)
		if resolved := disk.Resolved(fixed); resolved != fixed {
			add(resolved)
		}
	}
	return rules
}

// plainPaths returns the files or folders that a pattern names, if it has no wildcard.
func (s *Settings) plainPaths(pattern string, roots []string) []string {
	pattern = strings.TrimPrefix(strings.TrimSuffix(pattern, "/**"), "**/")
	if pattern == "" || strings.ContainsAny(pattern, "*?[!") {
		return nil
	}
	pattern, bases := s.anchor(pattern, roots)
	paths := make([]string, len(bases))
	for i, base := range bases {
		paths[i] = filepath.Join(base, pattern)
	}
	return paths
}

// anchor returns a pattern in gitignore's own terms, and the folders from which it counts.
func (s *Settings) anchor(pattern string, roots []string) (string, []string) {
	switch {
	case strings.HasPrefix(pattern, "//"):
		return pattern[1:], []string{"/"}
	case strings.HasPrefix(pattern, "~/"):
		return pattern[1:], []string{Home(s.getenv)}
	case strings.HasPrefix(pattern, "/"):
		return pattern, roots
	case filepath.VolumeName(pattern) != "":
		return filepath.ToSlash(pattern[len(filepath.VolumeName(pattern)):]), []string{filepath.VolumeName(pattern) + `\`}
	}
	return strings.TrimPrefix(pattern, "./"), s.projects
}

// splitLiteral cuts a pattern before its first component with a wildcard. Braces are plain text
// in gitignore, and so is all of a malformed pattern.
func splitLiteral(pattern string) (literal, glob string) {
	first := strings.IndexAny(pattern, `*?[\`)
	if first < 0 {
		return pattern, ""
	}
	cut := strings.LastIndexByte(pattern[:first], '/') + 1
	glob = escape(fold(pattern[cut:]), "{}")
	if !doublestar.ValidatePattern(glob) {
		return pattern, ""
	}
	return pattern[:cut], glob
}

func escape(text, special string) string {
	var escaped strings.Builder
	for _, c := range text {
		if strings.ContainsRune(special, c) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(c)
	}
	return escaped.String()
}

// canonical spells an absolute path as rules do: in lower case, with C:\Users as /c/users.
func canonical(name string) string {
	if volume := filepath.VolumeName(name); strings.HasSuffix(volume, ":") {
		name = "/" + volume[:1] + name[2:]
	}
	return fold(path.Clean(filepath.ToSlash(name)))
}

// fold equates the spellings that name one file on macOS: either case, and either form of an accent.
func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }
