package claude

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/shell"
)

const preambleStart = "command -v __spillway >/dev/null || { "

// preamble is the line that the shell runs before every command, in bash from 3.2 and in zsh. It
// sets an exit trap that calls program after a failure.
//
// The host pastes it into one script, so a syntax error would break every command, and each further
// line would shift the line numbers in the shell's messages. The braces and "|| :" keep the status
// under set -e and the trap's text out of set -x. Another EXIT trap wins over it. Once an env file
// exists, bash lets an alias reach the host's closing "pwd -P", which would turn failures into
// successes; hence unalias.
func preamble(program string) string {
	quoted := shell.Quote(program)
	return preambleStart +
		`__spillway() { [ "$1" != 0 ] && [ "${ZSH_SUBSHELL-0}" = 0 ] && [ -x ` + quoted + ` ] && ` +
		`builtin printf %s "${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}" | ` + quoted + ` trap "$1"; }; ` +
		`if [ -n "${ZSH_VERSION-}" ]; then __spillway_z() { { __spillway "$?" || :; } 2>/dev/null; }; zshexit_functions+=(__spillway_z); ` +
		`else [ -n "$(trap -p EXIT)" ] || trap '{ __spillway "$?" || :; } 2>/dev/null' EXIT; unalias pwd 2>/dev/null || :; fi; }`
}

// installTrap puts the preamble in the env file once, beside whatever else is there.
func installTrap(envFile string) error {
	const limit = 1 << 20
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if strings.ContainsFunc(program, unicode.IsControl) {
		return fmt.Errorf("the path of the program, %q, cannot go in a shell line; move it", program)
	}
	old, err := disk.Read(envFile, limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var text strings.Builder
	for line := range strings.Lines(string(old)) {
		if !strings.HasPrefix(line, preambleStart) {
			text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return disk.Write(envFile, []byte(text.String()+preamble(program)+"\n"), 0o600)
}

// evaluated returns the command inside the script that Claude Code gives its shell, which is
//
//	<preamble> && eval '<command>' [< /dev/null] && pwd -P >| <file>
//
// The preamble holds other programs' text and need not parse, so only what follows is read.
func evaluated(script string) (command string, ok bool) {
	for found := true; found; {
		_, script, found = strings.Cut(script, "&& eval ")
		word, rest := shell.FirstWord(script)
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, " < /dev/null"), ` \< /dev/null`)
		if strings.HasPrefix(rest, " && pwd -P") {
			return word, true
		}
	}
	return "", false
}
