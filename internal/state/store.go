package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/lock"
)

// A Store holds small values under names of the form "area/name".
type Store interface {
	Get(key string) []byte // nil when there is none
	Put(key string, value []byte) error
	Extend(key string, more []byte) error
	// Create makes an empty value. It fails with fs.ErrExist for every caller but the first.
	Create(key string) error
	Remove(key string) bool
	// List returns the keys that start with prefix, which includes the area.
	List(prefix string) []string
	Lock() (unlock func(), err error)
}

// A folder is a store in the host's temp folder, which a sandboxed shell can reach too.
type folder struct {
	root, session string
	checked       map[string]string // area to path
}

func (f *folder) path(key string, create bool) (string, error) {
	area, name, _ := strings.Cut(key, "/")
	dir, ok := f.checked[area]
	if !ok {
		reach := disk.Private
		if create {
			reach = disk.MakePrivate
		}
		var err error
		if dir, err = reach(f.root, folderName, f.session, area); err != nil {
			return "", err
		}
		f.checked[area] = dir
	}
	return filepath.Join(dir, name), nil
}

func (f *folder) Get(key string) []byte {
	const limit = 8 << 20
	path, err := f.path(key, false)
	if err != nil {
		return nil
	}
	value, _ := disk.Read(path, limit) // state that cannot be read is state forgotten
	return value
}

func (f *folder) Put(key string, value []byte) error {
	path, err := f.path(key, true)
	if err != nil {
		return err
	}
	return disk.Write(path, value, 0o600)
}

func (f *folder) Extend(key string, more []byte) error {
	return f.write(key, os.O_APPEND|disk.NoFollow, more)
}

func (f *folder) Create(key string) error { return f.write(key, os.O_CREATE|os.O_EXCL, nil) }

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

func (f *folder) Remove(key string) bool {
	path, err := f.path(key, false)
	return err == nil && os.Remove(path) == nil
}

func (f *folder) List(prefix string) []string {
	area, start, _ := strings.Cut(prefix, "/")
	dir, err := f.path(area+"/", false)
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	var keys []string
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), start) && !strings.HasPrefix(e.Name(), ".") {
			keys = append(keys, area+"/"+e.Name())
		}
	}
	return keys
}

func (f *folder) Lock() (func(), error) {
	const patience = 3 * time.Second
	path, err := f.path(agents+".lock", true)
	if err != nil {
		return nil, err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file; remove it")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	release, err := lock.Take(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return release, nil
}

// A memory is a store for one process.
type memory map[string][]byte

func (m memory) Get(key string) []byte { return m[key] }

func (m memory) Put(key string, value []byte) error {
	m[key] = value
	return nil
}

func (m memory) Extend(key string, more []byte) error { return m.Put(key, append(m[key], more...)) }

func (m memory) Create(key string) error {
	if _, ok := m[key]; ok {
		return fs.ErrExist
	}
	return m.Put(key, []byte{})
}

func (m memory) Remove(key string) bool {
	_, ok := m[key]
	delete(m, key)
	return ok
}

func (m memory) List(prefix string) []string {
	var keys []string
	for key := range m {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (m memory) Lock() (func(), error) { return func() {}, nil }
