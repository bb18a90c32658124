package hooks

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/transcript"
)

// A Memory is a World with no disk and no model, for replaying a conversation.
type Memory struct {
	// Files holds, by path, what can be opened. Saved copies are added to it.
	Files map[string][]byte
	// Conversation returns the records before the event; it may be nil.
	Conversation func() []transcript.Record
	// Ended holds the background tasks that the agent has been notified of.
	Ended map[string]bool

	copies int
}

// Resolve implements World.
func (m *Memory) Resolve(name string) (string, bool) { return name, true }

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// Open implements World.
func (m *Memory) Open(name string) (File, error) {
	data, ok := m.Files[name]
	if !ok {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return memoryFile{bytes.NewReader(data)}, nil
}

// CopyPath implements World. The paths are as long as real ones, since a digest pays for its own.
func (m *Memory) CopyPath(projectSlug, name string) (string, error) {
	if name == "" {
		m.copies++
		name = fmt.Sprintf("%08x.log", m.copies)
	}
	return path.Join("/tmp/claude-1000", projectSlug, "00000000-0000-0000-0000-000000000000", "spillway", name), nil
}

// SaveCopy implements World.
func (m *Memory) SaveCopy(_, name string, content io.Reader) (err error) {
	if m.Files == nil {
		m.Files = map[string][]byte{}
	}
	m.Files[name], err = io.ReadAll(content)
	return err
}

// Records implements World.
func (m *Memory) Records() []transcript.Record {
	if m.Conversation == nil {
		return nil
	}
	return m.Conversation()
}

// Notified implements World.
func (m *Memory) Notified(task string) bool { return m.Ended[task] }

// Picker implements World.
func (m *Memory) Picker() excerpt.Picker { return nil }

// Limits implements World.
func (m *Memory) Limits() host.Limits { return host.Limits{} }

// Masked implements World.
func (m *Memory) Masked(_, _ string) bool { return false }

// Views implements World.
func (m *Memory) Views(string) map[string]session.Mark { return nil }

// RemoveCopy implements World.
func (m *Memory) RemoveCopy(name string) { delete(m.Files, name) }
