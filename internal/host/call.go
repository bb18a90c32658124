// Package host holds the words in which Spillway and an agent's program talk: a [Call] comes in, a
// [Decision] goes out, and a [Profile] says what that program shows. Each folder below this one is
// the adapter of one host.
package host

import (
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
)

// A Phase is the moment at which a host tells Spillway of something.
type Phase int

// The phases. Before comes ahead of the host's permission check, so its answer never holds a
// file's text. After proves that the call was allowed.
const (
	Start Phase = iota + 1 // a context begins
	Before
	After
)

// A Kind is what a tool does.
type Kind int

// The kinds of tool.
const (
	Other Kind = iota
	Run
	Read
	Write // replaces a whole file
)

// An Origin says how a context began.
type Origin int

// The origins.
const (
	Opened Origin = iota
	Resumed
	Compacted
	Cleared
)

// A Call is one use of a tool, or the start of a context.
type Call struct {
	Phase  Phase
	Origin Origin // of a Start
	Kind   Kind
	ID     string // the same Before and After; "" if the host gives none
	// Agent is "" for the main agent. AgentType is the name of its definition.
	Agent, AgentType string

	Command Command // of a Run
	File    File    // of a Read or a Write
}

// A Command is a shell command and, After, how it ended.
type Command struct {
	Line string
	// Off is set when the model asks for the command's own output, other than in Line.
	Off bool
	// Output is nil if there is none that could be replaced.
	Output *io.SectionReader
	Status int
	// Cut is set when Output is only what the host left of something longer.
	Cut bool
	// Lost is how many bytes at the end the host did not keep.
	Lost int64
	// Chars is how much the model is shown if nothing is changed, or 0 to go by the Profile.
	Chars int
	// Running is set when the command goes on in the background.
	Running bool
	// Digest is what has replaced Output already, for a host that allows that only from the shell.
	Digest *Digest
}

// A Digest describes the excerpt that replaced a command's output.
type Digest struct {
	Copy   string // the path of the whole output
	Family string // of the command, such as "go test"
	Status int
	Size   int64 // of the whole output, in bytes
	Chars  int   // of the excerpt
	Shown  []excerpt.Span
	// Rescued is set when it shows needed lines that the host would have cut.
	Rescued bool
}

// A File is the subject of a Read or a Write.
type File struct {
	Path string // absolute
	// Range is the part that is asked for, in the host's terms, or "" for all of it.
	Range string
	// Off is set when the model insists on all of it, or the host has sent it there for the rest of a result.
	Off bool
	// Task is set when the file is a background command's output.
	Task *Task
	// Got is what a Read returned. It is nil if the host refused, or said that the model has it already.
	Got    *Lines
	Failed bool
}

// A Task is a command that went to the background.
type Task struct {
	ID      string
	Command string // "" if it is not known
	Running bool
	Status  int
}

// Lines are a run of a file's lines.
type Lines struct {
	excerpt.Span
	Text  string
	Total int // in the file
}

// Numbered is the lines, each with its number and a tab before it and a line break after.
func (l Lines) Numbered() string {
	var out strings.Builder
	for i, line := range strings.Split(l.Text, "\n") {
		out.WriteString(strconv.Itoa(l.First+i) + "\t" + line + "\n")
	}
	return out.String()
}

// Chars is the size of the lines once the host has put a number and a tab before each.
func (l Lines) Chars() int {
	return utf8.RuneCountInString(l.Text) + l.Len()*(len(strconv.Itoa(l.Last))+1)
}

// A Decision is the answer to a Call. The zero value changes nothing, and none allows a call.
type Decision struct {
	// Limit is the number of lines to which a Read is limited.
	Limit int
	// Deny and Ask are the reason for refusing a call, or for asking the user about it.
	Deny, Ask string
	// Replace takes the place of a command's output or, from FirstLine on, of a Read's lines.
	Replace   *string
	FirstLine int
	Note      string // further text for the model
	Notice    string // text for the user

	// Entries go to the ledger once the host has the answer.
	Entries []ledger.Entry
}

// AddNote puts a line after the note so far.
func (d *Decision) AddNote(line string) {
	if d.Note != "" && !strings.HasSuffix(d.Note, "\n") {
		d.Note += "\n"
	}
	d.Note += line
}
