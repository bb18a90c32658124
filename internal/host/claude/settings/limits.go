package settings

import (
	"cmp"
	"strconv"

	"github.com/spillway-hook/spillway/internal/host"
)

// limits are the sizes that the user can set. One that is not positive has the host's default.
type limits struct {
	setting    int // bashOutputMaxChars, which replaces window too
	window     int // BASH_MAX_OUTPUT_LENGTH
	readTokens int // CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS
}

func limitsFromEnv(getenv func(string) string) (l limits) {
	l.window, _ = strconv.Atoi(getenv("BASH_MAX_OUTPUT_LENGTH"))
	l.readTokens, _ = strconv.Atoi(getenv("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS"))
	return l
}

// Profile is what Claude Code shows under these settings.
func (s Settings) Profile() host.Profile { return s.limits.profile() }

// DefaultProfile is what it shows under none.
func DefaultProfile() host.Profile { return limits{}.profile() }

// profile has the figures that were observed on 2.1.358.
func (l limits) profile() host.Profile {
	const (
		defaultChars, leastSetting, mostSetting, mostWindow = 30_000, 4_000, 128_000, 150_000
		previewChars, failureChars, failureEndChars         = 2_000, 11_000, 5_000
		// The low end of 2.1 to 2.8, so that a saving is never overstated.
		defaultTokens, charsPerTenTokens = 25_000, 21
	)
	window := cmp.Or(min(max(l.window, 0), mostWindow), defaultChars)
	success := min(window, defaultChars)
	if l.setting > 0 {
		window = min(max(l.setting, leastSetting), mostSetting)
		success = window
	}
	failure := host.Cut{Whole: failureChars, Head: failureEndChars, Tail: failureEndChars, Window: window}
	if window <= failureChars {
		failure = host.Cut{Whole: window, Head: window}
	}
	return host.Profile{
		Name: "Claude Code", Success: host.Cut{Whole: success, Head: previewChars, Window: window}, Failure: failure,
		NoteChars: 9_500, ReadBytes: 256 << 10, ReadChars: cmp.Or(max(l.readTokens, 0), defaultTokens) * charsPerTenTokens / 10,
		RangeWords: "offset and limit", WholeWords: "with no offset or limit (and allow_large: true if Read refuses it as too big)",
	}
}
