package claude

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/shell"
)

func hostScript(quoted string) string {
	return `source snapshot.sh && x=$(( && eval "$(other init)" && eval ` + quoted + " < /dev/null && pwd -P >| /tmp/claude-1-cwd"
}

func TestEvaluated(t *testing.T) {
	for script, want := range map[string]string{
		hostScript("make"):                            "make",
		hostScript(`'echo '"'"'a b'"'"' && eval x'`):  `echo 'a b' && eval x`,
		hostScript(`"echo \"it's\" \$HOME"`):          `echo "it's" $HOME`,
		"a && eval 'cat <<E\nx\nE' && pwd -P >| file": "cat <<E\nx\nE",
	} {
		if got, ok := evaluated(script); got != want || !ok {
			t.Errorf("%s: got %q, %v", script, got, ok)
		}
	}
	if got, ok := evaluated("make && eval 'x"); ok {
		t.Errorf("found %q", got)
	}
}

func FuzzEvaluated(f *testing.F) {
	f.Add(`cd 'a b' && eval "$x" \ # é`)
	f.Fuzz(func(t *testing.T, command string) {
		evaluated(command)
		shell.Core(command)
		if !utf8.ValidString(command) || strings.ContainsAny(command, "\x00\r") {
			return
		}
		if got, ok := evaluated(hostScript("'" + strings.ReplaceAll(command, "'", `'"'"'`) + "'")); got != command || !ok {
			t.Errorf("got %q, %v", got, ok)
		}
	})
}
