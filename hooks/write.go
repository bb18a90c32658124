package hooks

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/view"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/txt"
)

// beforeWrite refuses to replace a file that the agent has seen only part of. The host would
// allow it, because a limited Read counts as a Read. No policy turns this off: a mark exists only
// if a Read was limited.
func (h *handler) beforeWrite() {
	const mostRanges = 6
	_, mark, marked := h.mark()
	if !marked || mark.Whole {
		return
	}
	f, err := h.Files.Open(h.File.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return
	} else if err == nil {
		_ = f.Close()
	}
	h.Deny = fmt.Sprintf("%s You have seen only part of %s, and Write would replace all of it. Change it with Edit, or first Read it again %s",
		excerpt.Header, filepath.Base(h.File.Path), h.Host.Profile().WholeWords)
	if gaps := excerpt.Gaps(mark.Seen, excerpt.Span{First: 1, Last: mark.Lines}); len(gaps) > 0 && len(gaps) <= mostRanges {
		ranges := make([]string, len(gaps))
		for i, gap := range gaps {
			ranges[i] = gap.String()
		}
		h.Deny += ", or Read the lines not yet shown: " + strings.Join(ranges, ", ")
	}
	h.Deny += "."
}

// keepViewed copies each file that a command names and that the agent has seen only as a view.
// The command may write the file anew from what the view showed.
func (h *handler) keepViewed() (err error) {
	for name, mark := range h.agent().Marks {
		delivered := mark.Kind == ledger.View && mark.Lines > 0 // and so the Read was allowed
		if delivered && !mark.Whole && strings.Contains(strings.ToLower(h.Command.Line), strings.ToLower(filepath.Base(name))) {
			err = errors.Join(err, h.keep(name))
		}
	}
	return err
}

func (h *handler) keep(name string) error {
	content := contentOf(h.Files.Open(name))
	if first, err := h.claim(); !first || content == nil {
		return err
	}
	path, err := h.Files.NewCopy()
	if err == nil {
		err = h.Files.SaveCopy(path, bytes.NewReader(content))
	}
	if err != nil {
		return err
	}
	return h.State.Update(h.Agent, func(a *state.Agent) { a.Kept = append(a.Kept, state.Kept{Use: h.ID, File: name, Copy: path}) })
}

// noteOverwritten tells the agent where the earlier content is of each file that lost lines that
// it had not seen, and removes the other copies.
func (h *handler) noteOverwritten() error {
	const leastLost = 10 // fewer is an edit
	ours := func(k state.Kept) bool { return k.Use == h.ID }
	if !slices.ContainsFunc(h.agent().Kept, ours) {
		return nil
	}
	return h.State.Update(h.Agent, func(a *state.Agent) {
		for _, kept := range a.Kept {
			if !ours(kept) {
				continue
			}
			var what string
			switch lost := lostLines(contentOf(h.Files.OpenCopy(kept.Copy)), contentOf(h.Files.Open(kept.File)), a.Marks[kept.File].Seen); {
			case lost >= leastLost:
				what = "That command removed or changed " + txt.Count(lost) + " lines that you had not seen"
			case h.Command.Running:
				what = "That command is still running, and may change lines that you have not seen"
			default:
				h.Files.RemoveCopy(kept.Copy)
				continue
			}
			h.AddNote(fmt.Sprintf("%s %s in %s. Its earlier content is in %s", excerpt.Header, what, filepath.Base(kept.File), kept.Copy))
		}
		a.Kept = slices.DeleteFunc(a.Kept, ours)
	})
}

// contentOf reads and closes a file. One that could not be opened has none.
func contentOf(f File, err error) []byte {
	if err != nil {
		return nil
	}
	defer f.Close()
	return f.start(view.MaxFileBytes)
}

// lostLines counts the lines of before that were not seen and are not in after.
func lostLines(before, after []byte, seen []excerpt.Span) (lost int) {
	if bytes.Equal(before, after) {
		return 0
	}
	left := map[string]int{}
	for line := range bytes.Lines(after) {
		left[string(bytes.TrimSpace(line))]++
	}
	n := 0
	for line := range bytes.Lines(before) {
		n++
		text := string(bytes.TrimSpace(line))
		if left[text]--; left[text] < 0 && text != "" && !excerpt.Covers(seen, excerpt.Span{First: n, Last: n}) {
			lost++
		}
	}
	return lost
}
