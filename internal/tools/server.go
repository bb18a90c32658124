package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/doctor"
	"github.com/spillway-hook/spillway/internal/host/copilot"
	"github.com/spillway-hook/spillway/internal/txt"
)

// workers is how many calls run at once. Most of them only wait, for a command or in a queue.
const workers = 64

// A Config is the world in which a server runs.
type Config struct {
	Version string
	Dir     string // the process's folder
	Getenv  func(string) string
	Environ []string // inherited by the programs that tools start
	Now     func() time.Time
	Log     io.Writer // for faults that no result can carry
	// Heartbeat is the time between progress notifications in a long call.
	Heartbeat time.Duration
}

// A Server offers the tools to one client.
type Server struct {
	config Config
	mcp    *server.MCPServer
	wire   *wire // nil unless serving
	cloud  cloudState
	// recovered is what the start undid, until a result has told of it.
	recovered atomic.Pointer[[]string]
}

// New returns a server with the tool sets that the policy turns on. It writes nothing.
func New(config Config) *Server {
	s := &Server{config: config}
	// resources/list is answered for clients that ask regardless. Announcing it would have Claude
	// Code add three tools for reading resources to every conversation.
	var hooks server.Hooks
	hooks.AddAfterInitialize(func(_ context.Context, _ any, _ *mcp.InitializeRequest, result *mcp.InitializeResult) {
		result.Capabilities.Resources = nil
	})
	hooks.AddAfterDiscover(func(_ context.Context, _ any, _ *mcp.DiscoverRequest, result *mcp.DiscoverResult) {
		result.Capabilities.Resources = nil
	})
	s.mcp = server.NewMCPServer("spillway", config.Version,
		server.WithHooks(&hooks), server.WithInputSchemaValidation(), server.WithRecovery(),
		server.WithToolCapabilities(false), server.WithPromptCapabilities(false), server.WithResourceCapabilities(false, false))
	enabled := s.loadPolicy().MCP.Toolsets
	for _, set := range toolsets() {
		if set.name != "" && !slices.Contains(enabled, set.name) {
			continue
		}
		for _, t := range set.tools {
			// Copilot CLI runs a read-only tool without asking, though some of its rules are hidden from the server.
			t.readOnly = t.readOnly && s.otherHost("").Name != copilot.Name
			s.mcp.AddTool(t.declaration(), s.toolHandler(t))
		}
		for _, p := range set.prompts {
			s.mcp.AddPrompt(mcp.NewPrompt(p.name, mcp.WithPromptDescription(p.description)), s.promptHandler(p))
		}
	}
	return s
}

// Serve speaks MCP until in or ctx ends, then ends every call and job.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	defer s.cloud.close()
	s.introduce(ctx, s.undoInterrupted())
	s.wire = &wire{out: out}
	stdio := server.NewStdioServer(s.mcp)
	server.WithWorkerPoolSize(workers)(stdio)
	stdio.SetErrorLogger(log.New(s.config.Log, "spillway-mcp: ", 0))
	if err := stdio.Listen(ctx, txt.Reader(in), s.wire); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// Call runs one tool as a client would, and returns its text and whether it is an error.
