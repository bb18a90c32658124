// Package handover makes the record that follows a compaction, and the readable past that it points into.
//
// A host gives the record the system's authority, so it quotes only the user, the skills and the
// model. What a tool returned is named by its lines in the past.
package handover

import (
	"bufio"
	"crypto/sha256"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A History is what a record may say of a conversation.
type History struct {
	// Compactions counts those so far, and Tokens is the size of the context at the end.
	Compactions int
	Tokens      int64

	pieces []*piece                     // in order
	known  map[[sha256.Size]byte]*piece // the last of each that is said only once
	said   *piece                       // the model's last message, unless a call came after it
	// command is one that the user gave with no arguments. It counts only if it has instructions.
	command  *piece
	restored string // the instructions that the host can be expected to give again
	work
}

// Read takes in a conversation, and writes all of it to out as the past.
func Read(steps conversation.Source, out io.Writer) (*History, error) {
	h := &History{known: map[[sha256.Size]byte]*piece{}, work: work{files: map[string]*changedFile{}}}
	p := past{out: bufio.NewWriterSize(out, 64<<10)}
	err := steps(func(s conversation.Step) {
		if s.Tokens > 0 {
			h.Tokens = s.Tokens
		}
		if text, result := p.add(s); s.IsCall() {
			h.addCall(s, text, result)
		} else {
			h.addText(s, text)
		}
	})
	if err != nil {
		return nil, err
	}
	h.endTurn()
	return h, p.out.Flush()
}

// add copies the text, which may be a small part of a long line of the transcript.
func (h *History) add(t topic, label, text string, at excerpt.Span) *piece {
	p := &piece{topic: t, label: label, text: strings.Clone(strings.TrimSpace(text)), at: at}
	h.pieces = append(h.pieces, p)
	return p
}

// once drops the earlier piece with this key.
func (h *History) once(key string, p *piece) {
	sum := sha256.Sum256([]byte(key))
	if earlier := h.known[sum]; earlier != nil {
		earlier.topic = dropped
	}
	h.known[sum] = p
}

var (
	isRule = txt.Pattern(`\b(NEVER|MUST)\b`)
	// narration matches a message that only announces the next call.
	narration = txt.Pattern(`^\s*(Now |Let me |I'll )[^\n]{0,120}$`)
	// isReply matches words that lean on the message before them.
	isReply = txt.Pattern(`(?i)^\W*(y|yes|yep|yeah|yup|no|nope|ok|okay|sure|agreed?|both|all|go|do|option|the (first|second|last|former|latter))\b|\b\d\b`)
)

func (h *History) addText(s conversation.Step, at excerpt.Span) {
	switch s.Kind {
	case conversation.Prompt:
		if h.command = nil; s.Text == "" {
			h.endTurn()
			h.command = h.add(dropped, "user", s.Name, at)
		} else {
			h.addWords(speaker(s), s.Text, at)
		}
	case conversation.Answer:
		h.once("question "+s.Name, h.add(asked, "model asked", s.Name, at))
		h.add(words, speaker(s), s.Text, at)
	case conversation.Interruption:
		h.endTurn()
		h.add(asked, speaker(s), "", at)
	case conversation.Said:
		h.command = nil
		if h.said = h.addLatest("model", s.Text, at); narration().MatchString(s.Text) {
			h.said.topic = dropped
		}
	case conversation.Instructions:
		h.addRules(s, at)
	case conversation.Restored:
		h.restored += s.Text
	case conversation.Compaction:
		h.Compactions, h.restored = h.Compactions+1, ""
	case conversation.Report:
		h.endTurn()
		h.addReport(s.Name, at)
	}
}

// addWords adds what the user said, and marks the message that it needs to be understood.
func (h *History) addWords(label, text string, at excerpt.Span) {
	const bare, short = 25, 200
	before, key := h.said, label+text
	h.endTurn()
	if before != nil && (len(text) <= bare || len(text) <= short && isReply().MatchString(text)) {
		before.answered = true
		if len(text) <= bare {
			key += before.text // a yes to another question is another thing
		}
	}
	h.once(key, h.add(words, label, text, at))
}

// endTurn takes the model's last message for its closing one.
func (h *History) endTurn() {
	if h.said != nil {
		h.said.topic = closing
		h.once("said "+h.said.text, h.said)
	}
	h.said = nil
}

func (h *History) addRules(s conversation.Step, at excerpt.Span) {
	if h.command != nil {
		h.command.topic = words
		h.once(h.command.text, h.command)
	}
	h.command = nil
	h.restored = "" // the host may now have no room for an older skill
	for i, line := range strings.Split(s.Text, "\n") {
		if isRule().MatchString(line) {
			p := h.add(rule, speaker(s), line, excerpt.Span{First: at.First + i, Last: at.First + i})
			h.once("rule "+p.text, p)
		}
	}
}

func (h *History) addReport(task string, at excerpt.Span) {
	h.add(report, "subagent's report", task, at)
}
