// Package testbed lets tests run Spillway's programs as a user would, away from the real home
// folder and environment.
package testbed

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// A Bed is a temporary user with one project. Its paths are free of symlinks.
type Bed struct {
	T       testing.TB
	Home    string
	Temp    string
	Project string
	// Env is the whole environment. It turns the local model off, so that no server is looked for.
	Env []string
}

// New makes the folders, which are removed when the test ends.
func New(t testing.TB) *Bed {
	t.Helper()
	// Not t.TempDir: its names are long, and the sandbox puts sockets here.
	dir, err := os.MkdirTemp("", "bed")
	if err == nil {
		t.Cleanup(func() { _ = os.RemoveAll(dir) })
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	b := &Bed{T: t, Home: filepath.Join(dir, "home"), Temp: filepath.Join(dir, "tmp"), Project: filepath.Join(dir, "app")}
	if err := errors.Join(os.Mkdir(b.Home, 0o755), os.Mkdir(b.Temp, 0o755), os.Mkdir(b.Project, 0o755)); err != nil {
		t.Fatal(err)
	}
	b.Env = []string{
		"HOME=" + b.Home, "TMPDIR=" + b.Temp, "CLAUDE_CODE_TMPDIR=" + b.Temp, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8",
		"SPILLWAY_LOCAL_ENABLED=false",
	}
	if runtime.GOOS == "windows" {
		b.Env = append(b.Env, "USERPROFILE="+b.Home, "TEMP="+b.Temp, "SYSTEMROOT="+os.Getenv("SYSTEMROOT"))
	}
	return b
}

// Setenv sets a variable, or removes it when value is empty.
func (b *Bed) Setenv(name, value string) {
	b.Env = slices.DeleteFunc(slices.Clone(b.Env), func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	if value != "" {
		b.Env = append(b.Env, name+"="+value)
	}
}

// Getenv looks a variable up in Env.
func (b *Bed) Getenv(name string) string {
	for _, pair := range b.Env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Path returns name if it is absolute, and otherwise its place in the project.
func (b *Bed) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(b.Project, name)
}

// Write creates a file and its folders, and returns its path. A script with "#!" is made runnable.
func (b *Bed) Write(name, content string) string {
	b.T.Helper()
	path, mode := b.Path(name), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode)); err != nil {
		b.T.Fatal(err)
	}
	return path
}

// Read returns the content of a file.
func (b *Bed) Read(name string) string {
	b.T.Helper()
	data, err := os.ReadFile(b.Path(name))
	if err != nil {
		b.T.Fatal(err)
	}
	return string(data)
}

// Command prepares a program to run in the project with Env.
func (b *Bed) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.T.Context(), program, args...)
	cmd.Dir, cmd.Env = b.Project, b.Env
	return cmd
}

// A Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a program to its end.
func (b *Bed) Run(stdin, program string, args ...string) Result {
	b.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := b.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		b.T.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Hook runs the built spillway-hook.
func (b *Bed) Hook(stdin string, args ...string) Result {
	b.T.Helper()
	return b.Run(stdin, Build(b.T, "cmd/spillway-hook"), args...)
}

// Need returns the path of a program that the test cannot do without. When it is missing the test
// is skipped, except under the "real" build tag, where it fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	switch {
	case err != nil && realSuite:
		t.Fatalf("%s is missing; run: eval \"$(.ci/tools)\"", program)
	case err != nil:
		t.Skipf("%s is not installed", program)
	}
	return path
}

// UTF16 is text as Windows PowerShell saves it: little-endian, after a byte order mark.
func UTF16(text string) string {
	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text) // all text can be encoded
	return saved
}
