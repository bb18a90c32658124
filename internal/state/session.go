// Package state is what hooks remember between the events of one conversation:
// each agent's marks and counts. Many short processes share it.
package state

import (
	"encoding/json"
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
)

const folderName = "spillway"

// The areas of a store that this package uses.
const (
	agents = "agents/"
	claims = "claims/"
)

// A Session is the state of one conversation, its subagents included.
type Session struct {
	// Store is open to adapters, each in an area of its own.
	Store Store
}

// Open returns the state kept under root, the temp folder in which the host lets the model read. It touches no file.
func Open(root, id string) Session {
	return Session{&folder{root: root, session: FileName(id), checked: map[string]string{}}}
}

// InMemory returns an empty state that uses no disk.
func InMemory() Session { return Session{memory{}} }

// Claim reports whether the caller is the first to take a step. Spillway may be registered more
// than once, and then several processes get each event.
func (s Session) Claim(step string) (bool, error) {
	err := s.Store.Create(claims + FileName(step))
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// Faults is where errors are recorded when the ledger cannot be written, as from a sandbox.
func Faults(root string, create bool) (ledger.Ledger, error) {
	reach := disk.Private
	if create {
		reach = disk.MakePrivate
	}
	dir, err := reach(root, folderName, "faults")
	return ledger.Ledger{Dir: dir}, err
}

// Prune removes the state of the conversations under root that have been idle since before.
func Prune(root string, before time.Time) error {
	dir, err := disk.Private(root, folderName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	sessions, err := os.ReadDir(dir)
	for _, e := range sessions {
		if path := filepath.Join(dir, e.Name()); !e.IsDir() || !changedSince(path, before) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

// changedSince reports whether dir, or anything directly in it, changed at or after t.
func changedSince(dir string, t time.Time) bool {
	if info, err := os.Lstat(dir); err == nil && !info.ModTime().Before(t) {
		return true
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && !info.ModTime().Before(t) {
			return true
		}
	}
	return false
}

// FileName returns s if it is safe as the name of a file, and otherwise its hash.
func FileName(s string) string {
	const longest = 100
	unsafe := func(c rune) bool {
		return c != '-' && c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
	}
	if s == "" || len(s) > longest || strings.ContainsFunc(s, unsafe) {
		return Hash(s)
	}
	return s
}

// Hash returns a short name for a text that need not be kept.
func Hash(text string) string {
	h := fnv.New64a()
	h.Write([]byte(text))
	return strconv.FormatUint(h.Sum64(), 36)
}

// Load returns the value that Save left under a key.
func Load[T any](s Store, key string) (value T, ok bool) {
	data := s.Get(key)
	if data == nil || json.Unmarshal(data, &value) != nil {
		return *new(T), false
	}
	return value, true
}

// Save leaves a value under a key.
func Save[T any](s Store, key string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.Put(key, data)
}
