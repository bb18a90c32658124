package transcript

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/disk"
)

// maxWholeBytes is the largest transcript that is read whole, well within a hook's time.
const maxWholeBytes = 512 << 20

// Whole is the conversation in a transcript from its first line, without what the user took back by
// rewinding. It holds one line at a time, and gives results as the model was shown them.
func Whole(path string) conversation.Source {
	return func(visit func(conversation.Step)) error {
		f, info, err := disk.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		if info.Size() > maxWholeBytes {
			return fmt.Errorf("%s is over %d MB, too large for a record; /clear starts a new transcript", path, maxWholeBytes>>20)
		}
		live, err := liveBranch(io.NewSectionReader(f, 0, info.Size()))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		w := walker{visit: visit, tasks: map[string]string{}}
		err = eachLine(io.NewSectionReader(f, 0, info.Size()), func(number int, _ int64, text []byte) bool {
			if number >= len(live.dropped) || live.dropped[number] {
				return true
			}
			line := JSON(text)
			if r, ok := parse(line); ok {
				w.record(&r)
			} else if kind := line.Get("type").Str; kind == "attachment" {
				w.attachment(line)
			} else if kind == "queue-operation" && !live.attaches {
				w.queueOperation(line)
			}
			return true
		})
		w.abandonCalls()
		return err
	}
}

// A walker turns records into steps.
type walker struct {
	visit              func(conversation.Step)
	started, sidechain bool                // the first record says whose transcript it is
	calls              []conversation.Step // that have no result yet
	tasks              map[string]string   // of subagents, by their id
	skill              string              // the skill or command whose text may come next
	queue              []string
}

func (w *walker) record(r *Record) {
	if !w.started {
		w.started, w.sidechain = true, r.Sidechain
	}
	switch {
	case r.Sidechain != w.sidechain:
	case r.Boundary:
		w.visit(conversation.Step{Kind: conversation.Compaction})
	case r.Summary:
		w.visit(conversation.Step{Kind: conversation.Summary, Text: r.Text})
	case r.Role == Assistant && r.Model != "<synthetic>": // the host writes its errors in the model's name
		w.reply(r)
	case r.Role == User:
		for _, result := range r.Results {
			w.result(r, result)
		}
		for _, text := range r.texts() {
			if text != "" {
				w.text(r, text)
			}
		}
	}
}

func (w *walker) reply(r *Record) {
	w.skill = ""
	tokens := r.Usage().Context()
	if r.Text != "" {
		w.visit(conversation.Step{Kind: conversation.Said, Text: r.Text, Tokens: tokens})
	}
	for _, use := range r.Uses {
		call := use.step(r.Cwd)
		call.Tool, call.Input, call.Tokens = use.Name, use.Arguments(), tokens
		switch use.Name {
		case "Agent", "Task":
			call.Name = cmp.Or(use.Input.Get("description").Str, call.Text)
		case "TaskOutput":
			call.Name = w.tasks[use.Input.Get("task_id").Str]
		case "Edit", "MultiEdit":
			call.Text = stringsIn(use.Input, []string{"new_string"})
		case "NotebookEdit":
			call.Kind, call.Path = conversation.Edited, use.Input.Get("notebook_path").Str
		}
		w.calls = append(w.calls, call)
	}
}

func (w *walker) result(r *Record, result ToolResult) {
	call := conversation.Step{Kind: conversation.Called, Tool: "a tool"}
	if i := slices.IndexFunc(w.calls, func(s conversation.Step) bool { return s.ID == result.UseID }); i >= 0 {
		call = w.calls[i]
		w.calls = slices.Delete(w.calls, i, i+1)
	}
	call.Done, call.Failed, call.Result, call.Time = true, result.IsError, result.Text(), r.Time()
	readRefusal(&call)
	switch {
	case call.Kind == conversation.UsedSkill && !call.Failed:
		w.skill = call.Name
	case call.Kind == conversation.Delegated && r.Detail.Get("isAsync").Bool():
		w.tasks[r.Detail.Get("agentId").Str], call.Name = call.Name, "" // the report comes later
	}
	w.visit(call)
	for _, answer := range answers(call, r.Detail) {
		w.visit(answer)
	}
}

func (w *walker) text(r *Record, text string) {
	s := speech(text, r.fromPerson())
	switch {
	case s.Kind == conversation.Prompt:
		if w.skill, s.Brief = s.Name, w.sidechain; r.queued == "" && len(r.Results) == 0 {
			w.abandonCalls()
		}
	case r.Meta && w.skill != "" && !hostText().MatchString(text):
		s.Kind, s.Name, w.skill = conversation.Instructions, w.skill, ""
	case strings.Contains(text, "<task-notification>"):
		if s.Name = w.tasks[element(text, "task-id")]; s.Name != "" {
			s.Kind = conversation.Report
		}
	}
	w.visit(s)
}

// abandonCalls visits the calls that will get no result.
func (w *walker) abandonCalls() {
	for _, call := range w.calls {
		w.visit(call)
	}
	w.calls = nil
}

func (w *walker) attachment(line JSON) {
	if line.Get("attachment.type").Str == "invoked_skills" {
		for _, skill := range line.Get("attachment.skills").Array() {
			w.visit(conversation.Step{Kind: conversation.Restored, Name: skill.Get("name").Str, Text: skill.Get("content").Str})
		}
	}
}

// queueOperation follows the queue, which is all that older hosts record of a message typed in
// mid-turn. It is removed when the model gets it, and dequeued when it becomes a prompt.
func (w *walker) queueOperation(line JSON) {
	content := line.Get("content").Str
	switch operation := line.Get("operation").Str; {
	case operation == "enqueue":
		w.queue = append(w.queue, content)
	case operation == "popAll": // taken back for editing
		w.queue = nil
	case len(w.queue) > 0:
		i := max(0, slices.Index(w.queue, content))
		if operation == "remove" && w.queue[i] != "" {
			w.text(&Record{queued: "{}"}, w.queue[i])
		}
		w.queue = slices.Delete(w.queue, i, i+1)
	}
}
