package cloud

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/mirror"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/lock"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// copyLife is how long a copy is kept without use.
const copyLife = 14 * 24 * time.Hour

// The copies stand in for a workspace's folders, the root first.
type copies struct {
	store   string
	mirrors []*mirror.Mirror
	// aliases are other names that a caller may use for the root: a link to it, or the checkout
	// from which it moved to a worktree.
	aliases []string
}

func (g *Governor) copiesFor(w *workspace.Workspace, s lock.Slot) (copies, error) {
	if w.Host.Err != nil { // every file would count as denied
		return copies{}, fmt.Errorf("Claude Code's deny rules cannot be read; ask the user to mend %w", w.Host.Err) //nolint:staticcheck // a name
	}
	store, err := g.folder("copies", fmt.Sprint(s.Number))
	if err != nil {
		return copies{}, err
	}
	closed, err := filepath.EvalSymlinks(g.config.StateDir)
	c := copies{store: filepath.Join(closed, store[len(filepath.Clean(g.config.StateDir)):])}
	for _, alias := range []string{w.Project, g.config.Getenv("CLAUDE_PROJECT_DIR"), g.config.Getenv("PWD")} {
		if resolved, _ := filepath.EvalSymlinks(alias); filepath.IsAbs(alias) && resolved == w.Project {
			c.aliases = append(c.aliases, filepath.Clean(alias))
		}
	}
	mirror.Prune(c.store, copyLife)
	taken := []string{closed}
	for _, source := range w.Folders() {
		others := slices.Clone(taken)
		elsewhere := func(path string) bool {
			return slices.ContainsFunc(others, func(dir string) bool { return disk.Within(dir, path) })
		}
		if source != w.Root && elsewhere(source) {
			continue
		}
		taken = append(taken, source)
		c.mirrors = append(c.mirrors, mirror.New(mirror.Config{
			Store: c.store, Source: source, Git: proc.Find("git", g.config.Getenv("PATH")), Env: g.config.Env,
			Hidden: func(path string) bool { return elsewhere(path) || w.CheckRead(path) != nil },
		}))
	}
	return c, err
}

// sync does without an added folder that cannot be copied, unless agy is to work in it.
func (c *copies) sync(ctx context.Context, dir string, extra []string) (notes []string, err error) {
	var synced []*mirror.Mirror
	for i, m := range c.mirrors {
		switch err := m.Sync(ctx, extra); {
		case err == nil:
			notes, synced = append(notes, m.Notes...), append(synced, m)
		case i == 0 || disk.Within(m.Source, dir) || ctx.Err() != nil:
			return nil, fmt.Errorf("the private copy for agy could not be made: %w", err)
		default:
			notes = append(notes, "agy did not get an added folder: "+err.Error())
		}
	}
	c.mirrors = synced
	return notes, nil
}

func (c *copies) reset() {
	for _, m := range c.mirrors {
		_ = m.Reset() // the next sync tries again
	}
}

func (c *copies) roots() []string {
	var roots []string
	for _, m := range c.mirrors {
		roots = append(roots, m.Root)
	}
	return roots
}

func (c *copies) inCopy(path string) string {
	for _, m := range c.mirrors {
		if disk.Within(m.Source, path) {
			return filepath.Join(m.Root, path[len(m.Source):])
		}
	}
	return c.mirrors[0].Root
}

// toCopy rewrites the user's folders in a prompt, so that agy is never pointed at them.
func (c *copies) toCopy(text string) string {
	var pairs []pair
	for _, m := range c.mirrors {
		pairs = append(pairs, spellings(m.Source, m.Root)...)
	}
	for _, alias := range c.aliases {
		pairs = append(pairs, spellings(alias, c.mirrors[0].Root)...)
	}
	return replaceFolders(text, pairs)
}

func (c *copies) toUser(text string) string {
	var pairs []pair
	for _, m := range c.mirrors {
		if m.Root != "" {
			pairs = append(pairs, spellings(m.Root, m.Source)...)
		}
	}
	return replaceFolders(text, pairs)
}

type pair struct{ from, to string }

// spellings covers the ways in which a folder is written: as it is, with forward slashes, and in a
// file URL.
func spellings(from, to string) []pair {
	inURL := func(path string) string { return (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() }
	return []pair{
		{"file://" + inURL(from), "file://" + inURL(to)},
		{from, to}, {filepath.ToSlash(from), filepath.ToSlash(to)}, {inURL(from), inURL(to)},
	}
}

// replaceFolders replaces whole paths and their beginnings: /app, but not /apple or /my/app.
func replaceFolders(text string, pairs []pair) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		at := slices.IndexFunc(pairs, func(p pair) bool {
			rest, found := strings.CutPrefix(text[i:], p.from)
			rest = strings.TrimPrefix(rest, ".") // a sentence may end here
			return found && (i == 0 || !inName(text[i-1])) && (rest == "" || !inName(rest[0]))
		})
		if at < 0 {
			out.WriteByte(text[i])
			i++
			continue
		}
		out.WriteString(pairs[at].to)
		i += len(pairs[at].from)
	}
	return out.String()
}

func inName(c byte) bool {
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '-' || c == '.'
}
