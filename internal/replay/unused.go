package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/internal/txt"
)

// Unused is something that conversations were offered, and that none of them used.
type Unused struct {
	Kind     string  `json:"kind"` // skill, agent, plugin, mcp_server or tool
	Name     string  `json:"name"`
	Tokens   int64   `json:"tokens"`   // in a context that holds it, on average
	Contexts int     `json:"contexts"` // that held it
	Share    float64 `json:"cost_share"`
	Setting  string  `json:"setting"` // a member of Claude Code's settings.json that removes it
}

// An offer entered a context before one of its calls.
type offer struct {
	transcript.Offer
	call int
}

// A feature is what one setting removes.
type feature struct{ kind, name string }

const (
	pluginFeature = "plugin"
	serverFeature = "mcp_server"
	// proseCharsPerToken is on the side of fewer tokens for descriptions, which are sparser than tool output.
	proseCharsPerToken = 4
)

// featureOf returns the zero value for what is not worth removing, or no one should remove.
func featureOf(o transcript.Offer) feature {
	const essential = "Agent Task Bash PowerShell Read Edit Write Glob Grep Skill ToolSearch AskUserQuestion general-purpose"
	plugin, _, inPlugin := strings.Cut(o.Name, ":")
	tool, inServer := strings.CutPrefix(o.Name, "mcp__")
	switch {
	case o.Kind == transcript.InstructionsOffer:
		return feature{serverFeature, strings.Map(toolNameRune, o.Name)}
	case inServer:
		server, _, _ := strings.Cut(tool, "__")
		return feature{serverFeature, server}
	case o.Kind == transcript.DeferredOffer, txt.Listed(essential, o.Name):
		return feature{}
	case inPlugin: // skillOverrides does not reach a plugin's skills
		return feature{pluginFeature, plugin}
	}
	return feature{o.Kind, o.Name}
}

// toolNameRune spells a server's name as the names of its tools do.
func toolNameRune(r rune) rune {
	if r < 128 && (txt.IsLetter(byte(r)) || txt.IsDigit(byte(r)) || r == '-') {
		return r
	}
	return '_'
}

// setting takes the name under which a server was configured, which only its instructions give.
// A rule that denies its tools would leave those in place.
func (f feature) setting(serverName string) string {
	form, name := `"permissions": {"deny": [%s]}`, f.name
	switch {
	case serverName != "":
		form, name = `"deniedMcpServers": [{"serverName": %s}]`, serverName
	case f.kind == serverFeature:
		name = "mcp__" + name
	case f.kind == transcript.AgentOffer:
		name = "Agent(" + name + ")"
	case f.kind == transcript.SkillOffer:
		form = `"skillOverrides": {%s: "user-invocable-only"}`
	case f.kind == pluginFeature:
		form, name = `"enabledPlugins": {%s: false}`, name+"@MARKETPLACE"
	}
	quoted, _ := json.Marshal(name) // a string always encodes
	return fmt.Sprintf(form, quoted)
}

func findUnused(timelines []*timeline, invoked map[transcript.Offer]bool, bill int64) []Unused {
	used := map[feature]bool{{}: true}
	for o := range invoked {
		used[featureOf(o)] = true
		if rest, ok := strings.CutPrefix(o.Name, "mcp__plugin_"); ok {
			plugin, _, _ := strings.Cut(rest, "_")
			used[feature{pluginFeature, plugin}] = true
		}
	}
	found, serverNames := map[feature]Unused{}, map[feature]string{}
	for _, t := range timelines {
		untilCompaction, throughout := t.carryingCosts()
		held := map[feature]bool{}
		for _, o := range t.offers {
			f, price := featureOf(o.Offer), untilCompaction[o.call]
			if _, short, ok := strings.Cut(o.Name, ":"); ok && invoked[transcript.Offer{Kind: o.Kind, Name: short}] {
				used[f] = true // a plugin's skill can be called without the plugin's name
			}
			switch o.Kind {
			case transcript.ToolOffer:
				price = throughout
			case transcript.InstructionsOffer:
				serverNames[f] = o.Name
			}
			u, tokens := found[f], float64(o.Bytes)/proseCharsPerToken
			u.Tokens, u.Contexts = u.Tokens+int64(tokens), u.Contexts+report.One(!held[f])
			u.Share += report.Share(tokens*price, float64(bill))
			found[f], held[f] = u, true
		}
	}
	unused := []Unused{}
	for f, u := range found {
		if !used[f] && u.Share > 0 {
			u.Kind, u.Name, u.Tokens, u.Setting = f.kind, f.name, u.Tokens/int64(u.Contexts), f.setting(serverNames[f])
			unused = append(unused, u)
		}
	}
	slices.SortFunc(unused, func(a, b Unused) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Setting, b.Setting)) })
	return unused
}

// carryingCosts returns what a token costs that is held from each call until the next compaction,
// and one that is held by every call.
func (t *timeline) carryingCosts() (untilCompaction []float64, throughout float64) {
	untilCompaction = make([]float64, len(t.calls)+1)
	for i, c := range slices.Backward(t.calls) {
		if !c.duplicate {
			untilCompaction[i], throughout = c.carry, throughout+c.carry
		}
		if i+1 < len(t.calls) && !t.calls[i+1].fresh {
			untilCompaction[i] += untilCompaction[i+1]
		}
	}
	return untilCompaction, throughout
}
