package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
)

// The files in a copy's home.
const (
	manifestFile = "manifest"
	sourceFile   = "source"
	// inUseFile is there from Sync to Reset. Finding it means that a round was cut short.
	inUseFile  = "in-use"
	treeFolder = "tree"
)

// Sync brings the copy up to date, touching only what has changed. Extra names files of the source,
// in full, to copy although git ignores them.
func (m *Mirror) Sync(ctx context.Context, extra []string) error {
	m.Notes = nil
	err := m.sync(ctx, extra)
	if err != nil {
		m.manifest = nil // the round stays open, so that the next one checks every file
	}
	return err
}

func (m *Mirror) sync(ctx context.Context, extra []string) error {
	names, err := m.begin(ctx)
	if err != nil {
		return err
	}
	for _, path := range extra {
		if name, ok := m.nameOf(path); ok && name != "." {
			names = append(names, name)
		}
	}
	candidates, err := m.examineAll(ctx, names)
	if err != nil {
		return err
	}
	if filtered := slices.Sorted(maps.Keys(m.filtered)); len(filtered) > 0 {
		m.note("agy's copy leaves out %d file(s) under a git filter, such as %s", len(filtered), filtered[0])
	}
	if err := m.syncFiles(ctx, candidates); err != nil {
		return err
	}
	m.files = m.files[:0]
	for _, c := range candidates {
		if _, copied := m.manifest.files[c.name]; copied {
			m.files = append(m.files, c.name)
		}
	}
	if err := cmp.Or(m.syncGit(ctx, candidates), os.MkdirAll(m.Root, 0o700)); err != nil {
		return err
	}
	if m.manifest.unsaved {
		return m.manifest.save(filepath.Join(m.home, manifestFile))
	}
	return nil
}

// begin lists the source, and makes sure that the copy is as its manifest says.
func (m *Mirror) begin(ctx context.Context) ([]string, error) {
	loaded := make(chan *manifest, 1)
	go func() {
		defer close(loaded)
		defer catch(new(error))
		saved, _ := loadManifest(filepath.Join(m.home, manifestFile)) // without one, the copy is made anew
		loaded <- saved
	}()
	names, err := m.listSource(ctx)
	if err != nil {
		return nil, err
	}
	base := cmp.Or(strings.Trim(filepath.Base(m.top), `/\:`), "root")
	m.copy = filepath.Join(m.home, treeFolder, base)
	name, _ := m.nameOf(m.Source)
	m.Root = filepath.Join(m.copy, name)

	if m.manifest = <-loaded; m.manifest == nil || m.manifest.top != m.top || !m.exists() {
		m.manifest = newManifest(m.top)
		if err := wipe(m.home); err != nil {
			return nil, err
		}
	}
	if _, err := disk.MakePrivate(m.home, treeFolder, base); err != nil {
		return nil, err
	}
	m.drift = nil
	if _, err := os.Lstat(filepath.Join(m.home, inUseFile)); err == nil {
		if err := m.Reset(); err != nil {
			return nil, err
		}
	}
	return names, cmp.Or(os.WriteFile(filepath.Join(m.home, inUseFile), nil, 0o600), os.WriteFile(filepath.Join(m.home, sourceFile), []byte(m.Source), 0o600))
}

// exists reports whether the top of the copy is a folder, and not a link to somewhere else.
func (m *Mirror) exists() bool {
	_, err := disk.Private(m.home, treeFolder, filepath.Base(m.copy))
	return err == nil
}

func (m *Mirror) listSource(ctx context.Context) ([]string, error) {
	m.filtered, m.loaded = map[string]bool{}, map[string]bool{}
	var err error
	if m.repo, err = m.findRepo(ctx); err == nil {
		m.top = m.repo.top
		names, err := m.names(ctx, m.Source, true)
		// A folder that its repository ignores altogether is a project of its own.
		if err != nil || len(names) > 0 || m.top == m.Source {
			return names, err
		}
	} else if _, missing := os.Lstat(filepath.Join(m.Source, ".git")); missing == nil {
		m.note("agy's copy has no git history, and includes ignored files: %v", err)
	}
	m.repo, m.top = nil, m.Source
	return m.names(ctx, m.Source, false)
}

func (m *Mirror) note(format string, args ...any) {
	m.Notes = append(m.Notes, fmt.Sprintf(format, args...))
}

