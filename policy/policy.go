// Package policy turns Spillway's layered settings into one typed value.
//
// Call [Load]. Later layers win: the defaults, the user's file, the project's file, the
// environment. A cloned repository is untrusted, so its file can only tune sizes and switch things
// off. Loading never fails: a mistake costs only the key or the file that holds it, and is listed
// in [Loaded.Problems]. spillway.toml.example explains every key.
package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
)

// A Policy holds every setting.
type Policy struct {
	Hooks  Hooks
	Bash   Bash
	Read   Read
	Saved  Saved
	Local  Local
	MCP    MCP
	Cloud  Cloud
	IDE    IDE
	Prices Prices
}

// Hooks holds the switches that cover every hook.
type Hooks struct {
	Enabled bool
	// BackoffAfter is how many more excerpts must be undone than kept before an agent is
	// intercepted less. 0 means never.
	BackoffAfter int
	// Polling turns on the refusal of repeated Reads of a running task's unchanged output.
	Polling bool
	// Handover turns on the record that follows a compaction.
	Handover bool
}

// Bash says when command output becomes a digest.
type Bash struct {
	Enabled  bool
	MinLines int // output with no more lines is left alone, unless they are huge
	MinChars int // so is shorter output, if the host shows it whole
	MaxChars int // the cap on a digest
	// Always and Never list commands by their leading words, with * for any text. Never wins.
	Always, Never []string
}

// Read says when a whole-file Read becomes a view.
type Read struct {
	Enabled    bool
	MinBytes   int
	MaxPercent int // the most of a file that its head and view may show by the rules
	// Always and Never are path globs. Never wins.
	Always, Never []string
	ExemptAgents  []string // kinds of subagent whose Reads are left alone
}

// Saved bounds the saved copies of output.
type Saved struct {
	MaxAge       time.Duration
	MaxMegabytes int
}

// Local describes the model on the user's own GPU.
type Local struct {
	Enabled        bool
	BaseURL        string // empty: look for Ollama and llama-server on loopback
	APIKey         string
	Model          string // preferred model; empty or "auto": any that is loaded
	LoadModel      string // what to load when nothing is; empty: Model, or else the preset's
	EmbedModel     string // what ranks the scout's matches; empty: the preset's, or any embedding model that is there
	AllowLoad      bool   // whether an MCP tool may load a model
	Preset         string // one of the Preset constants
	KeepAlive      time.Duration
	Deadline       time.Duration // for the model's part in one hook call
	RequestTimeout time.Duration // for one request from an MCP tool
}

// The values of Local.Preset.
const (
	Preset8GB  = "8gb_vram"
	Preset12GB = "12gb_vram"
	Preset24GB = "24gb_vram_or_mac_unified"
)

// MCP bounds what the MCP server offers and runs.
type MCP struct {
	Toolsets         []string // opt-in sets: "code", "jobs", "context"
	WorkspaceRoot    string   // empty: the calling agent's folder
	AllowCommands    []string // leading words of further commands that may run
	AllowAnyCommand  bool     // drops the list; the ban on operators stays
	AllowUnsandboxed bool     // run commands unconfined although the host's settings turn its sandbox on
	MaxResultChars   int
	MaxRepairs       int
}

// Cloud governs the use of agy.
type Cloud struct {
	Enabled           bool // false refuses every cloud call
	Spillover         bool
	SpilloverProjects []string // when not empty, Spillover holds only under these folders
	AgyPath           string
	AllowUnsandboxed  bool // run agy although the host's settings turn its sandbox on
	AllowShell        bool
	DenyShell         bool // wins over AllowShell
	SoftTimeout       time.Duration
	RunTimeout        time.Duration
	Concurrency       int
	Chain             []string          // tiers in step-down order
	Models            map[string]string // tier to model slug, where * stands for the newest version
	Weights           map[string]int    // tier to the budget units that one call takes
	FiveHourBudget    int
	WeeklyBudget      int
	ContextTokens     int
	HandoverPercent   int
	// The tiers to which the local tools spill over.
	ScoutTier, TriageTier, DraftTier string
}

