package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/antigravity"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/txt"
)

// heedAntigravity adapts a call that comes from that host, which names the conversation in each
// request. That also tells a server that was registered by hand.
func (c *call) heedAntigravity(meta *mcp.Meta) {
	if meta != nil {
		if dir, _ := meta.AdditionalFields["antigravity.google/artifacts_dir"].(string); filepath.IsAbs(dir) {
			c.antigravity.Dir = filepath.Clean(dir)
		}
	}
	if c.inAntigravity() {
		c.policy.MCP.MaxResultChars = min(c.policy.MCP.MaxResultChars, antigravity.MaxResultBytes-1)
	}
}

func (c *call) inAntigravity() bool {
	return c.antigravity.Dir != "" || c.host.Name == antigravity.Name
}

func (c *call) antigravityTranscript(name string) (io.ReadSeekCloser, error) {
	if c.antigravity.Dir == "" {
		return nil, errors.New("the call does not say which conversation it is from; update Antigravity")
	}
	if name == currentConversation || name == transcript.Latest {
		name = c.antigravity.ID()
	}
	found, err := c.antigravity.Find(name)
	if err != nil {
		return nil, err
	}
	rules, err := antigravity.StoredRules(c.Getenv, c.workspace.Project)
	if err == nil {
		err = rules(host.Read, found.Path())
	}
	if err != nil {
		return nil, fmt.Errorf("reading this transcript is left to Antigravity's own tools: %w", err)
	}
	steps, err := found.Transcript()
	return struct {
		io.ReadSeeker
		io.Closer
	}{steps, io.NopCloser(nil)}, err
}

// ServeNothing speaks MCP and offers no tool. It is for an agy that Spillway has started, which
// loads the user's plugins: the tools would let it delegate again, and run and write past its guards.
func ServeNothing(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	empty := server.NewMCPServer("spillway", version, server.WithToolCapabilities(false))
	if err := server.NewStdioServer(empty).Listen(ctx, txt.Reader(in), out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
