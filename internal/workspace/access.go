package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/secrets"
)

// The reasons for which a path is refused. Each error from this package that wraps one names the
// path and the next step.
var (
	ErrOutside   = errors.New("outside the workspace")
	ErrSecret    = errors.New("a secret file")
	ErrDenied    = errors.New("denied by Claude Code's settings")
	ErrProtected = errors.New("a file that controls what may run")
)

// Dir resolves a cwd argument, which must name a folder of the workspace. "" is the root.
func (w *Workspace) Dir(cwd string) (string, error) {
	if cwd == "" {
		return w.Root, nil
	}
	dir, err := w.Readable(w.Root, cwd)
	if err != nil {
		return "", err
	}
	return folder(dir)
}

// Readable resolves path against dir, a result of Dir, and refuses it if it is outside the
// workspace, a secret file or denied to Read, under either its given name or its real one. The
// file need not exist.
func (w *Workspace) Readable(dir, path string) (string, error) {
	return w.check(dir, path, w.CheckRead)
}

// Writable is Readable for a file that a tool will change. It also refuses what is denied to
// Edit, and the files of git, Claude Code, editors and Spillway that decide what may run.
func (w *Workspace) Writable(dir, path string) (string, error) {
	return w.check(dir, path, w.CheckWrite)
}

func (w *Workspace) check(dir, path string, allowed func(string) error) (string, error) {
	if path == "" {
		return "", errors.New("a path is empty; give one from the workspace's root")
	}
	path = w.expandHome(path)
	resolved, err := disk.Resolve(dir, path)
	if err != nil {
		return "", err
	}
	if _, inside := disk.Below(w.folderOf(resolved), resolved); !inside {
		return "", fmt.Errorf("%s is %w %s; use the host's own tools, or ask the user to add its folder", path, ErrOutside, w.Root)
	}
	for _, name := range w.spellings(dir, path, resolved) {
		if err := allowed(name); err != nil {
			return "", fmt.Errorf("%s is %w", path, err)
		}
	}
	return resolved, nil
}

// spellings lists the names under which a rule may know a file: the real one, the one given, and
// the one given with only its folders resolved.
func (w *Workspace) spellings(dir, path, resolved string) []string {
	given := path
	if !filepath.IsAbs(path) {
		given = filepath.Join(dir, path)
	}
	names := []string{resolved, filepath.Clean(given)}
	if parent, err := disk.Resolve("", filepath.Dir(given)); err == nil {
		names = append(names, filepath.Join(parent, filepath.Base(given)))
	}
	return slices.Compact(names)
}

func (w *Workspace) expandHome(path string) string {
	if w.home != "" && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		return w.home + path[1:]
	}
	return path
}

// CheckRead says why the file with this clean, absolute name may not be read, or returns nil. It
// looks at the name alone, so it suits a walk over a tree that follows no symlink.
func (w *Workspace) CheckRead(path string) error {
	if secrets.IsSecretFile(path) {
		return fmt.Errorf("%w, which Spillway never opens; ask the user for what you need from it", ErrSecret)
	}
	return cmp.Or(w.refusal(host.Read, path), w.denial(w.Host.DeniesReadResolved(path)))
}

// CheckCommand says why the host's settings forbid running argv, or returns nil.
func (w *Workspace) CheckCommand(argv []string) error {
	return cmp.Or(w.refusal(host.Run, strings.Join(argv, " ")), w.denial(w.Host.DeniesCommand(argv)))
}

// A refused is [ErrDenied] in another host's words.
type refused struct{ error }

func (refused) Is(target error) bool { return target == ErrDenied }

func (w *Workspace) refusal(kind host.Kind, subject string) error {
	if w.rules == nil {
		return nil
	}
	if err := w.rules(kind, subject); err != nil {
		return refused{fmt.Errorf("left to the host's own tools: %w", err)}
	}
	return nil
}

func (w *Workspace) denial(rule settings.Rule, denied bool) error {
	switch {
	case denied && rule.Asks:
		return fmt.Errorf("%w to all but its own tools, so use those: %s", ErrDenied, rule)
	case denied:
		return fmt.Errorf("%w: %s", ErrDenied, rule)
	case w.Host.Err != nil:
		return fmt.Errorf("possibly %w, which cannot be read; ask the user to mend %w", ErrDenied, w.Host.Err)
	}
	return nil
}

// CheckWrite is CheckRead for a change.
func (w *Workspace) CheckWrite(path string) error {
	if err := w.CheckRead(path); err != nil {
		return err
	}
	if err := cmp.Or(w.refusal(host.Write, path), w.denial(w.Host.DeniesEdit(path))); err != nil {
		return err
	}
	if w.protected(path) {
		return fmt.Errorf("%w; change it with Edit, so that the user is asked", ErrProtected)
	}
	return nil
}
