// Package agytest gives a test its own scripted stand-in for agy, as a real executable.
//
//	fake := agytest.New(t, agytest.Script{Replies: []agytest.Reply{{Text: "It is in db.go:12"}}})
//	bed.Setenv("AGY_BIN_PATH", fake.Path)
package agytest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// A Fake is one installation of the stand-in, with its own script, conversations and record.
type Fake struct {
	Path string // the executable, which is named agy
	t    testing.TB
	dir  string
}

// New installs a fake that lasts as long as the test.
func New(t testing.TB, script Script) *Fake {
	t.Helper()
	built, dir := testbed.Build(t, "internal/cloud/agy/fake"), t.TempDir()
	f := &Fake{Path: filepath.Join(dir, "agy"+filepath.Ext(built)), t: t, dir: dir}
	if os.Link(built, f.Path) != nil {
		program, err := os.ReadFile(built)
		f.check(errors.Join(err, os.WriteFile(f.Path, program, 0o755)))
	}
	f.Set(script)
	return f
}

// Set replaces the script and starts again from its first reply.
func (f *Fake) Set(script Script) {
	f.t.Helper()
	data, err := json.Marshal(script)
	f.check(errors.Join(err, os.RemoveAll(filepath.Join(f.dir, UsedFolder)), os.Mkdir(filepath.Join(f.dir, UsedFolder), 0o700)))
	f.check(disk.Write(filepath.Join(f.dir, ScriptFile), data, 0o600))
}

// Calls lists every run so far, including those that asked for the version, models or usage.
func (f *Fake) Calls() []Call {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, CallsFile))
	if !errors.Is(err, fs.ErrNotExist) {
		f.check(err)
	}
	var calls []Call
	for line := range bytes.Lines(data) {
		var call Call
		if json.Unmarshal(line, &call) == nil { // the last line may be half written
			calls = append(calls, call)
		}
	}
	return calls
}

// Turns lists the calls that reached a model.
func (f *Fake) Turns() []Call {
	f.t.Helper()
	return slices.DeleteFunc(f.Calls(), func(c Call) bool { return c.Prompt == "" })
}

// AwaitTurn waits until the nth turn, counted from 1, has used its tools, and returns it.
func (f *Fake) AwaitTurn(n int) Call {
	f.t.Helper()
	Eventually(f.t, "the turn to begin", func() bool { return len(f.Turns()) >= n })
	return f.Turns()[n-1]
}

// Eventually waits for something that another process brings about.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (f *Fake) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}
