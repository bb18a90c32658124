package triage

import "strings"

// A worth orders lines for the room in a digest. Lines worth at least needed are shown up to the
// cap; the rest share an allowance that follows the size of the log.
type worth int32

const (
	foremost  worth = 990 // how the run ended
	essential worth = 950 // a failure's name, message and location
	summary   worth = 900
	evidence  worth = 760 // its values, diff and further frames in the project
	asked     worth = 700 // figures and prints that the command asked for
	detail    worth = 640 // the rest of it, falling with distance
	needed    worth = 500
	optional  worth = 450
	filler    worth = 200
)

// A ranking gives each line of a log its worth.
type ranking struct {
	*log
	request
	blocks []block
	worths []worth
	owner  []kind // of the block that each line is in
	// end is the index after the last line of the failing work; a CI job goes on after that.
	end int
	// best is the surest kind of block that the log has.
	best        kind
	lastPass    int      // the index of the last passing test
	titles      [2]int   // with nothing under them, and with something
	failures    [2]worth // ranked so far: see [ranking.lateness]
	lastFailure int      // the index of the last title with something under it
	// repeats counts the failures that are not shown in full because another has the same cause.
	repeats int
	mixed   bool // there is data beside the log
	rows    bool // in which lines that are alike each count
}

// A request is what the caller knows besides the text.
type request struct {
	failed bool
	tables bool // coverage or durations were asked for
	others bool // whatever is not a runner's own may have been asked for
	whole  bool // all but routine lines were asked for
	// fetched is set when the status is not that of what wrote the log.
	fetched bool
	// printRoom is the most characters for what tests printed; 0 if that was not asked for.
	printRoom int
}

func rank(g *log, req request) *ranking {
	g.markPreambles()
	g.markLastErrors()
	g.doubtTicks()
	g.attribute()
	g.markLists()
	g.markBullets()
	g.markFileLists()
	g.markListings()
	g.inheritFrames()
	r := &ranking{log: g, request: req, end: g.markSteps(), best: noBlock}
	r.blocks = g.findBlocks()
	r.worths, r.owner = make([]worth, len(g.lines)), make([]kind, len(g.lines))
	r.takeStock()
	for i := range r.blocks {
		r.rankBlock(&r.blocks[i])
	}
	r.rankShared()
	r.rankSteps()
	r.rankTallies()
	r.rankEnd()
	r.rankTables()
	r.rankRest()
	r.rankPrints()
	return r
}

func (r *ranking) takeStock() {
	for i := range r.owner {
		r.owner[i] = noBlock
	}
	for _, b := range r.blocks {
		for i := b.first; i <= b.last; i++ {
			r.owner[i] = b.kind
		}
		if b.kind != relayed && !r.lines[b.first].has(elsewhere) {
			r.best = min(r.best, b.kind)
		}
		if b.kind == named && b.cause == 0 {
			r.titles[0]++
		} else if b.kind == named {
			r.titles[1]++
			r.lastFailure = b.first
		}
	}
	for i := range r.lines {
		if l := &r.lines[i]; l.role == passed && !isRecap(l.body) || l.role == subtotal {
			r.lastPass = i
		}
		if l := &r.lines[i]; l.role == tally && l.has(failing) && !r.fromLogger(l) && !l.has(muted) {
			r.failed = true
		}
	}
	if r.failed = r.failed || r.best == named || r.roles[stepFailed] > 0 || r.fetched && r.best <= reported; !r.failed && r.roles[tally] > 0 {
		r.lastPass = len(r.lines)
	}
}

// isRecap finds the lines in which pytest lists, after the failures, the tests that did not run as usual.
func isRecap(body string) bool {
	return strings.HasPrefix(body, "SKIPPED [") || strings.HasPrefix(body, "XFAIL ")
}

// recognised reports whether the rules found the failure, or there is none to find.
func (r *ranking) recognised() bool { return !r.failed || r.best <= found }

func (r *ranking) raise(i int, w worth) { r.worths[i] = max(r.worths[i], w) }

// rankTallies keeps the summaries: those at the end, and elsewhere those that count a failure.
func (r *ranking) rankTallies() {
	var failures, others, subtotals worth
	for i := len(r.lines) - 1; i >= 0; i-- {
		switch l := &r.lines[i]; {
		case l.role != tally && l.role != subtotal || l.has(muted|elsewhere) || r.fromLogger(l) && !l.has(known) && i < r.end-10:
		case l.role == subtotal && r.failed:
			r.raise(i, filler)
		case l.role == subtotal:
			r.raise(i, max(filler, detail-subtotals))
			subtotals += 4
		case l.has(failing) || l.has(troubled):
			r.raise(i, max(filler, foremost-failures))
			if failures += 30; failures == 90 {
				failures += 60 // the closing ones say it all
			}
		default:
			r.raise(i, max(filler, summary-others))
			if others += 35; r.common(l) && i < r.end-20 {
				others += 100
			}
		}
	}
}

// latest reports whether lines[i] says what a service is doing now.
func (r *ranking) latest(i int) bool { return r.fetched && !r.margins && i >= r.end-3 }

// rankEnd keeps the last lines, and more of them the less is known.
func (r *ranking) rankEnd() {
	w, fall := detail-50, worth(35)
	if !r.recognised() {
		w, fall = evidence, 10
	}
	last := true
	for i := r.end - 1; i >= 0 && w > filler; i-- {
		l := &r.lines[i]
		if l.role == blank || l.has(wordless) || r.margins && l.has(elsewhere) {
			continue
		}
		switch {
		case last || r.latest(i):
			r.raise(i, summary)
		case r.recognised() && (l.role.routine() || l.has(muted|library|listed) || r.common(l) || r.owner[i] == warned):
			w -= fall
			continue
		default:
			r.raise(i, w)
		}
		w, last = w-fall, false
		if l.role.routine() {
			w -= 4 * fall
		}
	}
	if n := len(r.lines); n > 0 && (!r.margins || !r.lines[n-1].has(elsewhere)) {
		r.raise(n-1, needed)
	}
}

// rankTables keeps benchmarks, and tables of coverage or durations: a heading, then lines of figures.
func (r *ranking) rankTables() {
	w := asked
	if !r.tables && r.failed {
		w = filler
	}
	for i := 0; i < len(r.lines); i++ {
		l := &r.lines[i]
		if l.role == figure || r.tables && l.has(measured) && l.has(heading) {
			r.raise(i, asked)
		}
		if !l.has(heading) || l.role.routine() || r.owner[i] <= found && !r.tables {
			continue
		}
		if last, rows := r.tableAfter(i); rows >= 2 {
			for ; i <= last; i++ {
				if !r.lines[i].has(wordless) {
					r.raise(i, w)
				}
			}
			i--
		}
	}
}

// tableAfter returns the last line of the figures that follow a heading, and how many there are.
func (r *ranking) tableAfter(heading int) (last, rows int) {
	last = heading
	for i := heading + 1; i < len(r.lines) && i-last <= 6; i++ {
		l := &r.lines[i]
		if l.role == passed && !l.has(measured) || l.role == started || l.role == title || l.role == passed && rows == 0 {
			break
		}
		if l.has(measured) || l.has(numeric) && (l.role == source || strings.Count(l.body, "|") > 1 || strings.Count(l.body, " ") > len(l.body)/3) {
			last = i
			rows++
		}
	}
	return last, rows
}
