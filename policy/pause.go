package policy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spillway-hook/spillway/internal/disk"
)

// pauseMark is the file that pauses a folder. Marks mirror the folders' paths, so one stat answers
// for a project and every folder above it: a mark on the way makes the stat fail with ENOTDIR.
func pauseMark(stateDir, dir string) string {
	volume := filepath.VolumeName(dir)
	return filepath.Join(stateDir, "paused", strings.TrimSuffix(volume, ":"), dir[len(volume):])
}

// pausedFolder returns the folder at or above project that is paused, or "".
func pausedFolder(stateDir, project string) string {
	if stateDir == "" || !filepath.IsAbs(project) {
		return ""
	}
	for dir := filepath.Clean(project); ; dir = filepath.Dir(dir) {
		info, err := os.Stat(pauseMark(stateDir, dir))
		if err == nil && !info.IsDir() {
			return dir
		}
		if !errors.Is(err, syscall.ENOTDIR) || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (l *Loaded) readPause() {
	if l.Paused = pausedFolder(l.StateDir, l.Project); l.Paused != "" {
		l.Hooks.Enabled, l.origins["hooks.enabled"] = false, "paused; resume with spillway-hook on"
	}
}

// Pause turns the hooks off for this user, in the project and the folders below it.
func (l Loaded) Pause() error {
	switch {
	case l.Paused != "":
		return nil
	case l.StateDir == "":
		return errors.New("there is no home folder to record a pause in; set HOME or XDG_STATE_HOME")
	case !filepath.IsAbs(l.Project):
		return errors.New("there is no project here; run this in the project's folder")
	}
	mark := pauseMark(l.StateDir, filepath.Clean(l.Project))
	if err := os.MkdirAll(filepath.Dir(mark), 0o700); err != nil {
		return err
	}
	if err := os.RemoveAll(mark); err != nil { // the pauses below, which this one takes over
		return err
	}
	return disk.Write(mark, nil, 0o600)
}

// Resume ends the pause that covers the project, if there is one.
func (l Loaded) Resume() error {
	if l.Paused == "" {
		return nil
	}
	return os.Remove(pauseMark(l.StateDir, l.Paused))
}
