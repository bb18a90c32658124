package hooks

import (
	"bytes"
	"maps"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/transcript"
)

// inherit restores the marks of a conversation that began under another id, or whose state went
// with the temp folder. It waits for the first tool call, as a fork has no transcript before.
func (g Engine) inherit(e Event) error {
	if !g.Session.Agent(e.AgentID).Inherited {
		return nil
	}
	marks := g.World.Views(e.UseID)
	return g.Session.Update(e.AgentID, func(a *session.Agent) {
		if a.Inherited {
			maps.Copy(a.Marks, marks)
		}
		a.Inherited = false
	})
}

func (m *machine) Views(use string) map[string]session.Mark {
	past := transcriptWith(m.transcript, use)
	limited := map[string]bool{}
	for line := range bytes.Lines(past) {
		if bytes.Contains(line, []byte(limitNote)) {
			limited[gjson.GetBytes(line, "attachment.toolUseID").Str] = true
		}
	}
	marks := map[string]session.Mark{}
	_ = transcript.Each(bytes.NewReader(past), func(step *transcript.Step) bool { // memory cannot fail to be read
		if step.Boundary {
			clear(marks)
		}
		file := step.Detail.Get("file")
		if len(step.Results) == 0 || !file.Exists() {
			return true
		}
		name, _ := m.Resolve(file.Get("filePath").Str)
		mark, marked := marks[name]
		if id := step.Results[0].UseID; limited[id] {
			mark, marked = session.Mark{Kind: ledger.View, Use: id, Lines: int(file.Get("totalLines").Int())}, true
		}
		if marked {
			got, _ := linesOf(file)
			mark.Seen = excerpt.Merge(append(mark.Seen, got))
			mark.Whole = excerpt.Covers(mark.Seen, excerpt.Span{First: 1, Last: mark.Lines})
			marks[name] = mark
		}
		return true
	})
	return marks
}

// transcriptWith reads the transcript once it holds a tool use. The host writes it in the background.
func transcriptWith(path, use string) []byte {
	const limit, patience, pause = 1 << 30, 2 * time.Second, 10 * time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		past, _ := disk.Read(path, limit)
		if bytes.Contains(past, []byte(use)) || time.Since(start) > patience {
			return past
		}
	}
}
