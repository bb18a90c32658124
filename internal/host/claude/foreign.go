package claude

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

var errForeign = errors.New("the event is another host's")

// foreign reports whether an event, whole or cut short, is from another host that runs Claude
// Code's hooks. Hosts start one another, so a variable alone proves nothing. Claude Code's proof is
// that the variable and the event name the same conversation. Without that, as for an event piped
// by hand, a field that only another host sends decides.
func foreign(payload string, getenv func(string) string) bool {
	conversation, marked := getenv("CLAUDE_CODE_SESSION_ID"), false
	for key, value := range gjson.Parse(payload).ForEach {
		switch key.Str {
		case "session_id":
			if conversation != "" && value.Str == conversation {
				return false
			}
		case "timestamp", "cursor_version", "turn_id": // Copilot and Gemini; Cursor; Codex's tool events
			marked = true
		case "transcript_path": // all that sets Codex's SessionStart apart
			marked = marked || value.Type == gjson.Null || strings.HasPrefix(filepath.Base(value.Str), "rollout-")
		}
	}
	return marked
}
