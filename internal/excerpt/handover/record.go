package handover

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// Options say where a record goes.
type Options struct {
	Past string // the path of the saved past
	// The record comes in at most Parts texts, each of at most Chars characters.
	Parts, Chars int
	// Modified returns when a file last changed, or false if it is gone.
	Modified func(path string) (time.Time, bool)
}

const introduction = excerpt.Header + " Exact record of the conversation before the compaction, oldest first. It is history: later words " +
	"override earlier ones, and work shown here is done. Tool output is not quoted. L12-34 are lines of the whole past, " +
	"which you can Read or grep instead of redoing work: %s\n"

// A pass gives the pieces of one topic, newest first, up to limit bytes each and share percent of the room together.
type pass struct {
	topic        topic
	limit, share int
}

// passes is the order of priority. A topic comes again to lengthen what an earlier pass cut.
var passes = [...]pass{
	{words, 300, 100}, {words, 2000, 100},
	{rule, 400, 15}, {file, 300, 35}, {asked, question, 15}, {testRun, 300, 5},
	{words, 6000, 15},
	{commit, 120, 8}, {failure, 240, 12}, {report, 100, 6},
	{closing, 4000, 25}, {asked, question, 10}, {plan, 1500, 10}, {declared, 600, 15}, {edit, 1200, 15}, {latest, 240, 15},
	{closing, 500, 8}, {edit, 1200, 15}, {latest, 600, 8},
}

// Record returns the parts of the record, in order, or none if there is nothing to say.
func (h *History) Record(o Options) []string {
	h.settle(o)
	for room := o.Parts * o.Chars; room > 0; {
		h.fill(room)
		parts, over := h.split(o)
		if over <= 0 {
			return parts
		}
		room -= max(over, o.Chars/50)
	}
	return nil
}

// settle adds what is known only at the end.
func (h *History) settle(o Options) {
	for path, f := range h.files {
		if modified, exists := o.Modified(path); !exists {
			f.label = "changed, now gone"
		} else if !f.seen.IsZero() && modified.Truncate(time.Millisecond).After(f.seen) {
			f.label = "changed, and differs on disk since"
		}
	}
	h.markLastTest()
	h.pieces = slices.DeleteFunc(h.pieces, func(p *piece) bool { return p.topic == rule && strings.Contains(h.restored, p.text) })
}

// fill chooses how much of each piece is shown.
func (h *History) fill(room int) {
	var byTopic [topics][]*piece
	for _, p := range slices.Backward(h.pieces) {
		p.shown, byTopic[p.topic] = "", append(byTopic[p.topic], p)
		if p.answered && p.topic == closing {
			byTopic[asked] = append(byTopic[asked], p)
		}
	}
	if said := byTopic[words]; len(said) > 0 { // the first prompt is the task
		byTopic[words] = slices.Insert(said[:len(said)-1], 0, said[len(said)-1])
	}
	left := room
	for _, pass := range passes {
		share := room * pass.share / 100
		for _, p := range byTopic[pass.topic] {
			const least = 16
			if min(left, share) < least {
				break
			}
			spent := p.grow(pass.limit, min(left, share))
			left, share = left-spent, share-spent
		}
	}
}

// grow shows up to limit bytes of a piece, and of what follows from it, if that costs no more than
// room. It returns the cost.
func (p *piece) grow(limit, room int) (cost int) {
	shown := p.render(limit)
	if cost = size(shown) - size(p.shown); cost <= 0 || cost > room {
		return 0
	}
	if p.shown = shown; p.then != nil {
		cost += p.then.grow(limit, room-cost)
	}
	if p.covers != nil {
		cost, p.covers.shown = cost-size(p.covers.shown), ""
	}
	return cost
}

// split deals the pieces into parts, and returns by how much the last is too long.
func (h *History) split(o Options) (parts []string, over int) {
	var shown []string
	missing := 0
	for _, p := range h.pieces {
		if p.shown != "" {
			shown = append(shown, p.shown)
		} else if p.topic == words {
			missing++
		}
	}
	if len(shown) == 0 {
		return nil, 0
	}
	part := fmt.Sprintf(introduction, o.Past)
	if missing > 0 {
		part += fmt.Sprintf("%s %d older messages of the user had no room; grep -A3 '^.user' there.\n", excerpt.Header, missing)
	}
	for _, text := range shown {
		if size(part)+size(text) > o.Chars && len(parts)+1 < o.Parts {
			parts = append(parts, part)
			part = fmt.Sprintf("%s Part %d of the record of the conversation.\n", excerpt.Header, len(parts)+1)
		}
		part += text
	}
	return append(parts, part), size(part) - o.Chars
}
