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
	failures []openFailure
	commands int // run so far
	test     *piece
	stale    bool     // an edit came after test
	recent   []*piece // the last few steps
}

type changedFile struct {
	*piece
	seen time.Time // when the model last read or changed it, or zero
}

// An openFailure is a command after which nothing like it has worked yet.
type openFailure struct {
	*piece
	family, core string
	number       int // among the commands
}

func (h *History) addCall(s conversation.Step, input, result excerpt.Span) {
	at := excerpt.Span{First: input.First, Last: max(input.Last, result.Last)}
	h.said = nil
	switch {
	case s.Refused:
		h.add(asked, "user refused "+s.Tool, cmp.Or(s.Path, s.Text), at)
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
	case s.Kind == conversation.Delegated && s.Text != "":
		h.addLatest("task", s.Text, input)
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

// addCode adds what an edit wrote: its declarations or, if it has none, its text.
func (h *History) addCode(s conversation.Step, at excerpt.Span) {
	var found []string
	for line := range strings.Lines(s.Text) {
		if declaration().MatchString(line) {
			found = append(found, strings.TrimRight(line, " {\r\n"))
		}
	}
	name := s.Path[strings.LastIndexAny(s.Path, `/\`)+1:]
	if len(found) > 0 {
		p := h.add(declared, "declared in "+name, strings.Join(found, "\n"), at)
		h.once(p.label+p.text, p)
	}
	if len(found) < 2 && strings.TrimSpace(s.Text) != "" {
		h.addLatest("wrote in "+name, s.Text, at).topic = edit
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
	const related = 10 // commands, after which another of the family is no longer a second try
	if !s.Done {
		return
	}
	h.commands++
	label := "ran"
	if s.Failed {
		label = "failed"
	}
	p := h.addLatest(label, s.Text, at)
	if shell.Matches(s.Text, testCommands) {
		h.test, h.stale = p, false
	}
	h.failures = slices.DeleteFunc(h.failures, func(f openFailure) bool { return f.topic != failure })
	if !s.Failed && len(h.failures) == 0 && !strings.Contains(s.Text, "commit") {
		return
	}
	this := openFailure{p, cmp.Or(shell.Classify(s.Text).Family, program(s.Text)), shell.Core(s.Text), h.commands}
	if s.Failed {
		p.topic, h.failures = failure, append(h.failures, this)
		return
	}
	h.failures = slices.DeleteFunc(h.failures, func(f openFailure) bool {
		switch {
		case f.core == this.core:
			f.label, p.topic = "failed, later passed", dropped
		case f.family == this.family && this.number-f.number <= related:
			f.then, p.label = p, "then worked"
		default:
			return false
		}
		return true
	})
	if found := commitSubject().FindStringSubmatch(s.Text); found != nil {
		h.add(commit, "committed", cmp.Or(found[1:]...), at)
	}
}

func program(line string) string {
	word, _ := shell.FirstWord(line)
	return word
}
