package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/ledger"
)

func checkFolders(_ context.Context, e subject) []Finding {
	return []Finding{e.checkState(), e.checkTemp()}
}

func (e subject) checkState() Finding {
	const fix = "set HOME to a folder of your own, or XDG_STATE_HOME"
	state, home := e.policy.StateDir, settings.Home(e.policy.Getenv)
	if state == "" {
		return failure("HOME is not set, so the home folder is missing and nothing is recorded", fix)
	}
	if _, err := os.Stat(home); errors.Is(err, fs.ErrNotExist) && e.policy.Getenv("XDG_STATE_HOME") == "" {
		return failure("the home folder is missing: "+home+" does not exist", fix)
	}
	book := ledger.In(state)
	if err := errors.Join(tryWriting(state), tryWriting(book.Dir), book.Writable(e.now)); err != nil {
		return unwritable("the ledger in the home folder, "+state, err)
	}
	return good("the ledger can be written in %s", state)
}

// checkTemp looks at each folder that a hook would refuse to use, without making any.
func (e subject) checkTemp() Finding {
	root, project := environ.TempRoot(e.Getenv), environ.ProjectSlug(e.Project)
	chains := [][]string{{"spillway"}, {project}}
	conversations, _ := os.ReadDir(filepath.Join(root, project))
	for _, conversation := range conversations {
		if conversation.Type().IsRegular() {
			continue
		}
		chains = append(chains, []string{project, conversation.Name(), "spillway"})
	}
	for _, names := range chains {
		_, err := disk.Private(root, names...)
		if _, system := errors.AsType[*fs.PathError](err); err != nil && !system {
			return advised(Fail, fmt.Errorf("no output is shortened, because the temp folder is not safe to use: %w", err), "")
		}
	}
	if err := errors.Join(tryWriting(filepath.Join(root, "spillway")), tryWriting(filepath.Join(root, project))); err != nil {
		return unwritable("saved output in the temp folder "+root, err)
	}
	return good("output can be saved in %s", root)
}

// tryWriting writes and removes a file the size of a typical log in dir or, if that does not exist
// yet, in the folder where it would be made.
func tryWriting(dir string) error {
	f, err := os.CreateTemp(dir, ".spillway-*.tmp")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return tryWriting(parent)
	}
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(make([]byte, 256<<10))
	return errors.Join(err, f.Sync(), f.Close())
}

// unwritable names the cause of a failure to write something.
func unwritable(what string, err error) Finding {
	cause, fix := "the system refuses", "correct that folder"
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		cause, fix = "the disk is full", "free some space; spillway-hook purge removes saved output"
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		cause = "the folder is read-only"
		fix = "make it writable, or move it with XDG_STATE_HOME (the ledger) or CLAUDE_CODE_TMPDIR (saved output)"
	}
	if first, ok := errors.AsType[*fs.PathError](err); ok {
		err = first.Err
	}
	return failure(fmt.Sprintf("cannot write %s: %s (%v)", what, cause, err), fix)
}
