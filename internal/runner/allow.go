package runner

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A row allows one family of commands. Its lists are separated by spaces.
type row struct {
	// commands are the leading words, with | between the choices for each.
	commands []string
	// launchers names the kind of launcher that may start it, if any.
	launchers string
	// runs are the flags that run another program or load other code, and writes those that
	// write somewhere other than the tool's usual output or rewrite sources.
	runs, writes string
	// harmless are whole flag=value prefixes that a refused flag may still have.
	harmless string
	// valued are the one-letter flags that take a value, for a tool that accepts several behind
	// one dash. It is empty for a tool whose long flags may have one dash.
	valued string
	// abbreviates is set when any start of a long flag stands for it.
	abbreviates bool
	// flagFiles is set when @file stands for the arguments in that file.
	flagFiles bool
	// check judges the whole command, for what flags alone do not show.
	check func(argv []string) error
}

// A launcher starts the command that follows it.
type launcher struct {
	words, kind string
}

var launchers = []launcher{
	{"npx", "node"}, {"bunx", "node"}, {"pnpm exec", "node"},
	{"python -m", "python"}, {"python3 -m", "python"}, {"py -m", "python"},
	{"uv run", "python"}, {"poetry run", "python"}, {"bundle exec", "ruby"},
}

func launcherOf(argv []string) (launcher, bool) {
	for _, l := range launchers {
		if n := leads(l.words, argv); n > 0 && n < len(argv) {
			return l, true
		}
	}
	return launcher{}, false
}

// leads returns how many words of argv a row's command covers, or 0.
func leads(command string, argv []string) int {
	words := strings.Fields(command)
	for i, choices := range words {
		if i == len(argv) || !slices.Contains(strings.Split(choices, "|"), argv[i]) {
			return 0
		}
	}
	return len(words)
}

// rowOf finds the row of a command, and the index of the word that follows its launchers.
func rowOf(argv []string) (row, int, bool) {
	start, kind := 0, ""
	for l, ok := launcherOf(argv); ok && (kind == "" || kind == l.kind); l, ok = launcherOf(argv[start:]) {
		start, kind = start+len(strings.Fields(l.words)), l.kind
	}
	for _, candidate := range rows {
		covers := func(command string) bool { return leads(command, argv[start:]) > 0 }
		if (kind == "" || kind == candidate.launchers) && slices.ContainsFunc(candidate.commands, covers) {
			return candidate, start, true
		}
	}
	return row{}, 0, false
}

// approve checks a command against the list and the user's additions. It returns how many of its
// leading words need no further check.
func (r Runner) approve(argv []string) (int, error) {
	if r.Policy.AllowAnyCommand {
		return 1, nil
	}
	listed := 0
	for _, pattern := range r.Policy.AllowCommands {
		listed = max(listed, userLeads(pattern, argv))
	}
	found, start, ok := rowOf(argv)
	switch {
	case !ok && listed == 0:
		return 0, notListed(strings.Join(argv[:min(len(argv), 2)], " "))
	case !ok:
		return listed, nil
	case listed == 0 && found.check != nil:
		if err := found.check(argv[start:]); err != nil {
			return 0, err
		}
	}
	// The words that the user listed are theirs to choose; a known tool's other flags are not.
	approved := max(listed, start+1)
	return approved, found.checkFlags(argv[start], argv[approved:])
}

func notListed(command string) error {
	return fmt.Errorf("%q is not a listed test, build or lint command; run it with Bash, "+
		"or ask the user to add it to mcp.allow_commands in their own spillway.toml", command)
}

// userLeads is leads for an entry of mcp.allow_commands, in whose words * stands for any text
// but a flag's.
func userLeads(pattern string, argv []string) int {
	words := strings.Fields(pattern)
	for i, want := range words {
		if i == len(argv) {
			return 0
		}
		got := filepath.ToSlash(argv[i])
		before, after, wild := strings.Cut(want, "*")
		middle, starts := strings.CutPrefix(got, before)
		fits := wild && starts && strings.HasSuffix(middle, after) && !strings.Contains(middle, "..") &&
			(before != "" || !strings.HasPrefix(got, "-"))
		if !fits && got != filepath.ToSlash(want) {
			return 0
		}
	}
	return len(words)
}

func (w row) checkFlags(tool string, args []string) error {
	for i, arg := range args {
		if w.flagFiles && strings.HasPrefix(arg, "@") {
			return fmt.Errorf("%s would make %s read further flags from a file; write them out", arg, tool)
		}
		if !strings.HasPrefix(arg, "-") || w.isHarmless(args[i:]) {
			continue
		}
		if flag := w.match(w.runs, arg); flag != "" {
			return fmt.Errorf("%s makes %s run or load something else; leave it out, or use Bash", flag, tool)
		}
		if flag := w.match(w.writes, arg); flag != "" {
			return fmt.Errorf("%s makes %s write files besides its usual output; leave it out, or use Bash", flag, tool)
		}
	}
	return nil
}

// isHarmless reports whether the flag that starts args has one of the values that the row excuses.
func (w row) isHarmless(args []string) bool {
	for excused := range strings.FieldsSeq(w.harmless) {
		flag, want, _ := strings.Cut(excused, "=")
		value, ok := strings.CutPrefix(args[0], flag)
		if ok && value == "" && len(args) > 1 {
			value = args[1]
		}
		value = strings.TrimPrefix(value, "=")
		if start, wild := strings.CutSuffix(want, "*"); ok && (value == want || wild && strings.HasPrefix(value, start)) {
			return true
		}
	}
	return false
}

// match returns the flag of a list that arg spells, or "". A * at the end of one stands for any text.
func (w row) match(flags, arg string) string {
	name := arg
	if end := strings.IndexAny(arg, "=:"); end >= 0 {
		name = arg[:end]
	}
	letters := ""
	if w.valued != "" && !strings.HasPrefix(arg, "--") {
		letters = arg[1:]
		if end := strings.IndexAny(letters, w.valued); end >= 0 {
			letters = letters[:end+1]
		}
	}
	got := folded(name)
	for flag := range strings.FieldsSeq(flags) {
		stem, wild := strings.CutSuffix(flag, "*")
		want := folded(stem)
		switch {
		case len(stem) == 2 && w.valued != "":
			if strings.Contains(letters, stem[1:]) {
				return stem
			}
		case len(stem) == 2:
			if strings.TrimLeft(name, "-") == stem[1:] || wild && strings.HasPrefix(arg, stem) {
				return stem
			}
		case got == want || strings.HasPrefix(got, want+".") || wild && strings.HasPrefix(got, want),
			w.abbreviates && strings.HasPrefix(arg, "--") && got != "" && strings.HasPrefix(want, got):
			return name
		}
	}
	return ""
}

// folded drops what differs between the spellings of a long flag: --out-dir, --outDir, -outdir.
func folded(flag string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(flag, "-", ""), "_", ""))
}

// Commands lists the leading words of the commands that may run, with | between choices.
func Commands() []string {
	var commands []string
	for _, w := range rows {
		commands = append(commands, w.commands...)
	}
	return commands
}
