package policy

import (
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// reach says what an untrusted layer may do with a key.
type reach int

const (
	userOnly  reach = iota // names a server or a program, widens what may run, or weakens a safeguard
	anywhere               // a size or a list that only tunes what is shown
	onlyFalse              // a switch that a project may turn off
	onlyTrue               // a safeguard that a project may turn on
)

// A key ties a name in the file to a field of a Policy.
type key struct {
	name  string
	reach reach
	value value
	alias string // the Node server's variable
}

// keys lists every key, in the order of spillway.toml.example.
func (p *Policy) keys() []key {
	const most = 1 << 30
	return []key{
		{"hooks.enabled", onlyFalse, boolean{&p.Hooks.Enabled}, ""},
		{"hooks.backoff_after", anywhere, integer{&p.Hooks.BackoffAfter, 0, 1000}, ""},
		{"hooks.polling", onlyFalse, boolean{&p.Hooks.Polling}, ""},

		{"hooks.handover", onlyFalse, boolean{&p.Hooks.Handover}, ""},
		{"bash.enabled", onlyFalse, boolean{&p.Bash.Enabled}, ""},
		{"bash.min_lines", anywhere, integer{&p.Bash.MinLines, 1, most}, ""},
		{"bash.min_chars", anywhere, size{integer{&p.Bash.MinChars, 0, most}, 1}, ""},
		{"bash.max_chars", anywhere, size{integer{&p.Bash.MaxChars, 1000, 29_000}, 1}, ""},
		{"bash.always", anywhere, list{&p.Bash.Always, nil}, ""},
		{"bash.never", anywhere, list{&p.Bash.Never, nil}, ""},

		{"read.enabled", onlyFalse, boolean{&p.Read.Enabled}, ""},
		{"read.min_bytes", anywhere, size{integer{&p.Read.MinBytes, 1024, most}, 1}, ""},
		{"read.max_percent", anywhere, integer{&p.Read.MaxPercent, 5, 90}, ""},
		{"read.always", anywhere, list{&p.Read.Always, checkGlob}, ""},
		{"read.never", anywhere, list{&p.Read.Never, checkGlob}, ""},
		{"read.exempt_agents", anywhere, list{&p.Read.ExemptAgents, nil}, ""},

		{"saved.max_age", userOnly, duration{&p.Saved.MaxAge, time.Minute, 0}, ""},
		{"saved.max_megabytes", userOnly, size{integer{&p.Saved.MaxMegabytes, 1, most}, 1 << 20}, ""},

		{"local.enabled", onlyFalse, boolean{&p.Local.Enabled}, ""},
		{"local.base_url", userOnly, text{&p.Local.BaseURL, checkURL}, "LOCAL_LLM_BASE_URL"},
		{"local.api_key", userOnly, text{&p.Local.APIKey, nil}, ""},
		{"local.model", userOnly, text{&p.Local.Model, nil}, "LOCAL_LLM_MODEL"},
		{"local.load_model", userOnly, text{&p.Local.LoadModel, nil}, "LOCAL_OLLAMA_MODEL"},
		{"local.embed_model", userOnly, text{&p.Local.EmbedModel, nil}, ""},
		{"local.allow_load", onlyFalse, boolean{&p.Local.AllowLoad}, ""},
		{"local.preset", userOnly, text{&p.Local.Preset, checkPreset}, "LOCAL_GPU_PROFILE"},
		{"local.keep_alive", userOnly, duration{&p.Local.KeepAlive, 0, 0}, ""},
		{"local.deadline", anywhere, duration{&p.Local.Deadline, time.Millisecond, 20 * time.Second}, ""},
		{"local.request_timeout", userOnly, duration{&p.Local.RequestTimeout, time.Millisecond, 0}, ""},

		{"mcp.toolsets", userOnly, list{&p.MCP.Toolsets, checkToolset}, ""},
		{"mcp.workspace_root", userOnly, text{&p.MCP.WorkspaceRoot, nil}, "AGY_WORKSPACE_ROOT"},
		{"mcp.allow_commands", userOnly, list{&p.MCP.AllowCommands, nil}, ""},
		{"mcp.allow_any_command", onlyFalse, boolean{&p.MCP.AllowAnyCommand}, "AGY_ALLOW_ARBITRARY_TRIAGE_CMD"},
		{"mcp.allow_unsandboxed", onlyFalse, boolean{&p.MCP.AllowUnsandboxed}, ""},
		{"mcp.max_result_chars", anywhere, size{integer{&p.MCP.MaxResultChars, 1000, 50_000}, 1}, ""},
		{"mcp.max_repairs", anywhere, integer{&p.MCP.MaxRepairs, 0, 10}, ""},

		{"cloud.enabled", onlyFalse, boolean{&p.Cloud.Enabled}, ""},
		{"cloud.spillover", onlyFalse, boolean{&p.Cloud.Spillover}, ""},
		{"cloud.spillover_projects", userOnly, list{&p.Cloud.SpilloverProjects, nil}, ""},
		{"cloud.agy_path", userOnly, text{&p.Cloud.AgyPath, nil}, "AGY_BIN_PATH"},
		{"cloud.allow_unsandboxed", onlyFalse, boolean{&p.Cloud.AllowUnsandboxed}, ""},
		{"cloud.allow_shell", onlyFalse, boolean{&p.Cloud.AllowShell}, "AGY_ALLOW_SKIP_PERMISSIONS"},
		{"cloud.deny_shell", onlyTrue, boolean{&p.Cloud.DenyShell}, "AGY_DENY_SKIP_PERMISSIONS"},
		{"cloud.soft_timeout", anywhere, duration{&p.Cloud.SoftTimeout, 100 * time.Millisecond, 590 * time.Second}, "AGY_SOFT_TIMEOUT_MS"},
		{"cloud.run_timeout", userOnly, duration{&p.Cloud.RunTimeout, 100 * time.Millisecond, 0}, "AGY_RUN_MAX_MS"},
		{"cloud.concurrency", userOnly, integer{&p.Cloud.Concurrency, 1, 16}, ""},
		{"cloud.chain", userOnly, list{&p.Cloud.Chain, nil}, ""},
		{"cloud.five_hour_budget", userOnly, integer{&p.Cloud.FiveHourBudget, 0, most}, ""},
		{"cloud.weekly_budget", userOnly, integer{&p.Cloud.WeeklyBudget, 0, most}, ""},
		{"cloud.context_tokens", userOnly, integer{&p.Cloud.ContextTokens, 1000, most}, ""},
		{"cloud.handover_percent", userOnly, integer{&p.Cloud.HandoverPercent, 1, 100}, ""},
		{"cloud.scout_tier", userOnly, text{&p.Cloud.ScoutTier, nil}, ""},
		{"cloud.triage_tier", userOnly, text{&p.Cloud.TriageTier, nil}, ""},
		{"cloud.draft_tier", userOnly, text{&p.Cloud.DraftTier, nil}, ""},
		{"cloud.models", userOnly, table[string]{p.Cloud.Models, func(s *string) value { return text{s, nil} }}, ""},
		{"cloud.weights", userOnly, table[int]{p.Cloud.Weights, func(n *int) value { return integer{n, 1, 1000} }}, ""},

		{"ide.command", userOnly, text{&p.IDE.Command, nil}, ""},
		{"ide.max_files", userOnly, integer{&p.IDE.MaxFiles, 0, 20}, ""},

		{"prices.output", userOnly, price{&p.Prices.Output}, ""},
		{"prices.cache_write", userOnly, price{&p.Prices.CacheWrite}, ""},
		{"prices.cache_write_1h", userOnly, price{&p.Prices.CacheWriteHour}, ""},
		{"prices.cache_read", userOnly, price{&p.Prices.CacheRead}, ""},
		{"prices.cache_read_by_model", userOnly, table[float64]{p.Prices.CacheReadByModel, func(f *float64) value { return price{f} }}, ""},
	}
}

// variable is the name of k in the environment.
func (k key) variable() string {
	return "SPILLWAY_" + strings.ToUpper(strings.Replace(k.name, ".", "_", 1))
}

// trusts reports whether an untrusted layer may give k the value that it now has.
func (k key) trusts() bool {
	switch k.reach {
	case onlyFalse:
		return k.value.literal() == "false"
	case onlyTrue:
		return k.value.literal() == "true"
	default:
		return k.reach == anywhere
	}
}

func find(keys []key, name string) (key, bool) {
	for _, k := range keys {
		if k.name == name {
			return k, true
		}
	}
	return key{}, false
}

// nearest returns the name of the key that a misspelt or misplaced one most likely meant.
func nearest(keys []key, name string) string {
	name = strings.ToLower(name)
	lastWord := func(s string) string { return s[strings.LastIndexByte(s, '.')+1:] }
	best, least := "", 0
	for _, k := range keys {
		d := levenshtein.ComputeDistance(name, k.name) + 2*levenshtein.ComputeDistance(lastWord(name), lastWord(k.name))
		if best == "" || d < least {
			best, least = k.name, d
		}
	}
	return best
}
