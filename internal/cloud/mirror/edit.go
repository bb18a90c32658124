package mirror

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
)

const editFile = "edit.json"

// An Edit is what one run changed in its copies. Its folder keeps each file as it was before and
// after, so that it can be applied and undone at any later time.
type Edit struct {
	Dir     string   `json:"-"`
	Changes []Change `json:"changes"`
}

// A Change is the difference in one file.
type Change struct {
	Path   string  `json:"path"` // in the user's folders
	Name   string  `json:"name"` // below the edit's before and after folders
	Before content `json:"before"`
	After  content `json:"after"`
	// Refused says why the change is never applied; it is empty for one that may be.
	Refused string `json:"refused,omitempty"`
}

// Kind is "created", "deleted" or "modified".
func (c Change) Kind() string {
	switch {
	case c.Before == "":
		return "created"
	case c.After == "":
		return "deleted"
	}
	return "modified"
}

// A Scope says which changes an edit may carry back.
type Scope struct {
	// Check says why a file, named in full, may not be changed, or returns nil.
	Check func(path string) error
	// Wanted reports whether a new file was asked for. Otherwise one that git ignores is dropped
	// as a by-product.
	Wanted func(path string) bool
}

// Capture saves what has changed in the copies under dir, and leaves the user's folders alone. It
// makes dir only if something has changed.
func Capture(ctx context.Context, dir string, mirrors []*Mirror, scope Scope) (*Edit, error) {
	e := &Edit{Dir: dir}
	for i, m := range mirrors {
		if err := m.scan(); err != nil {
			return nil, err
		}
		names := slices.Concat(m.drift.touched, m.drift.gone)
		slices.Sort(names)
		ignored := m.ignored(ctx, m.drift.touched)
		for _, name := range names {
			c := Change{Path: m.inSource(name), Name: name, Before: m.manifest.files[name].content}
			if i > 0 {
				c.Name = path.Join(fmt.Sprint("added-folder-", i), name)
			}
			if c.Before == "" && ignored[name] && !scope.Wanted(c.Path) && !m.hidden(name) {
				continue
			}
			if err := e.add(m, name, c, scope); err != nil {
				return nil, err
			}
		}
	}
	if len(e.Changes) == 0 {
		return e, nil
	}
	return e, e.save()
}

// Record saves under dir the edit that replaces the content of one existing file with data. It
// leaves the file alone.
func Record(dir, path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	c := Change{Path: path, Name: filepath.Base(path), Before: contentAt(path)}
	c.After, _ = digest(bytes.NewReader(data), info) // memory can be read
	e := &Edit{Dir: dir, Changes: []Change{c}}
	return cmp.Or(keep(path, e.BeforePath(c), c.Before), disk.Replace(e.AfterPath(c), data, info.Mode().Perm()), e.save())
}

func (e *Edit) save() error {
	data, err := json.MarshalIndent(e, "", " ")
	return cmp.Or(err, os.MkdirAll(e.Dir, 0o700), disk.Replace(filepath.Join(e.Dir, editFile), data, 0o600))
}

func (e *Edit) add(m *Mirror, name string, c Change, scope Scope) error {
	if !slices.Contains(m.drift.gone, name) {
		if err := m.unmask(name); err != nil {
			return err
		}
		c.After = contentAt(m.inCopy(name))
	}
	// A new file may be one that the copy was not given, or that has another case in it.
	if c.After == c.Before || c.Before == "" && c.After.isFile() && c.After == contentAt(c.Path) {
		return nil
	}
	switch err := scope.Check(c.Path); {
	case err != nil:
		c.Refused = err.Error()
	case m.hidden(name):
		c.Refused = "it is kept from agy"
	case !direct(c.Path) || c.Before != "" && !c.Before.isFile() || c.After != "" && !c.After.isFile():
		c.Refused = fmt.Sprintf("only plain files of up to %d MiB are carried back, never through a link", maxFileBytes>>20)
	default:
		if err := keep(m.inCopy(name), e.AfterPath(c), c.After); err != nil {
			return err
		}
		if contentAt(c.Path) == c.Before { // otherwise Apply will refuse
			if err := keep(c.Path, e.BeforePath(c), c.Before); err != nil {
				return err
			}
		}
	}
	e.Changes = append(e.Changes, c)
	return nil
}

// unmask puts the user's folder wherever agy wrote the copy's into a text file.
func (m *Mirror) unmask(name string) error {
	path := m.inCopy(name)
	if st, err := lstat(path); err != nil || !st.mode.IsRegular() || st.size > maxFileBytes {
		return err
	}
	data, err := disk.Read(path, maxFileBytes)
	if err != nil || !bytes.Contains(data, []byte(m.copy)) || bytes.IndexByte(data, 0) >= 0 {
		return err
	}
	return disk.Replace(path, bytes.ReplaceAll(data, []byte(m.copy), []byte(m.top)), 0o600)
}

// ignored picks out the names that the user's git would ignore.
func (m *Mirror) ignored(ctx context.Context, names []string) map[string]bool {
	ignored := map[string]bool{}
	if m.repo == nil {
		for _, name := range names {
			ignored[name] = slices.ContainsFunc(strings.Split(parent(name), "/"), func(dir string) bool { return slices.Contains(bulkFolders, dir) })
		}
		return ignored
	}
	// git gives up at a path that runs through a link, and reads a leading colon as magic.
	var input strings.Builder
	for _, name := range names {
		if direct(m.inSource(name)) {
			input.WriteString("./" + name + "\x00")
		}
	}
	out, _ := m.git(ctx, m.top, input.String(), "check-ignore", "--no-index", "-z", "--stdin") // fails if it finds none
	for _, name := range fields(out) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return ignored
}

// LoadEdit reads an edit that Capture or Record saved.
func LoadEdit(dir string) (*Edit, error) {
	e := &Edit{Dir: dir}
	data, err := disk.Read(filepath.Join(dir, editFile), maxManifestBytes)
	if err == nil {
		err = json.Unmarshal(data, e)
	}
	return e, err
}

// BeforePath is where the edit keeps a file's earlier content.
func (e *Edit) BeforePath(c Change) string { return join(filepath.Join(e.Dir, "before"), c.Name) }

// AfterPath is where the edit keeps what agy wrote.
func (e *Edit) AfterPath(c Change) string { return join(filepath.Join(e.Dir, "after"), c.Name) }