// syncFiles removes what the copy should no longer hold, then copies what it lacks. A candidate
// that does not end up in the copy exactly as it is in the source is marked as left out.
func (m *Mirror) syncFiles(ctx context.Context, candidates []candidate) error {
	kept, links := make(map[string]entry, len(candidates)), map[string]content{}
	var missing []*candidate
	var total int64
	var large []string
	for i := range candidates {
		c := &candidates[i]
		old := m.manifest.files[c.name]
		switch total += c.stat.size; {
		case c.fate == tooLarge:
			large = append(large, c.name)
		case c.fate != present:
		case c.stat.mode.IsRegular() && old.source == c.stat.stamp():
			kept[c.name] = old
		case c.stat.mode.IsRegular():
			missing = append(missing, c)
		default:
			if links[c.name] = m.linkFor(c); links[c.name] != old.content && links[c.name] != "" {
				missing = append(missing, c)
			} else if links[c.name] != "" {
				kept[c.name] = old
			}
		}
	}
	if total > maxTotalBytes {
		return fmt.Errorf("%s holds over %d GiB, too much to copy for agy; list the bulk in .gitignore, or start in a smaller folder", m.Source, maxTotalBytes>>30)
	}
	if len(large) > 0 {
		m.note("agy's copy leaves out %d file(s) over %d MiB, such as %s", len(large), maxFileBytes>>20, large[0])
	}
	if len(missing) == 0 && len(kept) == len(m.manifest.files) {
		return nil
	}
	for name := range m.manifest.files {
		if _, ok := kept[name]; !ok {
			if err := m.remove(name); err != nil {
				return err
			}
		}
	}
	m.manifest.files, m.manifest.unsaved = kept, true
	return m.copyAll(ctx, missing, links)
}

// linkFor returns the link that stands for a source's link in the copy: straight to its final
// target, which must be visible and inside. Otherwise it returns "".
func (m *Mirror) linkFor(c *candidate) content {
	path := m.inSource(c.name)
	written, _ := os.Readlink(path) // "" differs from every target
	target, err := disk.Resolve("", path)
	name, inside := m.nameOf(target)
	rel, relErr := filepath.Rel(filepath.Dir(path), target)
	if rel != written {
		c.fate = leftOut
	}
	if err != nil || relErr != nil || !inside || target != m.Source && m.hidden(name) {
		c.fate = leftOut
		return ""
	}
	return content(linkMark + rel)
}

func (m *Mirror) copyAll(ctx context.Context, missing []*candidate, links map[string]content) error {
	entries, now := make([]entry, len(missing)), time.Now()
	err := inParallel(len(missing), func(i int) error {
		c, e := missing[i], &entries[i]
		path := m.inCopy(c.name)
		// An empty folder may be in the way.
		if err := cmp.Or(ctx.Err(), os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path)); err != nil {
			return err
		}
		var err error
		if c.stat.mode.IsRegular() {
			e.content, err = copyFile(m.inSource(c.name), path)
		} else if os.Symlink(string(links[c.name][1:]), path) == nil { // Windows may not allow it
			e.content = links[c.name]
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || err == nil && e.content == "" {
			c.fate = leftOut
			return nil
		}
		copied, statErr := lstat(path)
		if e.copy = copied.stamp(); c.stat.settled(now) {
			e.source = c.stat.stamp()
		}
		return cmp.Or(err, statErr)
	})
	for i, e := range entries {
		if e.content != "" {
			m.manifest.files[missing[i].name] = e
		}
	}
	return err
}

// copyFile makes a new, owner-only file. It keeps the time of the last change: with that, git in
// the copy can trust the user's index, and any write by agy shows in the file's stamp.
func copyFile(from, to string) (content, error) {
	source, info, err := disk.Open(from)
	if err != nil {
		return "", err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|info.Mode()&0o100)
	if err != nil {
		return "", err
	}
	sum, err := digest(io.TeeReader(source, target), info)
	modified := info.ModTime()
	if time.Since(modified).Abs() < time.Second {
		modified = modified.Add(-2 * time.Second)
	}
	return sum, cmp.Or(err, target.Close(), os.Chtimes(to, modified, modified))
}

func digest(r io.Reader, info fs.FileInfo) (content, error) {
	mark, hash := plainMark, sha256.New()
	if info.Mode()&0o100 != 0 {
		mark = programMark
	}
	_, err := io.CopyBuffer(hash, struct{ io.Reader }{r}, make([]byte, min(info.Size()+1, 128<<10)))
	return content(fmt.Sprintf("%s%x", mark, hash.Sum(nil))), err
}

// remove deletes a file of the copy, and the folders that this leaves empty.
func (m *Mirror) remove(name string) error {
	if err := os.Remove(m.inCopy(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	removeEmptyParents(m.inCopy(name), name)
	return nil
}

// removeEmptyParents climbs from path by at most the folders that name spells out.
func removeEmptyParents(path, name string) {
	for range strings.Count(name, "/") {
		if path = filepath.Dir(path); os.Remove(path) != nil {
			return
		}
	}
}
