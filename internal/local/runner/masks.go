package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// maxWalk bounds the search of a workspace for files that deny rules cover.
const maxWalk = 200_000

// What the host's sandbox hides with no setting, in the home folder and in the host's own.
const (
	homeStores = ".ssh .aws .gnupg .azure .okta .config/gcloud .vault-token .terraformrc .terraform.d/credentials.tfrc.json"
	hostStores = ".credentials.json bridge-spawn daemon file-history seed-admin"
)

// mountRules hides what is denied to Read and the secrets in the home folder, and keeps what is
// denied to Edit or decides what may run from being changed. A project's own secret files stay
// readable, as its tests may need them.
func (r Runner) mountRules(box *sandbox) {
	w := r.Workspace
	hidden, fixed := r.ruledPaths()
	for _, path := range slices.Concat(fixed, matches(w.Host.SandboxPaths.DenyWrite)) {
		box.bind("--ro-bind", path)
	}
	hidden = append(hidden, matches(w.Host.SandboxPaths.DenyRead)...)
	home := settings.Home(r.getenv)
	for name := range strings.FieldsSeq(homeStores) {
		hidden = append(hidden, filepath.Join(home, name))
	}
	for name := range strings.FieldsSeq(hostStores) {
		hidden = append(hidden, filepath.Join(environ.ConfigDir(r.getenv), name))
	}
	for _, pattern := range []string{"*", ".*/*", ".config/*/*"} {
		names, _ := fs.Glob(os.DirFS(home), pattern)
		for _, name := range names {
			if path := filepath.Join(home, name); w.CheckRead(path) != nil && !disk.Within(w.Root, path) {
				hidden = append(hidden, path)
			}
		}
	}
	slices.Sort(hidden) // a folder before what it holds
	for _, path := range hidden {
		box.hide(path)
	}
}

// ruledPaths searches the workspace, less the folders of dependencies, for what may not be read
// and what may not be changed.
func (r Runner) ruledPaths() (hidden, fixed []string) {
	w, seen := r.Workspace, 0
	for _, top := range w.Folders() {
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if seen++; seen > maxWalk {
				return fs.SkipAll
			}
			if err != nil || path == top || entry.Type()&fs.ModeSymlink != 0 {
				return nil //nolint:nilerr // what cannot be listed here cannot be listed inside
			}
			_, noRead := w.Host.DeniesReadResolved(path)
			_, noEdit := w.Host.DeniesEdit(path)
			switch {
			case noRead || top != w.Root && entry.Type()&fs.ModeSocket != 0:
				hidden = append(hidden, path)
			case noEdit || errors.Is(w.CheckWrite(path), workspace.ErrProtected):
				if len(fixed) == 0 || !disk.Within(fixed[len(fixed)-1], path) {
					fixed = append(fixed, path)
				}
			case !slices.Contains([]string{"node_modules", ".venv", "target"}, entry.Name()):
				return nil
			}
			// A folder that is only fixed may still hold something to hide.
			if entry.IsDir() && (noRead || !noEdit) {
				return fs.SkipDir
			}
			return nil
		})
	}
	return hidden, fixed
}

// matches expands the patterns among absolute paths.
func matches(patterns []string) []string {
	paths := slices.Clone(patterns)
	for _, pattern := range patterns {
		found, _ := doublestar.FilepathGlob(strings.TrimSuffix(pattern, "/**"), doublestar.WithNoFollow())
		paths = append(paths, found...)
	}
	return slices.Compact(paths)
}
