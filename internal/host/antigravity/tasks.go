package antigravity

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The host's own words, which come before anything that a command prints. A task has the number of
// the step that began it.
var (
	taskMessage = txt.Pattern(`^[^\[]*\[Message\] timestamp=\S+ sender=\S*/task-(\d+) `)
	exitStatus  = txt.Pattern(`The command exited with code (-?\d+)`)
	runningTask = txt.Pattern(`^Task: \S+\nStatus: RUNNING\n`)
)

// Each path is made from a number, so nothing that a command prints can name a file.
func (c Conversation) taskLog(n int) string {
	return filepath.Join(c.generated(), "tasks", fmt.Sprintf("task-%d.log", n))
}

func (c Conversation) spill(n int) string {
	return filepath.Join(c.generated(), "steps", strconv.Itoa(n), "output.txt")
}

func numberIn(match []string) (n int, found bool) {
	if match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n, match != nil
}

// reports returns the number of the command that a step tells of: its own, or a task's.
func (s step) reports() (n int, ok bool) {
	switch {
	case s.answers.name == runTool:
		return s.index, true
	case s.answers.name == TaskTool:
		return taskNumber(s.answers.args.Get("TaskId").Str)
	case s.kind == "SYSTEM_MESSAGE":
		return numberIn(taskMessage().FindStringSubmatch(s.content))
	}
	return 0, false
}

func taskNumber(id string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(path.Base(id), "task-"))
	return n, err == nil
}

// task returns what the transcript last said of the command of step n.
func (a *adapter) task(n int) *host.Task {
	t := &host.Task{ID: fmt.Sprint("task-", n)}
	for _, s := range a.steps() {
		if of, ok := s.reports(); !ok || of != n || s.answers.name == TaskTool && s.failed() {
			continue
		}
		if s.answers.name == runTool {
			t.Command = s.answers.args.Get("CommandLine").Str
		}
		t.Running = s.status == "RUNNING" || runningTask().MatchString(s.content)
		if status, ended := numberIn(exitStatus().FindStringSubmatch(s.content)); ended && !t.Running {
			t.Status = status
			break
		}
	}
	return t
}

// taskAt returns the command whose output the host keeps in a file, or nil.
func (a *adapter) taskAt(file string) *host.Task {
	if n, ok := taskNumber(strings.TrimSuffix(filepath.Base(file), ".log")); ok && file == a.conversation.taskLog(n) {
		return a.task(n)
	}
	if n, ok := taskNumber(filepath.Base(filepath.Dir(file))); ok && file == a.conversation.spill(n) && a.task(n).Command != "" {
		return a.task(n)
	}
	return nil
}

// beforeStatus takes a question about a running task for a read of its log.
func (a *adapter) beforeStatus(ctx context.Context, call host.Call) (host.Decision, error) {
	n, ok := taskNumber(a.args.Get("TaskId").Str)
	if !ok || !a.task(n).Running {
		return host.Decision{}, nil
	}
	call.Kind, call.File = host.Read, host.File{Path: a.conversation.taskLog(n), Range: "status", Task: a.task(n)}
	return a.Handle(ctx, call)
}

// beforeModel gathers the excerpts that are due.
func (a *adapter) beforeModel(ctx context.Context) (d host.Decision, err error) {
	for _, key := range a.State.Store.List(notes) {
		if note := a.State.Store.Get(key); a.State.Store.Remove(key) {
			d.AddNote(string(note))
		}
	}
	replies := 0
	for _, s := range slices.Backward(a.steps()) {
		// The host may write a step after this event, so the turn before is looked at again.
		if s.kind == plannerResponse {
			if replies++; replies == 2 {
				break
			}
		}
		if n, ok := s.reports(); ok && s.answers.name != TaskTool && exitStatus().MatchString(s.content) {
			err = errors.Join(err, a.rescue(ctx, &d, n))
		}
	}
	return d, err
}

// rescue adds the digest of a finished command. The host's own cut of the output stays, so a digest
// saves nothing, and is worth its cost only if that cut hid something.
func (a *adapter) rescue(ctx context.Context, d *host.Decision, n int) error {
	file := a.conversation.taskLog(n)
	if !disk.Exists(file) {
		file = a.conversation.spill(n)
	}
	f, err := a.Files.Open(file)
	if err != nil {
		return nil // most commands leave no file
	}
	defer f.Close()
	t := a.task(n)
	if t.Running || !a.Shows.Cut(t.Status).Cuts(f.Size()) {
		return nil
	}
	command := host.Command{Line: t.Command, Off: strings.Contains(t.Command, "SPILLWAY=off"), Output: f.SectionReader, Status: t.Status}
	text, digest, err := a.Digest(ctx, host.Call{Phase: host.After, Kind: host.Run, ID: t.ID, Command: command})
	if text != "" && digest.Rescued {
		d.AddNote(text)
		d.Entries = append(d.Entries, ledger.Entry{Saving: new(hooks.Saving(digest, host.Cut{}))})
	}
	return err
}

// Trial makes up, in dir, a conversation in which a task has failed, and the event that follows.
func Trial(dir, command, log string) (event, payload string) {
	c := Conversation{filepath.Join(dir, "trial")}
	steps := `{"step_index":0,"source":"MODEL","type":"PLANNER_RESPONSE","tool_calls":[{"name":"run_command","args":{"CommandLine":` +
		jsonfile.Quote(command) + `}}]}` + "\n" + `{"step_index":1,"source":"MODEL","type":"RUN_COMMAND","content":"The command exited with code 1."}`
	// A write that fails shows as a trial with no digest. Blank lines push the failure out of the host's cut.
	_ = disk.Replace(c.transcript(fullTranscript), []byte(steps), 0o600)
	_ = disk.Replace(c.taskLog(1), []byte(log+strings.Repeat("\n", outputBytes)), 0o600)
	return Invocation, fmt.Sprintf(`{"conversationId":"doctor","workspacePaths":[%s],"transcriptPath":%s}`,
		jsonfile.Quote(dir), jsonfile.Quote(c.transcript(fullTranscript)))
}
