package index

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

type diffState struct {
	found     bool
	inHeader  bool // between a file's first line and its first hunk
	inMessage bool // between a commit's first line and its first file
	// columns is how many marks start each line of the hunk: more than one in a merge. old and new
	// are the lines that it has yet to show of each side.
	columns, old, new int
	commit            commit
}

// A commit is one of a log's, counted from 1.
type commit struct {
	number, line int
	id, subject  string
}

var (
	hunkStart   = txt.Pattern(`^(@@+) -\d+(?:,(\d+))? (?:-\S+ )*\+\d+(?:,(\d+))? @@`)
	commitStart = txt.Pattern(`^(?:(?:commit|From) ([0-9a-f]{7,64})\b|([0-9a-f]{7,64}) (.+))`)
)

// addDiff reports whether a line is part of a diff.
func (x *Index) addDiff(text string) bool {
	d := &x.diff
	if x.addToHunk(text) || d.inHeader && x.addToHeader(text) {
		return true
	}
	if d.found && strings.HasPrefix(text, "@@") {
		m := hunkStart().FindStringSubmatch(text)
		if m != nil {
			d.old, _ = strconv.Atoi(cmp.Or(m[2], "1"))
			d.new, _ = strconv.Atoi(cmp.Or(m[3], "1"))
			d.columns, d.inHeader = len(m[1])-1, false
		}
		return m != nil
	}
	switch {
	case txt.HasAnyPrefix(text, "diff --git ", "diff --cc ", "diff --combined "):
		x.beginFile(gitName(text), x.number)
	case strings.HasPrefix(text, "+++ ") && strings.HasPrefix(x.before(x.number), "--- "):
		first := x.reclaim()
		if strings.HasPrefix(x.before(first), "diff ") {
			first = x.reclaim()
		}
		x.beginFile(markedName(text), first)
		d.inHeader = false
	case strings.HasPrefix(text, "Only in ") && strings.Contains(text, ": "):
		folder, name, _ := strings.Cut(text[len("Only in "):], ": ")
		x.beginFile(strings.TrimSuffix(folder, "/")+"/"+name, x.number)
		x.last().note, d.inHeader = "only on this side", false
	case strings.HasPrefix(text, "Binary files ") && strings.HasSuffix(text, " differ"):
		_, name, _ := strings.Cut(strings.TrimSuffix(text, " differ"), " and ")
		x.beginFile(name, x.number)
		x.last().note, d.inHeader = "binary", false
	default:
		return x.addToMessage(text)
	}
	return true
}

func (x *Index) beginFile(name string, first int) {
	x.begin(name, first)
	x.diff = diffState{found: true, inHeader: true, commit: x.diff.commit}
}

// addToHunk goes by the hunk's own counts, since a removed line can look like a header.
func (x *Index) addToHunk(text string) bool {
	d := &x.diff
	if d.old <= 0 && d.new <= 0 {
		return d.found && strings.HasPrefix(text, `\ `)
	}
	marks := text[:min(len(text), d.columns)]
	switch {
	case strings.Trim(marks, " +-") != "":
		return text[0] == '\\'
	case strings.Contains(marks, "-"):
		x.last().removed++
		if marks[0] == '-' {
			d.old--
		}
		return true
	case strings.Contains(marks, "+"):
		x.last().added++
	}
	if d.new--; !strings.HasPrefix(marks, "+") {
		d.old--
	}
	return true
}

func (x *Index) addToHeader(text string) bool {
	p := x.last()
	word, rest, _ := strings.Cut(text, " ")
	switch {
	case txt.HasAnyPrefix(text, "new file mode ", "deleted file mode "):
		p.note = strings.Clone(word)
	case strings.HasPrefix(text, "new mode "):
		p.note = txt.OneLine(rest, nameBytes)
	case txt.HasAnyPrefix(text, "rename from ", "copy from "):
		p.note = word + " of " + txt.OneLine(unquote(rest[len("from "):]), nameBytes)
	case txt.HasAnyPrefix(text, "rename to ", "copy to "):
		x.rename(unquote(rest[len("to "):]))
	case txt.HasAnyPrefix(text, "Binary files ", "GIT binary patch"):
		p.note, x.diff.inHeader = strings.TrimPrefix(p.note+", binary", ", "), word == "GIT"
	case strings.HasSuffix(p.note, "binary") && (word == "literal" || word == "delta" || len(text)%5 == 1 && rest == ""): // base 85
	case word == "+++" && strings.HasPrefix(x.before(x.number), "--- "):
		x.reclaim()
	default:
		return txt.Listed("index old mode similarity dissimilarity", word)
	}
	return true
}

// addToMessage notes where each commit starts. The first one's message stays loose, to be shown.
func (x *Index) addToMessage(text string) bool {
	d := &x.diff
	if m := commitStart().FindStringSubmatch(text); m != nil && (d.found || !x.Search) {
		first := x.number
		if d.inMessage && d.commit.number > 1 { // a commit with no files goes in the range of the next
			first = d.commit.line
		}
		*d = diffState{found: d.found, inMessage: true, commit: commit{
			d.commit.number + 1, first, strings.Clone(txt.Prefix(m[1]+m[2], 10)), txt.OneLine(m[3], nameBytes),
		}}
		return d.commit.number > 1
	}
	if !d.inMessage {
		return false
	}
	if d.commit.subject == "" && txt.HasAnyPrefix(text, "    ", "Subject: ") {
		d.commit.subject = txt.OneLine(strings.TrimPrefix(text, "Subject: "), nameBytes)
	}
	return d.commit.number > 1 && txt.HasAnyPrefix(text, " ", "Author", "Commit", "Date:", "Merge:", "Notes:", "---")
}

// gitName reads "diff --git a/NAME b/NAME", in which NAME may hold spaces. A rename's own line
// corrects it.
func gitName(text string) string {
	names, both := strings.CutPrefix(text, "diff --git ")
	if !both {
		return unquote(strings.SplitN(text, " ", 3)[2])
	}
	from, to := unquote(names[:len(names)/2]), unquote(strings.TrimPrefix(names[len(names)/2:], " "))
	if _, name, prefixed := strings.Cut(to, "/"); prefixed && from != to {
		return name
	}
	return to
}

// markedName reads "+++ NAME", which a tab and a time may follow.
func markedName(text string) string {
	name, _, _ := strings.Cut(text[len("+++ "):], "\t")
	return unquote(name)
}

// unquote undoes the quoting that git and diff give to an unusual name.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
