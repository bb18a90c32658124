package install

import (
	"os"
	"strings"

	"github.com/spillway-hook/spillway/internal/jsonfile"
)

// priorKey names the fact of what stood at keys in a file before Spillway did.
func priorKey(d *document, keys ...string) string {
	return "prior " + d.Path + "#" + strings.Join(keys, "/")
}

// spare records each object or array on the way to keys that is there but empty, so that prune
// will not take it for one that Spillway made.
func (p *Plan) spare(d *document, keys ...string) {
	if !d.Exists() {
		return
	}
	for n := range len(keys) + 1 {
		if jsonfile.IsEmpty(d.Get(keys[:n]...)) {
			p.stored.Set(priorKey(d, keys[:n]...), "empty")
		}
	}
}

// prune removes the objects and arrays on the way to keys that a removal has left empty, and at
// last the file, unless they were spared.
func (p *Plan) prune(d *document, keys ...string) error {
	for n := len(keys); n >= 0; n-- {
		if !jsonfile.IsEmpty(d.Get(keys[:n]...)) || p.stored.Take(priorKey(d, keys[:n]...)) != "" {
			return nil
		}
		if err := d.Delete(keys[:n]...); err != nil {
			return err
		}
	}
	info, err := os.Lstat(d.Path)
	d.discard = p.undoing && err == nil && info.Mode().IsRegular() && strings.TrimSpace(d.Text()) == "{}"
	return nil
}
