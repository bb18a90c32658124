package governor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/agy"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/mirror"
)

// How many of each are kept, over all projects.
const (
	keptEdits   = 200
	keptReports = 50
)

const maxReportBytes = 8 << 20

// capture saves what a run changed, in place of what an earlier model left unfinished.
func (v *visit) capture(ctx context.Context) error {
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
func (v *visit) reportPath() string {
	return filepath.Join(v.Workspace.Root, "spillway-report.html")
}

// keepReport moves a report out of the copy, and returns the path that it had.
func (v *visit) keepReport() string {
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
