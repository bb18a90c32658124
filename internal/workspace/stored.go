package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/lock"
)

const maxStoredBytes = 1 << 20

// Stored holds the settings that agy_configure_workspace keeps for a project. They live in the
// user's state folder, where a cloned repository cannot plant them.
type Stored struct {
	Dirs   []string          `json:"add_dirs,omitempty"`
	Path   []string          `json:"extra_path_entries,omitempty"`
	Env    map[string]string `json:"env_overrides,omitempty"`
	Python string            `json:"python_interpreter,omitempty"`

	// Attached turns on the opening of files in the user's editor.
	Attached bool `json:"attach_ide"`
	// FollowFiles opens cited lines, and ReviewDiffs opens the diffs of edits, when Attached.
	FollowFiles bool `json:"follow_files"`
	ReviewDiffs bool `json:"visual_review_gate"`
}

func (w *Workspace) storedFile() string {
	sum := sha256.Sum256([]byte(w.Project))
	return filepath.Join(w.stateDir, "workspaces", fmt.Sprintf("%x.json", sum[:8]))
}

// load returns the defaults along with any error.
func (w *Workspace) load() (Stored, error) {
	defaults := Stored{FollowFiles: true, ReviewDiffs: true}
	if w.stateDir == "" {
		return defaults, nil
	}
	stored := defaults
	data, err := disk.Read(w.storedFile(), maxStoredBytes)
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return defaults, fmt.Errorf("the stored workspace settings cannot be read (%w); mend or delete %s", err, w.storedFile())
	}
	return stored, nil
}

// Update changes the stored settings under a lock, and applies them to w. If change fails,
// nothing is stored.
func (w *Workspace) Update(ctx context.Context, change func(*Stored) error) error {
	if w.stateDir == "" {
		return errors.New("there is no folder in which to store settings; set HOME or XDG_STATE_HOME")
	}
	path := w.storedFile()
	release, err := lock.Take(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer release()
	stored, err := w.load()
	if err == nil {
		err = change(&stored)
	}
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(stored, "", "  ")
	if err != nil {
		return err
	}
	if len(data) > maxStoredBytes {
		return errors.New("the settings would take more than 1 MB; remove some entries")
	}
	if err := disk.Write(path, data, 0o600); err != nil {
		return err
	}
	w.Stored = stored
	w.enter(w.Root)
	return nil
}
