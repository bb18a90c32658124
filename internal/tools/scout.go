package tools

import (
	"context"
	"errors"
	"io/fs"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/search"
	"github.com/spillway-hook/spillway/internal/workspace"
)

type scoutArgs struct {
	FilePaths []string `json:"file_paths" max:"500" doc:"Files, folders or globs. Default: all of cwd."`
	Query     string   `json:"query" required:"true" max:"4000" doc:"A symbol, or a question about where something is done."`
	Cwd       string   `json:"cwd" doc:"Where paths start. Default: the workspace's root."`
}

func scoutTool() tool {
	return define(spec{
		name: "local_file_scout", title: "Search code",
		description: "Find where something is in a repository without reading it. Returns path:Lfirst-Llast citations with quotes, " +
			"or NOT_FOUND_ON_DISK for a missing symbol. ZERO-TRUST MEMORY: check the disk, not an earlier turn.",
		readOnly: true, idempotent: true, openWorld: true,
	}, runScout)
}

func runScout(ctx context.Context, c *call, args scoutArgs) (string, error) {
	dir, err := c.workspace.Dir(args.Cwd)
	if err != nil {
		return "", err
	}
	listing := c.workspace.Listing(dir)
	if err := c.list(ctx, listing, args.FilePaths); err != nil {
		return "", err
	}
	result, err := search.Find(ctx, args.Query, listing.Files)
	if err != nil {
		return "", err
	}
	result.Rerank(ctx, c.gpu().Embedder())
	answer := consult(ctx, c, c.policy.Cloud.ScoutTier, func(picker excerpt.Picker) (search.Answer, bool) {
		a := result.Answer(ctx, search.DefaultTokens, picker)
		// Only a question about files that were named one by one may spill over to the cloud.
		return a, a.Sure || a.ByModel || listing.Walked
	})
	var places []place
	for _, citation := range answer.Citations {
		places = append(places, place{citation.Path, citation.Span.First})
	}
	c.showPlaces(places)
	return answer.Text, ctx.Err()
}

// list adds the names that may be searched, and leaves a notice for each of the others.
func (c *call) list(ctx context.Context, listing *workspace.Listing, names []string) error {
	if len(names) == 0 {
		names = []string{"."}
	}
	refused := false
	for _, name := range names {
		switch err := listing.Add(ctx, name); {
		case err == nil:
		case errors.Is(err, workspace.ErrTooMuch), ctx.Err() != nil:
			return err
		case errors.Is(err, workspace.ErrSecret):
			c.notice("SKIPPED SECRET FILE: %s", name)
		case errors.Is(err, fs.ErrNotExist):
			c.notice("MISSING FILE: %s", name)
		case errors.Is(err, disk.ErrTooLarge):
			c.notice("SKIPPED LARGE FILE: %s; search it with grep", name)
		case errors.Is(err, disk.ErrNotRegular), errors.Is(err, fs.ErrPermission):
			c.notice("SKIPPED: %v", err)
		default:
			c.notice("refused: %v", err)
			refused = true
		}
	}
	if skipped := listing.Skipped(); skipped != "" {
		c.notice("%s", skipped)
	}
	if refused && len(listing.Files) == 0 {
		return errors.New("no file was searched")
	}
	return nil
}
