package handover

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A command is one that ended. Parsing them all would cost as much as reading the transcript.
type command struct {
	*piece
	number int // among the commands
	core   func() string
}

var (
	// commitSubject finds the first line of a message, in a here-document or after -m.
	commitSubject = txt.Pattern(`\bgit\b[^\n;&|]* commit\b[^\n]*?(?:<<-? ?['"]?\w+['"]?[^\n]*\n\s*([^\n]+)|(?:-\w*m|--message)[ =]?(?:"([^$"\n][^"\n]*)|'([^'\n]+)))`)
	testCommands  = []string{
		"* run test*", "go test", "cargo test", "cargo nextest", "npm test", "pnpm test*", "yarn test*", "bun test", "deno test",
		"make test*", "make check", "just test*", "task test*", "mise test*", "rake test", "rails test", "mix test", "dotnet test", "swift test",
		"mvn* test", "mvn* verify", "gradle* test", "bazel test", "flutter test", "dart test", "zig build test", "playwright test",
		"pytest", "unittest", "tox", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "gotestsum", "node --test",
	}
)

func (h *History) addCommand(s conversation.Step, at excerpt.Span) {
	if !s.Done {
		return
	}
	label := "ran"
	if s.Failed {
		label = "failed"
	}
	p := h.addLatest(label, s.Text, at)
	this := &command{p, len(h.commands), sync.OnceValue(func() string { return shell.Core(p.text) })}
	h.commands = append(h.commands, this)
	if s.Failed {
		const followed = 50
		this.topic, h.failures = failure, append(h.failures[max(0, len(h.failures)-followed):], this)
		return
	}
	h.resolve(this)
	if !strings.Contains(s.Text, " commit") {
		return
	}
	if found := commitSubject().FindStringSubmatch(s.Text); found != nil {
		this.topic = dropped
		h.add(commit, "committed", cmp.Or(found[1:]...), at)
	}
}

// resolve closes the failures that a command with status 0 makes good: the same command, or else one
// like it shortly before.
func (h *History) resolve(c *command) {
	const soon = 5 // commands
	again := slices.ContainsFunc(h.failures, func(f *command) bool { return f.text == c.text })
	h.failures = slices.DeleteFunc(h.failures, func(f *command) bool {
		switch {
		case f.text == c.text:
			f.label, c.topic = "failed, later passed", dropped
		case again || c.number-f.number > soon || !f.retriedBy(c):
			return false
		default:
			f.then, c.label = c.piece, "then worked"
		}
		return true
	})
}

// retriedBy reports whether a later command is of the same family or has half of the words, and adds no
// filter or fallback, which would hide its status.
func (c *command) retriedBy(later *command) bool {
	if strings.Count(later.text, "|") > strings.Count(c.text, "|") {
		return false
	}
	own, others := strings.Fields(c.core()), strings.Fields(later.core())
	all := len(own)
	if shared := slices.DeleteFunc(own, func(word string) bool { return !slices.Contains(others, word) }); 2*len(shared) >= all {
		return true
	}
	family := shell.Classify(c.text).Family
	return family != "" && family == shell.Classify(later.text).Family
}

// markLastTest labels the last command that ran tests.
func (h *History) markLastTest() {
	for _, c := range slices.Backward(h.commands) {
		likely := slices.DeleteFunc(slices.Clone(testCommands), func(pattern string) bool {
			return !strings.Contains(c.text, strings.Trim(pattern[strings.LastIndex(pattern, " ")+1:], "*"))
		})
		if len(likely) > 0 && shell.Matches(c.text, likely) {
			c.topic, c.label = testRun, "last test run"+strings.TrimPrefix(", "+c.label, ", ran")
			if c.number < h.edited {
				c.label += ", edits came after"
			}
			return
		}
	}
}
