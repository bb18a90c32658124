package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/doctor"
	"github.com/spillway-hook/spillway/internal/host/antigravity"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/report"
)

func contextTools() []tool {
	return []tool{
		define(spec{
			name: "check_context_health", title: "Check a conversation's context", readOnly: true, idempotent: true,
			description: "Turns, context size, heaviest results, polling loops and a verdict for this conversation, or another of this project's.",
		}, checkContextHealth),
		define(spec{
			name: "read_transcript", title: "Read a conversation", readOnly: true, idempotent: true,
			description: "The last turns of one of this project's conversations, as Markdown. Use it in place of reading a raw transcript.",
		}, readTranscript),
		define(spec{
			name: "query_transcript", title: "Search a conversation", readOnly: true, idempotent: true,
			description: "Search one of this project's conversations by text, role or step, list it one line a step, or get one step in full.",
		}, queryTranscript),
		define(spec{
			name: "get_installation_status", title: "Check the installation", readOnly: true, idempotent: true,
			description: "Where Spillway's hooks and server are registered, whether they run, and the fix for each problem.",
		}, func(ctx context.Context, c *call, _ struct{}) (string, error) {
			return doctor.Installation(ctx, c.installEnv()).Text(), nil
		}),
		define(spec{
			name: "sync_installation", title: "Repair the installation", destructive: true, idempotent: true,
			description: "Repair Spillway's own entries in Claude Code's settings, as spillway-hook doctor --fix does.",
		}, func(ctx context.Context, c *call, a syncArgs) (string, error) {
			return doctor.Sync(ctx, c.installEnv(), a.CheckOnly)
		}),
	}
}

type syncArgs struct {
	CheckOnly bool `json:"checkOnly" doc:"Say what would change, and write nothing."`
}

func (c *call) installEnv() install.Env {
	self, _ := os.Executable() // without it, the programs are looked for on PATH
	return install.Env{Getenv: c.Getenv, Project: c.workspace.Project, Self: self}
}

func contextPrompts() []prompt {
	return []prompt{{
		name: "context_shield", description: "Habits that keep a long conversation's context small.",
		text: func(_ context.Context, c *call) (string, error) {
			if c.inAntigravity() {
				return antigravity.Shield, nil
			}
			return contextShield, nil
		},
	}}
}

const contextShield = `Every tool result stays in the context and is paid for on each later call. For the rest of this conversation:

1. Await background notifications. Start a long command in the background, then do other work or end your turn. You are told when it finishes, so do not sleep or read its output again to check.
2. Read slices. Find the place with a search, then Read it with offset and limit. Read a whole large file only to review or rewrite it.
3. Run targeted tests. While you work, run the one test or package that you changed. Run the whole suite once, at the end.
4. Look back with query_transcript or read_transcript, never by reading a raw transcript. When the conversation grows long, call check_context_health.`

type healthArgs struct {
	Path string `json:"transcriptPath" doc:"Path of one of this project's transcripts."`
	ID   string `json:"conversationId" doc:"A conversation's id, \"latest\", or \"current\" (the default)."`
}

func checkContextHealth(_ context.Context, c *call, a healthArgs) (string, error) {
	f, err := c.openTranscript(cmp.Or(a.Path, a.ID, currentConversation))
	if err != nil {
		return "", err
	}
	defer f.Close()
	check := report.Check
	if c.inAntigravity() {
		check = report.CheckAntigravity
	}
	health, err := check(f)
	if err != nil {
		return "", err
	}
	return health.Text(), nil
}

type transcriptArgs struct {
	ID       string `json:"conversationId" required:"true" doc:"A conversation's or subagent's id, \"latest\", or \"current\"."`
	Thinking bool   `json:"includeThinking" doc:"Include the model's thinking."`
}

type readTranscriptArgs struct {
	transcriptArgs
	Mode      string `json:"mode" enum:"compact,full" default:"compact" doc:"compact gives one line to each tool call and result."`
	LastTurns int    `json:"lastTurns" min:"0" default:"3" doc:"Turns from the end, each from a prompt to the next; 0 for all."`
}

