package hooks

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt/handover"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
)

// A Record is what is added after a compaction.
type Record struct {
	*handover.History
	Parts []string
	Past  string // the path of the saved past
}

// MakeRecord saves a conversation's past, and makes the record of it for a host that takes so many notes.
func MakeRecord(files Files, steps conversation.Source, profile host.Profile, notes int) (r Record, err error) {
	if r.Past, err = files.NewCopy(); err != nil {
		return Record{}, err
	}
	text, out := io.Pipe()
	done := make(chan error)
	go func() {
		err := Recovered(func() error { return files.SaveCopy(r.Past, text) })
		text.CloseWithError(err)
		done <- err
	}()
	r.History, err = handover.Read(steps, out)
	out.CloseWithError(err)
	if errSave := <-done; err != nil || errSave != nil {
		return Record{}, cmp.Or(err, errSave)
	}
	r.Parts = r.Record(handover.Options{
		Past: r.Past, Parts: notes, Chars: profile.NoteChars - chars(startNote(profile)) - 1,
		Modified: func(path string) (time.Time, bool) {
			f, err := files.Open(path)
			if err == nil {
				f.Close()
			}
			return f.Modified, !errors.Is(err, fs.ErrNotExist)
		},
	})
	if len(r.Parts) == 0 {
		files.RemoveCopy(r.Past)
	}
	return r, nil
}

// A Compaction is what an adapter knows when its host has compacted an agent's conversation.
type Compaction struct {
	Agent  string
	Steps  conversation.Source
	Notes  int   // how many processes the host starts, each of which can add a note
	Budget int64 // see [ledger.Compaction]
}

// HandOver adds this process's part of the record to a decision, and returns its number from 0. The
// first part comes with the ledger's entry, even when the policy leaves it empty.
func (l *Live) HandOver(c Compaction, d *host.Decision) (number int, err error) {
	var r Record
	if l.Policy().Hooks.Handover {
		r, err = MakeRecord(l.Files, c.Steps, l.Host.Profile(), c.Notes)
	} else {
		r.History, err = handover.Read(c.Steps, io.Discard)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil // the host was told to keep no transcript
	} else if err != nil {
		return 0, err
	}
	part, number, err := l.State.TakePart(c.Agent, state.Handover{Compaction: r.Compactions, Made: l.process.Now(), Parts: slices.Clone(r.Parts)})
	if err != nil || number > 0 {
		l.Files.RemoveCopy(r.Past)
	}
	if err != nil {
		return 0, err
	}
	if part != "" {
		d.AddNote(part)
	}
	if number == 0 {
		d.Entries = append(d.Entries, ledger.Entry{Compaction: &ledger.Compaction{Tokens: r.Tokens, Record: chars(strings.Join(r.Parts, "")), Budget: c.Budget}})
	}
	return number, nil
}
