package antigravity

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	fullTranscript = "transcript_full.jsonl"
	// shortTranscript cuts long fields, and encodes each argument a second time.
	shortTranscript = "transcript.jsonl"
	generatedFolder = ".system_generated"

	userInput       = "USER_INPUT"
	plannerResponse = "PLANNER_RESPONSE"

	maxTranscriptBytes = 256 << 20
	maxSteps           = 1 << 20
)

// A Conversation is the folder, named by its id, that the host keeps for one agent.
type Conversation struct{ Dir string }

func conversationOf(transcript string) Conversation {
	dir, _, found := strings.Cut(transcript, generatedFolder)
	if !found || !filepath.IsAbs(dir) {
		return Conversation{}
	}
	return Conversation{filepath.Clean(dir)}
}

// ID is the host's name for the conversation.
func (c Conversation) ID() string { return filepath.Base(c.Dir) }

func (c Conversation) generated() string {
	if c.Dir == "" {
		return ""
	}
	return filepath.Join(c.Dir, generatedFolder)
}

func (c Conversation) transcript(name string) string {
	return filepath.Join(c.generated(), "logs", name)
}

// Path is the fullest transcript that there is.
func (c Conversation) Path() string {
	if path := c.transcript(fullTranscript); disk.Exists(path) {
		return path
	}
	return c.transcript(shortTranscript)
}

// Find returns the conversation that an id or a transcript's path names. The host does not record
// which project one belongs to, so the choice is c, its subagents, and those that its user has named.
func (c Conversation) Find(name string) (Conversation, error) {
	if named := conversationOf(strings.TrimPrefix(name, "file://")); named.Dir != "" {
		name = named.ID()
	}
	if name == c.ID() {
		return c, nil
	}
	steps, err := c.steps(maxTranscriptBytes)
	if err != nil {
		return c, err
	}
	known := name == filepath.Base(name) && filepath.IsLocal(name) && slices.ContainsFunc(steps, func(s step) bool {
		return (s.kind == userInput || s.answers.name == "invoke_subagent" && !s.failed()) && strings.Contains(s.content, name)
	})
	if !known {
		return c, errors.New(`that is not this conversation, one of its subagents, or one whose id the user has given; use "current", or ask the user for the whole id`)
	}
	return Conversation{filepath.Join(filepath.Dir(c.Dir), name)}, nil
}

// A step is one line of a transcript.
type step struct {
	index                 int // from 0
	kind, status, content string
	calls                 []toolCall
	answers               toolCall // of a result
	isResult              bool
	line                  gjson.Result
}

type toolCall struct {
	id, name string
	args     gjson.Result
}

func (s step) failed() bool { return s.status == "ERROR" || s.status == "INVALID" }

// steps reads the last limit bytes of the transcript, and puts them in order, which the host does not.
func (c Conversation) steps(limit int64) (steps []step, err error) {
	if c.Dir == "" {
		return nil, nil
	}
	path := c.Path()
	text, err := disk.Tail(path, limit)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(text)) {
		if s, ok := parseStep(strings.TrimSpace(line), filepath.Base(path) == shortTranscript); ok {
			steps = append(steps, s)
		}
	}
	// Of a step that was written again, the later line counts.
	slices.Reverse(steps)
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.index, b.index) })
	steps = slices.CompactFunc(steps, func(a, b step) bool { return a.index == b.index })

	// A result does not name its call, but comes in the same order.
	var waiting []toolCall
	for i, s := range steps {
		if s.kind == plannerResponse {
			waiting = s.calls
		} else if len(waiting) > 0 && (s.isResult || s.kind == "ERROR_MESSAGE") {
			steps[i].isResult, steps[i].answers, waiting = true, waiting[0], waiting[1:]
		}
	}
	return steps, nil
}

var (
	timestamps = txt.Pattern(`^(?:(?:Created|Completed) At: \S+\n)+\n?`)
	request    = txt.Pattern(`(?s)^<USER_REQUEST>\n?(.*?)\n?</USER_REQUEST>`)
)

func parseStep(text string, short bool) (step, bool) {
	line := gjson.Parse(text)
	index := line.Get("step_index")
	if !line.IsObject() || !strings.HasSuffix(text, "}") || index.Type != gjson.Number || index.Int() < 0 || index.Int() >= maxSteps {
		return step{}, false
	}
	s := step{index: int(index.Int()), kind: line.Get("type").Str, status: line.Get("status").Str, line: line}
	s.isResult = s.kind != plannerResponse && line.Get("source").Str == "MODEL"
	s.content = cmp.Or(line.Get("content").Str, line.Get("error").Str)
	s.content = s.content[len(timestamps().FindString(s.content)):]
	if match := request().FindStringSubmatch(s.content); s.kind == userInput && match != nil {
		s.content = match[1]
	}
	for i, call := range line.Get("tool_calls").Array() {
		s.calls = append(s.calls, toolCall{fmt.Sprint(s.index, "-", i), call.Get("name").Str, arguments(call.Get("args"), short)})
	}
	return s, true
}

// arguments leaves out the captions that the model writes for the user, which differ between repeats.
func arguments(args gjson.Result, short bool) gjson.Result {
	var members []string
	for key, value := range args.ForEach {
		if short && value.Type == gjson.String && json.Valid([]byte(value.Str)) {
			value = gjson.Get(value.Str, "@ugly")
		}
		if key.Type == gjson.String && key.Str != "toolAction" && key.Str != "toolSummary" {
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	return gjson.Parse("{" + strings.Join(members, ",") + "}")
}