func readTranscript(_ context.Context, c *call, a readTranscriptArgs) (string, error) {
	q := transcript.Query{LastTurns: a.LastTurns, Thinking: a.Thinking}
	if a.Mode == "full" {
		q.Form = transcript.FullForm
	}
	return c.showTranscript(a.ID, q)
}

type queryTranscriptArgs struct {
	transcriptArgs
	Query      string   `json:"query" doc:"Text to find, in any letter case."`
	Roles      []string `json:"roles" enum:"user,assistant,tool,system" doc:"Only these speakers; tool means results."`
	Mode       string   `json:"mode" enum:"auto,compact,full" default:"auto" doc:"auto is full for one step and compact otherwise."`
	StartStep  int      `json:"startStep" min:"0" doc:"First step. A step's number is its line in the transcript."`
	EndStep    int      `json:"endStep" min:"0" doc:"Last step."`
	LastTurns  int      `json:"lastTurns" min:"0" doc:"Only this many turns from the end."`
	ToolCalls  bool     `json:"includeToolCalls" default:"true" doc:"Include tool calls and their results."`
	MaxResults int      `json:"maxResults" min:"1" doc:"Keep the newest this many steps: 5, or all that fit with summaryOnly."`
	Summary    bool     `json:"summaryOnly" doc:"One line for each step."`
	Step       int      `json:"stepIndex" min:"1" doc:"Only this step."`
	Field      string   `json:"field" enum:"all,content,thinking,tool_calls" default:"all" doc:"Only this part of each step."`
}

func queryTranscript(_ context.Context, c *call, a queryTranscriptArgs) (string, error) {
	const defaultResults = 5
	q := transcript.Query{
		First: cmp.Or(a.Step, a.StartStep), Last: cmp.Or(a.Step, a.EndStep), LastTurns: a.LastTurns,
		Text: a.Query, Speakers: a.Roles, Thinking: a.Thinking, NoTools: !a.ToolCalls, MaxSteps: cmp.Or(a.MaxResults, defaultResults),
	}
	if a.Field != "all" {
		q.Field = a.Field
	}
	switch {
	case a.Summary:
		q.Form, q.MaxSteps = transcript.TimelineForm, a.MaxResults
	case a.Mode == "full", a.Mode == "auto" && a.Step > 0:
		q.Form = transcript.FullForm
	}
	return c.showTranscript(a.ID, q)
}

func (c *call) showTranscript(name string, q transcript.Query) (string, error) {
	f, err := c.openTranscript(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	// The frame keeps the start of a long result and saves the rest. That suits one step, but of
	// many it is the newest that matter.
	if q.Redact = true; q.First == 0 || q.First != q.Last {
		const frameChars = 1000
		q.MaxChars = max(frameChars, c.policy.MCP.MaxResultChars-frameChars)
	}
	var text strings.Builder
	if err = transcript.Write(&text, f, q); errors.Is(err, transcript.ErrNoMatch) {
		return "No step matches.", nil
	}
	return text.String(), err
}

const currentConversation = "current"

// openTranscript opens a conversation of this project, and never any other file.
func (c *call) openTranscript(name string) (io.ReadSeekCloser, error) {
	if c.inAntigravity() {
		return c.antigravityTranscript(name)
	}
	if name == currentConversation {
		name = c.session
	}
	path, err := transcript.Find(transcript.List(transcript.Root(c.Getenv), c.workspace.Project), name)
	if err != nil {
		return nil, err
	}
	if c.workspace.Host.Err != nil {
		return nil, c.workspace.Host.Err
	}
	if rule, denied := c.workspace.Host.DeniesRead(path); denied {
		return nil, fmt.Errorf("reading this transcript is denied by %s", rule)
	}
	f, _, err := disk.Open(path)
	return f, err
}
