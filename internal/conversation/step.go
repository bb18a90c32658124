// Package conversation is what one agent has been told and has done, in words that belong to no host.
package conversation

import (
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// A Kind is what a step is.
type Kind int

// The kinds of text.
const (
	Prompt       Kind = iota // what a person said, or a subagent's brief
	Summary                  // what stands for all before a compaction
	Instructions             // the text of a command that the prompt before it named
	Notice                   // anything else that the host put in
	Answer                   // by a person, to the question in Name
	Interruption             // by a person
	Report                   // of the subagent whose task is in Name
	Compaction               // the host replaced all before it
	Restored                 // instructions that the host gave again after a compaction
	Said                     // by the model
	Thought
)

// The kinds of tool call.
const (
	Read Kind = iota + Thought + 1
	Edited
	Wrote // a whole file
	Ran
	Searched
	Planned
	UsedSkill
	Delegated // to a subagent, or to a list of tasks
	Called    // any other tool
)

// A Step is one piece of text, or one tool call with its result.
type Step struct {
	Kind Kind
	// Text is what was said or, of a call, the command, the pattern, the plan or what was written.
	Text string
	// Name is the skill, or the command that a Prompt started, whose arguments are then its Text.
	Name string

	ID    string
	Dir   string // where the agent was
	Path  string
	Lines excerpt.Span // of a Read that asked for a range

	Done, Failed bool
	Result       string

	// The rest is known only to a [Source].

	Time        time.Time // of a call, when it ended
	Tool, Input string    // the host's name for the tool, and all its arguments as text
	// Refused is set when a person stopped the call, and Reason is what they said.
	Refused bool
	Reason  string
	Brief   bool  // a Prompt from another agent
	Tokens  int64 // in the context when the model made this step
}

// A Source visits all the steps of one agent in order, those before a compaction too. A call comes
// when it has its result. A Delegated call whose result is a subagent's report has the task as its Name.
type Source func(visit func(Step)) error

// IsCall reports whether the step is a tool call.
func (s *Step) IsCall() bool { return s.Kind >= Read }

// Changes reports whether the step is an edit or a write.
func (s *Step) Changes() bool { return s.Kind == Edited || s.Kind == Wrote }
