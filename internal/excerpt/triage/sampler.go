package triage

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// lineOverhead is about what a kept line costs besides its text, in bytes.
	lineOverhead = 100
	// headBytes of lines are kept whatever they say, and so are the last tailLines.
	headBytes = 3 << 20
	tailLines = 400
	// mostAlike is how many lines that differ only in their numbers are looked at.
	mostAlike = 200
)

// A sampler keeps all of a small log. Of a large one it keeps the start, the end, some rare lines and
// a window around each sign of trouble, in bounded memory.
type sampler struct {
	vocabulary *vocabulary
	margin     margin
	quickScan  *quickScan     // nil until the head is full
	troubles   templateCounts // of the lines that the quickScan pointed out
	kept       []line         // analysed
	recent     []line         // a ring of the last lines that were not kept
	held       int            // how many lines have entered recent since the last kept one
	after      int            // how many more lines the open window takes
	window     *int           // the allowance that pays for them
	// Bytes left for each sort of line, apart so that no amount of noise crowds out a failure.
	head, titles, errors, hints, rare int
}

func newSampler(size int64) *sampler {
	return &sampler{
		vocabulary: loadVocabulary(), kept: make([]line, 0, min(size/40+8, 1<<15)),
		head: headBytes, titles: 4 << 20, errors: 4 << 20, hints: 2 << 20, rare: 1 << 20,
	}
}

// add takes the next line, not yet analysed.
func (s *sampler) add(l line) {
	if l.number <= marginLines || s.margin.found {
		s.margin.strip(&l)
	}
	if s.head > 0 {
		s.head -= len(l.text) + lineOverhead
		s.kept = append(s.kept, l)
		s.kept[len(s.kept)-1].analyse(s.vocabulary)
		return
	}
	if s.quickScan == nil {
		s.quickScan, s.troubles, s.recent = newQuickScan(), templateCounts{}, make([]line, tailLines)
	}
	alike, trouble := s.quickScan.skim(l.text)
	if trouble && alike <= mostAlike {
		s.consider(l)
	}
	if alike == 1 && s.after == 0 && s.rare > 0 {
		s.window, s.after = &s.rare, 1
	}
	if s.after > 0 {
		s.after--
		s.keep(l)
		s.held = 0
		return
	}
	s.recent[s.held%tailLines] = l
	s.held++
}

// consider opens a window around l if it reports trouble of a sort not yet seen often.
func (s *sampler) consider(l line) {
	if l.analyse(s.vocabulary); l.role.routine() {
		return
	}
	switch seen := s.troubles.add(l.shape); {
	case l.role == title && seen <= mostAlike || l.role == stepFailed:
		s.open(&s.titles, 60, 200)
	case (l.role == problem || l.role == exited) && seen <= 5:
		s.open(&s.errors, 30, 100)
	case seen == 1 && (l.role >= tally || l.level >= warnLevel || l.has(troubled)):
		s.open(&s.hints, 3, 10)
	}
}

// open starts a window, a narrow one when little of its allowance is left.
func (s *sampler) open(allowance *int, before, after int) {
	if *allowance <= 0 {
		return
	}
	if *allowance < 2<<20 {
		before, after = min(before, 2), min(after, 5)
	}
	if after >= s.after {
		s.window, s.after = allowance, after+1
	}
	s.keepRecent(before)
}

func (s *sampler) keepRecent(n int) {
	for i := max(0, s.held-n); i < s.held; i++ {
		s.keep(s.recent[i%tailLines])
	}
	s.held = 0
}

func (s *sampler) keep(l line) {
	l.text = strings.Clone(l.text) // or it would hold its whole chunk in memory
	*s.window -= len(l.text) + lineOverhead
	s.kept = append(s.kept, l)
	s.kept[len(s.kept)-1].analyse(s.vocabulary)
}

func (s *sampler) finish() []line {
	s.window = &s.head
	s.keepRecent(tailLines)
	return s.kept
}

// A quickScan looks over a line many times faster than it can be analysed. It sees only runs of up to
// four letters, each packed into a number.
type quickScan struct {
	letters [256]uint32   // all ones for a letter
	signs   [1 << 16]bool // by the hash of a run: whether it may begin a word of trouble
	seen    [1 << 16]struct{ hash, times uint32 }
}

const runMultiplier = 0x9e3779b1

func newQuickScan() *quickScan {
	s := new(quickScan)
	for b := range s.letters {
		if txt.IsLetter(byte(b)) || b >= 0x80 {
			s.letters[b] = ^uint32(0)
		}
	}
	signs := quickSigns
	for _, list := range words {
		if list.sense&(errorWord|warnWord|failWord|crashWord) != 0 {
			signs += " " + list.words
		}
	}
	for sign := range strings.FieldsSeq(signs) {
		var run uint32
		for i := range min(len(sign), 4) {
			run = run<<8 | uint32(sign[i]|0x20)
		}
		s.signs[run*runMultiplier>>16] = true
	}
	return s
}

// skim returns about how many lines so far had the same letters, and whether text may report trouble.
func (s *quickScan) skim(text string) (alike uint32, trouble bool) {
	var run, hash uint32
	for i := range len(text) {
		run = (run<<8 | uint32(text[i]|0x20)) & s.letters[text[i]]
		mixed := run * runMultiplier
		hash += mixed ^ mixed>>15
		if s.signs[mixed>>16] {
			trouble = true
		}
	}
	slot := &s.seen[hash>>16]
	if slot.hash != hash {
		slot.hash, slot.times = hash, 0
	}
	slot.times++
	return slot.times, trouble
}
