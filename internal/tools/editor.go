package tools

import (
	"errors"
	"fmt"
	"os"

	"github.com/spillway-hook/spillway/internal/tools/ide"
)

// A place is a line of a file, named in full or from the workspace's root.
type place struct {
	path string
	line int
}

// A diff is a file of the workspace and a lasting copy of what it held before, both named in full.
type diff struct {
	before, after string
}

// showPlaces opens the first place in each of the first few files, if the user follows along in
// an editor. Places that are missing or closed to the tools are skipped.
func (c *call) showPlaces(places []place) {
	editor, ok := c.editor(c.workspace.Stored.FollowFiles && len(places) > 0)
	opened := map[string]bool{}
	for _, p := range places {
		if !ok || len(opened) == c.policy.IDE.MaxFiles {
			return
		}
		path, err := c.workspace.Readable(c.workspace.Root, p.path)
		if info, statErr := os.Stat(path); err == nil && statErr == nil && info.Mode().IsRegular() && !opened[path] {
			opened[path] = true
			ok = c.launched(editor.OpenLine(path, p.line))
		}
	}
}

// showDiffs opens the first few diffs, if the user reviews edits in an editor.
func (c *call) showDiffs(diffs []diff) {
	editor, ok := c.editor(c.workspace.Stored.ReviewDiffs && len(diffs) > 0)
	for _, d := range diffs[:min(len(diffs), c.policy.IDE.MaxFiles)] {
		ok = ok && c.launched(editor.OpenDiff(d.before, d.after))
	}
}

func (c *call) editor(wanted bool) (ide.Editor, bool) {
	if !wanted || !c.workspace.Stored.Attached {
		return ide.Editor{}, false
	}
	editor, err := c.findEditor()
	return editor, c.launched(err)
}

// openWindow reports whether it opened the workspace in the editor.
func (c *call) openWindow(dir string, added []string) bool {
	editor, err := c.findEditor()
	return c.launched(err) && c.launched(editor.OpenFolders(append([]string{dir}, added...)))
}

func (c *call) findEditor() (ide.Editor, error) {
	if c.sandboxed() && c.policy.IDE.Command == "" {
		return ide.Editor{}, errors.New("the sandbox is on, and an editor would run outside it; the user can allow one by setting ide.command")
	}
	editor, err := ide.Find(c.policy.Policy, c.Getenv, c.Environ)
	if err != nil {
		return editor, err
	}
	if err := c.workspace.CheckCommand([]string{editor.Program}); err != nil {
		return editor, fmt.Errorf("%s is %w", editor.Program, err)
	}
	return editor, nil
}

// launched turns an editor's failure into a notice, as it never spoils the work itself.
func (c *call) launched(err error) bool {
	if err != nil {
		c.notice("Nothing was opened in the editor: %v", err)
	}
	return err == nil
}
