package view

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A subject is the file that some lines of text are about.
type subject int

const (
	noFile subject = iota
	thisFile
	otherFile
)

// otherWeight is the worth of words that may be about another file.
const otherWeight = 0.5

// read takes the terms and places from a passage. A line is about the files that it names, or else
// about the one named last in its section, or else the one named first.
func (c *cues) read(p passage) {
	if p.cueSource == inSearch {
		c.terms.add(p.text, p.cueSource, p.weight, true)
		return
	}
	about, fenced := noFile, false
	if p.ofFile {
		about = thisFile
	}
	var waiting []string // the lines of this section before it names a file
	flush := func(about subject) {
		for _, line := range waiting {
			c.readLine(p, line, nil, about, false)
		}
		waiting = waiting[:0]
	}
	for line := range strings.Lines(p.text) {
		if strings.HasPrefix(trimIndent(line), "```") {
			fenced = !fenced
		}
		if p.cueSource != inResult && !fenced && txt.HasAnyPrefix(line, "# ", "## ", "### ", "#### ") {
			flush(noFile)
			about = noFile
		}
		names := slices.Collect(c.file.mentions(line))
		if len(names) > 0 && (!fenced || about == noFile) && !p.ofFile {
			about = subjectOf(names)
			if p.cueSource == inResult {
				flush(noFile)
			}
			flush(about)
		}
		if about == noFile && !fenced {
			waiting = append(waiting, line)
		} else {
			c.readLine(p, line, names, about, fenced)
		}
	}
	flush(noFile)
}

func subjectOf(names []mention) subject {
	if slices.ContainsFunc(names, func(m mention) bool { return m.ours }) {
		return thisFile
	}
	return otherFile
}

func (c *cues) readLine(p passage, line string, names []mention, about subject, code bool) {
	switch {
	case p.lineSource == bySearch && about == otherFile:
	case p.cueSource == inResult && about != otherFile:
		c.terms.add(line, inResult, p.weight, true)
	case about == thisFile:
		c.terms.add(line, aboutFile, p.weight, code)
		if len(c.about) < snippetChars {
			c.about = append(c.about, line...)
		}
	case about == otherFile:
		c.terms.add(line, p.cueSource, p.weight*otherWeight, code)
	default:
		c.terms.add(line, p.cueSource, p.weight, code)
	}

	note := func(spans []excerpt.Span, weight float32) {
		for _, s := range spans {
			c.places = append(c.places, place{s, p.lineSource, weight})
		}
	}
	switch {
	case len(names) > 0 && !p.ofFile:
		for i, name := range names {
			if name.ours {
				note(placesAround(line, names, i), p.weight)
			}
		}
	case p.cueSource == inResult && about == thisFile:
		note(placesInOutput(line), p.weight)
	case about == thisFile:
		note(placesInProse(line), p.weight)
	case about == noFile && p.cueSource != inResult:
		note(placesInProse(line), p.weight*otherWeight)
	}
}

// placesAround finds the line numbers that go with names[i]: file.go:12, file.ts(12,3),
// file.go#L12-L20, "file.py", line 12, and "line 12 of file.go".
func placesAround(line string, names []mention, i int) []excerpt.Span {
	from, to := names[i].first, len(line)
	if i == 0 {
		from = 0
	} else if before := strings.TrimRight(line[:from], "`*@ "); strings.HasSuffix(before, " of") || strings.HasSuffix(before, " in") {
		from = max(names[i-1].end, len(before)-len("lines 1000 to 2000 of"))
	}
	if i+1 < len(names) {
		to = names[i+1].first
	}
	spans := placesInProse(line[from:to])
	if strings.HasPrefix(line, "|") { // a row of a table, with a column of line numbers
		for cell := range strings.SplitSeq(line[names[i].end:to], "|") {
			if strings.Trim(cell, "0123456789 ,-~") == "" {
				spans = append(spans, numberList(strings.TrimLeft(cell, " ~"))...)
			}
		}
	}
	if after := strings.TrimLeft(line[names[i].end:to], "`*"); txt.HasAnyPrefix(after, ":", "(", "-", "#") {
		if after[0] == ':' {
			return append(spans, numberList(after[1:])...)
		}
		if n, rest := number(after[1:]); n > 0 && (after[0] != '(' || txt.HasAnyPrefix(rest, ",", ")")) {
			spans = append(spans, excerpt.Span{First: n, Last: n})
		}
	}
	return spans
}

// placesInProse finds "line 12", "lines 12-20 and 31", "L12" and the "line":12 of a review comment.
func placesInProse(text string) (spans []excerpt.Span) {
	for at := 0; at < len(text); at++ {
		if text[at]|lowerCase != 'l' || at > 0 && txt.IsLetter(text[at-1]) {
			continue
		}
		if rest := text[at+1:]; text[at] == 'L' && startsWithDigit(rest) {
			if at == 0 || text[at-1] != '-' {
				spans = append(spans, numberList(rest)...)
			}
		} else if rest, ok := strings.CutPrefix(rest, "ine"); ok {
			if label, list, ok := strings.Cut(rest[:min(len(rest), 200)], ": "); ok && len(label) < 16 && !strings.ContainsAny(label, "0123456789") && txt.HasAnyPrefix(label, "s ", " ") {
				rest = list // "Lines to change: 12, 20"
			}
			spans = append(spans, numberList(strings.TrimLeft(rest, "s ~:#\"`*(="))...)
		}
	}
	return spans
}

// placesInOutput reads the "12:text" of grep -n on one file, a linter's "12:3" under a file's name,
// and the header of a diff's hunk.
func placesInOutput(line string) []excerpt.Span {
	if hunk, ok := strings.CutPrefix(line, "@@ "); ok {
		_, hunk, _ = strings.Cut(hunk, "+")
		first, rest := number(hunk)
		length, _ := number(strings.TrimPrefix(rest, ","))
		return []excerpt.Span{{First: first, Last: first + max(length, 1) - 1}}
	}
	if n, rest := number(trimIndent(line)); n > 0 && strings.HasPrefix(rest, ":") {
		return []excerpt.Span{{First: n, Last: n}}
	}
	return placesInProse(line)
}

// numberList reads the start of text as "12", "12-20" or "12, 20 to 25 and 31".
func numberList(text string) (spans []excerpt.Span) {
	for {
		first, rest := number(text)
		if first == 0 {
			return spans
		}
		s := excerpt.Span{First: first, Last: first}
		if last, after := number(skipAny(rest, "-", "–", "..", "to", "through")); last > first {
			s.Last, rest = last, after
		}
		spans = append(spans, s)
		text = skipAny(rest, ", and", ",", "and", "&", "/")
	}
}

// skipAny returns what follows one of the joining words at the start of text, or "".
func skipAny(text string, joiners ...string) string {
	for _, joiner := range joiners {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(text, " "), joiner); ok {
			return strings.TrimLeft(rest, " ~L")
		}
	}
	return ""
}

// number reads the digits at the start of text. It is 0 for none, or too many for a line number.
func number(text string) (n int, rest string) {
	const maxDigits = 8
	i := 0
	for ; i < len(text) && txt.IsDigit(text[i]); i++ {
		if i == maxDigits {
			return 0, ""
		}
		n = n*10 + int(text[i]-'0')
	}
	return n, text[i:]
}
