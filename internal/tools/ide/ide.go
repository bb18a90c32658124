// Package ide opens folders, lines and diffs in an editor of the VS Code family.
package ide

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/policy"
)

// launchers are the editors that take VS Code's flags, in order of preference.
var launchers = []string{"antigravity-ide", "antigravity", "code", "code-insiders", "cursor", "windsurf", "codium"}

// An Editor is an installed editor's launcher.
type Editor struct {
	Program string
	environ []string
}

// Find returns the editor that the policy names, or else the first known one on the user's own
// PATH. It is never agy, which would take the editor's flags for a task.
func Find(p policy.Policy, getenv func(string) string, environ []string) (Editor, error) {
	candidates := launchers
	if p.IDE.Command != "" {
		candidates = []string{p.IDE.Command}
	}
	for _, name := range candidates {
		program := proc.Find(name, getenv("PATH"))
		if filepath.IsAbs(name) {
			program, _ = exec.LookPath(name)
		}
		if program != "" && !isAgy(program, p.Cloud.AgyPath) {
			return Editor{Program: program, environ: environ}, nil
		}
	}
	if p.IDE.Command != "" {
		return Editor{}, fmt.Errorf("ide.command names %s, which is not an installed editor", p.IDE.Command)
	}
	return Editor{}, errors.New("no editor was found on PATH; the user can name one with: spillway-hook config set ide.command PROGRAM")
}

func isAgy(program, agyPath string) bool {
	resolved, _ := filepath.EvalSymlinks(program)
	for _, path := range []string{program, resolved} {
		if name, _, _ := strings.Cut(filepath.Base(path), "."); strings.EqualFold(name, "agy") {
			return true
		}
	}
	editor, _ := os.Stat(program)
	agy, _ := os.Stat(agyPath)
	return os.SameFile(editor, agy)
}

// OpenFolders opens a window on folders. Like every path here, they must be absolute, so that
// none can pass for a flag.
func (e Editor) OpenFolders(dirs []string) error { return e.launch(dirs...) }

// OpenLine shows a line of a file in the current window.
func (e Editor) OpenLine(path string, line int) error {
	return e.launch("--reuse-window", "-g", path+":"+strconv.Itoa(max(1, line)))
}

// OpenDiff compares two files in the current window. They must outlast the call.
func (e Editor) OpenDiff(before, after string) error {
	return e.launch("--reuse-window", "--diff", before, after)
}

// launch does not wait, and starts no process tree: the editor must outlive the server.
func (e Editor) launch(args ...string) error {
	cmd := exec.Command(e.Program, args...)
	cmd.Env = e.environ
	if err := proc.CheckArgs(cmd); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
