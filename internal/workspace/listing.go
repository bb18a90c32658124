package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/excerpt/search"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/txt"
)

// What one question may be about.
const (
	maxEntries     = 100_000 // files and folders looked at
	maxListedBytes = 500 << 20
	maxNamedBytes  = 32 << 20 // in one file
	maxFoundBytes  = 4 << 20  // in one file that was not named
	maxIgnoreBytes = 1 << 20
)

// foreignFolders hold the data of tools, or other people's code.
const foreignFolders = ".git .hg .svn .jj vendor _vendor vendored node_modules bower_components third_party third-party thirdparty " +
	"Pods .yarn .venv venv site-packages __pycache__ .tox .mypy_cache .pytest_cache .gradle .next .terraform"

// ErrTooMuch ends a listing.
var ErrTooMuch = errors.New("too much to search")

// A Listing turns the files, folders and globs of a question into the files to search. Inside a
// folder it follows no symlink and leaves no trace of a file that Check refuses.
type Listing struct {
	Dir     string                            // from which names count; it holds no symlink
	Root    string                            // outside a repository, the highest folder whose .gitignore counts
	Resolve func(name string) (string, error) // the real path of a name, or why it may not be read
	Check   func(path string) error           // as Workspace.CheckRead
	Cite    func(path, given string) string   // how a citation writes a real path that was reached as given

	Files  []search.File
	Walked bool // a name was a folder or a glob

	index   map[string]int // in Files, by real path
	large   []reached
	entries int
	matches int // files found in folders, listed or not
	bytes   int64
}

// Listing starts a listing that is bound by the workspace's rules. Its dir is a result of Dir.
func (w *Workspace) Listing(dir string) *Listing {
	return &Listing{
		Dir: dir, Root: w.folderOf(dir), Check: w.CheckRead,
		Cite:    func(path, _ string) string { return w.Name(path) },
		Resolve: func(name string) (string, error) { return w.Readable(dir, name) },
	}
}

// Add lists a file, a folder or, if nothing has that name, a glob.
func (l *Listing) Add(ctx context.Context, name string) error {
	resolved, err := l.Resolve(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(resolved)
	switch {
	case err != nil && strings.ContainsAny(name, "*?[{"):
		return l.addGlob(ctx, name)
	case err != nil:
		return err
	case info.IsDir():
		return l.addFolder(ctx, name, resolved, "")
	case info.Size() > maxNamedBytes:
		return fmt.Errorf("%s is %w (over %d MB); search it with grep -n", name, disk.ErrTooLarge, maxNamedBytes>>20)
	}
	file, _, err := disk.Open(resolved)
	if err != nil {
		return err
	}
	_ = file.Close() // it was opened only to see that it can be
	return l.addFile(resolved, name, info.Size(), true)
}

func (l *Listing) addGlob(ctx context.Context, name string) error {
	base, glob := doublestar.SplitPattern(strings.TrimSuffix(filepath.ToSlash(name), "/"))
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%s is neither a file nor a valid glob; write one like src/**/*.go", name)
	}
	resolved, err := l.Resolve(base)
	if err != nil {
		return err
	}
	before := l.matches
	if err := l.addFolder(ctx, base, resolved, glob); err != nil || l.matches > before {
		return err
	}
	return fmt.Errorf("%s matches nothing to search: %w", name, fs.ErrNotExist)
}

// reached is a folder or file that a walk has come to.
type reached struct {
	path    string // real
	given   string // from the name that started the walk, which may be a link
	below   string // from the top of the walk, with forward slashes
	glob    string // what below must match; "" for anything
	ignores git.Ignores
}

func (l *Listing) addFolder(ctx context.Context, name, resolved, glob string) error {
	l.Walked = true
	return l.walk(ctx, reached{path: resolved, given: name, glob: glob, ignores: l.ignoresAbove(resolved)})
}

