package session

import (
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
)

// An Agent is what one agent has been shown. The main agent's id is "".
type Agent struct {
	Marks      map[string]Mark `json:",omitempty"` // by resolved path
	Polls      map[string]Poll `json:",omitempty"` // by task
	LastDigest Digest          `json:",omitzero"`
	// Tallies outlast a compaction.
	Tallies map[ledger.Kind]Tally `json:",omitempty"`
}

// A Mark says that a whole Read of a file was limited.
type Mark struct {
	Kind ledger.Kind
	Use  string         // the Read that was limited
	Seen []excerpt.Span `json:",omitempty"`
	// Lines is the length of the file, known once the excerpt has been delivered.
	Lines int  `json:",omitempty"`
	Whole bool `json:",omitempty"` // the agent has since seen all of it
}

// A Poll is the last Read of a running task's output.
type Poll struct {
	Size    int64
	Range   string
	Repeats int
}

// A Digest identifies the call whose output was last shortened.
type Digest struct {
	Use     string
	Command string // a Hash
}

// A Tally tracks whether an agent keeps undoing one kind of excerpt.
type Tally struct {
	Undone int  // less those since kept
	Open   bool // the last excerpt has not been undone
	Off    bool
}

// Agent returns an agent's state. Its maps are never nil.
func (s Session) Agent(id string) Agent {
	a, _ := load[Agent](s.store, agents+fileName("agent-"+id))
	if a.Marks == nil {
		a.Marks = map[string]Mark{}
	}
	if a.Polls == nil {
		a.Polls = map[string]Poll{}
	}
	if a.Tallies == nil {
		a.Tallies = map[ledger.Kind]Tally{}
	}
	return a
}

// Update changes an agent's state, one process at a time.
func (s Session) Update(id string, change func(*Agent)) error {
	unlock, err := s.store.lock()
	if err != nil {
		return err
	}
	defer unlock()
	a := s.Agent(id)
	change(&a)
	return save(s.store, agents+fileName("agent-"+id), a)
}
