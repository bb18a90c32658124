package triage

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/secrets"
)

// Spared returns the lines of an output in which no secret is guessed at: those that the host would
// have shown whole, by Read if o.Numbered and otherwise by Bash.
func (o Options) Spared(src io.ReaderAt, size int64) []excerpt.Span {
	if o.Outbound || o.Numbered && size > o.Host.ReadBytes {
		return nil
	}
	head, tail, end := o.Host.Cut(o.Status).Visible(size)
	if o.Numbered {
		end = min(size, int64(o.Host.ReadChars))
		head, tail = int64(o.Host.ReadChars), end
	}
	start := make([]byte, end)
	n, _ := src.ReadAt(start, 0) // what cannot be read is not spared
	var spans []excerpt.Span
	var from, to, margins int64
	number := 0
	for line := range bytes.Lines(start[:n]) {
		number++
		from, to = to, to+int64(len(line))
		if o.Numbered {
			margins += int64(len(strconv.Itoa(number))) + 1
		}
		whole := to == size || line[len(line)-1] == '\n'
		if whole && (to+margins <= head || from >= tail) {
			spans = append(spans, excerpt.Span{First: number, Last: number})
		}
	}
	return excerpt.Merge(spans)
}

// redact returns a line's text without its secrets. Marks are numbered in the order of the whole log,
// whatever is shown of it, so that a digest and [More] agree. Only a log that shows one pays for that.
func (g *log) redact(l *line, spared []excerpt.Span) string {
	if g.marks == nil {
		if text := strings.TrimRight(l.text, " \t"); l.redacted(new(secrets.Marks), spared) == text {
			return text
		}
		g.marks = new(secrets.Marks)
		for i := range g.lines {
			g.marks.Reserve(g.lines[i].text)
		}
		for i := range g.lines {
			g.lines[i].redacted(g.marks, g.spared)
		}
	}
	return l.redacted(g.marks, spared)
}

func (l *line) redacted(marks *secrets.Marks, spared []excerpt.Span) string {
	if l.has(secret) {
		return marks.For(l.body)
	}
	return marks.Redact(strings.TrimRight(l.text, " \t"), l.number, spared)
}
