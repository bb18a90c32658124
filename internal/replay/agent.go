package replay

import (
	"cmp"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/internal/shell"
)

// mostHeldChars is more than any context window holds, so results beyond it prove a compaction
// that was not recorded. It also bounds what an agent remembers.
const mostHeldChars = 4 << 20

// An agent replays one context: a main conversation, or a subagent's.
type agent struct {
	*replayer
	simulator *simulator
	started   bool
	pending   map[string]exchange // calls that await a result, by id
	needs     needs
	heldChars int // of results since the last compaction

	best, worst account
	*timeline
	messages map[string]int // the index of each call, by id
	next     call           // what has gathered for the coming call
	sources  sources
}

// An exchange is a tool call and what the model was shown for it.
type exchange struct {
	use    transcript.ToolUse
	end    int64 // where the call's record ends in the transcript
	text   string
	failed bool
	detail transcript.JSON
}

func (r *replayer) newAgent(id string, src io.ReaderAt) *agent {
	return &agent{
		replayer: r, simulator: newSimulator(r.policy, id, src), pending: map[string]exchange{}, needs: newNeeds(),
		timeline: &timeline{agent: id}, messages: map[string]int{}, next: call{fresh: true}, sources: sources{last: map[string]*item{}},
	}
}

func (a *agent) read(s *transcript.Step) {
	switch {
	case s.Boundary, a.heldChars > mostHeldChars:
		a.heldChars = 0
		a.best.compacted()
		a.worst.compacted()
		a.needs = newNeeds()
		clear(a.sources.last)
		a.next.fresh = a.next.fresh || s.Boundary
		a.addNote(a.simulator.start(host.Compacted, s.Cwd))
	case !a.started:
		a.addNote(a.simulator.start(host.Opened, s.Cwd))
	}
	a.started = true

	if s.Role == transcript.Assistant {
		a.modelCall(s)
		a.needs.check(&s.Record, a.miss)
	} else {
		a.needs.see(s.Text)
		a.simulator.notice(s.Text)
		a.sources.add(len(a.calls), s.Text, "")
		a.next.prompts += len(s.Text)
	}
	for _, o := range s.Invoked() {
		o.Name = strings.Clone(o.Name)
		a.invoked[o] = true
	}
	for _, use := range s.Uses {
		a.pending[use.ID] = exchange{use: use, end: s.End}
	}
	for i, result := range s.Results {
		x := a.pending[result.UseID]
		delete(a.pending, result.UseID)
		x.text, x.failed = result.Text(), result.IsError
		if i == 0 {
			x.detail = s.Detail
		}
		a.result(x)
	}
}

func (a *agent) addNote(note string) {
	chars := utf8.RuneCountInString(note)
	a.NoteChars += int64(chars)
	a.best.remove(-chars)
	a.worst.remove(-chars)
}

// modelCall takes one record of a reply. A reply has several, and only the last counts all its output.
func (a *agent) modelCall(s *transcript.Step) {
	usage := s.Usage()
	if usage.Context() <= 0 { // written by the host, as after an interruption
		return
	}
	i, known := a.messages[s.MessageID]
	if !known || s.MessageID == "" {
		i = len(a.calls)
		a.addCall(s)
		a.messages[a.calls[i].id] = i
	}
	c := &a.calls[i]
	c.Output, c.replies = max(c.Output, usage.Output), c.replies+len(s.Text)
	c.thought = c.thought || s.Thought()
	c.recalls = append(c.recalls, a.sources.add(len(a.calls), s.Text, "")...)
	for _, use := range s.Uses {
		c.inputs += len(use.Input)
		c.recalls = append(c.recalls, a.sources.add(len(a.calls), use.Arguments(), use.EditedPath())...)
	}
}

func (a *agent) addCall(s *transcript.Step) {
	var last call
	if len(a.calls) > 0 {
		last = a.calls[len(a.calls)-1]
	}
	c := newCall(a.policy.Prices, s, last)
	c.fresh, c.results, c.prompts, a.next = a.next.fresh, a.next.results, a.next.prompts, call{}
	if c.shrunk { // the host cleared old results, so they save no more
		a.best.held, a.worst.held = 0, 0
	}
	c.savedBest, c.savedWorst = a.best.modelCall(c), a.worst.modelCall(c)
	a.calls = append(a.calls, c)
}

func (a *agent) miss(f *fold, why need) {
	f.tally.Misses++
	f.tally.Edits += report.One(why == editedFolded)
	f.tally.Overwrites += report.One(why == overwrote)
	f.tally.Names += report.One(why == namedFolded)
	a.worst.remove(-f.chars)
	if len(a.calls) > 0 {
		c := &a.calls[len(a.calls)-1]
		c.savedWorst -= c.extraTurn(a.policy.Prices, float64(c.Context()))
	}
}

func (a *agent) result(x exchange) {
	chars, saved := utf8.RuneCountInString(x.text), 0
	path := x.use.Input.Get("file_path").Str
	o := a.simulator.play(x)
	a.NotReplayed += report.One(o.unknown)
	a.Already += report.One((x.use.Name == "Bash" || x.use.Name == "PowerShell") && strings.Contains(x.text[:min(len(x.text), 40)], excerpt.Header))
	switch {
	case o.kind != "":
		saved = a.shortened(o, x, chars)
	case o.source != "":
		a.needs.readWhole(path)
		a.needs.see(x.text)
	default:
		a.needs.read(path, x.text)
		a.needs.see(x.text)
	}

	a.sources.add(len(a.calls), x.text, path)
	a.next.results += chars
	a.heldChars += chars
	a.ToolResults++
	a.ToolResultChars += int64(chars)
	under := func(name string) Spent { return Spent{name, 1, int64(chars), int64(saved)} }
	a.tools.add(under(cmp.Or(x.use.Name, report.UnknownTool)))
	switch x.use.Name {
	case "Bash", "PowerShell":
		a.families.add(under(shell.Classify(x.use.Input.Get("command").Str).Family))
	case "Read":
		a.files.add(under(path))
	}
}

// shortened accounts for an excerpt of a result of this many characters, and returns the saving.
func (a *agent) shortened(o outcome, x exchange, chars int) int {
	tally, shown := a.kind(o.kind), utf8.RuneCountInString(o.text)
	tally.Results, tally.Recorded, tally.Shown = tally.Results+1, tally.Recorded+int64(chars), tally.Shown+int64(shown)
	a.best.remove(chars - shown)
	if o.hostCut { // the lost part could have filled the digest
		a.HostCut++
		a.worst.remove(chars - max(shown, a.policy.Bash.MaxChars))
	} else {
		a.worst.remove(chars - shown)
	}

	f := &fold{tally: tally, chars: chars}
	a.needs.hide(f, x.text, o.text)
	if o.source != "" {
		path := x.use.Input.Get("file_path").Str
		a.needs.view(f, path, o.source)
		a.needs.read(path, o.text)
	}
	return chars - shown
}
