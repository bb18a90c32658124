package report

import (
	"cmp"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/host/antigravity"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The verdicts on a conversation.
const (
	Healthy  = "healthy"
	Watch    = "watch"
	Critical = "critical"
)

// The limits behind a verdict. They are rules of thumb.
const (
	watchPercent    = 50 // of the window
	criticalPercent = 80
	heavyChars      = 20_000 // one result
)

const (
	heaviestKept = 5
	subjectWidth = 160
)

// Health describes one conversation.
type Health struct {
	Session     string `json:"session"`
	Turns       int    `json:"turns"` // prompts
	ModelCalls  int    `json:"model_calls"`
	ToolCalls   int    `json:"tool_calls"`
	ToolErrors  int    `json:"tool_errors"`
	Compactions int    `json:"compactions"`
	// ContextTokens is what the last model call was given. When no call since the last compaction
	// has recorded usage, it is estimated from the text, and ContextEstimated is set.
	ContextTokens    int64    `json:"context_tokens"`
	ContextEstimated bool     `json:"context_estimated"`
	PeakTokens       int64    `json:"peak_context_tokens"`
	WindowTokens     int64    `json:"window_tokens"`
	ToolResultChars  int64    `json:"tool_result_chars"`
	Heaviest         []Result `json:"heaviest_results"`
	Loops            []Loop   `json:"polling_loops"`
	Verdict          string   `json:"verdict"`
	Advice           []string `json:"advice"`

	windowBy string // what WindowTokens goes by
}

// A Result is one tool result in a conversation.
type Result struct {
	Step    int    `json:"step"`
	Tool    string `json:"tool"`
	Subject string `json:"subject"`
	Chars   int    `json:"chars"`
	// Held is false once a compaction has taken the result out of the context.
	Held bool `json:"in_context"`
}

// Check reads a conversation and judges it. Subagents' steps in a main transcript are left out,
// since they never enter its context.
func Check(src io.Reader) (Health, error) {
	return checkIn(src, terms{
		window: windowOf, windowBy: "model",
		critical: "Run /compact, or /clear before the next task.", large: "Run /compact at the next pause.", slices: "offset and limit",
	})
}

// CheckAntigravity is Check for that host's translated transcript.
func CheckAntigravity(src io.Reader) (Health, error) {
	const advice = "Start a new conversation for the next task."
	return checkIn(src, terms{
		window:   func(_ string, peak int64) int64 { return max(antigravityWindow, peak) },
		windowBy: "host", critical: advice, large: advice, slices: antigravity.Profile().RangeWords,
	})
}

// terms are what a verdict and its advice take from the host.
type terms struct {
	window                            func(model string, peak int64) int64
	windowBy, critical, large, slices string
}

func checkIn(src io.Reader, t terms) (Health, error) {
	c := checker{Health: Health{Heaviest: []Result{}, windowBy: t.windowBy}, calls: map[string]call{}}
	steps, sidechain := 0, false
	err := transcript.Each(src, func(s *transcript.Step) bool {
		if steps++; steps == 1 {
			sidechain = s.Sidechain
		}
		if s.Sidechain == sidechain {
			c.read(s)
		}
		return true
	})
	if err == nil && steps == 0 {
		err = transcript.ErrNoSteps
	}
	if c.ContextTokens == 0 {
		c.ContextTokens, c.ContextEstimated = estimateTokens(c.heldChars).High, true
	}
	c.Loops = c.loops.finish()
	c.WindowTokens = t.window(c.model, c.modelPeak)
	c.judge(t)
	return c.Health, err
}

type checker struct {
	Health
	calls     map[string]call // awaiting a result, by id
	loops     loopFinder
	message   string // id of the last model call
	model     string // of the last call with usage
	modelPeak int64  // the largest context since the model last changed
	heldChars int64
	compacted int // step of the last compaction
}

func (c *checker) read(s *transcript.Step) {
	if s.SessionID != "" {
		c.Session = txt.OneLine(s.SessionID, subjectWidth)
	}
	c.heldChars += int64(len(s.Text))
	switch {
	case s.Boundary:
		c.Compactions++
		c.ContextTokens, c.heldChars, c.compacted = 0, 0, s.Line
		for i := range c.Heaviest {
			c.Heaviest[i].Held = false
		}
	case s.IsPrompt():
		c.Turns++
		c.loops.interrupt()
	case s.Role == transcript.Assistant:
		c.ModelCalls += One(s.MessageID == "" || s.MessageID != c.message)
		c.message = s.MessageID
		c.ContextTokens = cmp.Or(s.Usage().Context(), c.ContextTokens)
		c.PeakTokens = max(c.PeakTokens, c.ContextTokens)
		if tokens := s.Usage().Context(); tokens > 0 {
			// Only the requested name has the suffix that asks for the large window.
			if model := cmp.Or(s.Raw.Get("requestedModel").Str, s.Model); model != c.model {
				c.model, c.modelPeak = model, 0
			}
			c.modelPeak = max(c.modelPeak, tokens)
		}
	}
	for _, use := range s.Uses {
		c.ToolCalls++
		c.heldChars += int64(len(use.Input))
		c.calls[use.ID] = callOf(use, s.Line)
		if use.EditedPath() != "" || antigravity.Edits(use.Name) {
			c.loops.interrupt()
		}
	}
	for _, result := range s.Results {
		c.weigh(result, s.Line)
	}
}

func (c *checker) weigh(result transcript.ToolResult, step int) {
	text := result.Text()
	chars := utf8.RuneCountInString(text)
	c.ToolResultChars += int64(chars)
	c.heldChars += int64(chars)
	c.ToolErrors += One(result.IsError)
	made, known := c.calls[result.UseID]
	delete(c.calls, result.UseID)
	if known {
		c.loops.observe(made, text, step)
	}
	c.Heaviest = append(c.Heaviest, Result{step, cmp.Or(made.tool, UnknownTool), made.subject, chars, true})
	slices.SortStableFunc(c.Heaviest, func(a, b Result) int { return cmp.Compare(b.Chars, a.Chars) })
	c.Heaviest = c.Heaviest[:min(len(c.Heaviest), heaviestKept)]
}

// UnknownTool names the tool of a result whose call is not in the transcript.
const UnknownTool = "(unknown)"

func (c *checker) judge(t terms) {
	c.Verdict, c.Advice = Healthy, []string{}
	find := func(verdict, advice string) {
		if c.Verdict != Critical {
			c.Verdict = verdict
		}
		c.Advice = append(c.Advice, advice)
	}
	switch {
	case 100*c.ContextTokens >= criticalPercent*c.WindowTokens:
		find(Critical, "Every call carries this whole context. "+t.critical)
	case 100*c.ContextTokens >= watchPercent*c.WindowTokens:
		find(Watch, "The context is large. "+t.large)
	}
	if slices.ContainsFunc(c.Loops, func(l Loop) bool { return l.Last > c.compacted }) {
		find(Watch, "Stop polling: start long commands in the background and await their notification.")
	}
	if slices.ContainsFunc(c.Heaviest, func(r Result) bool { return r.Held && r.Chars >= heavyChars }) {
		find(Watch, "Heavy results stay until a compaction. Read slices with "+t.slices+", and run targeted tests.")
	}
}
