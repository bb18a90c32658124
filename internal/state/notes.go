package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/lock"
)

// Notes hold what the registered files cannot say: the overlaps that the user confirmed, and
// what was there before Spillway. They are in the user's state folder, where no cloned repository can
// put anything. Most installations need none, and then there is no file.
type Notes struct {
	path    string
	facts   map[string]string
	changed map[string]bool
	// Vital is set by a change that the user asked for. The rest only make uninstalling exact, and
	// do not justify failing.
	Vital bool
}

// ReadNotes reads the notes in a state folder, which may be "".
func ReadNotes(stateDir string) *Notes {
	n := &Notes{changed: map[string]bool{}}
	if stateDir != "" {
		n.path = filepath.Join(stateDir, "install.json")
	}
	n.facts = n.read()
	return n
}

// read takes a damaged file for an empty one, which confirms nothing.
func (n *Notes) read() map[string]string {
	facts, _ := disk.Load[map[string]string](n.path)
	if facts == nil {
		return map[string]string{}
	}
	return facts
}

// Get returns a fact, or "".
func (n *Notes) Get(key string) string { return n.facts[key] }

// Set records a fact, or with an empty value forgets it.
func (n *Notes) Set(key, value string) {
	if n.facts[key] != value {
		n.facts[key], n.changed[key] = value, true
	}
}

// Take returns a fact and forgets it.
func (n *Notes) Take(key string) string {
	defer n.Set(key, "")
	return n.facts[key]
}

// Save writes what has changed.
func (n *Notes) Save() error {
	if len(n.changed) == 0 {
		return nil
	}
	if err := n.merge(); err != nil && n.Vital {
		return fmt.Errorf("cannot record your choice: %w", err)
	}
	clear(n.changed)
	return nil
}

// merge writes the changed facts over whatever other installers have recorded meanwhile.
func (n *Notes) merge() error {
	if n.path == "" {
		return errors.New("there is no home folder; set HOME or XDG_STATE_HOME")
	}
	release, err := lock.Take(context.Background(), n.path+".lock")
	if err != nil {
		return err
	}
	defer release()
	facts := n.read()
	for key := range n.changed {
		if facts[key] = n.facts[key]; facts[key] == "" {
			delete(facts, key)
		}
	}
	if len(facts) == 0 {
		return os.Remove(n.path)
	}
	data, err := json.MarshalIndent(facts, "", "  ")
	if err != nil {
		return err
	}
	return disk.Replace(n.path, append(data, '\n'), 0o600)
}
