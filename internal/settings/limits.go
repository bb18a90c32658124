package settings

import (
	"strconv"

	"github.com/spillway-hook/spillway/internal/host"
)

// limitsFromEnv reads the variables that move the host's cuts. A value that is not a positive
// number leaves the default.
func limitsFromEnv(getenv func(string) string) host.Limits {
	const mostWindowChars = 150_000
	window, _ := strconv.Atoi(getenv("BASH_MAX_OUTPUT_LENGTH"))
	tokens, _ := strconv.Atoi(getenv("CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS"))
	return host.Limits{WindowChars: min(window, mostWindowChars), ReadTokens: tokens}
}

// addOutputLimit takes bashOutputMaxChars, which replaces BASH_MAX_OUTPUT_LENGTH too.
func (s *Settings) addOutputLimit(d *Document) {
	const least, most = 4_000, 128_000
	if chars := d.Get("bashOutputMaxChars").Num; chars > 0 {
		s.Limits.SuccessChars = int(min(max(chars, least), most))
		s.Limits.WindowChars = s.Limits.SuccessChars
	}
}
