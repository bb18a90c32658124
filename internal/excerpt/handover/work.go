package handover

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
)

// work is what a History keeps of the tool calls.
type work struct {
	files    map[string]*changedFile // by path
	failures []command               // after which nothing like them has worked yet
	commands int                     // run so far
	test     *piece
	stale    bool     // an edit came after test
	recent   []*piece // the last few steps
}

type changedFile struct {
	*piece
	seen time.Time // when the model last read or changed it, or zero
}

type command struct {
	*piece
	family, core string
	number       int // among the commands
}

func (h *History) addCall(s conversation.Step, input, result excerpt.Span) {
	at := excerpt.Span{First: input.First, Last: max(input.Last, result.Last)}
	h.said = nil
	switch {
	case s.Refused:
		h.add(asked, "user refused "+s.Tool, cmp.Or(relative(s), s.Text), at)
		if s.Reason != "" {
			h.addWords("user", s.Reason, result)
		}
	case s.Changes():
		h.addChange(s, at)
	case s.Kind == conversation.Ran:
		h.addCommand(s, at)
	case s.Failed || !s.Done:
	case s.Kind == conversation.Read:
		if f := h.files[s.Path]; f != nil {
			f.seen = s.Time
		} else {
			h.addLatest("read", relative(s), result)
		}
	case s.Kind == conversation.Searched:
		h.addLatest("searched", s.Text, result)
	case s.Kind == conversation.Planned && s.Text != "":
		h.once("plan", h.add(plan, "approved plan", s.Text, input))
	case s.Kind == conversation.Delegated && s.Name != "":
		h.addReport(s.Name, result)
	}
}

// addLatest adds a step that is worth room only while it is one of the last.
func (h *History) addLatest(label, text string, at excerpt.Span) *piece {
	const kept = 120
	p := h.add(latest, label, text, at)
	h.once(label+p.text, p)
	if h.recent = append(h.recent, p); len(h.recent) > kept {
		if old := h.recent[0]; old.topic == latest {
			old.topic = dropped
		} else if old.topic == edit {
			old.topic, old.text = dropped, ""
		}
		h.recent = h.recent[1:]
	}
	return p
}

// relative shortens a call's path to one from where the agent was.
func relative(s conversation.Step) string {
	if rest, ok := strings.CutPrefix(s.Path, s.Dir); ok && s.Dir != "" && txt.HasAnyPrefix(rest, "/", `\`) {
		return rest[1:]
	}
	return s.Path
}

var declaration = txt.Pattern(`^\s*(export |pub(\(\w+\))? |public |async |default )*(func|type|def|class|fn|function|struct|enum|trait|interface|fun) [\w(]`)

func (h *History) addChange(s conversation.Step, at excerpt.Span) {
	if s.Failed || !s.Done {
		if f := h.files[s.Path]; f == nil {
			h.once("file "+s.Path, h.add(file, "failed to change", relative(s), at))
		}
		return
	}
	f := &changedFile{h.add(file, "changed", relative(s), at), s.Time}
	h.files[strings.Clone(s.Path)], h.stale = f, true
	h.once("file "+s.Path, f.piece)
	h.addCode(s, at)
}

// addCode adds what an edit wrote: its declarations and, unless it has several, its text.
func (h *History) addCode(s conversation.Step, at excerpt.Span) {
	var found []string
	for line := range strings.Lines(s.Text) {
		if declaration().MatchString(line) {
			found = append(found, strings.TrimRight(line, " {\r\n"))
		}
	}
	name := s.Path[strings.LastIndexAny(s.Path, `/\`)+1:]
	var names *piece
	if len(found) > 0 {
		names = h.add(declared, "declared in "+name, strings.Join(found, "\n"), at)
		h.once(names.label+names.text, names)
	}
	if len(found) < 2 && strings.TrimSpace(s.Text) != "" {
		p := h.addLatest("wrote in "+name, s.Text, at)
		p.topic, p.covers = edit, names
	}
}

var (
	// commitSubject finds the first line of a message, in a here-document or after -m.
	commitSubject = txt.Pattern(`\bgit\b[^\n;&|]* commit\b[^\n]*?(?:<<-? ?['"]?\w+['"]?[^\n]*\n\s*([^\n]+)|(?:-\w*m|--message)[ =]?(?:"([^$"\n][^"\n]*)|'([^'\n]+)))`)
	testCommands  = []string{
		"* run test*", "go test", "cargo test", "cargo nextest", "npm test", "npm t", "pnpm test*", "yarn test*", "bun test", "deno test",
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
	h.commands++
	this := command{h.addLatest(label, s.Text, at), shell.Classify(s.Text).Family, shell.Core(s.Text), h.commands}
	if shell.Matches(s.Text, testCommands) {
		h.test, h.stale = this.piece, false
	}
	if s.Failed {
		const followed = 50
		this.topic, h.failures = failure, append(h.failures[max(0, len(h.failures)-followed):], this)
		return
	}
	h.resolve(this)
	if found := commitSubject().FindStringSubmatch(s.Text); found != nil {
		this.topic = dropped
		h.add(commit, "committed", cmp.Or(found[1:]...), at)
	}
}

// resolve closes the failures that a command with status 0 makes good: the same command, or else one
// like it shortly before.
func (h *History) resolve(c command) {
	const soon = 5 // commands
	again := slices.ContainsFunc(h.failures, func(f command) bool { return f.core == c.core })
	h.failures = slices.DeleteFunc(h.failures, func(f command) bool {
		switch {
		case strings.Count(c.text, "|") > strings.Count(f.text, "|"): // a new filter or fallback hides the status
			return false
		case f.core == c.core && c.text == f.text:
			f.label, c.topic = "failed, later passed", dropped
		case f.core == c.core, !again && c.number-f.number <= soon && f.resembles(c):
			f.then, c.label = c.piece, "then worked"
		default:
			return false
		}
		return true
	})
}

// resembles reports whether two commands are of one family, or share half the words of the first.
func (c command) resembles(other command) bool {
	own, others := strings.Fields(c.core), strings.Fields(other.core)
	all := len(own)
	shared := len(slices.DeleteFunc(own, func(word string) bool { return !slices.Contains(others, word) }))
	return c.family != "" && c.family == other.family || 2*shared >= all
}
