package testbed

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/environ"
)

// A Conversation writes a transcript in the shape that Claude Code gives one.
type Conversation struct {
	Cwd   string
	Agent string // when set, the next records are a subagent's
	// Context is the size in tokens that the next model calls report, all read from the cache.
	Context int
	// Parent, when set, is the uuid of the record that the next one follows, as after a rewind. Line N has the uuid "uN".
	Parent string
	lines  []string
}

// Args are the arguments of a tool call, or any other JSON object.
type Args map[string]any

// Record adds a line, with the fields that every record has.
func (c *Conversation) Record(kind string, fields Args) *Conversation {
	record := Args{"parentUuid": nil, "isSidechain": c.Agent != "", "cwd": c.Cwd, "sessionId": "talk", "type": kind, "uuid": c.id("u")}
	if c.Parent != "" {
		record["parentUuid"], c.Parent = c.Parent, ""
	}
	if c.Agent != "" {
		record["agentId"] = c.Agent
	}
	for key, value := range fields {
		record[key] = value
	}
	line, _ := json.Marshal(record)
	return c.Line(string(line))
}

// Line adds a line as it is.
func (c *Conversation) Line(line string) *Conversation {
	c.lines = append(c.lines, line+"\n")
	return c
}

func (c *Conversation) id(prefix string) string { return fmt.Sprint(prefix, len(c.lines)+1) }

// Prompt adds what a person typed.
func (c *Conversation) Prompt(text string) *Conversation {
	return c.Record("user", Args{"message": Args{"role": "user", "content": text}})
}

// Reply adds a model call that produced these blocks.
func (c *Conversation) Reply(blocks ...Args) *Conversation {
	return c.Record("assistant", Args{"message": Args{
		"id": c.id("msg_"), "role": "assistant", "content": blocks, "usage": Args{"cache_read_input_tokens": c.Context},
	}})
}

// Say adds a model call that produced text.
func (c *Conversation) Say(text string) *Conversation {
	return c.Reply(Args{"type": "text", "text": text})
}

// Call adds two lines: a tool call and its result. A result that starts "Exit code" is an error.
// detail is the result's structured form, or nil.
func (c *Conversation) Call(tool string, input Args, result string, detail Args) *Conversation {
	id := c.id("toolu_")
	c.Reply(Args{"type": "tool_use", "id": id, "name": tool, "input": input})
	block := Args{"tool_use_id": id, "type": "tool_result", "content": result, "is_error": strings.HasPrefix(result, "Exit code")}
	return c.Record("user", Args{"message": Args{"role": "user", "content": []Args{block}}, "toolUseResult": detail})
}

// Bash adds a command and what was shown of its output.
func (c *Conversation) Bash(command, output string) *Conversation {
	return c.Call("Bash", Args{"command": command}, output, nil)
}

// Read adds a whole Read of a file.
func (c *Conversation) Read(path, content string) *Conversation {
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%d\t%s", i+1, line)
	}
	file := Args{"filePath": path, "content": content, "startLine": 1, "numLines": len(lines), "totalLines": len(lines)}
	return c.Call("Read", Args{"file_path": path}, strings.Join(lines, "\n"), Args{"type": "text", "file": file})
}

// Compact adds the mark of a compaction.
func (c *Conversation) Compact() *Conversation {
	return c.Record("system", Args{"subtype": "compact_boundary"})
}

func (c *Conversation) String() string { return strings.Join(c.lines, "") }

// Reader returns the transcript so far.
func (c *Conversation) Reader() *strings.Reader { return strings.NewReader(c.String()) }

// File puts a conversation where Claude Code keeps those that began in c.Cwd, and returns its path.
func (b *Bed) File(id string, c *Conversation) string {
	b.T.Helper()
	return b.Write(filepath.Join(environ.ConfigDir(b.Getenv), "projects", environ.ProjectSlug(c.Cwd), id+".jsonl"), c.String())
}
