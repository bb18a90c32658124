//go:build unix

package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// FuzzResolve compares Resolve with the library's, for the paths that exist.
func FuzzResolve(f *testing.F) {
	bed := testbed.New(f)
	bed.Write("a/b/c", "")
	for name, target := range map[string]string{"l": "a/b", "a/u": "..", "o": "o", "m": bed.Path("l")} {
		if err := os.Symlink(target, bed.Path(name)); err != nil {
			f.Fatal(err)
		}
	}
	for _, seed := range []string{"l/../b/c", "a/u/l//./c", "o/x", "m/..", "x/../l"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if filepath.IsAbs(path) || slices.Contains(strings.Split(filepath.Clean(path), "/"), "..") {
			return
		}
		got, err := Resolve(bed.Project, path)
		if want, wantErr := filepath.EvalSymlinks(bed.Project + "/" + path); wantErr == nil && (err != nil || got != want) {
			t.Errorf("%q: got %s, %v, want %s", path, got, err, want)
		}
	})
}
