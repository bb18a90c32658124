package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// HourWrites is the part of Usage.CacheWrite that is kept for an hour, which costs more.
func (r *Record) HourWrites() int64 {
	return r.usage.Get("cache_creation.ephemeral_1h_input_tokens").Int()
}

// Thought reports whether a reply has a block of thinking, even one whose text was withheld.
func (r *Record) Thought() bool { return strings.Contains(string(r.Raw), `thinking":"`) }

// The values of Offer.Kind.
const (
	SkillOffer        = "skill"
	AgentOffer        = "agent"
	ToolOffer         = "tool"         // with its whole schema, which compaction does not drop
	DeferredOffer     = "deferred"     // the name of a tool whose schema is loaded on demand
	InstructionsOffer = "instructions" // of an MCP server
)

// An Offer is one entry in the lists that tell the model what it may use.
type Offer struct {
	Kind, Name string
	Bytes      int
	End        int64 // the offset after the line that holds it
}

// Offers returns what a transcript records of those lists, in order. Old hosts record none, and only
// recent ones record the schemas of tools. It stops at an error, which [Each] reports.
func Offers(src io.Reader) (offers []Offer) {
	const longestLine = 1 << 20
	lines, seen, hasTools := bufio.NewReaderSize(src, longestLine), map[string]bool{}, false
	var end int64
	add := func(kind, name, text string) {
		offers = append(offers, Offer{kind, strings.Clone(name), len(text), end})
	}
	addPairs := func(kind string, names, texts gjson.Result) {
		all := texts.Array()
		for i, name := range names.Array() {
			if i < len(all) {
				add(kind, name.Str, all[i].Str)
			}
		}
	}
	for {
		line, err := lines.ReadSlice('\n')
		if end += int64(len(line)); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return offers
		}
		if !bytes.Contains(line[:min(len(line), markBytes)], []byte(`"attachment"`)) {
			continue
		}
		a, id := gjson.GetBytes(line, "attachment"), gjson.GetBytes(line, "uuid").Str
		if id != "" && seen[id] { // a resumed conversation can repeat its history
			continue
		}
		seen[id] = true
		switch a.Get("type").Str {
		case "skill_listing":
			for _, entry := range strings.Split("\n"+a.Get("content").Str, "\n- ")[1:] {
				first, _, _ := strings.Cut(entry, "\n")
				if name, _, _ := strings.Cut(first, ": "); name != "" && !strings.Contains(name, " ") { // or else a bullet of a description
					add(SkillOffer, name, entry)
				}
			}
		case "agent_listing_delta":
			addPairs(AgentOffer, a.Get("addedTypes"), a.Get("addedLines"))
		case "deferred_tools_delta":
			addPairs(DeferredOffer, a.Get("addedNames"), a.Get("addedNames"))
		case "mcp_instructions_delta":
			addPairs(InstructionsOffer, a.Get("addedNames"), a.Get("addedBlocks"))
		case "prompt_snapshot":
			if tools := a.Get("tools").Array(); !hasTools {
				for _, tool := range tools {
					add(ToolOffer, tool.Get("name").Str, tool.Raw)
				}
				hasTools = len(tools) > 0
			}
		}
	}
}

// Invoked returns the tools, skills and kinds of subagent that a record calls on, as offers with no size.
func (r *Record) Invoked() (used []Offer) {
	if _, rest, ok := strings.Cut(r.Text, commandTag); ok && r.Role == User {
		name, _, _ := strings.Cut(rest, "<")
		used = append(used, Offer{Kind: SkillOffer, Name: strings.TrimPrefix(name, "/")})
	}
	for _, use := range r.Uses {
		used = append(used, Offer{Kind: ToolOffer, Name: use.Name})
		switch use.Name {
		case "Skill":
			used = append(used, Offer{Kind: SkillOffer, Name: strings.TrimPrefix(use.Input.Get("skill").Str, "/")})
		case "Agent", "Task":
			used = append(used, Offer{Kind: AgentOffer, Name: use.Input.Get("subagent_type").Str})
		}
	}
	return used
}
