package mirror

import (
	"bytes"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/spillway-hook/spillway/internal/disk"
)

const maxDiffBytes = 1 << 20

// A Diff is a change as a unified diff.
type Diff struct {
	Text           string
	Added, Removed int
}

// Diff compares the kept versions of a file, calling it label. It returns false for a file that is
// binary or large, or of which a version was not kept.
func (e *Edit) Diff(c Change, label string) (Diff, bool) {
	before, beforeOK := keptText(e.BeforePath(c), c.Before)
	after, afterOK := keptText(e.AfterPath(c), c.After)
	if !beforeOK || !afterOK {
		return Diff{}, false
	}
	d := Diff{Text: udiff.Unified("a/"+label, "b/"+label, before, after)}
	_, hunks, _ := strings.Cut(d.Text, "\n@@")
	d.Added, d.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
	return d, true
}

func keptText(path string, c content) (string, bool) {
	if c == "" {
		return "", true
	}
	data, err := disk.Read(path, maxDiffBytes)
	return string(data), err == nil && bytes.IndexByte(data, 0) < 0
}
