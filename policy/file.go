package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/BurntSushi/toml"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// FormatVersion is the format of the policy files that this release reads.
	FormatVersion = 1
	maxFileBytes  = 256 << 10
)

// readFile applies one file, and reports whether all that it may say of the cloud was understood.
func (l *Loaded) readFile(path string, trusted bool) (cloudIsSound bool) {
	data, err := disk.Read(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return true
	}
	if err != nil {
		l.Problems = append(l.Problems, Problem{Where: path, Message: "cannot be read, so it is ignored: " + err.Error()})
		return false
	}
	data = txt.Decode(data)
	var sections map[string]toml.Primitive
	md, err := toml.Decode(withoutComments(data), &sections)
	if err != nil {
		l.Problems = append(l.Problems, syntaxProblem(path, data, err))
		return false
	}
	r := fileReader{Loaded: l, path: path, trusted: trusted, md: &md, keys: l.keys()}
	for name, raw := range sections {
		r.section(name, raw)
	}
	if len(r.found) == 0 {
		return true
	}
	cloudIsSound = true
	statements := split(string(data))
	for i, p := range r.found {
		r.found[i].Line = lineOf(statements, p.key)
		cloudIsSound = cloudIsSound && p.key != "version" && !strings.HasPrefix(nearest(r.keys, p.key), "cloud.") && !strings.HasPrefix(p.key, "cloud")
	}
	slices.SortFunc(r.found, func(a, b keyProblem) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.key, b.key)) })
	for _, p := range r.found {
		l.Problems = append(l.Problems, p.Problem)
	}
	return cloudIsSound
}

// withoutComments empties the lines that are only a comment. They are most of a typical file and
// most of the time taken to parse it, and may be in any encoding.
func withoutComments(data []byte) string {
	if bytes.Contains(data, []byte(`"""`)) || bytes.Contains(data, []byte(`'''`)) {
		return string(data)
	}
	var text strings.Builder
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("#")) && !bytes.ContainsRune(bytes.TrimRight(line, "\r\n"), '\r') {
			line = []byte("\n")
		}
		text.Write(line)
	}
	return text.String()
}

func syntaxProblem(path string, data []byte, err error) Problem {
	p := Problem{Where: path, Message: err.Error()}
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		p.Line, p.Message = parse.Position.Line, parse.Message
	}
	var line string
	if lines := strings.Split(string(data), "\n"); p.Line > 0 && p.Line <= len(lines) {
		line = lines[p.Line-1]
	}
	switch {
	case bytes.IndexByte(data, 0) >= 0:
		p.Message = "is not UTF-8 text; save it as UTF-8"
	case strings.Contains(strings.TrimSuffix(line, "\r"), "\r"):
		p.Message = "ends its lines with a bare carriage return; save it with LF or CRLF line ends"
	case strings.ContainsAny(line, "“”‘’"):
		p.Message = `has curly quotes; use straight ones (")`
	case strings.ContainsRune(line, '\u00a0'):
		p.Message = "has a no-break space, as text copied from a page can; use a plain one"
	case strings.HasPrefix(line, "```"):
		p.Message = "has a Markdown code fence; remove the lines of backticks"
	case hasBareSize(line):
		p.Message = `has a value with a unit; put it in quotes, as in "32KB" or "30m"`
	case strings.Contains(line, `\`) && strings.Contains(line, `"`):
		p.Message += "; write a path with backslashes in single quotes"
	}
	p.Message += " (the whole file is ignored)"
	return p
}

type keyProblem struct {
	Problem
	key string
}

type fileReader struct {
	*Loaded
	path    string
	trusted bool
	md      *toml.MetaData
	keys    []key
	found   []keyProblem
}

func (r *fileReader) section(name string, raw toml.Primitive) {
	if name == "version" {
		var version int
		if r.md.PrimitiveDecode(raw, &version) != nil || version != FormatVersion {
			r.report(name, fmt.Sprintf("version must be %d for this release; upgrade Spillway if the file is newer", FormatVersion))
		}
		return
	}
	cells, ok := decodeTable(r.md, raw)
	if !ok {
		r.unknown(name)
	}
	for word, cell := range cells {
		k, ok := find(r.keys, name+"."+word)
		if !ok {
			r.unknown(name + "." + word)
		} else if p, bad := r.apply(k, r.path, r.trusted, func(v value) error { return v.decode(r.md, cell) }); bad {
			r.found = append(r.found, keyProblem{p, k.name})
		}
	}
}

func (r *fileReader) unknown(name string) { r.report(name, unknownKey(r.keys, name).Error()) }

func (r *fileReader) report(key, message string) {
	r.found = append(r.found, keyProblem{Problem{Where: r.path, Message: message}, key})
}

func unknownKey(keys []key, name string) error {
	const longest = 80
	name = name[:min(len(name), longest)]
	return fmt.Errorf("unknown key %q; did you mean %q?", name, nearest(keys, name))
}
