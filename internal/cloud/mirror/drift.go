package mirror

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A drift is how a copy differs from its manifest.
type drift struct {
	touched []string // on disk, but new or with another stamp
	gone    []string
	// index is set if git's index differs, as it can after a mere "git diff". git is set if
	// anything else in .git does: nothing there can then be trusted.
	index, git bool
}

// Changes lists the files of the copy that have been made, written or removed since Sync, named in
// full as the user has them.
func (m *Mirror) Changes() ([]string, error) {
	if err := m.scan(); err != nil {
		return nil, err
	}
	names := slices.Concat(m.drift.touched, m.drift.gone)
	slices.Sort(names)
	for i, name := range names {
		names[i] = m.inSource(name)
	}
	return names, nil
}

// Reset ends a round. It throws away whatever was changed in the copy, for the next Sync to put
// back.
func (m *Mirror) Reset() error {
	if m.manifest == nil {
		return nil
	}
	err := m.scan()
	if err == nil {
		err = m.undo()
	}
	if m.drift = nil; err != nil {
		m.manifest = newManifest(m.top)
		return cmp.Or(wipe(m.home), os.MkdirAll(m.copy, 0o700))
	}
	if err := os.Remove(filepath.Join(m.home, inUseFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (m *Mirror) undo() error {
	d := m.drift
	if len(d.touched) == 0 && len(d.gone) == 0 && !d.index && !d.git {
		return nil
	}
	// Only what the scan saw is removed. The path of a file that is gone may now run through a link.
	for _, name := range d.touched {
		if err := m.remove(name); err != nil {
			return err
		}
	}
	for _, name := range slices.Concat(d.touched, d.gone) {
		delete(m.manifest.files, name)
	}
	if d.index {
		m.manifest.gitKey = "stale"
	}
	if d.git {
		if err := m.dropGit(); err != nil {
			return err
		}
	}
	return m.manifest.save(filepath.Join(m.home, manifestFile))
}

func (m *Mirror) scan() error {
	if m.drift != nil {
		return nil
	}
	if !m.exists() {
		return errors.New("agy's copy of the workspace was removed or replaced")
	}
	var d drift
	var mu sync.Mutex
	files, gitFiles := 0, 0
	err := walk(m.copy, "", func(found []candidate) {
		mu.Lock()
		defer mu.Unlock()
		for _, c := range found {
			if inGit(c.name) {
				gitFiles++
				if differs := m.manifest.gitFiles[c.name] != c.stat.stamp(); c.name == ".git/index" && c.stat.mode.IsRegular() {
					d.index = differs
				} else if differs {
					d.git = true
				}
				continue
			}
			e, known := m.manifest.files[c.name]
			if known {
				files++
			}
			if e.copy != c.stat.stamp() {
				d.touched = append(d.touched, c.name)
			}
		}
	})
	if err != nil {
		return err
	}
	if d.git = d.git || gitFiles != len(m.manifest.gitFiles); files < len(m.manifest.files) {
		d.gone = m.gone()
	}
	m.drift = &d
	return nil
}

func (m *Mirror) gone() []string {
	var gone []string
	folders := map[string]bool{"": true}
	for name := range m.manifest.files {
		if st, err := lstat(m.inCopy(name)); err != nil || st.mode.IsDir() || !isFolder(m.copy, parent(name), folders) {
			gone = append(gone, name)
		}
	}
	return gone
}

func inGit(name string) bool { return name == ".git" || strings.HasPrefix(name, ".git/") }

// walk visits everything but folders below a folder of root, following no link. Each visit gets
// the files of one folder, and several happen at once.
func walk(root, start string, visit func([]candidate)) error {
	for level := []string{start}; len(level) > 0; {
		below := make([][]string, len(level))
		err := inParallel(len(level), func(i int) error {
			files, folders, err := readFolder(root, level[i])
			visit(files)
			below[i] = folders
			return err
		})
		if level = slices.Concat(below...); err != nil {
			return err
		}
	}
	return nil
}

func readFolder(root, name string) (files []candidate, folders []string, err error) {
	dir, err := openFolder(join(root, name))
	if err != nil {
		return nil, nil, &fs.PathError{Op: "open", Path: join(root, name), Err: err}
	}
	defer dir.close()
	bases, err := dir.names()
	if name != "" {
		name += "/"
	}
	files = make([]candidate, 0, len(bases))
	for _, base := range bases {
		switch st, statErr := dir.lstat(base); {
		case statErr != nil:
			err = &fs.PathError{Op: "stat", Path: join(root, name+base), Err: statErr}
		case st.mode.Type() == fs.ModeDir:
			folders = append(folders, name+base)
		default:
			files = append(files, candidate{name: name + base, stat: st})
		}
	}
	return files, folders, err
}
