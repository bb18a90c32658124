package tools

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/view"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// maxScoutBytes bounds the files of one question together.
const maxScoutBytes = 64 << 20

type scoutArgs struct {
	FilePaths []string `json:"file_paths" required:"true" min:"1" max:"500" doc:"The files to search, each in full."`
	Query     string   `json:"query" required:"true" max:"4000" doc:"A symbol, or a question about where something is done."`
	Cwd       string   `json:"cwd" doc:"The folder from which the paths count. Default: the workspace's root."`
}

func scoutTool() tool {
	return define(spec{
		name: "local_file_scout", title: "Search files",
		description: "Find where something is in large files without reading them. Returns path:Lfirst-Llast citations with quotes " +
			"copied from disk, or NOT_FOUND_ON_DISK for a symbol that none of them holds. Needs no model. " +
			"ZERO-TRUST MEMORY: use it to check the disk, rather than trust an earlier turn.",
		readOnly: true, idempotent: true, openWorld: true,
	}, runScout)
}

func runScout(ctx context.Context, c *call, args scoutArgs) (string, error) {
	dir, err := c.workspace.Dir(args.Cwd)
	if err != nil {
		return "", err
	}
	files, refused := c.scoutFiles(dir, args.FilePaths)
	if len(files) == 0 && refused {
		return excerpt.Header + " No file was searched.", errFailed
	}
	answer := consult(ctx, c, c.policy.Cloud.ScoutTier, func(picker excerpt.Picker) (view.Answer, bool) {
		var a view.Answer
		a, err = view.Ask(ctx, view.Question{Query: args.Query, Files: files, Picker: picker})
		return a, a.Sure || a.ByModel
	})
	if err != nil {
		return "", err
	}
	var places []place
	for _, citation := range answer.Citations {
		places = append(places, place{citation.Path, citation.Span.First})
	}
	c.showPlaces(places)
	return answer.Text, nil
}

// scoutFiles reads the files that may be searched, and leaves a notice for each of the others.
func (c *call) scoutFiles(dir string, names []string) (files []view.File, refused bool) {
	room, seen := int64(maxScoutBytes), map[string]bool{}
	for _, name := range names {
		path, err := c.workspace.Readable(dir, name)
		switch {
		case errors.Is(err, workspace.ErrSecret):
			c.notice("SKIPPED SECRET FILE: %s", name)
			continue
		case err != nil:
			c.notice("refused: %v", err)
			refused = true
			continue
		case seen[path]:
			continue
		}
		seen[path] = true
		source, err := disk.Read(path, min(room, view.MaxFileBytes))
		if err != nil {
			c.noteUnread(name, path, err)
			continue
		}
		room -= int64(len(source))
		files = append(files, view.File{Path: c.workspace.Name(path), Source: source})
	}
	return files, refused
}

func (c *call) noteUnread(name, path string, err error) {
	switch info, statErr := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		c.notice("MISSING FILE: %s", name)
	case statErr == nil && info.IsDir():
		c.notice("SKIPPED DIRECTORY: %s; name the files in it", name)
	case errors.Is(err, disk.ErrTooLarge):
		c.notice("SKIPPED LARGE FILE: %s; search it with grep", name)
	default:
		c.notice("SKIPPED: %v", err)
	}
}