// MaySpill reports whether the user lets local work in a project go to the cloud.
func (c Cloud) MaySpill(project string) bool {
	listed := func(dir string) bool {
		return filepath.IsAbs(dir) && disk.Within(disk.Resolved(dir), disk.Resolved(project))
	}
	return c.Enabled && c.Spillover && (len(c.SpilloverProjects) == 0 || slices.ContainsFunc(c.SpilloverProjects, listed))
}

// IDE names the editor in which diffs and cited lines open.
type IDE struct {
	Command  string // empty: look for a known editor on PATH
	MaxFiles int    // the most cited files that one call opens
}

// Prices says what a token costs, as a multiple of the same model's uncached input token.
type Prices struct {
	Output         float64
	CacheWrite     float64 // kept for five minutes
	CacheWriteHour float64
	CacheRead      float64
	// CacheReadByModel replaces CacheRead for the models whose ids contain a key.
	CacheReadByModel map[string]float64
}

// CacheReadOf returns the price of a model's cache read. The longest key that fits wins.
func (p Prices) CacheReadOf(model string) float64 {
	price, best := p.CacheRead, ""
	for part, own := range p.CacheReadByModel {
		if strings.Contains(model, part) && cmp.Or(len(part)-len(best), cmp.Compare(part, best)) > 0 {
			price, best = own, part
		}
	}
	return price
}

// Default returns the policy that holds with no file and no variable.
func Default() Policy {
	p := Policy{
		Hooks: Hooks{Enabled: true, BackoffAfter: 3, Polling: true, Handover: true},
		Bash:  Bash{Enabled: true, MinLines: 40, MinChars: 4000, MaxChars: 8000},
		Read:  Read{Enabled: true, MinBytes: 16 << 10, MaxPercent: 35},
		Saved: Saved{MaxAge: 72 * time.Hour, MaxMegabytes: 1024},
		Local: Local{
			Enabled: true, AllowLoad: true, Preset: Preset12GB,
			KeepAlive: 30 * time.Minute, Deadline: 3 * time.Second, RequestTimeout: 90 * time.Second,
		},
		MCP: MCP{MaxResultChars: 12_000, MaxRepairs: 3},
		Cloud: Cloud{
			Enabled: true, SoftTimeout: 9 * time.Minute, RunTimeout: 30 * time.Minute, Concurrency: 1,
			FiveHourBudget: 240, WeeklyBudget: 2400, ContextTokens: 256_000, HandoverPercent: 80,
			ScoutTier: "flash-low", TriageTier: "flash-low", DraftTier: "flash-high",
		},
		IDE: IDE{MaxFiles: 3},
		Prices: Prices{
			Output: 5, CacheWrite: 1.25, CacheWriteHour: 2, CacheRead: 0.1,
			CacheReadByModel: map[string]float64{
				"opus-5-5": 0.05, "opus-5-6": 0.05, "sonnet-5-5": 0.05, "sonnet-5-6": 0.05,
				"fable-5-1": 0.025, "fable-5-2": 0.025, "mythos-5-1": 0.025,
			},
		},
	}
	p.Cloud.Models, p.Cloud.Weights = map[string]string{}, map[string]int{}
	p.Cloud.addTiers([...]int{6, 4, 4}, "argon", "neon", "carbon")
	p.Cloud.addTiers([...]int{2, 1, 1}, "flash", "hydrogen")
	return p
}

// addTiers extends the chain with families that can stand in for one another, so that a call tries
// each of them before it lowers its effort. The weights are for high, medium and low effort.
func (c *Cloud) addTiers(weights [3]int, families ...string) {
	for i, effort := range [...]string{"high", "medium", "low"} {
		for _, family := range families {
			tier := family + "-" + effort
			c.Chain, c.Models[tier], c.Weights[tier] = append(c.Chain, tier), "gemini-*-"+tier, weights[i]
		}
	}
}
