package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/settings"
	"github.com/spillway-hook/spillway/policy"
)

const maxMemoryBytes = 4 << 20

// memory holds what the registered files cannot say: the overlaps that the user confirmed, and
// what was there before Spillway. It is in the user's state folder, where no cloned repository can
// put anything. Most installations need none, and then there is no file.
type memory struct {
	path    string
	facts   map[string]string
	changed map[string]bool
	// vital is set by a change that the user asked for. The rest only make uninstalling exact, and
	// do not justify failing.
	vital bool
}

func recall(getenv func(string) string) *memory {
	m := &memory{changed: map[string]bool{}}
	if dir := policy.StateDir(getenv); dir != "" {
		m.path = filepath.Join(dir, "install.json")
	}
	m.facts = m.read()
	return m
}

// read takes a damaged file for an empty one, which confirms nothing.
func (m *memory) read() map[string]string {
	var facts map[string]string
	data, _ := disk.Read(m.path, maxMemoryBytes)
	if json.Unmarshal(data, &facts) != nil || facts == nil {
		return map[string]string{}
	}
	return facts
}

// set records a fact, or with an empty value forgets it.
func (m *memory) set(key, value string) {
	if m.facts[key] != value {
		m.facts[key], m.changed[key] = value, true
	}
}

// take returns a fact and forgets it.
func (m *memory) take(key string) string {
	defer m.set(key, "")
	return m.facts[key]
}

func (m *memory) save() error {
	if len(m.changed) == 0 {
		return nil
	}
	if err := m.merge(); err != nil && m.vital {
		return fmt.Errorf("cannot record your choice: %w", err)
	}
	clear(m.changed)
	return nil
}

// merge writes the changed facts over whatever other installers have recorded meanwhile.
func (m *memory) merge() error {
	if m.path == "" {
		return errors.New("there is no home folder; set HOME or XDG_STATE_HOME")
	}
	if err := os.MkdirAll(filepath.Dir(m.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(m.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	facts := m.read()
	for key := range m.changed {
		if facts[key] = m.facts[key]; facts[key] == "" {
			delete(facts, key)
		}
	}
	if len(facts) == 0 {
		return os.Remove(m.path)
	}
	data, err := json.MarshalIndent(facts, "", "  ")
	if err != nil {
		return err
	}
	return disk.Replace(m.path, append(data, '\n'), 0o600)
}

// priorKey names the fact of what stood at keys in a file before Spillway did.
func priorKey(d *document, keys ...string) string {
	return "prior " + d.Path + "#" + strings.Join(keys, "/")
}

// spare records each object or array on the way to keys that is there but empty, so that prune
// will not take it for one that Spillway made.
func (p *Plan) spare(d *document, keys ...string) {
	if !d.Exists() {
		return
	}
	for n := range len(keys) + 1 {
		if settings.IsEmpty(d.Get(keys[:n]...)) {
			p.memory.set(priorKey(d, keys[:n]...), "empty")
		}
	}
}

// prune removes the objects and arrays on the way to keys that a removal has left empty, and at
// last the file, unless they were spared.
func (p *Plan) prune(d *document, keys ...string) error {
	for n := len(keys); n >= 0; n-- {
		if !settings.IsEmpty(d.Get(keys[:n]...)) || p.memory.take(priorKey(d, keys[:n]...)) != "" {
			return nil
		}
		if err := d.Delete(keys[:n]...); err != nil {
			return err
		}
	}
	info, err := os.Lstat(d.Path)
	d.discard = p.undoing && err == nil && info.Mode().IsRegular() && strings.TrimSpace(d.Text()) == "{}"
	return nil
}
