package hooks

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/scout"
	"github.com/spillway-hook/spillway/internal/session"
)

// keepViewed copies each file that a command names and that the agent has seen only as a view.
// The command may write the file anew from what the view showed.
func (g Engine) keepViewed(e Event) (err error) {
	for name, mark := range g.Session.Agent(e.AgentID).Marks {
		// With no Lines, the Read may not have been allowed.
		if !mark.Whole && mark.Lines > 0 && mark.Kind == ledger.View && strings.Contains(strings.ToLower(e.command()), strings.ToLower(filepath.Base(name))) {
			err = errors.Join(err, g.keep(e, name))
		}
	}
	return err
}

func (g Engine) keep(e Event, name string) error {
	f, err := g.World.Open(name)
	if err != nil {
		return nil // what cannot be read cannot be lost
	}
	defer f.Close()
	if first, err := g.Session.Claim("keep-" + session.Hash(e.UseID+name)); !first {
		return err
	}
	path, err := g.World.CopyPath(e.projectSlug(), "")
	if err == nil {
		err = g.World.SaveCopy(e.projectSlug(), path, io.NewSectionReader(f, 0, f.Size()))
	}
	if err != nil {
		return err
	}
	return g.Session.Update(e.AgentID, func(a *session.Agent) {
		a.Kept = append(a.Kept, session.Kept{Use: e.UseID, File: name, Copy: filepath.Base(path)})
	})
}

// noteOverwritten tells the agent where the earlier content is of each file that lost lines that
// it had not seen, and removes the other copies.
func (g Engine) noteOverwritten(d *Decision, e Event) error {
	const leastLost = 10 // fewer is an edit
	ours := func(k session.Kept) bool { return k.Use == e.UseID }
	if !slices.ContainsFunc(g.Session.Agent(e.AgentID).Kept, ours) {
		return nil
	}
	return g.Session.Update(e.AgentID, func(a *session.Agent) {
		for _, kept := range a.Kept {
			path, err := g.World.CopyPath(e.projectSlug(), kept.Copy)
			if !ours(kept) || err != nil {
				continue
			}
			var news string
			switch lost := lostLines(g.content(path), g.content(kept.File), a.Marks[kept.File].Seen); {
			case lost >= leastLost:
				news = "That command removed or changed " + excerpt.Count(lost) + " lines that you had not seen"
			case e.Response.Get("backgroundTaskId").Exists():
				news = "That command is still running, and may change lines that you have not seen"
			default:
				g.World.RemoveCopy(path)
				continue
			}
			d.Context = strings.TrimSpace(fmt.Sprintf("%s\n%s %s in %s. Its earlier content is in %s", d.Context, excerpt.Header, news, filepath.Base(kept.File), path))
		}
		a.Kept = slices.DeleteFunc(a.Kept, ours)
	})
}

// content is a file's bytes, or nothing.
func (g Engine) content(path string) []byte {
	f, err := g.World.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	return readAt(f, 0, scout.MaxFileBytes)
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
