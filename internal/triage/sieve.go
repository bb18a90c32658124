package triage

import "strings"

const (
	// lineOverhead is about what a kept line costs besides its text, in bytes.
	lineOverhead = 100
	// headBytes of lines are kept whatever they say, and so are the last tailLines.
	headBytes = 3 << 20
	tailLines = 400
)

// A sieve keeps all of a small log. Of a large one it keeps the start, the end, the first line of
// each template and a window around each sign of trouble, in bounded memory.
type sieve struct {
	kept   []line
	recent []line // a ring of the last lines that were not kept
	held   int    // how many lines have entered recent since the last kept one
	after  int    // how many more lines the open window takes
	window *int   // the allowance that pays for them
	// Bytes left for each sort of line, apart so that no amount of noise crowds out a failure.
	head, titles, errors, hints, rare int
}

func newSieve(size int64) *sieve {
	return &sieve{
		kept: make([]line, 0, min(size/40+8, 1<<15)),
		head: headBytes, titles: 4 << 20, errors: 4 << 20, hints: 2 << 20, rare: 1 << 20,
	}
}

// add takes the next line, whose template has now been seen that many times.
func (s *sieve) add(l *line, seen int32) {
	if s.head > 0 {
		s.head -= len(l.text) + lineOverhead
		s.kept = append(s.kept, *l)
		return
	}
	switch {
	case l.role == title && seen <= 200 || l.role == stepFailed:
		s.open(&s.titles, 60, 200)
	case (l.role == problem || l.role == exited) && seen <= 5:
		s.open(&s.errors, 30, 100)
	case seen == 1 && (l.role >= tally || l.level >= warnLevel || l.has(troubled)):
		s.open(&s.hints, 3, 10)
	case seen == 1 && s.after == 0 && s.rare > 0:
		s.window, s.after = &s.rare, 1
	}
	if s.after > 0 {
		s.after--
		s.keep(*l)
		s.held = 0
		return
	}
	if s.recent == nil {
		s.recent = make([]line, tailLines)
	}
	s.recent[s.held%tailLines] = *l
	s.held++
}

// open starts a window, a narrow one when little of its allowance is left.
func (s *sieve) open(allowance *int, before, after int) {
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

func (s *sieve) keepRecent(n int) {
	for i := max(0, s.held-n); i < s.held; i++ {
		s.keep(s.recent[i%tailLines])
	}
	s.held = 0
}

// keep copies the line's text, which would otherwise hold its whole chunk in memory.
func (s *sieve) keep(l line) {
	l.text = strings.Clone(l.text)
	if at := strings.LastIndex(l.text, l.body); at >= 0 {
		l.body = l.text[at : at+len(l.body)]
	} else {
		l.body = strings.Clone(l.body)
	}
	*s.window -= len(l.text) + lineOverhead
	s.kept = append(s.kept, l)
}

func (s *sieve) finish() []line {
	s.window = &s.head
	s.keepRecent(tailLines)
	return s.kept
}
