package report

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// bookmarkFile, in the ledger's folder, lets a status line read only what is new. Losing it,
	// or an update to it, costs one longer read.
	bookmarkFile = "statusline.json"
	maxBookmarks = 32
	// lookBackBytes bounds the first read for a conversation. It holds about 300,000 entries.
	lookBackBytes = 64 << 20
)

// A bookmark is the running total of a conversation, or of a day, up to a place in the ledger.
type bookmark struct {
	Key       string        `json:"key"`
	At        ledger.Cursor `json:"at"`
	Tally     Tally         `json:"tally"`
	BackedOff bool          `json:"backed_off,omitempty"`
}

// Statusline returns one segment for a status line: the net of a conversation, or of today when
// session is empty. Its cost does not grow with the ledger.
func Statusline(l ledger.Ledger, session string, now time.Time) string {
	key, since, period := "session "+session, time.Time{}, ""
	if session == "" {
		key, since, period = now.Format(time.DateOnly+" Z07"), Midnight(now), " today"
	}
	b := catchUp(l, key, session, since, now)
	text := "spillway " + signed(b.Tally.Net) + " chars net" + period
	if n := b.Tally.Compactions; n > 0 {
		text += " · " + txt.Plural(n, "compaction") + " (records cost " + txt.Short(b.Tally.Records) + ")"
	}
	if b.Tally.Rescued > 0 {
		text += " · " + txt.Count(b.Tally.Rescued) + " rescued"
	}
	if b.BackedOff && session != "" {
		text += " · backed off"
	}
	return text
}

// Midnight is the start of t's day, in t's zone.
func Midnight(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
}

func catchUp(l ledger.Ledger, key, session string, since, now time.Time) bookmark {
	if l.Dir == "" {
		return bookmark{}
	}
	path := filepath.Join(l.Dir, bookmarkFile)
	marks, _ := disk.Load[[]bookmark](path) // lost ones are counted again
	b := bookmark{Key: key}
	isOurs := func(m bookmark) bool { return m.Key == key }
	switch i := slices.IndexFunc(marks, isOurs); {
	case i >= 0 && l.Holds(marks[i].At):
		b = marks[i]
	case session == "":
		b.At.Day = since.UTC().Format(time.DateOnly)
	default:
		b.At = l.Newest(lookBackBytes, now)
	}
	before := b.At
	// What was counted before an error stands, and the next call goes on from there.
	b.At, _ = l.Follow(b.At, now, session, func(e ledger.Entry) {
		if !e.Time.Before(since) {
			b.Tally.add(e)
			b.BackedOff = b.BackedOff || e.Backoff != nil
		}
	})
	if b.At != before {
		marks = append(slices.DeleteFunc(marks, isOurs), b)
		if data, err := json.Marshal(marks[max(0, len(marks)-maxBookmarks):]); err == nil {
			_ = disk.Write(path, data, 0o600)
		}
	}
	return b
}
