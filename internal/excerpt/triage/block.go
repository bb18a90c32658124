package triage

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A kind is how sure it is that a block reports a failure, surest first.
type kind uint8

const (
	named    kind = iota // a failing test
	reported             // an error
	found                // a message at a location
	relayed              // a wrapper's report that what it ran failed
	logged               // a logger's error, which passing tests also print
	warned
	hinted // a rare line with a troubling word
	noBlock
)

// A block is a line that reports trouble, and the lines that follow from it.
type block struct {
	kind        kind
	first, last int // indexes of lines; first is the head
	// cause is a hash of what the block's messages say, and family one of their templates.
	// Both are 0 for a title with nothing under it.
	cause, family uint32
	// How many earlier blocks have the same cause and the same family, and how many have in all.
	sameCause, sameFamily, causeTotal, familyTotal int
	// echo is set when an earlier block has the same head and cause, as in a tool's closing recap.
	echo bool
}

// reach is how many lines with nothing of note end a block.
const reach = 40

func (g *log) findBlocks() []block {
	var blocks []block
	var open *block
	quiet := 0
	for i := range g.lines {
		l := &g.lines[i]
		k := g.opens(l)
		if open != nil && (quiet > reach || !g.follows(i) || g.closes(open, i)) {
			open = nil
		}
		if k != noBlock && (open == nil || !g.absorbs(open, i, k)) {
			blocks = append(blocks, block{kind: k, first: i})
			open, quiet = &blocks[len(blocks)-1], 0
		}
		if open == nil {
			continue
		}
		if l.role != blank {
			open.last = i
		}
		if quiet++; l.has(located) || l.role == frame || l.role == source || l.role == problem || l.level == errorLevel || l.changed() {
			quiet = 0
		}
		if open.kind >= relayed && i-open.first >= 12 && l.indent <= g.lines[open.first].indent && l.level != errorLevel {
			open = nil
		}
	}
	g.groupBlocks(blocks)
	return blocks
}

// opens returns the kind of block that l would begin.
func (g *log) opens(l *line) kind {
	switch {
	case l.has(muted) || l.role.routine() || l.role == blank || l.role == tally:
		return noBlock
	case l.role == exited || l.role == stepFailed:
		return relayed
	case l.level == warnLevel || l.role == warning:
		return warned
	case g.fromLogger(l) && (l.level == errorLevel || l.role == problem || l.role == title):
		return logged
	case g.fromLogger(l):
		return noBlock
	case l.role == title:
		return named
	case l.level == errorLevel && l.role == problem && !l.diagnoses() && g.levels > 20 && g.roles[passed] > 20:
		return logged
	case l.role == problem || l.level == errorLevel && l.role == finding && l.diagnoses():
		return reported
	case l.level == errorLevel:
		return logged
	case l.role == finding && !l.has(library), l.role == frame && strings.HasPrefix(l.body, "--> "):
		return found
	case l.role == plain && introducesValues(l):
		return found
	case l.role == plain && l.has(troubled|coloured) && !l.has(listed) && g.counts[l.shape] <= 3:
		return hinted
	}
	return noBlock
}

// introducesValues finds "Expected: 5" and "Difference (actual, expected):".
func introducesValues(l *line) bool {
	return len(l.body) > 9 && strings.EqualFold(l.body[:8], "expected") || l.has(terse) && strings.Contains(l.body, "expected")
}

// closes reports whether l shows that the tool has moved on.
func (g *log) closes(b *block, i int) bool {
	head, l := &g.lines[b.first], &g.lines[i]
	switch l.role {
	case plain, progress:
		if l.has(listed) && (l.indent <= head.indent && head.role != problem || !head.has(terse) && b.kind != named && head.said == 0) {
			return true
		}
		if l.indent < head.indent && g.lines[i-1].role == blank && g.counts[l.leadKey()] >= 8 && !l.changed() && l.body[0] != '@' { // the next entry of a list
			return true
		}
		if b.kind != named && l.has(located) && l.has(terse) && l.said == 0 && l.indent == 0 && g.lines[i-1].role == blank {
			return true // the heading of the next message
		}
		quoted := i+1 < len(g.lines) && g.lines[i+1].role == source
		if head.said > 0 && !head.has(terse) && l.indent <= head.indent && !quoted && (l.role == progress || g.counts[l.leadKey()] >= 8) && !txt.IsDigit(l.body[0]) {
			return true
		}
	case started, step, stepPassed, subtotal, aside:
		return true
	case passed, tally:
		return l.indent <= head.indent || g.roles[l.role] > 10 && l.role == passed
	}
	return b.kind == logged && l.level != noLevel && l.level != errorLevel
}

