// Package install registers Spillway with Claude Code or another host, and takes the registration away again.
//
// [Install] and [Uninstall] only read. They return a [Plan], which can be shown or applied, so a
// file that cannot be edited stops the whole change before anything is written.
package install

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// An Env is where a registration happens.
type Env struct {
	Getenv  func(string) string
	Project string // absolute
	// Self is the running program. Spillway's programs are looked for beside it, then on PATH.
	Self string
}

// A Plan is a set of changes to files, not yet made.
type Plan struct {
	// Notes tell the user what the diff does not: what was left out, and what to do next.
	Notes []string

	env     Env
	stored  *state.Notes
	docs    []*document
	texts   []change
	undoing bool
}

// A document is an open JSON file that the plan may have edited.
type document struct {
	*jsonfile.Document
	mode    fs.FileMode // if it is new
	discard bool        // it holds nothing any more
}

// A change is one file's part of a plan. An empty text stands for no file.
type change struct {
	path          string
	before, after string
	apply         func() error
}

// newPlan does not let the project's settings say where the notes are.
func newPlan(env Env) *Plan {
	loaded := policy.Load(policy.Source{Getenv: env.Getenv, Project: env.Project})
	return &Plan{env: env, stored: state.ReadNotes(loaded.StateDir)}
}

func (p *Plan) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}

// open returns the same document for each name of one file.
func (p *Plan) open(path string, mode fs.FileMode) (*document, error) {
	if path == "" {
		return nil, errors.New("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")
	}
	for _, d := range p.docs {
		if d.Path == path || sameFile(d.Path, path) {
			return d, nil
		}
	}
	opened, err := jsonfile.Open(path)
	if err != nil {
		return nil, err
	}
	d := &document{Document: opened, mode: mode}
	p.docs = append(p.docs, d)
	return d, nil
}

// openForHost is open for a file that Claude Code has to be able to read afterwards.
func (p *Plan) openForHost(path string, mode fs.FileMode) (*document, error) {
	d, err := p.open(path, mode)
	if err == nil && !p.undoing {
		err = d.Strict()
	}
	return d, err
}

func (p *Plan) settingsOf(scope settings.Scope) (*document, error) {
	return p.openForHost(settings.Path(p.env.Getenv, p.env.Project, scope), 0o644)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

func (p *Plan) changes() []change {
	var all []change
	for _, d := range p.docs {
		switch {
		case d.discard:
			all = append(all, change{d.Path, d.Stored(), "", d.Remove})
		case d.Changed():
			all = append(all, change{d.Path, d.Stored(), d.Text(), func() error { return d.Save(d.mode) }})
		}
	}
	return append(all, p.texts...)
}

// Empty reports whether the plan changes none of the user's files.
func (p *Plan) Empty() bool { return len(p.changes()) == 0 }

// Files names the files that the plan changes.
func (p *Plan) Files() []string {
	var names []string
	for _, c := range p.changes() {
		names = append(names, p.name(c.path))
	}
	return names
}

// Diff shows the changes as a unified diff that is safe to print.
func (p *Plan) Diff() string {
	var diff strings.Builder
	for _, c := range p.changes() {
		from, to := p.name(c.path), p.name(c.path)
		if c.before == "" {
			from = "/dev/null"
		}
		if c.after == "" {
			to = "/dev/null"
		}
		diff.WriteString(udiff.Unified(from, to, c.before, c.after))
	}
	return txt.Printable(strings.ReplaceAll(diff.String(), "\r\n", "\n"))
}

// Apply makes the changes, and names each on out. Every file is replaced in one step, so after an
// interruption each is either as it was or as planned, and the same command finishes the job.
func (p *Plan) Apply(out io.Writer) error {
	// What is needed to undo a change is on disk for as long as the change may be.
	if !p.undoing {
		if err := p.stored.Save(); err != nil {
			return err
		}
	}
	for _, c := range p.changes() {
		if err := c.apply(); err != nil {
			return err
		}
		verb := "Updated"
		if c.before == "" {
			verb = "Created"
		} else if c.after == "" {
			verb = "Removed"
			p.removeEmptyFolders(filepath.Dir(c.path))
		}
		fmt.Fprintln(out, verb, txt.Printable(p.name(c.path)))
	}
	return p.stored.Save()
}

// WriteNotes prints the notes, a paragraph each.
func (p *Plan) WriteNotes(out io.Writer) {
	for _, note := range p.Notes {
		fmt.Fprintf(out, "\n%s\n", txt.Printable(note))
	}
}

func (p *Plan) removeEmptyFolders(dir string) {
	keep := []string{p.env.Project, settings.Home(p.env.Getenv), environ.ConfigDir(p.env.Getenv)}
	for ; !slices.Contains(keep, dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}

// name shortens the path of a file in the project.
func (p *Plan) name(path string) string {
	if name, ok := disk.Below(p.env.Project, path); ok {
		return name
	}
	return path
}
