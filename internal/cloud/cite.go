package cloud

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	maxCitations  = 300
	maxCitedBytes = 16 << 20
)

// rootMark stands for a folder of the workspace, whose own name may hold spaces. It is followed by
// the folder's number.
const rootMark = "/spillway-root-"

// pathPattern matches a word that could be a path, then any line or range of lines.
var pathPattern = txt.Pattern(`([\pL\pN_./\\@+%~$-]*[\pL\pN_])(?:(?::L?|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?)?`)

// hostEndings tell example.com:443 from a file and a line.
var hostEndings = []string{".com", ".org", ".net", ".io", ".dev", ".local", ".internal", ".app", ".ai", ".svc", ".localhost", ".test"}

// A Citation is a place that an answer names.
type Citation struct {
	Name    string // as written, but for the user's folders
	Path    string // the user's file; empty if there is none, or several that fit
	Line    int    // 0 for a whole file
	Problem string // why the place does not exist; empty if it does
}

// A mention is a word of an answer that may be a citation.
type mention struct {
	path        string
	first, last int
	// sure is set if the word is written as a citation, so that a missing file is a fault.
	sure bool
}

func mentions(text string) []mention {
	var found []mention
	for _, at := range pathPattern().FindAllStringSubmatchIndex(text, -1) {
		number := func(group int) int {
			n, _ := strconv.Atoi(text[max(at[2*group], 0):max(at[2*group+1], 0)]) // 0 when absent
			return n
		}
		m := mention{path: strings.ReplaceAll(text[at[2]:at[3]], `\`, "/"), first: number(2), last: max(number(2), number(3))}
		if i := strings.Index(m.path, rootMark); i >= 0 {
			m.path = m.path[i:]
		}
		top, _, nested := strings.Cut(m.path, "/")
		ext := path.Ext(m.path)
		file := len(ext) > 1 && ext[1] > '9' && !strings.HasPrefix(m.path, "//")
		if m.first > 0 {
			m.sure = file && (nested || !slices.Contains(hostEndings, ext))
		} else {
			// A first part with a dot in it is a host, as in an import path.
			quoted := strings.HasSuffix(text[:at[0]], "`") && strings.HasPrefix(text[at[1]:], "`")
			m.sure = file && nested && (quoted && !strings.Contains(strings.TrimLeft(top, "."), ".") || strings.HasPrefix(m.path, rootMark))
		}
		if (m.sure || m.first > 0) && !slices.Contains(found, m) && len(found) < maxCitations {
			found = append(found, m)
		}
	}
	return found
}

// citations checks the places that an answer names against the user's files.
func (v *delegation) citations(text string) []Citation {
	var marks, sources []pair
	for i, m := range v.copies.mirrors {
		mark := fmt.Sprint(rootMark, i)
		marks = slices.Concat(marks, spellings(m.Root, mark), spellings(m.Source, mark))
		sources = append(sources, pair{mark, m.Source})
	}
	var citations []Citation
	for _, m := range mentions(replaceFolders(text, marks)) {
		name := replaceFolders(m.path, sources)
		files, checked := v.filesCalled(name)
		if !checked || len(files) == 0 && !m.sure {
			continue
		}
		c := Citation{Name: v.Workspace.Name(name), Line: m.first, Problem: "no such file"}
		if m.first > 0 {
			c.Name += fmt.Sprint(":", m.first)
		}
		if m.last > m.first {
			c.Name += fmt.Sprint("-", m.last)
		}
		for _, file := range files {
			if lines, counted := countLines(file); !counted || m.last <= lines+1 && m.first <= lines {
				c.Problem = ""
			} else if c.Problem != "" {
				c.Problem = fmt.Sprintf("the file has %d lines", lines)
			}
		}
		if len(files) == 1 {
			c.Path = files[0]
		}
		if !slices.Contains(citations, c) {
			citations = append(citations, c)
		}
	}
	return citations
}

// filesCalled finds the user's files that a name could mean. It returns false for a name that it
// may not look at, such as one outside the workspace.
func (v *delegation) filesCalled(name string) (files []string, checked bool) {
	names := []string{name}
	if plain, err := url.PathUnescape(name); err == nil && plain != name {
		names = append(names, plain)
	}
	for _, name := range names {
		for _, dir := range []string{v.Dir, v.Workspace.Root} {
			file, err := v.Workspace.Readable(dir, name)
			if _, missing := os.Stat(file); err == nil && missing == nil {
				return []string{file}, true
			}
			checked = checked || err == nil
		}
	}
	// Models shorten paths, and the pattern does not reach across a space or a bracket.
	const maxNamesakes = 20
	for _, m := range v.copies.mirrors {
		for file := range m.Files {
			rest, ends := strings.CutSuffix(file, name)
			if ends && (rest == "" || name[0] == '/' || !inName(rest[len(rest)-1])) {
				files = append(files, filepath.Join(m.Source, file))
			}
		}
	}
	return files, (checked || files != nil) && len(files) <= maxNamesakes
}

func countLines(path string) (int, bool) {
	data, err := disk.Read(path, maxCitedBytes)
	lines := bytes.Count(data, []byte("\n"))
	if len(data) > 0 && data[len(data)-1] != '\n' {
		lines++
	}
	return lines, err == nil
}
