package claude

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
)

// Transcripts is the part of [hooks.Host] that knows the host's transcripts when it sees one.
type Transcripts struct{}

// IsTranscript implements hooks.Host.
func (Transcripts) IsTranscript(start []byte) bool { return transcript.IsRaw(start) }

// Compact implements hooks.Host.
func (Transcripts) Compact(src io.Reader, chars int) string { return transcript.Compact(src, chars) }

// transcript is the path of the calling agent's own.
func (a *adapter) transcript() string {
	return environ.AgentTranscript(a.event.transcript, a.event.agent)
}

// await calls read until it finds this event's tool use, since a running host writes its transcript
// in the background. It reports whether it did.
func (a *adapter) await(patience time.Duration, read func() (found bool)) bool {
	if a.process.Getenv("CLAUDE_CODE_SESSION_ID") != a.event.session || a.event.use == "" {
		patience = 0
	}
	for start := time.Now(); !read(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) >= patience {
			return false
		}
	}
	return true
}

// History implements hooks.Host.
func (a *adapter) History() []conversation.Step { return a.history() }

func (a *adapter) readHistory() (steps []conversation.Step) {
	read := transcript.Recent
	if a.event.name == preToolUse {
		read = transcript.Tail // an edit from before the last prompt keeps a Read whole
	}
	a.await(500*time.Millisecond, func() bool {
		steps = transcript.History(read(a.transcript()))
		return slices.ContainsFunc(steps, func(s conversation.Step) bool { return s.ID == a.event.use })
	})
	return steps
}

// transcriptSoFar returns the transcript's text, and whether it reaches this event.
func (a *adapter) transcriptSoFar() (past []byte, whole bool) {
	const limit = 1 << 30
	whole = a.await(2*time.Second, func() bool {
		past, _ = disk.Read(a.transcript(), limit)
		return bytes.Contains(past, []byte(a.event.use))
	})
	return past, whole
}

// inherit restores the marks of a conversation that began under another id, or whose state went
// with the temp folder. It waits for the first tool call, as a fork has no transcript before.
func (a *adapter) inherit() error {
	if !a.engine.State.Agent(a.event.agent).Inherited {
		return nil
	}
	past, _ := a.transcriptSoFar()
	return a.engine.State.Update(a.event.agent, func(agent *state.Agent) {
		if agent.Inherited {
			maps.Copy(agent.Marks, marksIn(past))
		}
		agent.Inherited = false
	})
}

// marksIn finds the Reads that were limited since the last compaction, and what was then read.
func marksIn(past []byte) map[string]state.Mark {
	limited := map[string]bool{}
	for line := range bytes.Lines(past) {
		if bytes.Contains(line, []byte(hooks.LimitNote)) {
			limited[gjson.GetBytes(line, "attachment.toolUseID").Str] = true
		}
	}
	marks := map[string]state.Mark{}
	_ = transcript.Each(bytes.NewReader(past), func(step *transcript.Step) bool { // memory cannot fail to be read
		if step.Boundary {
			clear(marks)
		}
		got := linesIn(gjson.Parse(string(step.Detail)))
		if len(step.Results) == 0 || got == nil {
			return true
		}
		name := state.MarkName(step.Detail.Get("file.filePath").Str)
		mark, marked := marks[name]
		if id := step.Results[0].UseID; limited[id] {
			mark, marked = state.Mark{Kind: ledger.View, Use: id, Lines: got.Total}, true
		}
		if marked {
			mark.See(got.Span)
			mark.Whole = mark.SeenAll()
			marks[name] = mark
		}
		return true
	})
	return marks
}
