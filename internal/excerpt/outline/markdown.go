package outline

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A line is one line of text without its indent, trailing space and line break.
type line struct {
	text          string
	start, indent int // start is the offset of text
}

func (ln line) last() int { return ln.start + len(ln.text) - 1 }

func (s *scanner) eachLine(visit func(line)) {
	start := 0
	for raw := range strings.Lines(s.src) {
		if s.dense {
			return
		}
		text := strings.TrimLeft(raw, " \t")
		lead := raw[:len(raw)-len(text)]
		visit(line{strings.TrimRight(text, " \t\r\n"), start + len(lead), len(lead) + 3*strings.Count(lead, "\t")})
		start += len(raw)
	}
}

// A ladder holds the open sections of a file that is structured by levels.
type ladder struct {
	s    *scanner
	open []rung
	last int // the offset of the latest content
}

type rung struct {
	level int
	decl  mark
}

// closeTo ends every section of the given level or deeper.
func (l *ladder) closeTo(level int) {
	for n := len(l.open) - 1; n >= 0 && l.open[n].level >= level; n-- {
		m := l.open[n].decl
		m.last, l.open = l.last, l.open[:n]
		if m.kind == KindHeading || l.s.keepsKey(n, m) {
			l.s.keep(m)
		}
	}
}

func (l *ladder) push(level int, kind, name string, at int) {
	l.closeTo(level)
	l.open = append(l.open, rung{level, mark{name: name, kind: kind, first: at, at: at, body: at, public: true}})
}

// A markdownFinder gives each heading the lines up to the next of the same or a higher rank.
type markdownFinder struct {
	ladder
	fence     string // the run of backquotes or tildes that is open
	until     string // ends the front matter, comment or HTML block that is open
	paragraph line   // the first line of the open paragraph, which an underline would make a heading
	before    int    // the latest content before that paragraph
	plain     bool   // the open paragraph is not a list, quotation or table
}

func findMarkdown(s *scanner) {
	f := &markdownFinder{ladder: ladder{s: s}}
	s.eachLine(func(ln line) {
		if !f.verbatim(ln) {
			f.prose(ln)
		}
		if ln.text != "" {
			f.last = ln.last()
		}
	})
	f.closeTo(0)
}

// verbatim reports whether the line is in, opens or closes a block that holds no headings.
func (f *markdownFinder) verbatim(ln line) bool {
	switch text := strings.TrimLeft(ln.text, "-*+.0123456789 "); {
	case f.fence != "":
		if strings.HasPrefix(ln.text, f.fence) && strings.Trim(ln.text, f.fence[:1]) == "" {
			f.fence = ""
		}
	case f.until != "":
		if ln.text == f.until || f.until != "---" && strings.Contains(ln.text, f.until) {
			f.until = ""
		}
	case ln.start == 0 && ln.text == "---" && strings.Contains(f.s.src, "\n---"):
		f.until = "---"
	case strings.HasPrefix(text, "~~~"), strings.HasPrefix(text, "```") && !strings.Contains(strings.TrimLeft(text, "`"), "`"):
		f.fence = text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
	case strings.HasPrefix(ln.text, "<!--") && !strings.Contains(ln.text, "-->") && ln.indent < 4:
		f.until = "-->"
	case strings.HasPrefix(ln.text, "<pre") && !strings.Contains(ln.text, "</pre>") && ln.indent < 4:
		f.until = "</pre>"
	default:
		return false
	}
	f.paragraph = line{}
	return true
}

func (f *markdownFinder) prose(ln line) {
	title := strings.TrimLeft(ln.text, "#")
	hashes := len(ln.text) - len(title)
	underline := ln.text != "" && ln.indent < 4 && (strings.Trim(ln.text, "=") == "" || strings.Trim(ln.text, "-") == "")
	switch {
	case ln.text == "":
	case ln.indent < 4 && hashes >= 1 && hashes <= 6 && (title == "" || isSpace(title[0])):
		if bare := strings.TrimRight(title, "#"); strings.HasSuffix(bare, " ") {
			title = bare
		}
		if title = strings.TrimSpace(title); title == "" {
			title = ln.text
		}
		f.push(hashes, KindHeading, title, ln.start)
	case underline && f.paragraph.text != "" && f.plain:
		level := 1
		if ln.text[0] == '-' {
			level = 2
		}
		f.last = f.before
		f.push(level, KindHeading, f.paragraph.text, f.paragraph.start)
	case underline:
	default:
		if f.paragraph.text == "" {
			f.paragraph, f.before, f.plain = ln, f.last, ln.indent < 4 && ln.text[0] != '<' && ln.text[0] != '|'
		}
		marker, _, _ := strings.Cut(ln.text, " ")
		f.plain = f.plain && ln.text[0] != '>' && !txt.Listed("- * + . )", strings.TrimLeft(marker, "0123456789"))
		return
	}
	f.paragraph = line{}
}
