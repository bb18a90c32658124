package report

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	loopCalls = 3 // repeats that make a loop
	loopsKept = 10
)

// A Loop is one call made again and again with no edit or prompt between: either it waits for
// something, or it keeps returning the same text.
type Loop struct {
	Tool    string `json:"tool"`
	Subject string `json:"subject"`
	Calls   int    `json:"calls"`
	Chars   int    `json:"chars"`
	First   int    `json:"first_step"`
	Last    int    `json:"last_step"`
}

// A call is what a report remembers of a tool use until its result arrives.
type call struct {
	tool, subject string
	step          int
	key           string // equal for repeats
	waits         bool
}

func callOf(use transcript.ToolUse, step int) call {
	subject := use.Subject()
	c := call{tool: txt.OneLine(use.Name, NameWidth*2), subject: txt.OneLine(secrets.Redact(subject), subjectWidth), step: step}
	switch use.Name {
	case "Bash", "run_command":
		// The length of the sleep often grows from one poll to the next.
		subject, c.waits = strings.CutPrefix(subject, "sleep ")
		if c.waits {
			subject = strings.TrimLeft(subject, "0123456789.sm;& \n")
		}
	case "TaskOutput", "BashOutput":
		c.waits = true
	case "manage_task":
		c.waits = use.Input.Get("Action").Str == "status"
	case "Read":
		c.waits = strings.HasSuffix(subject, ".output") && !use.Input.Get("offset").Exists()
		subject = string(use.Input)
	default:
		subject = string(use.Input)
	}
	c.key = use.Name + " " + subject
	return c
}

type loopFinder struct {
	open  map[string]openLoop
	found []Loop
}

type openLoop struct {
	Loop
	result uint32 // checksum of the last one
}

func (f *loopFinder) observe(c call, result string, step int) {
	if f.open == nil {
		f.open = map[string]openLoop{}
	}
	sum := crc32.ChecksumIEEE([]byte(result))
	l, repeated := f.open[c.key]
	// The host and Spillway both answer a repeat with a short notice in place of the same text.
	unchanged := sum == l.result || strings.HasPrefix(result, "File unchanged since") || strings.HasPrefix(result, "Wasted call")
	if !repeated || !c.waits && !unchanged {
		f.keep(l.Loop)
		l.Loop = Loop{Tool: c.tool, Subject: c.subject, First: c.step}
	}
	l.Calls++
	l.Chars += utf8.RuneCountInString(result)
	l.Last, l.result = step, sum
	f.open[c.key] = l
}

// interrupt ends every loop: after an edit or a prompt, the same call is a new question.
func (f *loopFinder) interrupt() {
	for _, l := range f.open {
		f.keep(l.Loop)
	}
	clear(f.open)
}

func (f *loopFinder) keep(l Loop) {
	if l.Calls >= loopCalls {
		f.found = append(f.found, l)
	}
}

// finish returns the latest loops, in order.
func (f *loopFinder) finish() []Loop {
	f.interrupt()
	slices.SortFunc(f.found, func(a, b Loop) int { return cmp.Compare(a.Last, b.Last) })
	return append([]Loop{}, f.found[max(0, len(f.found)-loopsKept):]...)
}
