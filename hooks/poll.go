package hooks

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
)

const (
	firstWait  = 10 * time.Second // doubles with each repeat
	askAtCount = 5
)

// taskOf returns the id of the task whose output file this is, or "". The host keeps those at
// <tmp>/claude[-<uid>]/<project>/<session>/tasks/<id>.output.
func taskOf(path string) string {
	id, ok := strings.CutSuffix(filepath.Base(path), ".output")
	if !ok || filepath.Base(filepath.Dir(path)) != "tasks" {
		return ""
	}
	if name := filepath.Base(taskRoot(path)); name != "claude" && !strings.HasPrefix(name, "claude-") {
		return ""
	}
	return id
}

// taskRoot returns the host's temp folder, given a task's output file.
func taskRoot(path string) string { return filepath.Join(path, "..", "..", "..", "..") }

// exitTrailer reads the line with which Claude Code 2.1.328 ends a finished task's output.
func exitTrailer(f File) (status int, ended bool) {
	const room = 40
	tail := strings.TrimSpace(string(readAt(f, f.Size()-room, room)))
	last := tail[strings.LastIndexByte(tail, '\n')+1:]
	if code, ok := strings.CutPrefix(last, "[exited with code "); ok {
		status, _ = strconv.Atoi(strings.TrimSuffix(code, "]"))
		return status, true
	}
	return 0, last == "[killed]"
}

func (g Engine) running(task string, f File) bool {
	_, ended := exitTrailer(f)
	return !ended && !g.World.Notified(task)
}

// poll refuses a Read that would only repeat the last one of a running task's output.
func (g Engine) poll(e Event, task string, size int64) (Decision, error) {
	var d Decision
	if !g.Policy.Hooks.Polling || !g.may("Read", e.path()) {
		return d, nil
	}
	if first, err := g.claim(e); !first {
		return d, err
	}
	this := session.Poll{Size: size, Range: e.Input.Get("{offset,limit,allow_large}").Raw}
	err := g.Session.Update(e.AgentID, func(a *session.Agent) {
		if last, ok := a.Polls[task]; ok && last.Size == this.Size && last.Range == this.Range {
			this.Repeats = last.Repeats%askAtCount + 1
		}
		a.Polls[task] = this
	})
	switch {
	case err != nil || this.Repeats == 0:
		return d, err
	case this.Repeats == askAtCount:
		d.Permission = "ask"
		d.Reason = fmt.Sprintf("%s Claude has asked %d times in a row for the unchanged output of task %s, which is still running. Let it read again?",
			excerpt.Header, askAtCount, task)
		return d, nil
	}
	d.Permission = "deny"
	d.Reason = fmt.Sprintf("%s Task %s is still running and has printed nothing since you last read it. You will be notified when it ends: "+
		"await that, or do other work. If you must look again, wait at least %s.", excerpt.Header, task, firstWait<<(this.Repeats-1))
	saving := ledger.Saving{Kind: ledger.Poll, Source: size, Shown: chars(d.Reason)}
	if wholeRead(e) {
		saving.Host = g.World.Limits().ReadShown(size, 0)
	}
	d.saved(saving)
	return d, nil
}
