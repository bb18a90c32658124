package hooks

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/transcript"
	"github.com/spillway-hook/spillway/policy"
)

// An Engine decides what to do about the events of one conversation.
type Engine struct {
	Policy  policy.Policy
	Project string // the project's folder
	Session session.Session
	World   World
	Now     time.Time
	// FixedResults is set for a host that ignores a replaced result, as 2.1.61 does.
	FixedResults bool
}

// A World is what an Engine may ask of the outside.
type World interface {
	// Resolve returns the one name by which a file is remembered, and whether the file exists.
	Resolve(path string) (string, bool)
	// Open opens a regular file.
	Open(path string) (File, error)
	// CopyPath returns the path of the saved copy of that name or, with no name, a new one.
	CopyPath(projectSlug, name string) (string, error)
	// SaveCopy fills a new copy.
	SaveCopy(projectSlug, path string, content io.Reader) error
	// Records is the end of the calling agent's conversation; it may be empty.
	Records() []transcript.Record
	// Notified reports whether the agent has been told that a background task ended.
	Notified(task string) bool
	// Masked reports whether someone else's hook may change the result of a call with this command
	// or path or, when that is "", of every call.
	Masked(tool, subject string) bool
	// Views returns the marks that the conversation up to a tool use implies, by path.
	Views(use string) map[string]session.Mark
	// RemoveCopy deletes a saved copy.
	RemoveCopy(path string)
	// Limits are the sizes at which the host cuts a result.
	Limits() host.Limits
	// Picker is the local model, or nil.
	Picker() excerpt.Picker
}

// A File is open for reading.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// maxCommandBytes is the longest command line that is read, and the longest argument that Linux
// passes to a shell.
const maxCommandBytes = 128 << 10

// Handle decides about one event. The decision is sound even when there is an error.
func (g Engine) Handle(ctx context.Context, e Event) (Decision, error) {
	if e.Tool == "Bash" && len(e.command()) > maxCommandBytes {
		return Decision{}, nil
	}
	if e.Name == PreToolUse {
		if err := g.inherit(e); err != nil {
			return Decision{}, err
		}
	}
	switch e.Name + " " + e.Tool {
	case SessionStart + " ":
		return g.start(e)
	case PreToolUse + " Bash":
		return Decision{}, errors.Join(g.keepViewed(e), g.beforeBash(e))
	case PostToolUse + " Bash":
		d, err := g.afterBash(ctx, e)
		return d, errors.Join(err, g.noteOverwritten(&d, e))
	case PostToolUseFailure + " Bash":
		d, err := g.afterFailedBash(ctx, e)
		return d, errors.Join(err, g.noteOverwritten(&d, e))
	case PreToolUse + " Read":
		return g.beforeRead(ctx, e)
	case PostToolUse + " Read":
		return g.afterRead(ctx, e)
	case PostToolUseFailure + " Read":
		return g.afterFailedRead(ctx, e)
	case PreToolUse + " Write":
		return g.beforeWrite(e), nil
	}
	return Decision{}, nil
}

// may reports whether the result of a call with this command or path may be changed.
func (g Engine) may(tool, subject string) bool {
	enabled := tool == "Bash" && g.Policy.Bash.Enabled || tool == "Read" && g.Policy.Read.Enabled
	return enabled && g.Policy.Hooks.Enabled && !g.World.Masked(tool, subject)
}

// claim reports whether this process is the one that acts on an event.
func (g Engine) claim(e Event) (bool, error) {
	if e.UseID == "" {
		return true, nil
	}
	return g.Session.Claim(e.Name + "-" + e.UseID)
}

// readAt returns up to n bytes of f from an offset.
func readAt(f File, offset, n int64) []byte {
	offset = max(0, offset)
	data := make([]byte, max(0, min(n, f.Size()-offset)))
	got, _ := f.ReadAt(data, offset) // a file that shrank is just shorter
	return data[:got]
}
