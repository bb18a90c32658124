package settings

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The parts by which Spillway's registered line is known.
const (
	LineStart = "if command -v spillway-hook >/dev/null; then spillway-hook"
	// LineEnd hides any failure. Status 2, which a crashed Go runtime and a damaged file both give,
	// makes Claude Code block the tool call, and Copilot, which runs the same line, denies it on 1.
	LineEnd = "; fi || true"
)

// byHand matches the program alone, as someone who registers it by hand would write it: as one
// word, in quotes, or as a full path whose spaces they forgot to quote.
var byHand = sync.OnceValue(func() *regexp.Regexp {
	const name = `spillway-hook(?:\.exe)?`
	return regexp.MustCompile(`^(?:(?:[^\s;&|'"]*[/\\])?` + name + `|["'](?:[^;&|'"]*[/\\])?` + name + `["']|` +
		`(?:/|\w:[/\\])(?:[^\s;&|'"]| [\pL\d(])*[/\\]` + name + `)$`)
})

// IsOurs reports whether a hook runs Spillway and nothing else.
func (h Hook) IsOurs() bool {
	line := strings.TrimSpace(h.Command)
	switch {
	case len(h.Args) > 0 || !strings.Contains(line, "spillway-hook"):
		return false
	case strings.Contains(line, LineStart+"; else "):
		return strings.HasPrefix(line, "if ") && strings.HasSuffix(line, LineEnd)
	case strings.Contains(line, LineStart+" || exit 1; else "): // as the first release stored it
		return strings.HasPrefix(line, "if ") && strings.HasSuffix(line, "; fi")
	}
	return byHand().MatchString(line)
}

// RecordEntries is how many entries deliver the record after a compaction. The host limits what each may add.
const RecordEntries = 2

// AfterCompaction counts Spillway's entries that the host runs after a compaction. It runs equal lines once.
func AfterCompaction(hooks []Hook) int {
	var lines []string
	for _, h := range hooks {
		if h.Event == "SessionStart" && !h.Async && h.IsOurs() && h.Covers("compact") && !slices.Contains(lines, h.Command) {
			lines = append(lines, h.Command)
		}
	}
	return len(lines)
}
