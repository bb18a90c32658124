package antigravity

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/txt"
)

// Transcript returns the conversation in Claude Code's format, which is the one that Spillway can
// query, render and judge. The step with step_index N is on line N+1.
func (c Conversation) Transcript() (*bytes.Reader, error) {
	steps, err := c.steps(maxTranscriptBytes)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(steps) == 0 {
		return nil, fmt.Errorf("no steps are recorded in %s; check the id, or ask again after the next call", c.Path())
	}
	var out bytes.Buffer
	next := 0
	for _, s := range steps {
		out.WriteString(strings.Repeat("\n", s.index-next) + s.record(c.ID()) + "\n")
		next = s.index + 1
	}
	return bytes.NewReader(out.Bytes()), err
}

func (s step) record(session string) string {
	quote := jsonfile.Quote
	role, blocks := "user", `{"type":"text","text":`+quote(s.content)+`}`
	switch {
	case s.isResult:
		blocks = fmt.Sprintf(`{"type":"tool_result","tool_use_id":%s,"is_error":%t,"content":%s}`,
			quote(s.answers.id), s.failed() || s.line.Get("exit_code").Int() != 0, quote(s.content))
	case s.kind == plannerResponse:
		role, blocks = "assistant", blocks+`,{"type":"thinking","thinking":`+quote(s.line.Get("thinking").Str)+`}`
		for _, call := range s.calls {
			blocks += fmt.Sprintf(`,{"type":"tool_use","id":%s,"name":%s,"input":%s}`, quote(call.id), quote(call.name), call.input())
		}
	}
	return fmt.Sprintf(`{"type":%q,"sessionId":%s,"isMeta":%t,"message":{"content":[%s],"usage":{"input_tokens":%d,"cache_read_input_tokens":%d}}}`,
		role, quote(session), s.kind != userInput, blocks, s.line.Get("input_tokens").Int(), s.line.Get("cache_read_tokens").Int())
}

// input gives a call's subject the name under which a one-line listing looks for it.
func (c toolCall) input() string {
	for _, names := range [...][2]string{
		{"CommandLine", "command"}, {"AbsolutePath", "file_path"}, {"TargetFile", "file_path"}, {"Path", "file_path"}, {"Query", "query"}, {"Url", "url"},
	} {
		if c.args.Get(names[0]).Exists() {
			return strings.Replace(c.args.Raw, `"`+names[0]+`":`, `"`+names[1]+`":`, 1)
		}
	}
	return c.args.Raw
}

// Edits reports whether a tool changes a file.
func Edits(tool string) bool { return txt.Listed(WriteTools+" "+editTools, tool) }

// history is what a view is ranked by.
func history(steps []step) (past []conversation.Step) {
	calls := map[string]int{}
	for _, s := range steps {
		switch i, answered := calls[s.answers.id]; {
		case answered:
			past[i].Done, past[i].Failed, past[i].Result = true, s.failed(), s.content
		case s.kind == userInput:
			past = append(past, conversation.Step{Kind: conversation.Prompt, Text: s.content})
		case s.kind == plannerResponse && s.content != "":
			past = append(past, conversation.Step{Kind: conversation.Said, Text: s.content})
		}
		for _, call := range s.calls {
			calls[call.id] = len(past)
			past = append(past, call.step())
		}
	}
	return past
}

func (c toolCall) step() conversation.Step {
	s := conversation.Step{Kind: conversation.Called, ID: c.id, Path: pathIn(c.args), Dir: c.args.Get("Cwd").Str}
	switch {
	case c.name == runTool:
		s.Kind, s.Text = conversation.Ran, c.args.Get("CommandLine").Str
	case c.name == "grep_search":
		s.Kind, s.Text, s.Path = conversation.Searched, c.args.Get("Query").Str, c.args.Get("SearchPath").Str
	case txt.Listed(ReadTools, c.name):
		s.Kind, s.Lines = conversation.Read, excerpt.Span{First: int(c.args.Get("StartLine").Int()), Last: int(c.args.Get("EndLine").Int())}
	case Edits(c.name):
		s.Kind, s.Text = conversation.Edited, cmp.Or(c.args.Get("ReplacementContent").Str, c.args.Get("CodeContent").Str)
	}
	return s
}
