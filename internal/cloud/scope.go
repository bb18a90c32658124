package cloud

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spillway-hook/spillway/internal/disk"
)

// A Scope is a list of files, folders and globs, named in full and free of symlinks up to the first
// wildcard.
type Scope []string

// NewScope resolves paths from dir with check, which is a workspace's Readable or Writable.
func NewScope(dir string, paths []string, check func(dir, path string) (string, error)) (Scope, error) {
	var scope Scope
	for _, path := range paths {
		if strings.TrimSpace(path) == "" {
			return nil, fmt.Errorf("a path is empty; give one from %s", dir)
		}
		// A wildcard is resolved like a name that does not exist, so "src/*/.." is src.
		resolved, err := check(dir, strings.ReplaceAll(strings.TrimSpace(path), `\`, "/"))
		if err != nil {
			return nil, err
		}
		scope = append(scope, resolved)
	}
	return scope, nil
}

// split cuts an entry before its first wildcard. A name that exists, such as app/[id], has none.
func split(entry string) (fixed, glob string) {
	for fixed = entry; strings.ContainsAny(fixed, "*?[{"); fixed = filepath.Dir(fixed) {
		if _, err := os.Lstat(fixed); err == nil || fixed == filepath.Dir(fixed) {
			break
		}
	}
	return fixed, strings.TrimPrefix(filepath.ToSlash(entry[len(fixed):]), "/")
}

// Names reports whether the scope lists this very file.
func (s Scope) Names(path string) bool { return slices.Contains(s, path) }

// Covers reports whether an entry is the file, holds it, or matches it or one of its folders.
func (s Scope) Covers(path string) bool {
	return slices.ContainsFunc(s, func(entry string) bool {
		if disk.Within(entry, path) {
			return true
		}
		fixed, glob := split(entry)
		return glob != "" && disk.Within(fixed, path) && matches(glob, filepath.ToSlash(path[len(fixed):]))
	})
}

func matches(glob, below string) bool {
	below = strings.TrimPrefix(below, "/")
	whole, _ := doublestar.Match(glob, below) // a bad pattern matches nothing
	part, _ := doublestar.Match(glob+"/**", below)
	return below != "" && (whole || part)
}

// A claim is one entry of a scope, in lower case with forward slashes.
type claim struct {
	entry       string // as in the scope
	fixed, glob string
	// places are what it reaches on disk now, through any link, with a slash after each.
	places []string
}

func claimOf(entry string) claim {
	fold := func(path string) string {
		return strings.ToLower(strings.TrimSuffix(filepath.ToSlash(path), "/")) + "/"
	}
	fixed, glob := split(entry)
	c := claim{entry: entry, fixed: fold(fixed), glob: strings.ToLower(glob)}
	found, _ := doublestar.Glob(os.DirFS(fixed), cmp.Or(glob, "."), doublestar.WithNoFollow(), doublestar.WithCaseInsensitive()) // a bad pattern matches nothing
	if strings.Trim(glob, "*/") == "" {
		c.glob, c.places = "", []string{c.fixed}
	}
	for _, name := range found {
		if place, err := disk.Resolve(fixed, name); err == nil {
			c.places = append(c.places, fold(place))
		}
	}
	slices.Sort(c.places)
	return c
}

// reaches reports whether c takes in something that other names.
func (c claim) reaches(other claim) bool {
	for _, place := range c.places {
		// In sorted order, whatever lies below a place comes straight after it.
		if i, _ := slices.BinarySearch(other.places, place); i < len(other.places) && strings.HasPrefix(other.places[i], place) {
			return true
		}
	}
	// The rest is for files that do not exist yet.
	below, nested := strings.CutPrefix(other.fixed, c.fixed)
	return nested && (c.glob == "" || matches(c.glob, strings.TrimSuffix(below+other.glob, "/")) || below == "" && c.glob == other.glob)
}

// A Collision is two entries of different scopes that overlap.
type Collision struct {
	First, Second           int // the scopes
	FirstEntry, SecondEntry string
}

// Collide finds an overlap between any two scopes, whatever the letter case, or returns false.
func Collide(scopes []Scope) (Collision, bool) {
	claims := make([][]claim, len(scopes))
	for i, scope := range scopes {
		for _, entry := range scope {
			c := claimOf(entry)
			for j, earlier := range claims[:i] {
				if k := slices.IndexFunc(earlier, func(e claim) bool { return e.reaches(c) || c.reaches(e) }); k >= 0 {
					return Collision{j, i, earlier[k].entry, entry}, true
				}
			}
			claims[i] = append(claims[i], c)
		}
	}
	return Collision{}, false
}
