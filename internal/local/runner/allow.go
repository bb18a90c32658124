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
	// form judges the whole command, unless the user has listed it.
	form func(argv []string) error
	// check judges the tool's name and the arguments that the user has not listed.
	check func(argv []string) error
	// aim is form for what depends on the folder and its files.
	aim aim
}

// An aim refuses a command in dir that is pointed at something other than a test or a build.
type aim func(r Runner, dir string, argv []string) error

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
func (r Runner) approve(dir string, argv []string) (int, error) {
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
	}
	// The words that the user listed are theirs to choose; a known tool's other arguments are not.
	approved := max(listed, start+1)
	err := found.checkFlags(argv[start], argv[approved:])
	if err == nil && found.form != nil && listed == 0 {
		err = found.form(argv[start:])
	}
	if err == nil && found.check != nil {
		err = found.check(append([]string{argv[start]}, argv[approved:]...))
	}
	if err == nil && found.aim != nil && listed == 0 {
		err = found.aim(r, dir, argv[start:])
	}
	return approved, err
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

// Commands lists the leading words of the commands that may run, with | between choices.
func Commands() []string {
	var commands []string
	for _, w := range rows {
		commands = append(commands, w.commands...)
	}
	return commands
}
