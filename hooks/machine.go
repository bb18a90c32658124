package hooks

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/spool"
	"github.com/spillway-hook/spillway/internal/transcript"
)

// A machine is the World of a real hook call.
type machine struct {
	root       string // the host's temp folder
	session    string
	transcript string // the calling agent's own
	picker     excerpt.Picker
	neighbours // other people's hooks, and the host's settings
	// deep makes Records reach past the last prompt, for the edits that decide whether a Read is limited.
	deep bool
	// awaited is the tool use up to which Records waits for the host to write, or "".
	awaited string

	records []transcript.Record
	loaded  bool
}

func (m *machine) Resolve(path string) (string, bool) {
	name, err := filepath.EvalSymlinks(path)
	if err != nil {
		name = filepath.Clean(path)
	}
	if runtime.GOOS != "linux" {
		name = strings.ToLower(name)
	}
	return name, err == nil
}

type file struct {
	*os.File
	size int64
}

func (f file) Size() int64 { return f.size }

func (m *machine) Open(path string) (File, error) {
	f, info, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	return file{f, info.Size()}, nil
}

func (m *machine) CopyPath(project, name string) (string, error) {
	s := spool.Spool{Root: m.root, Project: project, Session: m.session}
	if name == "" {
		return s.NewPath()
	}
	return s.Find(name)
}

func (m *machine) SaveCopy(project, path string, content io.Reader) error {
	return spool.Spool{Root: m.root, Project: project, Session: m.session}.Write(path, content)
}

func (m *machine) RemoveCopy(path string) { _ = os.Remove(path) } // one that stays expires

func (m *machine) Records() []transcript.Record {
	const patience, pause = 500 * time.Millisecond, 10 * time.Millisecond
	read := transcript.Recent
	if m.deep {
		read = transcript.Tail
	}
	for start := time.Now(); !m.loaded; {
		m.records = read(m.transcript)
		m.loaded = m.awaited == "" || time.Since(start) > patience || slices.ContainsFunc(m.records, func(r transcript.Record) bool {
			return slices.ContainsFunc(r.Uses, func(u transcript.ToolUse) bool { return u.ID == m.awaited })
		})
		if !m.loaded {
			time.Sleep(pause)
		}
	}
	return m.records
}

// Notified searches the raw text, as the kind of record that holds a notification varies.
func (m *machine) Notified(task string) bool {
	const window = 4 << 20
	f, err := m.Open(m.transcript)
	if err != nil {
		return false
	}
	defer f.Close()
	return bytes.Contains(readAt(f, f.Size()-window, window), []byte("<task-id>"+task+"</task-id>"))
}

func (m *machine) Limits() host.Limits { return m.settings().Limits }

func (m *machine) Picker() excerpt.Picker { return m.picker }

// recordFault keeps an error for doctor: in the ledger or, failing that, in the temp folder.
func recordFault(book ledger.Ledger, root string, entry ledger.Entry, event string, fault error) error {
	const longest = 500
	entry.Fault = &ledger.Fault{Event: event, Message: excerpt.OneLine(fault.Error(), longest)}
	if book.Append(entry) == nil {
		return nil
	}
	spare, err := session.Faults(root, true)
	if err == nil {
		err = spare.Append(entry)
	}
	if err != nil {
		return errors.Join(fault, err)
	}
	return nil
}

// A Host is the process that Claude Code, or its shell, started.
type Host struct {
	Stdin  io.Reader
	Stdout io.Writer
	Getenv func(string) string
	Now    func() time.Time
}
