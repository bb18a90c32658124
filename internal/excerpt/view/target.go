package view

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A target is the file being read, as a conversation may name it.
type target struct {
	path   string // with forward slashes
	base   string
	odd    bool // base holds what would end another name, as "[id].tsx" and "my file.c" do
	strict bool // some cue names it with its folder, so the same name in other folders is not it
}

// newTarget takes the path from the Read that is waiting for its result, if that has the same
// name. The two differ when a conversation is tried on a copy of the file.
func newTarget(file string, steps []conversation.Step) target {
	t := target{path: slashed(file), base: baseName(file)}
	t.odd = slices.ContainsFunc([]byte(t.base), func(c byte) bool { return !isPathByte(c) })
	if len(steps) > 0 {
		last := &steps[len(steps)-1]
		if last.Kind == conversation.Read && !last.Done && baseName(last.Path) == t.base && !strings.HasPrefix(t.path, slashed(last.Dir)+"/") {
			t.path = slashed(last.Path)
		}
	}
	return t
}

func slashed(file string) string { return path.Clean(strings.ReplaceAll(file, `\`, "/")) }

// is reports whether the path in a tool's input is this file.
func (t target) is(file string) bool { return baseName(file) == t.base && t.endsWith(file) }

// endsWith reports whether name is the file's path, or the end of it.
func (t target) endsWith(name string) bool {
	name = slashed(name)
	for _, prefix := range [...]string{"a/", "b/", "~/"} { // as in a diff
		if rest, ok := strings.CutPrefix(name, prefix); ok && strings.Contains(rest, "/") && strings.HasSuffix(t.path, "/"+rest) {
			return true
		}
	}
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	return name == t.path || strings.HasSuffix(t.path, "/"+name) || !path.IsAbs(t.path) && strings.HasSuffix(name, "/"+t.path)
}

// matches reports whether a name in some text means this file.
func (t target) matches(name string) bool {
	return baseName(name) == t.base && (!t.strict || t.endsWith(name))
}

// namedInFull reports whether text names the file together with its folder.
func (t target) namedInFull(text string) bool {
	for at := 0; t.base != ""; {
		i := strings.Index(text[at:], t.base)
		if i < 0 {
			break
		}
		first := at + i
		at = first + len(t.base)
		for first > 0 && isPathByte(text[first-1]) {
			first--
		}
		if name := text[first:at]; name != t.base && t.is(name) {
			return true
		}
	}
	return false
}

// namedIn reports whether text names the file.
func (t target) namedIn(text string) bool {
	if !strings.Contains(text, t.base) {
		return false
	}
	for m := range t.mentions(text) {
		if m.ours {
			return true
		}
	}
	return false
}

// onlyFileIn reports whether a command names this file and no other.
func (t target) onlyFileIn(command string) bool {
	found := false
	for m := range t.mentions(command) {
		if found = m.ours; !found {
			break
		}
	}
	return found
}

// A mention is the name of some file, at text[first:end].
type mention struct {
	first, end int
	ours       bool
}

// mentions finds the names of files in text.
func (t target) mentions(text string) iter.Seq[mention] {
	return func(yield func(mention) bool) {
		if !strings.Contains(text, ".") && !strings.Contains(text, t.base) {
			return
		}
		for at := 0; at < len(text); at++ {
			first, dotted := at, false
			for ; at < len(text); at++ {
				if t.odd && strings.HasPrefix(text[at:], t.base) {
					at += len(t.base) - 1
				} else if !isPathByte(text[at]) {
					break
				}
				dotted = dotted || text[at] == '.'
			}
			if !dotted && !strings.HasSuffix(text[first:at], t.base) {
				continue
			}
			name := text[first:at]
			if i := strings.LastIndex(name, t.base+"-"); i >= 0 && startsWithDigit(name[i+len(t.base)+1:]) {
				name = name[:i+len(t.base)] // grep's context lines are file-12-text
			}
			name = strings.TrimRight(name, ".-")
			ours := name != "" && t.matches(name)
			if (ours || t.isFileName(name)) && !yield(mention{first, first + len(name), ours}) {
				return
			}
		}
	}
}

// isFileName tells lease.go from lease.Owner.
func (t target) isFileName(name string) bool {
	ext := path.Ext(name)
	return len(ext) > 1 && name != ext && (strings.HasSuffix(t.base, ext) || slices.Contains(extensions[:], ext[1:]))
}

var extensions = [...]string{
	"go", "py", "ts", "tsx", "js", "jsx", "mjs", "cjs", "rs", "java", "kt", "c", "h", "cc", "cpp", "hpp", "cs", "swift",
	"rb", "php", "sh", "sql", "vue", "svelte", "css", "scss", "html", "md", "json", "yaml", "yml", "toml", "txt", "xml", "proto",
}

func isPathByte(c byte) bool {
	return isWordByte(c) || c == '/' || c == '.' || c == '-' || c == '\\' || c == '+' || c == '~'
}

func startsWithDigit(s string) bool { return s != "" && txt.IsDigit(s[0]) }
