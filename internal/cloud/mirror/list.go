package mirror

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/git"
)

// What a copy may hold.
const (
	maxFiles      = 250_000
	maxFileBytes  = 16 << 20
	maxTotalBytes = 4 << 30
)

// bulkFolders stand in for .gitignore outside git.
var bulkFolders = []string{"node_modules", ".venv", "venv", "__pycache__", ".tox", ".mypy_cache", ".pytest_cache", ".gradle", "target"}

// A candidate is a path of the source that the copy may need.
type candidate struct {
	name string
	stat stat
	fate fate
}

type fate int

const (
	absent  fate = iota // git knows it, but it is not on disk
	leftOut             // hidden, or not something that can be copied
	tooLarge
	present
)

// names lists the files below a folder of the source: those that git does not ignore, if it is
// asked, and otherwise all.
func (m *Mirror) names(ctx context.Context, dir string, askGit bool) ([]string, error) {
	base := ""
	if name, _ := m.nameOf(dir); name != "." {
		base = name + "/"
	}
	var names []string
	if askGit {
		out, err := m.git(ctx, dir, "", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		for _, name := range fields(out) {
			names = append(names, base+strings.TrimSuffix(name, "/"))
		}
		return names, err
	}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name, _ := m.nameOf(path)
		switch {
		case path == dir:
			return err
		case len(names) > maxFiles:
			return filepath.SkipAll
		case !entry.IsDir():
			names = append(names, name)
		case err != nil || slices.Contains(bulkFolders, entry.Name()) || m.hidden(name):
			return filepath.SkipDir
		}
		return ctx.Err()
	})
	return names, err
}

// examineAll finds the fate of each name, and of the files of any repository nested among them.
func (m *Mirror) examineAll(ctx context.Context, names []string) ([]candidate, error) {
	if len(names) > maxFiles {
		return nil, fmt.Errorf("%s has over %d files, too many to copy for agy; list the bulk in .gitignore, or start in a smaller folder", m.Source, maxFiles)
	}
	slices.Sort(names)
	names = slices.Compact(names) // a file in conflict is listed once for each side
	candidates, groups := make([]candidate, len(names)), [][]candidate{}
	folders, start := map[string]bool{"": true}, 0
	for i, name := range names {
		candidates[i].name = name
		if dir := parent(name); i+1 == len(names) || parent(names[i+1]) != dir {
			isFolder(m.top, dir, folders)
			groups, start = append(groups, candidates[start:i+1]), i+1
		}
	}
	for dir, reachable := range folders {
		if reachable {
			m.withholdPlugins(dir)
		}
	}
	m.withholdFiltered(ctx, names)
	err := inParallel(len(groups), func(i int) error {
		m.examine(groups[i], folders[parent(groups[i][0].name)])
		return ctx.Err()
	})
	var nested []string
	for _, c := range candidates {
		if c.stat.mode.IsDir() {
			nested = append(nested, m.nestedNames(ctx, m.inSource(c.name))...)
		}
	}
	if err != nil || len(nested) == 0 {
		return candidates, err
	}
	more, err := m.examineAll(ctx, slices.DeleteFunc(nested, func(name string) bool { _, known := slices.BinarySearch(names, name); return known }))
	return append(candidates, more...), err
}

// nestedNames lists a submodule or other nested repository, but not a worktree, which is only the
// project over again.
func (m *Mirror) nestedNames(ctx context.Context, dir string) []string {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil || git.WorktreeDir(dir) != "" {
		return nil
	}
	names, _ := m.names(ctx, dir, true) // a broken one is left out
	return names
}

// isFolder reports whether a folder of root can be reached without following a link.
func isFolder(root, dir string, known map[string]bool) bool {
	is, seen := known[dir]
	if !seen {
		st, err := lstat(join(root, dir))
		is = isFolder(root, parent(dir), known) && err == nil && st.mode.Type() == fs.ModeDir
		known[dir] = is
	}
	return is
}

// examine finds the fate of candidates that share a folder.
func (m *Mirror) examine(group []candidate, reachable bool) {
	dir, err := openFolder(m.inSource(parent(group[0].name)))
	if err == nil {
		defer dir.close()
	}
	for i := range group {
		c := &group[i]
		if m.hidden(c.name) {
			c.fate = leftOut
			continue
		}
		if !reachable || err != nil {
			continue
		}
		st, err := dir.lstat(path.Base(c.name))
		switch {
		case err != nil:
		case st.mode.IsRegular() && st.size > maxFileBytes:
			c.fate = tooLarge
		case st.mode.IsRegular() || st.mode.Type() == fs.ModeSymlink:
			c.stat, c.fate = st, present
		default:
			c.stat, c.fate = st, leftOut
		}
	}
}

// parent is path.Dir for a clean name, with "" for the top.
func parent(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

// fields splits the output of a git command that was given -z.
func fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
