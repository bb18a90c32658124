package draft

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A block is the text between a pair of fences.
type block struct {
	tag  string // the opening fence's first word, in lower case
	text string
}

// A fence is a line of three or more backticks or tildes.
type fence struct {
	indent, marks, tag string
}

func parseFence(line string) (fence, bool) {
	rest := strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return fence{}, false
	}
	info := strings.TrimLeft(rest, rest[:1])
	tag, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(info)), " ")
	return fence{line[:len(line)-len(rest)], rest[:len(rest)-len(info)], tag}, !strings.Contains(info, "`")
}

func hasFence(text []byte) bool {
	return slices.ContainsFunc(strings.Split(string(text), "\n"), func(line string) bool {
		_, ok := parseFence(line)
		return ok
	})
}

// blocks finds the fenced blocks of a reply, and reports whether the last was closed. Models nest
// fences of one length, so inside a block a fence with a tag opens another.
func blocks(reply string) (found []block, closed bool) {
	var open fence
	var body strings.Builder
	depth := 0
	for line := range strings.Lines(reply) {
		f, isFence := parseFence(line)
		if depth == 0 {
			if isFence {
				open, depth = f, 1
				body.Reset()
			}
			continue
		}
		if isFence && strings.HasPrefix(f.marks, open.marks) && len(f.indent) <= len(open.indent) {
			if f.tag != "" {
				depth++
			} else if depth--; depth == 0 {
				found = append(found, block{open.tag, body.String()})
				continue
			}
		}
		body.WriteString(strings.TrimPrefix(line, open.indent))
	}
	return found, depth == 0
}

// unwrap returns what lies between the first line of a reply and its last, if both are fences.
func unwrap(reply string) (block, bool) {
	first, rest, _ := strings.Cut(reply, "\n")
	end := strings.LastIndexByte(rest, '\n') + 1
	open, opens := parseFence(first)
	last, closes := parseFence(rest[end:])
	return block{open.tag, rest[:end]}, opens && closes && last.tag == "" && strings.HasPrefix(last.marks, open.marks)
}

// languageTags are the ways in which fences and extensions spell one language.
const languageTags = "go golang|py python python3 pyi|js javascript mjs cjs jsx node|ts typescript tsx mts cts|rs rust|" +
	"c h cpp c++ cc cxx hpp hh hxx|rb ruby|sh bash shell zsh|md markdown mdx|yml yaml|cs csharp|kt kotlin kts|txt text"

// tagged reports whether a fence's tag names the language of a file.
func tagged(name, tag string) bool {
	ext := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	for group := range strings.SplitSeq(languageTags, "|") {
		if tags := strings.Fields(group); slices.Contains(tags, ext) {
			return slices.Contains(tags, tag)
		}
	}
	return tag != "" && tag == ext
}

// ranked returns the blocks that may be the file, the largest first: those tagged with its
// language, or all if none is.
func ranked(name string, all []block) []block {
	if own := slices.DeleteFunc(slices.Clone(all), func(b block) bool { return !tagged(name, b.tag) }); len(own) > 0 {
		all = own
	}
	slices.SortStableFunc(all, func(a, b block) int { return cmp.Compare(len(b.text), len(a.text)) })
	return all
}
