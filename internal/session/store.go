package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/spillway-hook/spillway/internal/disk"
)

// A store holds small values under names of the form "shelf/name".
type store interface {
	get(key string) []byte // nil when there is none
	put(key string, value []byte) error
	extend(key string, more []byte) error
	// create makes an empty value. It fails with fs.ErrExist for every caller but the first.
	create(key string) error
	remove(key string) bool
	// list returns the keys that start with prefix, which includes the shelf.
	list(prefix string) []string
	lock() (unlock func(), err error)
}

// A folder is a store in the host's temp folder, which a sandboxed shell can reach too.
type folder struct {
	root, session string
	checked       map[string]string // shelf to path
}

func (f *folder) path(key string, create bool) (string, error) {
	shelf, name, _ := strings.Cut(key, "/")
	dir, ok := f.checked[shelf]
	if !ok {
		reach := disk.Private
		if create {
			reach = disk.MakePrivate
		}
		var err error
		if dir, err = reach(f.root, folderName, f.session, shelf); err != nil {
			return "", err
		}
		f.checked[shelf] = dir
	}
	return filepath.Join(dir, name), nil
}

func (f *folder) get(key string) []byte {
	const limit = 8 << 20
	path, err := f.path(key, false)
	if err != nil {
		return nil
	}
	value, _ := disk.Read(path, limit) // state that cannot be read is state forgotten
	return value
}

func (f *folder) put(key string, value []byte) error {
	path, err := f.path(key, true)
	if err != nil {
		return err
	}
	return disk.Write(path, value, 0o600)
}

func (f *folder) extend(key string, more []byte) error {
	return f.write(key, os.O_APPEND|disk.NoFollow, more)
}

func (f *folder) create(key string) error { return f.write(key, os.O_CREATE|os.O_EXCL, nil) }

func (f *folder) write(key string, flags int, data []byte) error {
	path, err := f.path(key, true)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	if len(data) > 0 {
		_, err = file.Write(data)
	}
	return errors.Join(err, file.Close())
}

func (f *folder) remove(key string) bool {
	path, err := f.path(key, false)
	return err == nil && os.Remove(path) == nil
}

func (f *folder) list(prefix string) []string {
	shelf, start, _ := strings.Cut(prefix, "/")
	dir, err := f.path(shelf+"/", false)
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	var keys []string
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), start) && !strings.HasPrefix(e.Name(), ".") {
			keys = append(keys, shelf+"/"+e.Name())
		}
	}
	return keys
}

func (f *folder) lock() (func(), error) {
	const patience, pause = 3 * time.Second, time.Millisecond
	path, err := f.path(agents+".lock", true)
	if err != nil {
		return nil, err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file; remove it")
	}
	lock := flock.New(path)
	for start := time.Now(); time.Since(start) < patience; time.Sleep(pause) {
		if held, err := lock.TryLock(); held || err != nil {
			return func() { _ = lock.Close() }, err
		}
	}
	return nil, errors.New("another hook holds " + path)
}

// A memory is a store for one process.
type memory map[string][]byte

func (m memory) get(key string) []byte { return m[key] }

func (m memory) put(key string, value []byte) error {
	m[key] = value
	return nil
}

func (m memory) extend(key string, more []byte) error { return m.put(key, append(m[key], more...)) }

func (m memory) create(key string) error {
	if _, ok := m[key]; ok {
		return fs.ErrExist
	}
	return m.put(key, []byte{})
}

func (m memory) remove(key string) bool {
	_, ok := m[key]
	delete(m, key)
	return ok
}

func (m memory) list(prefix string) []string {
	var keys []string
	for key := range m {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (m memory) lock() (func(), error) { return func() {}, nil }
