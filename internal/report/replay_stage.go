package report

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/transcript"
	"github.com/spillway-hook/spillway/policy"
)

// A stage stands in for Claude Code. It turns a recorded exchange into the events that the host
// would have sent, gives them to the hooks' own engine, and applies the decisions as the host does.
type stage struct {
	engine  hooks.Engine
	world   *hooks.Memory
	src     io.ReaderAt // the transcript
	agentID string
	// skipped holds the files whose first Read could not be replayed. The next is not a first one.
	skipped map[string]bool
}

// An outcome is what the hooks did to one result.
type outcome struct {
	kind    ledger.Kind // empty: they left it alone
	text    string      // all that the model would have been shown in its place
	source  string      // the file, for a whole Read
	hostCut bool        // the host had cut the output, so the digest is of a part
	unknown bool        // the transcript lacks the file that the hooks would have opened
}

func newStage(p policy.Policy, agentID string, src io.ReaderAt) *stage {
	world := &hooks.Memory{Files: map[string][]byte{}, Ended: map[string]bool{}}
	return &stage{hooks.Engine{Policy: p, Session: session.InMemory(), World: world}, world, src, agentID, map[string]bool{}}
}

// notice takes note of a message that says that background tasks have ended.
func (s *stage) notice(message string) {
	for _, rest := range strings.Split(message, "<task-id>")[1:] {
		task, _, _ := strings.Cut(rest, "<")
		s.world.Ended[strings.Clone(task)] = true
	}
}

// send ignores the engine's error, as a real hook does: the decision is sound without it.
func (s *stage) send(name string, e hooks.Event) hooks.Decision {
	e.Name, e.AgentID, e.Cwd = name, s.agentID, s.engine.Project
	d, _ := s.engine.Handle(context.Background(), e)
	return d
}

// start returns the note that would have begun a context. A subagent starts with no event.
func (s *stage) start(source, cwd string) string {
	if s.engine.Project == "" {
		s.engine.Project = cwd
	}
	clear(s.skipped)
	if source == "startup" && s.agentID != "" {
		return ""
	}
	return s.send(hooks.SessionStart, hooks.Event{Source: source}).Context
}

func (s *stage) play(x exchange) (o outcome) {
	s.world.Conversation = sync.OnceValue(func() []transcript.Record {
		return slices.DeleteFunc(transcript.TailAt(s.src, x.end), func(r transcript.Record) bool { return agentID(&r) != s.agentID })
	})
	defer func() { // a file may since have changed, and memory must not grow with the conversation
		clear(s.world.Files)
		s.world.Conversation = nil
	}()
	e := hooks.Event{Tool: x.use.Name, UseID: x.use.ID, Input: gjson.Parse(string(x.use.Input))}
	// What the host appends to a result for its own reasons would be there in any case.
	body, reminder := x.text, ""
	if at := strings.Index(body, "\n<system-reminder>"); at >= 0 && strings.HasSuffix(strings.TrimSpace(body), "</system-reminder>") {
		body, reminder = strings.TrimRight(body[:at], "\n"), body[at:]
	}
	switch {
	case e.Tool == "Bash" && x.failed:
		o = s.failedBash(e, body)
	case e.Tool == "Bash":
		o = s.bash(e, body, x.detail)
	case e.Tool == "Read":
		o = s.read(e, body, x.detail)
	}
	o.text += reminder
	return o
}

const persistedMark = "<persisted-output>"

// wasCut recognises the marks that hosts old and new leave in place of output.
func wasCut(text string) bool {
	return strings.HasPrefix(text, persistedMark) || strings.Contains(text, " characters truncated] ...") || strings.Contains(text, " lines truncated] ...")
}

// padded lengthens what is left of a cut output until the hooks, too, see it as one that is cut.
func padded(text string, limit int) string {
	return text + strings.Repeat("\n", max(0, limit+1-len(text)))
}

