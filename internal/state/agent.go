package state

import (
	"bytes"
	"encoding/json"
	"runtime"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
)

// An Agent is what one agent has been shown. The main agent's id is "".
type Agent struct {
	Marks      map[string]Mark `json:",omitempty"` // by MarkName
	Polls      map[string]Poll `json:",omitempty"` // by task
	LastDigest Digest          `json:",omitzero"`
	Kept       []Kept          `json:",omitempty"`
	// Inherited is set while the conversation may hold views from before this state began.
	Inherited bool `json:",omitempty"`
	// Tallies outlast a compaction.
	Tallies map[ledger.Kind]Tally `json:",omitempty"`
}

// A Mark says that a whole Read of a file was limited.
type Mark struct {
	Kind ledger.Kind
	Use  string         // the Read that was limited
	Head int            // the number of lines to which it was
	Seen []excerpt.Span `json:",omitempty"`
	// Lines is the length of the file, known once the excerpt has been delivered.
	Lines int  `json:",omitempty"`
	Whole bool `json:",omitempty"` // the agent has since seen all of it
}

// Kept is the copy of a viewed file, made before a command that may overwrite it.
type Kept struct {
	Use, File string
	Copy      string // the saved copy's path
}

// See records that the agent has been shown some lines.
func (m *Mark) See(lines ...excerpt.Span) {
	m.Seen = excerpt.Merge(append(m.Seen, lines...))
}

// SeenAll reports whether the lines shown cover the file.
func (m Mark) SeenAll() bool {
	return m.Lines > 0 && excerpt.Covers(m.Seen, excerpt.Span{First: 1, Last: m.Lines})
}

// MarkName returns the one name under which a file is marked.
func MarkName(path string) string {
	name := disk.Resolved(path)
	if runtime.GOOS != "linux" {
		return strings.ToLower(name)
	}
	return name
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

// An agent's record is its states in turn, one a line, and the last whole one counts. Replacing the
// file each time would make ext4 flush it, which takes as long as the rest of a hook call.
const maxRecordBytes = 16 << 10

func agentKey(id string) string { return agents + FileName("agent-"+id) }

// Agent returns an agent's state. Its maps are never nil.
func (s Session) Agent(id string) Agent { return latest(s.Store.Get(agentKey(id))) }

func latest(record []byte) Agent {
	for {
		a := Agent{Marks: map[string]Mark{}, Polls: map[string]Poll{}, Tallies: map[ledger.Kind]Tally{}}
		start := max(0, bytes.LastIndexByte(record, '\n'))
		if len(record) == 0 || json.Unmarshal(record[start:], &a) == nil && a.Marks != nil && a.Polls != nil && a.Tallies != nil {
			return a
		}
		record = record[:start]
	}
}

// Update changes an agent's state, one process at a time.
func (s Session) Update(id string, change func(*Agent)) error {
	unlock, err := s.Store.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	record := s.Store.Get(agentKey(id))
	a := latest(record)
	change(&a)
	line, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if len(record) == 0 || len(record) > maxRecordBytes {
		return s.Store.Put(agentKey(id), line)
	}
	return s.Store.Extend(agentKey(id), append([]byte{'\n'}, line...))
}
