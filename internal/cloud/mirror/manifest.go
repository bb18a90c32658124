package mirror

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
)

const (
	manifestFormat   = "mirror 1"
	maxManifestBytes = 256 << 20
)

// A manifest says what a copy held when it was last synced.
type manifest struct {
	top   string
	files map[string]entry
	// gitFiles are the files in the copy's .git, and gitKey sums up what they were made from.
	gitFiles map[string]stamp
	gitKey   string
	// gitNames are the paths of which .git holds some version.
	gitNames []string
	unsaved  bool
}

// An entry is one file or link of the copy.
type entry struct {
	source, copy stamp
	content      content
}

// A content identifies what a path holds: one of the marks below, then a SHA-256 or a link's
// target. It is empty for nothing at all.
type content string

const (
	plainMark   = "-"
	programMark = "x"
	linkMark    = "@"
	otherMark   = "?"
)

func (c content) is(mark string) bool { return strings.HasPrefix(string(c), mark) }
func (c content) isFile() bool        { return c.is(plainMark) || c.is(programMark) }

func newManifest(top string) *manifest {
	return &manifest{top: top, files: map[string]entry{}, gitFiles: map[string]stamp{}}
}

// save writes rows of five fields, each ended by a NUL. JSON takes longer to read than the rest of
// a sync.
func (m *manifest) save(path string) error {
	var data []byte
	row := func(kind, name, text string, source, copied stamp) {
		for _, field := range [...]string{kind, name, text, strconv.FormatUint(uint64(source), 16), strconv.FormatUint(uint64(copied), 16)} {
			data = append(append(data, field...), 0)
		}
	}
	row(manifestFormat, m.top, m.gitKey, 0, 0)
	for name, e := range m.files {
		row("f", name, string(e.content), e.source, e.copy)
	}
	for name, copied := range m.gitFiles {
		row("g", name, "", 0, copied)
	}
	for _, name := range m.gitNames {
		row("n", name, "", 0, 0)
	}
	row("end", "", "", 0, 0)
	m.unsaved = false
	return disk.Write(path, data, 0o600)
}

func loadManifest(path string) (*manifest, error) {
	data, err := disk.Read(path, maxManifestBytes)
	if err != nil {
		return nil, err
	}
	return parseManifest(string(data))
}

func parseManifest(rest string) (*manifest, error) {
	var m *manifest
	for {
		var row [5]string
		for i := range row {
			row[i], rest, _ = strings.Cut(rest, "\x00")
		}
		source, _ := strconv.ParseUint(row[3], 16, 64) // zero matches no file
		copied, _ := strconv.ParseUint(row[4], 16, 64)
		switch kind, name := row[0], row[1]; {
		case m == nil && kind == manifestFormat:
			m = newManifest(name)
			m.gitKey, m.files = row[2], make(map[string]entry, len(rest)/128)
		case m != nil && kind == "f":
			m.files[name] = entry{stamp(source), stamp(copied), content(row[2])}
		case m != nil && kind == "g":
			m.gitFiles[name] = stamp(copied)
		case m != nil && kind == "n":
			m.gitNames = append(m.gitNames, name)
		case m != nil && kind == "end":
			return m, nil
		default:
			return nil, fmt.Errorf("unexpected row %q in a manifest", kind)
		}
	}
}