func (s *Server) Call(ctx context.Context, name, arguments string) (text string, failed bool) {
	defer s.cloud.close()
	if !gjson.Valid(arguments) || !gjson.Parse(arguments).IsObject() {
		return `the arguments must be one JSON object, such as '{"refresh_models": true}'`, true
	}
	if s.mcp.GetTool(name) == nil {
		return s.unknown(name), true
	}
	s.undoInterrupted()
	quoted, _ := json.Marshal(name) // a string always encodes
	request := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%s,"arguments":%s}}`, quoted, arguments)
	response, err := json.Marshal(s.mcp.HandleMessage(ctx, request))
	if err != nil {
		return err.Error(), true
	}
	if message := gjson.GetBytes(response, "error.message"); message.Exists() {
		return message.String(), true
	}
	return gjson.GetBytes(response, "result.content.0.text").String(), gjson.GetBytes(response, "result.isError").Bool()
}

// introduce sets the instructions. They tell of a recovery, since a conversation may call no tool.
func (s *Server) introduce(ctx context.Context, recovery string) {
	defer s.survive("the instructions", new(error))
	text := aboutRules + aboutMemory
	if c, err := s.open(""); err == nil { // otherwise each call says why
		if text = c.instructions(ctx); recovery != "" {
			text += "\nTell the user what Spillway found as it started: " + recovery
		}
		c.recordFixedCost(text)
	}
	server.WithInstructions(text)(s.mcp)
}

// undoInterrupted undoes what a killed server left half done in this workspace. It says so in the
// log, in the first result, and in the text that it returns.
func (s *Server) undoInterrupted() string {
	defer s.survive("recovery", new(error))
	c, err := s.open("")
	if err != nil {
		return "" // each call says why
	}
	notes := doctor.Recover(c.policy.StateDir, func(path string) bool {
		return slices.ContainsFunc(c.workspace.Folders(), func(dir string) bool { return disk.Within(dir, path) })
	})
	if len(notes) == 0 {
		return ""
	}
	s.recovered.Store(&notes)
	text := txt.OneLine(strings.Join(notes, " "), maxNoticeChars)
	fmt.Fprintln(s.config.Log, "spillway-mcp:", text)
	return text
}

// survive, when deferred, turns a panic into an error.
func (s *Server) survive(what string, err *error) {
	if fault := recover(); fault != nil {
		fmt.Fprintf(s.config.Log, "spillway-mcp: %s: %v\n%s", what, fault, debug.Stack())
		*err = fmt.Errorf("%s met a bug in Spillway (%v); use the host's own tools for this", what, fault)
	}
}

// unknown explains why no tool of this name is on offer.
func (s *Server) unknown(name string) string {
	for _, set := range toolsets() {
		if slices.ContainsFunc(set.tools, func(t tool) bool { return t.name == name }) {
			return fmt.Sprintf("%s is in the tool set %q; add that to mcp.toolsets, or set SPILLWAY_MCP_TOOLSETS=%[2]s", name, set.name)
		}
	}
	return fmt.Sprintf("there is no tool %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(s.mcp.ListTools())), ", "))
}

func (s *Server) toolHandler(t tool) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var toolUseID string
		if meta := request.Params.Meta; meta != nil {
			toolUseID, _ = meta.AdditionalFields["claudecode/toolUseId"].(string)
			defer s.heartbeats(meta.ProgressToken)()
		}
		c, err := s.open(toolUseID)
		if err != nil {
			return mcp.NewToolResultError(err.Error()), nil
		}
		c.heedAntigravity(request.Params.Meta)
		if notes := s.recovered.Swap(nil); notes != nil {
			for _, note := range *notes {
				c.notice("%s", note)
			}
		}
		text, err := s.run(ctx, t, c, request)
		result := mcp.NewToolResultText(c.render(text, err))
		result.IsError = err != nil
		return result, nil
	}
}

func (s *Server) run(ctx context.Context, t tool, c *call, request mcp.CallToolRequest) (text string, err error) {
	defer s.survive(t.name, &err)
	// Encoding the decoded form turns 500.0, which is an integer to JSON Schema, into 500.
	arguments, err := json.Marshal(request.GetArguments())
	if err != nil {
		return "", err
	}
	return t.run(ctx, c, arguments)
}

func (s *Server) promptHandler(p prompt) server.PromptHandlerFunc {
	return func(ctx context.Context, _ mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		c, err := s.open("")
		if err != nil {
			return nil, err
		}
		text, err := p.text(ctx, c)
		if err != nil {
			return nil, err
		}
		message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(c.bound(plain(text), c.policy.MCP.MaxResultChars)))
		return mcp.NewGetPromptResult(p.description, []mcp.PromptMessage{message}), nil
	}
}

// heartbeats sends progress until the returned function is called. It writes to the wire itself,
// because mcp-go 1.6 queues notifications and can deliver one after the result.
func (s *Server) heartbeats(token mcp.ProgressToken) (stop func()) {
	encoded, err := json.Marshal(token)
	if token == nil || err != nil || s.wire == nil {
		return func() {}
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		defer s.survive("a progress notification", new(error))
		ticks := time.Tick(s.config.Heartbeat)
		for beat := 1; ; beat++ {
			select {
			case <-quit:
				return
			case <-ticks:
				fmt.Fprintf(s.wire, `{"jsonrpc":"2.0","method":"notifications/progress","params":`+
					`{"progressToken":%s,"progress":%d,"message":"working for %s"}}`+"\n",
					encoded, beat, time.Duration(beat)*s.config.Heartbeat)
			}
		}
	}()
	return func() { close(quit); <-done }
}
