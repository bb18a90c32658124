// Package environ reads from Claude Code's variables where it keeps its files.
package environ

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf16"
)

// ConfigDir is the folder of the user's Claude Code settings and transcripts, or "" with no home.
func ConfigDir(getenv func(string) string) string {
	if dir := getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return dir
	}
	if home := cmp.Or(getenv("HOME"), getenv("USERPROFILE")); home != "" {
		return filepath.Join(home, ".claude")
	}
	return ""
}

// TempRoot is the per-user folder in which the host captures the output of commands.
func TempRoot(getenv func(string) string) string {
	tmp := getenv("CLAUDE_CODE_TMPDIR")
	switch runtime.GOOS {
	case "windows":
		return filepath.Join(cmp.Or(tmp, getenv("TEMP"), os.TempDir()), "claude")
	case "darwin":
		tmp = cmp.Or(tmp, "/private/tmp")
	default:
		tmp = cmp.Or(tmp, getenv("TMPDIR"), "/tmp")
	}
	return filepath.Join(tmp, "claude-"+strconv.Itoa(os.Getuid()))
}

// ProjectSlug is the name of the host's folders for the project in dir. The host shortens very
// long names, so prefer the folder of a transcript path when there is one.
func ProjectSlug(dir string) string {
	var slug strings.Builder
	for _, c := range utf16.Encode([]rune(dir)) {
		if c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' {
			slug.WriteByte(byte(c))
		} else {
			slug.WriteByte('-')
		}
	}
	return slug.String()
}

// AgentTranscript is the transcript of one agent, given the main one that hook events name.
func AgentTranscript(main, agentID string) string {
	if main == "" || agentID == "" {
		return main
	}
	return filepath.Join(strings.TrimSuffix(main, ".jsonl"), "subagents", "agent-"+agentID+".jsonl")
}
