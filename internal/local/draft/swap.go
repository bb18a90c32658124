package draft

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/lock"
)

// WatchFlag is the argument, followed by a folder, with which Config.Self must call Watch.
const WatchFlag = "--watch-draft"

const (
	journalName = "journal.json"
	lockName    = "lock"
	putBack     = "%s still held an interrupted draft, and was put back as it had been."
)

// A journal is on the disk for as long as a draft that has not passed may be in the target's place.
type journal struct {
	Path     string   `json:"path"`
	Existed  bool     `json:"existed"`
	Original []byte   `json:"original"`
	Draft    []byte   `json:"draft"`
	Folders  []string `json:"folders"` // made for the draft, the deepest first
}

// folder holds the workspace's lock and journal.
func (j *Job) folder() string {
	sum := sha256.Sum256([]byte(j.config.Runner.Workspace.Root))
	return filepath.Join(j.config.StateDir, "drafts", fmt.Sprintf("%x", sum[:8]))
}

// lock keeps the workspace's swaps, snapshots and writes apart, across processes. It first undoes
// a swap that nothing was left alive to undo.
func (j *Job) lock(ctx context.Context) (unlock func(), err error) {
	if j.config.StateDir == "" {
		return nil, errors.New("there is no state folder to keep drafts apart in; set HOME or XDG_STATE_HOME")
	}
	if unlock, err = lock.Take(ctx, filepath.Join(j.folder(), lockName)); err != nil {
		return nil, err
	}
	switch restored, err := undo(j.folder()); {
	case errors.Is(err, ErrChanged):
		j.note("%v", err)
	case err != nil:
		unlock()
		return nil, err
	case restored != "":
		j.note(putBack, restored)
	}
	return unlock, nil
}

// swap puts a draft in the target's place while check runs. A watcher takes it out again if this
// process is killed, and Recover or the next job does if the watcher is killed too.
func (j *Job) swap(ctx context.Context, data []byte, check func() error) (err error) {
	unlock, err := j.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := j.unchanged(); err != nil {
		return err
	}
	dismiss, err := startWatcher(j.config.Self, j.folder())
	if err != nil {
		return fmt.Errorf("cannot start the process that protects %s during a check: %w", j.name, err)
	}
	defer dismiss()
	defer func() { // also after a panic, which the server survives
		_, undoErr := undo(j.folder())
		err = errors.Join(undoErr, err)
	}()
	record, err := json.Marshal(journal{j.task.Target, j.target.exists, j.target.data, data, missingFolders(j.task.Target)})
	if err == nil {
		err = disk.Replace(filepath.Join(j.folder(), journalName), record, 0o600)
	}
	if err == nil {
		err = disk.Replace(j.task.Target, data, 0o644)
	}
	if err == nil {
		err = check()
	}
	return err
}

func missingFolders(path string) []string {
	var missing []string
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

func readJournal(folder string) (journal, error) {
	return disk.Load[journal](filepath.Join(folder, journalName))
}

// undo ends the swap that a folder's journal records, if any, and names the file that it put back.
// The caller holds the lock.
func undo(folder string) (restored string, err error) {
	path := filepath.Join(folder, journalName)
	r, err := readJournal(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("the record of an interrupted draft cannot be read (%w); look at %s and remove it", err, path)
	}
	var changed error
	switch {
	case holds(r.Path, r.Existed, r.Original):
	case !holds(r.Path, true, r.Draft):
		changed, err = r.keepOriginal(folder)
	case r.Existed:
		restored, err = r.Path, disk.Replace(r.Path, r.Original, 0o644)
	default:
		restored, err = r.Path, os.Remove(r.Path)
	}
	if err != nil {
		return "", fmt.Errorf("%s could not be put back, and its earlier content is in %s: %w", r.Path, path, err)
	}
	for _, dir := range r.Folders {
		_ = os.Remove(dir) // fails, rightly, if something else is now there
	}
	return restored, errors.Join(changed, os.Remove(path))
}

// keepOriginal deals with a target that someone wrote during a swap, perhaps on top of the draft.
func (r journal) keepOriginal(folder string) (changed, err error) {
	changed = fmt.Errorf("%s %w. It may hold parts of a draft", r.Path, ErrChanged)
	if !r.Existed {
		return changed, nil
	}
	sum := sha256.Sum256(r.Original)
	kept := filepath.Join(folder, fmt.Sprintf("%x-%s", sum[:4], filepath.Base(r.Path)))
	return fmt.Errorf("%w; what it held before is in %s", changed, kept), disk.Replace(kept, r.Original, 0o600)
}

// startWatcher starts a process that outlives this one. Its input ends when this one does.
func startWatcher(self, folder string) (dismiss func(), err error) {
	watcher := exec.Command(self, WatchFlag, folder)
	watcher.Dir, watcher.SysProcAttr = folder, detached()
	lifeline, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
		_ = lifeline.Close()
	}, err
}

// Watch waits for the end of its input, and then undoes the swap recorded in a folder.
func Watch(folder string, lifeline io.Reader) {
	_, _ = io.Copy(io.Discard, lifeline)
	release, err := lock.Take(context.Background(), filepath.Join(folder, lockName))
	if err != nil {
		return
	}
	defer release()
	// No one is left to tell, so a failure, or a target that someone has written, waits for Recover.
	if r, err := readJournal(folder); err == nil && (holds(r.Path, true, r.Draft) || holds(r.Path, r.Existed, r.Original)) {
		_, _ = undo(folder)
	}
}

// Recover undoes each swap that no live process is in charge of, if its target concerns the caller.
// It returns a sentence on each.
func Recover(stateDir string, concerns func(path string) bool) (notes []string) {
	entries, _ := os.ReadDir(filepath.Join(stateDir, "drafts")) // missing before the first draft
	for _, entry := range entries {
		folder := filepath.Join(stateDir, "drafts", entry.Name())
		if r, err := readJournal(folder); errors.Is(err, fs.ErrNotExist) || !concerns(r.Path) {
			continue
		}
		if release, _ := lock.Try(filepath.Join(folder, lockName)); release != nil {
			if restored, err := undo(folder); err != nil {
				notes = append(notes, err.Error())
			} else if restored != "" {
				notes = append(notes, fmt.Sprintf(putBack, restored))
			}
			release()
		}
	}
	return notes
}
