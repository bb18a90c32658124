package settings

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// WindowKey is the setting from which the host derives the size at which it compacts.
const WindowKey = "autoCompactWindow"

// Sizes in tokens, as observed on 2.1.358.
const (
	// Headroom is how far below its window the host compacts. Of it, summaryRoom is for the summary.
	Headroom    = 33_000
	summaryRoom = 20_000
	// OwnBudget is where the host compacts its default model with nothing set.
	OwnBudget   = 400_000 - Headroom
	leastWindow = 100_000
	// SmallWindow and LargeWindow are the context windows of models. No setting goes past the second.
	SmallWindow = 200_000
	LargeWindow = 1_000_000
)

// smallModels are those up to version 4.6. The host takes any other to have the large window.
var smallModels = txt.Pattern(`claude-(3|[a-z]+-4(-[0-6])?(-\d{8}|$|[^-\d]|-\D))`)

// modelSuffix is what the host drops from a model's name to find its modelSettings.
var modelSuffix = txt.Pattern(`(-\d{8})?(\[1m\])?$`)

// HasSmallWindow reports whether the host gives a model [SmallWindow] by default.
func HasSmallWindow(model string) bool {
	return !strings.Contains(model, "[1m]") && smallModels().MatchString(model)
}

// A Threshold is the size at which the host compacts by itself, and what decides that.
type Threshold struct {
	Tokens int64 // 0 if it is off, or left to the host
	Off    bool
	// Cause names the setting, variable or limit. It is "" when nothing is set.
	Cause string
	// File is set when the cause is the general [WindowKey] of that file.
	File string
	// OfModel marks a size that the model's own window imposes.
	OfModel bool
}

// Budget is the size in tokens at which a setting has the host compact with this model, or 0.
func (s Settings) Budget(model string) int64 {
	if t := s.Threshold(model); !t.OfModel {
		return t.Tokens
	}
	return 0
}

// Threshold says when the host compacts with a model, which may be "" for one with no settings of its own.
func (s Settings) Threshold(model string) Threshold {
	if cause := s.compactionOff(); cause != "" {
		return Threshold{Off: true, Cause: cause}
	}
	t := s.chosenThreshold(model)
	if t.Tokens > SmallWindow-Headroom {
		if cause := s.switchedOn("CLAUDE_CODE_DISABLE_1M_CONTEXT"); cause != "" || HasSmallWindow(model) {
			t = Threshold{Tokens: SmallWindow - Headroom, Cause: cmp.Or(cause, "the smaller window of "+model), OfModel: true}
		}
	}
	text, cause := s.variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")
	percent, _ := strconv.ParseFloat(text, 64)
	if early := int64(float64(t.Tokens+Headroom-summaryRoom) * percent / 100); early > 0 && early < t.Tokens {
		return Threshold{Tokens: early, Cause: cause}
	}
	return t
}

// chosenThreshold goes by the variable, then the flag, then the strongest file that has a window
// for this model or for all.
func (s Settings) chosenThreshold(model string) Threshold {
	text, cause := s.variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW")
	window, err := policy.ParseTokens(text)
	if flags := s.args["--autocompact"]; err != nil && len(flags) > 0 {
		cause = "--autocompact on " + commandLine
		if window, err = policy.ParseTokens(flags[len(flags)-1]); err != nil {
			return Threshold{Cause: cause} // auto
		}
	}
	if err == nil {
		return Threshold{Tokens: min(max(window, leastWindow), LargeWindow) - Headroom, Cause: cause}
	}
	name := modelSuffix().ReplaceAllString(model, "")
	for _, d := range slices.Backward(s.obeyed) {
		if own := d.Get("modelSettings", name, WindowKey); own.Str == "auto" || compactsAt(own) > 0 {
			return Threshold{Tokens: compactsAt(own), Cause: "modelSettings." + name + "." + WindowKey + " in " + d.Path}
		}
		if tokens := compactsAt(d.Get(WindowKey)); tokens > 0 {
			return Threshold{Tokens: tokens, Cause: WindowKey + " in " + d.Path, File: d.Path}
		}
	}
	return Threshold{}
}

// compactsAt is 0 for a window that the host ignores.
func compactsAt(window gjson.Result) int64 {
	if window.Num < leastWindow || window.Num > LargeWindow {
		return 0
	}
	return window.Int() - Headroom
}

// Models lists the model that the settings choose, if any, and those with settings of their own.
func (s Settings) Models() []string {
	chosen, _ := s.variable("ANTHROPIC_MODEL")
	var models []string
	for _, d := range slices.Backward(s.obeyed) {
		chosen = cmp.Or(chosen, d.Get("model").Str)
		models = slices.AppendSeq(models, maps.Keys(d.Get("modelSettings").Map()))
	}
	if chosen != "" {
		models = append(models, chosen)
	}
	slices.Sort(models)
	return slices.Compact(models)
}

// compactionOff names what turns automatic compaction off, or is "".
func (s Settings) compactionOff() string {
	if cause := cmp.Or(s.switchedOn("DISABLE_COMPACT"), s.switchedOn("DISABLE_AUTO_COMPACT")); cause != "" {
		return cause
	}
	files := s.obeyed
	if global, err := jsonfile.Open(GlobalFile(s.getenv)); err == nil {
		files = append([]*jsonfile.Document{global}, files...)
	}
	const key = "autoCompactEnabled"
	for _, d := range slices.Backward(files) {
		switch d.Get(key).Type {
		case gjson.True:
			return ""
		case gjson.False:
			return key + " in " + d.Path
		}
	}
	return ""
}

// GlobalFile is where the host keeps its own state and the user's MCP servers, or "" with no home.
func GlobalFile(getenv func(string) string) string {
	if dir := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), Home(getenv)); dir != "" {
		return filepath.Join(dir, ".claude.json")
	}
	return ""
}

// variable returns a variable as the host sees it, and where it is set. A file's env beats the shell's.
func (s Settings) variable(name string) (value, cause string) {
	for _, d := range slices.Backward(s.obeyed) {
		if v := d.Get("env", name); v.Exists() {
			return v.String(), "env." + name + " in " + d.Path
		}
	}
	return s.getenv(name), "the variable " + name
}

// switchedOn names a variable if it is true, and is otherwise "".
func (s Settings) switchedOn(name string) string {
	if value, cause := s.variable(name); txt.Listed("1 true yes on", strings.ToLower(value)) {
		return cause
	}
	return ""
}
