package view

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/txt"
)

// maxLineChars is the longest line that is shown uncut.
const maxLineChars = 1000

// A document is a file, split into lines and, after parse, into declarations and pieces.
type document struct {
	host   host.Profile // of a view
	path   string
	source []byte // as UTF-8
	text   string
	lines  []int32 // where each ends in text, after its line break

	decls    []outline.Decl // by first line, outer before inner; none when the file does not balance
	members  []outline.Member
	unlisted string       // why there are none, if the language has outlines
	tops     []int        // for each declaration, the first line of its comment, or else its own
	imports  excerpt.Span // from the first import to the last, among the lines before the first function
	costTo   []int32      // for each n, the cost of lines 1 to n
	pieces   []piece
}

func readDocument(path string, raw []byte) *document {
	source := txt.Decode(raw)
	text := string(source)
	lines, end := make([]int32, 0, strings.Count(text, "\n")+1), 0
	for line := range strings.Lines(text) {
		end += len(line)
		lines = append(lines, int32(end))
	}
	return &document{path: path, source: source, text: text, lines: lines}
}

func splitLines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		lines = append(lines, withoutEnding(line))
	}
	return lines
}

func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// parse finds the declarations and cuts the file into pieces. Lines 1 to head are the first piece.
func (d *document) parse(head int) {
	o, members := outline.WithMembers(d.path, d.source)
	if o.TooDense {
		d.unlisted = "It is too dense or too deeply nested to outline, so no declarations are listed."
	} else if o.Language != "" && !o.Balanced {
		d.unlisted = "Its structure does not balance, so no declarations are listed."
	}
	d.decls, d.members = o.Decls, members
	d.findTops()
	d.imports = d.findImports()
	d.sumCosts()
	d.cutPieces(head)
	d.findBlocks()
}

// findTops reads each comment once, though many declarations may lie below or within it.
func (d *document) findTops() {
	d.tops = make([]int, len(d.decls))
	floor, top := 1, 1
	for i, decl := range d.decls {
		if n := d.commentAbove(decl.Span.First, floor); n > floor {
			top = n
		}
		d.tops[i], floor = top, decl.Span.First
	}
}

func (d *document) findImports() (s excerpt.Span) {
	const maxDistance = 60 // from the top, or from the import before
	end := len(d.lines)
	if i := slices.IndexFunc(d.decls, outline.Decl.IsFunc); i >= 0 {
		end = d.decls[i].Span.First - 1
	}
	open := false // inside a list of imports that takes several lines
	for n := 1; n <= min(end, s.Last+maxDistance); n++ {
		line := trimIndent(d.line(n))
		starts := txt.HasAnyPrefix(line, "import ", "from ", "use ", "pub use ", "using ", "#include", "#import", "require") ||
			strings.Contains(line, "= require(")
		if starts || open {
			s = excerpt.Span{First: cmp.Or(s.First, n), Last: n}
			open = strings.HasSuffix(line, "(") || strings.HasSuffix(line, "{") || open && !txt.HasAnyPrefix(line, ")", "}")
		}
	}
	return s
}

func (d *document) whole() excerpt.Span { return excerpt.Span{First: 1, Last: len(d.lines)} }

// line returns line n, counted from 1, without its ending.
func (d *document) line(n int) string {
	var start int32
	if n > 1 {
		start = d.lines[n-2]
	}
	return withoutEnding(d.text[start:d.lines[n-1]])
}

func (d *document) blank(n int) bool { return strings.TrimSpace(d.line(n)) == "" }

// comment reports whether line n looks like a comment in some language.
func (d *document) comment(n int) bool {
	return txt.HasAnyPrefix(strings.TrimLeft(d.line(n), " \t"), "//", "/*", "*", "# ", "--") || d.line(n) == "#"
}

// commentAbove is the first line, not before floor, of the comment above line n; n if there is none.
func (d *document) commentAbove(n, floor int) int {
	top, inBlock := n, false
	for ; n > floor; n-- {
		line := strings.TrimSpace(d.line(n - 1))
		inBlock = (inBlock || line == "*/") && !strings.HasPrefix(line, "/*") // its lines need no mark of their own
		if !inBlock && !d.comment(n-1) {
			break
		}
		if !inBlock {
			top = n - 1
		}
	}
	return top
}

func (d *document) indent(n int) int {
	width := 0
	for _, c := range []byte(d.line(n)) {
		switch c {
		case ' ':
			width++
		case '\t':
			width += 4
		default:
			return width
		}
	}
	return width
}

// size is the number of characters in the file with its lines numbered.
func (d *document) size() int {
	size := utf8.RuneCountInString(d.text)
	for n := 1; n <= len(d.lines); n++ {
		size += digits(n) + 1
	}
	return size
}

// cost is the number of bytes that it takes to show the lines of s.
func (d *document) cost(s excerpt.Span) int { return int(d.costTo[s.Last] - d.costTo[s.First-1]) }

func (d *document) sumCosts() {
	d.costTo = make([]int32, len(d.lines)+1)
	for i := range d.lines {
		line := d.line(i + 1)
		if len(line) > maxLineChars {
			line = clip(line, maxLineChars)
		}
		d.costTo[i+1] = d.costTo[i] + int32(digits(i+1)+len(line)+len("\t\n"))
	}
}

func digits(n int) int {
	count := 1
	for ; n >= 10; n /= 10 {
		count++
	}
	return count
}

// clips reports whether clip cuts a line.
func clips(line string, width int) bool {
	const markChars = 16
	return len(line) > width+markChars
}

// clip returns line, cut with a mark after about width bytes if that shortens it.
func clip(line string, width int) string {
	if clips(line, width) {
		line = excerpt.Clip(line, width)
	}
	return line
}

// baseName splits at both kinds of slash, since a transcript may come from another system.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
