package install

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/shell"
)

const (
	hookProgram   = "spillway-hook"
	serverProgram = "spillway-mcp"

	missingHint = "Spillway is registered here, but spillway-hook is not on PATH, so it does nothing. " +
		"To use it, run CGO_ENABLED=0 go install ./cmd/... in a checkout of github.com/spillway-hook/spillway and put the programs on PATH."
)

// hookLine is the command registered for an event and a matcher. It is POSIX shell.
// With no program to run it reads the event, so that the host sees no broken pipe, and says nothing but a hint
// when a conversation opens in Claude Code, whose variable then names the event's conversation.
// The hint also keeps the two SessionStart lines apart, of which the host would otherwise run one.
func hookLine(event, matcher, program string) string {
	otherwise := "cat >/dev/null"
	if event == sessionStart && matcher != compacted {
		otherwise = `grep -F "\"session_id\":\"$CLAUDE_CODE_SESSION_ID\"" | grep -Ev '"(clear|compact)"' >/dev/null && ` +
			`echo '{"systemMessage":"` + missingHint + `"}'`
	}
	return lineFor(program, "", otherwise)
}

// lineFor runs program with some arguments, or failing that the one on PATH, or else does otherwise.
// It always ends with status 0, since some hosts deny a call whose hook fails.
func lineFor(program, arguments, otherwise string) string {
	line := settings.LineStart + arguments + "; else " + otherwise + settings.LineEnd
	if program == hookProgram {
		return line
	}
	quoted := shell.Quote(filepath.ToSlash(program))
	return "if [ -x " + quoted + " ]; then " + quoted + arguments + "; el" + line
}

// ProgramOf returns the program that a hook tries first, which is a path or the bare name. It
// fails unless the line is exactly what this version writes, and so does nothing else.
func ProgramOf(hook settings.Hook) (string, bool) {
	program := programIn(hook.Command)
	return program, hook.Command == hookLine(hook.Event, hook.Matcher, program)
}

// programIn returns the program that a registered line tries first.
func programIn(line string) string {
	if rest, ok := strings.CutPrefix(line, "if [ -x "); ok {
		program, _ := shell.FirstWord(rest)
		return program
	}
	return hookProgram
}

// locate returns how a file of the given scope should name a program, or "" if there is none. A
// shared file gets the bare name when that works. A private one gets a path, because an editor
// often starts Claude Code with a shorter PATH; PATH's own spelling outlives an upgrade.
func (e Env) locate(name string, scope settings.Scope) string {
	onPath := proc.Find(name, e.Getenv("PATH"))
	beside, err := exec.LookPath(filepath.Join(filepath.Dir(e.Self), name))
	switch {
	case onPath != "" && scope == settings.Project:
		return name
	case err != nil || sameFile(beside, onPath):
		return onPath
	}
	return beside
}

// isServer reports whether a command, which may come from another system, is spillway-mcp.
func isServer(command string) bool {
	base := command[strings.LastIndexAny(command, `/\`)+1:]
	if runtime.GOOS == "windows" {
		base = strings.ToLower(base)
	}
	return strings.TrimSuffix(base, ".exe") == serverProgram
}