// absorbs reports whether lines[i], which could begin a block of kind k, is part of b instead.
func (g *log) absorbs(b *block, i int, k kind) bool {
	head, l := &g.lines[b.first], &g.lines[i]
	deeper := l.indent > head.indent
	if l.has(underHeading) {
		return false
	}
	switch k {
	case hinted:
		return deeper || head.ruled() || i-b.first <= 12 && b.kind != relayed && b.kind != warned
	case named:
		return b.kind == named && (head.has(opening) && testName(l.body) == testName(head.body) || deeper && strings.HasSuffix(l.body, ":") && !l.has(numeric) && i-b.first < 3)
	case relayed:
		return false
	case found:
		if l.role == frame { // the location under a message
			return b.kind != hinted && i-b.first <= 2
		}
		if l.role == plain {
			return b.kind <= warned && b.kind != relayed
		}
		return b.kind <= reported && (deeper || head.said == 0 && b.kind == reported) || b.kind == warned && deeper
	case logged:
		return b.kind <= found || b.kind == logged && i-b.last == 1 && (deeper || !g.fromLogger(l))
	case warned:
		return l.said == 0 && (b.kind == named || b.kind <= reported && deeper || b.kind == warned && l.level == warnLevel && l.lead == head.lead && l.indent > 0)
	}
	traceback := b.kind == reported && strings.HasSuffix(head.body, ":") && g.lines[i-1].indent > head.indent && head.said == 0
	return (b.kind == named || traceback) && (l.said == 0 || deeper) || b.kind == reported && deeper && l.said == 0
}

// groupBlocks finds the blocks that say the same thing.
func (g *log) groupBlocks(blocks []block) {
	causes, families, heads := map[uint32]int{}, map[uint32]int{}, map[uint32]bool{}
	for i := range blocks {
		b := &blocks[i]
		if strings.HasPrefix(g.lines[b.first].body, "--> ") && g.follows(b.first) {
			if b.first--; i > 0 {
				blocks[i-1].last = max(blocks[i-1].first, min(blocks[i-1].last, b.first-1))
			}
		}
		g.identify(b)
		b.sameCause, b.sameFamily = causes[b.cause], families[b.family]
		if head := &g.lines[b.first]; !head.has(elsewhere) {
			if key := mix(hashText(head.body), b.cause); head.has(located) || b.kind == named && !head.has(terse) {
				if b.echo = heads[key]; b.echo {
					continue
				}
				heads[key] = true
			}
			causes[b.cause]++
			families[b.family]++
		}
	}
	for i := range blocks {
		blocks[i].causeTotal, blocks[i].familyTotal = causes[blocks[i].cause], families[blocks[i].family]
	}
}

func (g *log) identify(b *block) {
	add := func(l *line) {
		b.cause = mix(b.cause+uint32(b.kind), hashText(l.message()))
		b.family = mix(b.family+uint32(b.kind)+uint32(l.traits&library)<<8, l.shape) // a library's errors are no variations of the project's
	}
	if b.kind != named {
		add(&g.lines[b.first])
		if b.kind > reported && !g.lines[b.first].has(terse) {
			return
		}
	}
	for i := b.first + 1; i <= b.last; i++ {
		if l := &g.lines[i]; g.states(l) && (b.kind == named || g.lines[b.first].said == 0 || g.lines[b.first].has(terse)) {
			for add(l); l.has(terse) && l.has(compares) && i < b.last && g.lines[i+1].indent > l.indent; i++ { // its values
				add(&g.lines[i+1])
			}
		}
	}
	for i, n := b.first+1, 0; b.cause == 0 && i <= b.last; i++ {
		if l := &g.lines[i]; l.role == plain && l.indent > g.lines[b.first].indent {
			for ; i <= b.last && n < 6; i, n = i+1, n+1 {
				add(&g.lines[i])
			}
		}
	}
}

// states reports whether a line inside a block says what went wrong.
func (g *log) states(l *line) bool {
	if l.role == source || l.role == frame || l.role == blank || l.role == title || l.role.routine() || g.fromLogger(l) {
		return false
	}
	return l.role == problem || l.role == finding || l.level == errorLevel || l.changed() || l.has(compares) && l.role != note ||
		l.role == note && strings.HasPrefix(l.body, "Caused by")
}