func (s *stage) bash(e hooks.Event, text string, detail transcript.JSON) outcome {
	o := outcome{hostCut: wasCut(text)}
	if strings.HasPrefix(text, persistedMark) {
		text = padded(cmp.Or(detail.Get("stdout").Str, text), host.Limits{}.Whole(false))
	}
	// PreToolUse is not sent: all it does is arm the trap, which a success never fires.
	e.Response = asJSON(struct {
		Stdout      string `json:"stdout"`
		Task        string `json:"backgroundTaskId"`
		Interrupted bool   `json:"interrupted"`
	}{text, detail.Get("backgroundTaskId").Str, detail.Get("interrupted").Bool()})
	if d := s.send(hooks.PostToolUse, e); d.Output != nil {
		o.kind, o.text = ledger.Digest, *d.Output+d.Context
	}
	return o
}

func (s *stage) failedBash(e hooks.Event, text string) outcome {
	first, output, _ := strings.Cut(text, "\n")
	status, err := strconv.Atoi(strings.TrimPrefix(first, "Exit code "))
	if err != nil { // refused or interrupted
		return outcome{}
	}
	o := outcome{hostCut: wasCut(output)}
	if o.hostCut {
		output = padded(output, host.Limits{}.Whole(true))
	}
	s.send(hooks.PreToolUse, e)
	digest, _, _ := s.engine.Trapped(context.Background(), e.Input.Get("command").Str, status, strings.NewReader(output), int64(len(output)))
	if e.Error = text; digest != "" {
		o.kind, e.Error = ledger.Digest, first+"\n"+strings.TrimSpace(digest)
	}
	o.text = e.Error + s.send(hooks.PostToolUseFailure, e).Context
	return o
}

func (s *stage) read(e hooks.Event, text string, detail transcript.JSON) outcome {
	e.Response = gjson.Parse(string(detail))
	lines, style := unnumber(text)
	whole := !e.Input.Get("offset").Exists() && !e.Input.Get("limit").Exists()
	lacking := e.Response.Get("file.numLines").Int() < e.Response.Get("file.totalLines").Int() || strings.HasPrefix(text, persistedMark) ||
		lines == nil && (strings.Contains(text, ") exceeds maximum allowed") || strings.Contains(text, "PARTIAL view"))
	path := e.Input.Get("file_path").Str
	switch {
	case !whole:
		s.send(hooks.PostToolUse, e)
		return outcome{}
	case lacking:
		s.skipped[strings.Clone(path)] = true
		return outcome{unknown: true}
	case lines == nil || s.skipped[path]:
		return outcome{}
	}
	o := outcome{source: strings.Join(lines, "\n")}
	s.world.Files[path] = []byte(o.source)
	before := s.send(hooks.PreToolUse, e)
	if before.Permission == "deny" {
		return outcome{kind: ledger.Poll, text: before.Reason}
	}
	if before.Limit == 0 {
		s.send(hooks.PostToolUse, e)
		return o
	}

	head, start := lines[:min(len(lines), before.Limit)], 1
	input, _ := sjson.Set(e.Input.Raw, "limit", before.Limit)
	e.Input, e.Response = gjson.Parse(input), readResponse(head, len(lines))
	after := s.send(hooks.PostToolUse, e)
	if after.Output != nil {
		head, start = strings.Split(*after.Output, "\n"), after.StartLine
	}
	var shown strings.Builder
	for i, line := range head {
		fmt.Fprintf(&shown, style, start+i, line)
	}
	for _, entry := range after.Entries {
		if entry.Saving != nil {
			o.kind, o.text = entry.Saving.Kind, shown.String()+before.Context+"\n"+after.Context
		}
	}
	return o
}

// unnumber recovers a file from the result of a whole Read, with the format of its numbered lines.
// It returns no lines for any other text.
func unnumber(text string) (lines []string, format string) {
	for raw := range strings.Lines(text) {
		number, line := numbered(raw)
		if number != len(lines)+1 {
			return nil, ""
		}
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	if strings.HasPrefix(strings.TrimLeft(text, " "), "1→") {
		return lines, "%6d→%s\n"
	}
	return lines, "%d\t%s\n"
}

func readResponse(head []string, total int) gjson.Result {
	content := asJSON(strings.Join(head, "\n")).Raw
	return gjson.Parse(fmt.Sprintf(`{"type":"text","file":{"content":%s,"startLine":1,"numLines":%d,"totalLines":%d}}`, content, len(head), total))
}

func asJSON[T any](value T) gjson.Result {
	data, _ := json.Marshal(value) // strings and flags always encode
	return gjson.ParseBytes(data)
}
