// Package tools is the MCP server: each tool's arguments, its result, and the frame that every
// call goes through. The work itself is done by the packages below it.
//
// A tool is a function from typed arguments to text, declared with [define]. The frame validates
// the arguments, opens the caller's workspace, loads the policy, sends heartbeats, and adds
// notices and the footer to a result of bounded size.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mark3labs/mcp-go/mcp"
)

// errFailed, returned with a text, makes that text the whole of an error result.
var errFailed = errors.New("failed")

// A spec is what a client is told about a tool.
type spec struct {
	name        string
	title       string
	description string
	// The four MCP hints. Each must be true of every call, whatever the policy allows.
	readOnly, destructive, idempotent, openWorld bool
}

// A tool is a spec, the schema of its arguments and its handler.
type tool struct {
	spec
	schema *jsonschema.Schema
	run    func(ctx context.Context, c *call, arguments []byte) (string, error)
}

// define declares a tool whose arguments are the fields of the struct A, tagged as [schemaOf]
// describes. When run returns an error, the result is marked as one and holds the error's message
// followed by any text. ctx ends when the client cancels the call or goes away.
func define[A any](s spec, run func(ctx context.Context, c *call, args A) (string, error)) tool {
	schema := schemaOf(reflect.TypeFor[A]())
	return tool{spec: s, schema: schema, run: func(ctx context.Context, c *call, arguments []byte) (string, error) {
		if err := c.checkHooks(s.name); err != nil {
			return "", err
		}
		var args A
		if err := errors.Join(json.Unmarshal(defaults(schema), &args), json.Unmarshal(arguments, &args)); err != nil {
			return "", fmt.Errorf("invalid arguments: %w", err)
		}
		return run(ctx, c, args)
	}}
}

func (t tool) declaration() mcp.Tool {
	schema, err := json.Marshal(t.schema)
	if err != nil {
		panic(fmt.Sprintf("the schema of %s: %v", t.name, err))
	}
	declared := mcp.NewToolWithRawSchema(t.name, t.description, schema)
	declared.Annotations = mcp.ToolAnnotation{
		Title: t.title, ReadOnlyHint: &t.readOnly, DestructiveHint: &t.destructive,
		IdempotentHint: &t.idempotent, OpenWorldHint: &t.openWorld,
	}
	return declared
}

// A prompt is a text that a user can send by name. It takes no arguments.
type prompt struct {
	name        string
	description string
	text        func(ctx context.Context, c *call) (string, error)
}

// A toolset is a group of tools that are offered together.
type toolset struct {
	name    string // in the policy's mcp.toolsets; "" for the set that is always offered
	tools   []tool
	prompts []prompt
}

func toolsets() []toolset {
	always := slices.Concat([]tool{scoutTool(), execTool()}, draftTools(), cloudTools(), []tool{configureTool(), statusTool()})
	return []toolset{
		{tools: always},
		{name: "code", tools: codeTools()},
		{name: "jobs", tools: jobTools()},
		{name: "context", tools: contextTools(), prompts: contextPrompts()},
	}
}