// ignoresAbove gathers the patterns that hold in dir from the folders above it. A folder that they
// ignore was named all the same, so they no longer count there.
func (l *Listing) ignoresAbove(dir string) git.Ignores {
	parent := filepath.Dir(dir)
	if top := git.Top(dir); top == dir || parent == dir || top == "" && !disk.Within(l.Root, parent) {
		return nil
	}
	if ignores := l.readIgnores(l.ignoresAbove(parent), parent); !ignores.Match(dir, true) {
		return ignores
	}
	return nil
}

// readIgnores adds the patterns of dir to those from above, which end at the top of a repository.
func (l *Listing) readIgnores(ignores git.Ignores, dir string) git.Ignores {
	files := []string{filepath.Join(dir, ".gitignore")}
	if disk.Exists(filepath.Join(dir, ".git")) {
		_, common := git.Dirs(dir)
		ignores, files = nil, []string{filepath.Join(common, "info", "exclude"), files[0]}
	}
	for _, file := range files {
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && l.Check(file) == nil {
			text, _ := disk.Read(file, maxIgnoreBytes) // one that cannot be read ignores nothing
			ignores = ignores.With(dir, text)
		}
	}
	return ignores
}

func (l *Listing) walk(ctx context.Context, f reached) error {
	entries, err := os.ReadDir(f.path)
	if err != nil && f.below == "" {
		return err
	}
	if l.entries += len(entries); l.entries > maxEntries {
		return fmt.Errorf("%w: over %s files and folders; name a smaller folder, or a glob", ErrTooMuch, txt.Count(maxEntries))
	}
	ignores := l.readIgnores(f.ignores, f.path)
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		next := reached{filepath.Join(f.path, name), filepath.Join(f.given, name), path.Join(f.below, name), f.glob, ignores}
		if f.glob != "" && doublestar.MatchUnvalidated(f.glob, next.below) {
			next.glob = ""
		}
		goesDeeper := strings.Contains(f.glob, "**") || strings.Count(next.below, "/") < strings.Count(f.glob, "/")
		switch {
		case next.glob != "" && (!isDir || !goesDeeper), ignores.Match(next.path, isDir):
		case !l.allows(next):
		case !isDir && entry.Type().IsRegular() && name != ".git":
			err = l.addFound(next, entry)
		case isDir && !txt.Listed(foreignFolders, name) && git.WorktreeDir(next.path) == "": // a worktree is the project over again
			err = l.walk(ctx, next)
		}
		if errors.Is(err, ErrTooMuch) {
			return err
		}
	}
	return ctx.Err()
}

// allows checks a path as if it had been named. Only one reached through a link needs the disk for that.
func (l *Listing) allows(f reached) bool {
	err := l.Check(f.path)
	if err == nil && disk.From(l.Dir, f.given) != f.path {
		_, err = l.Resolve(f.given)
	}
	return err == nil
}

func (l *Listing) addFound(f reached, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	l.matches++
	switch {
	case outline.Classify(f.path, nil) == outline.Binary:
	case info.Size() <= maxFoundBytes:
		return l.addFile(f.path, f.given, info.Size(), false)
	default:
		l.large = append(l.large, f)
	}
	return nil
}

func (l *Listing) addFile(path, given string, size int64, named bool) error {
	if i, listed := l.index[path]; listed {
		l.Files[i].Named = l.Files[i].Named || named
		return nil
	}
	if l.bytes += size; l.bytes > maxListedBytes {
		return fmt.Errorf("%w: over %d MB; name a smaller folder, or a glob", ErrTooMuch, maxListedBytes>>20)
	}
	if l.index == nil {
		l.index = map[string]int{}
	}
	l.index[path] = len(l.Files)
	l.Files = append(l.Files, search.File{Path: l.Cite(path, given), Named: named, Read: func() ([]byte, bool) {
		source, err := disk.Read(path, maxNamedBytes)
		return source, err == nil
	}})
	return nil
}

// Skipped names the files in folders that were too large to search unnamed, or is "".
func (l *Listing) Skipped() string {
	var names []string
	for _, f := range l.large {
		if _, named := l.index[f.path]; !named {
			names = append(names, l.Cite(f.path, f.given))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("Skipped (over %d MB, and not named): %s", maxFoundBytes>>20, txt.OneLine(txt.Some(names), 200))
}
