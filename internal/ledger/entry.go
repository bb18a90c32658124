package ledger

import "time"

// Version is the format of the entries that this release writes.
const Version = 1

// An Entry is one line of the ledger. Exactly one of its pointers is set. It holds no command
// arguments and no output.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Host    string    `json:"host,omitempty"`    // such as "copilot"; empty for Claude Code
	Project string    `json:"project,omitempty"` // the project's folder
	Session string    `json:"session,omitempty"`
	Agent   string    `json:"agent,omitempty"` // empty for the main agent

	Saving     *Saving     `json:"saving,omitempty"`
	Fetch      *Fetch      `json:"fetch,omitempty"`
	Compaction *Compaction `json:"compaction,omitempty"`
	Backoff    *Backoff    `json:"backoff,omitempty"`
	Fault      *Fault      `json:"fault,omitempty"`
	GPU        *GPU        `json:"gpu,omitempty"`
	Cloud      *Cloud      `json:"cloud,omitempty"`
}

// A Kind is a way in which Spillway changes what the model is shown.
type Kind string

// The kinds of Saving, Fetch and Backoff.
const (
	Digest     Kind = "digest"     // a command's output
	View       Kind = "view"       // a source file
	Log        Kind = "log"        // a log file or a finished task's output
	Transcript Kind = "transcript" // a raw transcript
	Poll       Kind = "poll"       // a refused Read of unchanged output
	Note       Kind = "note"       // the note at the start of a conversation, which only costs
)

// A Saving is one result that Spillway changed. Sizes are in characters.
type Saving struct {
	Kind   Kind   `json:"kind"`
	Family string `json:"family,omitempty"` // such as "go test", or a file's extension
	Source int64  `json:"source"`           // the whole output or file
	Host   int    `json:"host"`             // what the host would have shown
	Shown  int    `json:"shown"`
	// Trapped marks a digest that the exit trap wrote.
	Trapped bool `json:"trapped,omitempty"`
	// Rescued marks a failing command's digest that shows lines the host would have cut.
	Rescued bool `json:"rescued,omitempty"`
	// Copy is the path under which what was shown is saved, with a command's whole output.
	Copy string `json:"copy,omitempty"`
	// File is a hash of the name of the file that was read.
	File string `json:"file,omitempty"`
}

// A Fetch is text that the model went back for after an excerpt. It counts against the saving.
type Fetch struct {
	Kind  Kind `json:"kind"` // of the excerpt
	Chars int  `json:"chars"`
	Whole bool `json:"whole,omitempty"` // a whole Read or a rerun, not a slice or a search
	// File is that of the Saving that a Read went back to.
	File string `json:"file,omitempty"`
}

// A Compaction is the host's replacing of a conversation with a summary. Any saving is the host's.
type Compaction struct {
	Tokens int64 `json:"tokens,omitempty"` // in the context just before, if known
	Record int   `json:"record"`           // the characters that Spillway added after it
	Budget int64 `json:"budget,omitempty"` // the size at which a setting had the host compact, if one did
}

// A Backoff records that an agent stopped getting one kind of excerpt, which it kept undoing.
type Backoff struct {
	Kind Kind `json:"kind"`
}

// A Fault is an error that a hook swallowed so that the call could go on.
type Fault struct {
	Event   string `json:"event"`
	Message string `json:"message"`
	Code    Code   `json:"code,omitempty"`
}

// A Code names a fault that doctor treats apart. As an error, it gives a Fault its code.
type Code string

// TrapMissed is a long failure that the host cut, because the exit trap did not run.
const TrapMissed Code = "trap_missed"

func (c Code) Error() string { return string(c) }
