// Package e2e drives real Claude Code against a scripted model on loopback, and reports what that
// model is shown. Its tests need the "real" build tag and the tools that .ci/tools installs.
package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// A Step is one tool call by the model.
type Step struct {
	Tool  string
	Input string // JSON
	// Make, if set, makes the step when its turn comes, from the results so far.
	Make func(results []Result) Step

	text string // said in place of a call
}

// A Result is what the model got for one step.
type Result struct {
	Text    string
	IsError bool
	Extra   string // the other text that came with it, such as a hook's additionalContext
}

// All is everything that the model got.
func (r Result) All() string { return r.Text + "\n" + r.Extra }

// A Script is one agent's calls. The first message of its conversation holds its Prompt.
type Script struct {
	Prompt string
	Steps  []Step

	// What the agent was shown, filled in by the run.
	Results []Result
	Opening string   // all the text before its first call
	Tools   []string // the names that it was offered
	Last    string   // the text blocks of its last request
	Sizes   []int    // of each request, in tokens
	// Summaries counts the times that the host asked for one, in order to compact.
	Summaries int
}

// A model is a stand-in for the Messages API that plays scripts, one call a turn.
type model struct {
	mu      sync.Mutex
	run     string // makes the ids of calls unique across runs that resume a conversation
	scripts []*Script
	replies int
	metered bool // see Claude.Metered
}

// summaryRequest is in the host's prompt for the summary of a compaction.
const summaryRequest = "create a detailed summary"

// summary is a summary that forgets everything but whose it is.
func (m *model) summary(script int) string { return fmt.Sprintf("Summary %s-%d.", m.run, script) }

// tokens is the size of a request.
func tokens(request gjson.Result) int { return len(request.Raw) / 4 }

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	switch {
	case r.Method != http.MethodPost:
	case strings.Contains(r.URL.Path, "count_tokens"):
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"input_tokens":%d}`, len(request.Get("messages").Raw)/4)
	default:
		m.mu.Lock()
		defer m.mu.Unlock()
		m.replies++
		id, step := m.next(request)
		w.Header().Set("Content-Type", "text/event-stream")
		m.stream(w, request, id, step)
	}
}

// next records what a request shows, and returns the call to answer it with; none ends the turn.
func (m *model) next(request gjson.Result) (id string, step Step) {
	blocks := blocksOf(request)
	n := m.speaker(blocks)
	if n < 0 || len(request.Get("tools").Array()) == 0 {
		return "", Step{}
	}
	s := m.scripts[n]
	callID := func() string { return fmt.Sprintf("toolu_%s_%d_%03d", m.run, n, len(s.Results)) }
	if s.Tools == nil {
		for _, tool := range request.Get("tools").Array() {
			s.Tools = append(s.Tools, tool.Get("name").Str)
		}
		s.Opening = textOf(request.Get("system"))
		for _, block := range blocks {
			s.Opening += "\n" + block.Get("text").Str
		}
	}
	if result, ok := resultOf(blocks, callID()); ok {
		s.Results = append(s.Results, result)
	}
	s.Last = ""
	for _, block := range blocks {
		s.Last += block.Get("text").Str + "\n"
	}
	if strings.Contains(s.Last, summaryRequest) {
		s.Summaries++
		return "", Step{text: "<summary>" + m.summary(n) + "</summary>"}
	}
	if s.Sizes = append(s.Sizes, tokens(request)); len(s.Results) >= len(s.Steps) {
		return "", Step{}
	}
	step = s.Steps[len(s.Results)]
	if step.Make != nil {
		step = step.Make(s.Results)
	}
	return callID(), step
}

// speaker returns the script whose prompt or summary came last in a conversation, or -1.
func (m *model) speaker(blocks []gjson.Result) int {
	found := -1
	for _, block := range blocks {
		text, _, _ := strings.Cut(block.Get("text").Str, "SessionStart hook additional context") // a record repeats old prompts
		for n, s := range m.scripts {
			if strings.Contains(text, s.Prompt) || strings.Contains(text, m.summary(n)) {
				found = n
			}
		}
	}
	return found
}

func blocksOf(request gjson.Result) []gjson.Result {
	var blocks []gjson.Result
	for _, message := range request.Get("messages").Array() {
		if content := message.Get("content"); content.IsArray() {
			blocks = append(blocks, content.Array()...)
		} else {
			blocks = append(blocks, gjson.Parse(`{"type":"text","text":`+content.Raw+`}`))
		}
	}
	return blocks
}

func resultOf(blocks []gjson.Result, id string) (result Result, found bool) {
	for _, block := range blocks {
		if block.Get("tool_use_id").Str == id {
			result, found = Result{Text: textOf(block.Get("content")), IsError: block.Get("is_error").Bool()}, true
		} else if found {
			result.Extra += block.Get("text").Str
		}
	}
	// Older hosts put reminders inside the result.
	if text, reminders, ok := strings.Cut(result.Text, "\n<system-reminder>"); ok {
		result.Text, result.Extra = strings.TrimRight(text, "\n"), reminders+result.Extra
	}
	return result, found
}

func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, block := range content.Array() {
		if text := block.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		} else {
			parts = append(parts, "<"+block.Get("type").Str+">")
		}
	}
	return strings.Join(parts, "\n")
}

func (m *model) stream(w io.Writer, request gjson.Result, id string, step Step) {
	size := 10
	if m.metered {
		size = tokens(request)
	}
	usage := fmt.Sprintf(`"usage":{"input_tokens":%d,"output_tokens":1}`, size)
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+Quote(cmp.Or(step.text, "done"))+`}`, "end_turn"
	if step.Tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":%s,"name":%s,"input":{}}`, Quote(id), Quote(step.Tool))
		delta, stop = `{"type":"input_json_delta","partial_json":`+Quote(step.Input)+`}`, "tool_use"
	}
	send := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields) }
	send("message_start", fmt.Sprintf(`,"message":{"id":"msg_%s_%d","type":"message","role":"assistant","model":%s,"content":[],%s}`,
		m.run, m.replies, Quote(request.Get("model").Str), usage))
	send("content_block_start", `,"index":0,"content_block":`+block)
	send("content_block_delta", `,"index":0,"delta":`+delta)
	send("content_block_stop", `,"index":0`)
	send("message_delta", `,"delta":{"stop_reason":"`+stop+`"},`+usage)
	send("message_stop", "")
}

// Quote writes s as a JSON string.
func Quote(s string) string {
	text, _ := json.Marshal(s) // a string always encodes
	return string(text)
}
