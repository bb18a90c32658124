package cloud

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/cloud/mirror"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
)

// How many of each are kept, over all projects.
const (
	keptEdits   = 200
	keptReports = 50
)

const maxReportBytes = 8 << 20

// capture saves what a run changed, in place of what an earlier model left unfinished.
func (v *delegation) capture(ctx context.Context) error {
	dir, err := v.folder("edits")
	if err != nil {
		return err
	}
	if v.edit != nil {
		v.note("a model was cut off in mid-edit; its changes were discarded, and the next began from your files")
		if err := os.RemoveAll(v.edit.Dir); err != nil {
			return err
		}
	}
	prune(dir, keptEdits)
	v.edit, err = mirror.Capture(ctx, filepath.Join(dir, newID("edit", v.config.Now())), v.copies.mirrors, mirror.Scope{
		Check:  func(path string) error { _, err := v.Workspace.Writable(v.Dir, path); return err },
		Wanted: v.Scope.Names,
	})
	if err != nil || len(v.edit.Changes) == 0 {
		v.edit = nil
	}
	return err
}

// Keep makes an edit of a file and the data that is about to replace it, and returns the edit's id.
func (g *Governor) Keep(path string, data []byte) (string, error) {
	prune(g.path("edits"), keptEdits)
	id := newID("edit", g.config.Now())
	dir, err := g.folder("edits", id)
	if err != nil {
		return "", err
	}
	return id, mirror.Record(dir, path, data)
}

// Recover undoes each edit that a dead process left partly applied or restored, if one of its files
// concerns the caller. It returns a sentence on each.
func Recover(stateDir string, concerns func(path string) bool) (notes []string) {
	g := &Governor{config: Config{StateDir: stateDir}}
	entries, _ := os.ReadDir(g.path("edits")) // missing before the first edit
	for _, entry := range entries {
		id := entry.Name()
		if !mirror.Interrupted(g.path("edits", id)) {
			continue
		}
		edit, err := g.Edit(id)
		if err != nil || !slices.ContainsFunc(edit.Changes, func(c mirror.Change) bool { return concerns(c.Path) }) {
			continue
		}
		recovered, err := edit.Recover()
		if !recovered {
			continue
		}
		outcome := "its files are as before it again"
		if err != nil {
			outcome = fmt.Sprintf("was undone with this exception: %s", txt.OneLine(err.Error(), 300))
		}
		notes = append(notes, fmt.Sprintf("%s was interrupted midway, and %s; look at both versions in %s, or take it with spillway-mcp --apply %[1]s", id, outcome, edit.Dir))
	}
	return notes
}

// Edit finds a kept edit by its id, which is the name of its folder.
func (g *Governor) Edit(id string) (*mirror.Edit, error) {
	edit, err := (*mirror.Edit)(nil), fs.ErrNotExist
	if agy.IsName(id) {
		edit, err = mirror.LoadEdit(g.path("edits", id))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no edit %q; the last %d are in %s", id, keptEdits, g.path("edits"))
	}
	return edit, err
}

// reportPath is where agy is asked to write its report, as the user's folders would name it. It is
// at the top of the copy, where no link can lie on the way.
func (v *delegation) reportPath() string {
	return filepath.Join(v.Workspace.Root, "spillway-report.html")
}

// keepReport moves a report out of the copy, and returns the path that it had.
func (v *delegation) keepReport() string {
	if v.Report == "" {
		return ""
	}
	written := v.copies.inCopy(v.reportPath())
	if info, err := os.Lstat(written); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	page, err := disk.Read(written, maxReportBytes)
	prune(v.path("reports"), keptReports)
	dir, dirErr := v.folder("reports", newID("report", v.config.Now()))
	if err = errors.Join(err, dirErr); err == nil {
		path := filepath.Join(dir, v.Report)
		if err = disk.Write(path, []byte(v.copies.toUser(string(page))), 0o600); err == nil {
			v.saved = path
		}
	}
	if err != nil {
		v.note("the HTML report could not be kept: " + err.Error())
	}
	return v.reportPath()
}
