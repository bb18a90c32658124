package triage

import (
	"context"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/secrets"
)

// A log is an output's lines, or for a large one those that may matter, and counts over them.
type log struct {
	lines   []line
	total   int // lines in the output
	size    int64
	ends    bool // only the two ends were read
	margins bool // it is a CI job's: see [margin]
	counts  templateCounts
	roles   [source + 1]int
	levels  int // lines with a log level
	stamps  int // lines that begin with the time

	spared []excerpt.Span // see [Options.Spared]
	marks  *secrets.Marks // nil until a secret is met
}

// maxTemplates bounds the memory for counts. Templates first met after that stay rare.
const maxTemplates = 200_000

type templateCounts map[uint32]int32

func (c templateCounts) add(hash uint32) int32 {
	n := c[hash]
	if n > 0 || len(c) < maxTemplates {
		c[hash] = n + 1
	}
	return n + 1
}

// leadKey keeps a template's first words apart from whole templates, and from those at another depth.
func (l *line) leadKey() uint32 { return mix(mix(l.lead, uint32(l.indent)), 1) }

func readLog(ctx context.Context, src io.ReaderAt, size int64, o Options) (*log, error) {
	r, s := newReader(src, size), newSampler(size)
	if err := r.each(ctx, s.add); err != nil {
		return nil, err
	}
	g := &log{lines: s.finish(), total: r.number, size: size, ends: r.skipTo > 0, margins: s.margin.found, counts: templateCounts{}, spared: o.Spared(src, size)}
	inKey := 0 // lines left in which a private key's text may go on
	for i := range g.lines {
		l := &g.lines[i]
		inKey = markKey(l, inKey)
		g.roles[l.role]++
		if l.level != noLevel {
			g.levels++
		}
		if l.has(stamped) {
			g.stamps++
		}
		if l.role != blank && !l.role.routine() {
			g.counts.add(l.shape)
			g.counts.add(l.leadKey())
		}
	}
	return g, nil
}

// markKey marks the lines of a PEM private key, which no single line gives away.
func markKey(l *line, left int) int {
	switch {
	case strings.HasSuffix(l.body, "PRIVATE KEY-----") && strings.Contains(l.body, "-----BEGIN"):
		return 200
	case left == 0 || strings.Contains(l.body, "-----END") || strings.Contains(l.body, " ") && len(l.body) < 60:
		return 0
	}
	l.traits |= secret
	return left - 1
}

// common reports whether many lines share l's template.
func (g *log) common(l *line) bool { return g.counts[l.shape] >= 5 }

// rare reports whether l is neither routine nor like many other lines.
func (g *log) rare(l *line) bool {
	return l.role != blank && !l.role.routine() && !l.has(wordless) && g.counts[l.shape] <= 2 && g.counts[l.leadKey()] < 8
}

// fromLogger reports whether a logger wrote l. A level or a time on most lines says nothing.
func (g *log) fromLogger(l *line) bool {
	if l.has(stamped) && (g.stamps*10 < (len(g.lines)-g.roles[blank])*9 || l.level == infoLevel && l.role == plain && l.indent == 0) {
		return true
	}
	return l.level != noLevel && l.level != errorLevel && g.levels*2 < len(g.lines)
}

// follows reports whether lines[i] comes straight after lines[i-1] in the output.
func (g *log) follows(i int) bool { return i > 0 && g.lines[i].number == g.lines[i-1].number+1 }
