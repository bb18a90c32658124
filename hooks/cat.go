package hooks

import (
	"context"
	"io"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/excerpt/triage"
	"github.com/spillway-hook/spillway/internal/excerpt/view"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// Excerpt is [triage.Digest], except that a plain cat of a file that the host would cut gets what a
// Read of that file would. The output is the source: the file itself is never opened.
func Excerpt(ctx context.Context, output *io.SectionReader, o triage.Options, p policy.Loaded, history func() []conversation.Step) (triage.Result, error) {
	size, f := output.Size(), File{SectionReader: output}
	path := shell.CatFile(o.Command)
	switch {
	case path == "" || !o.WouldPreview(size) || !p.Read.Enabled || view.Excluded(path, p.Project, p.Read):
	case outline.Classify(path, f.start(outline.HeadSize)) == outline.Log:
		o.Force = true
	case size <= view.MaxFileBytes:
		request := view.Request{Path: path, Project: p.Project, Source: f.start(size), History: history, Policy: p.Read, Host: o.Host, Picker: o.Picker}
		if result := viewOutput(ctx, request, o.Spared(output, size), o.SavedAt); result.Text != "" {
			return result, nil
		}
	}
	return triage.Digest(ctx, output, size, o)
}

// viewOutput makes a view in one piece, if there is one that the host shows whole.
func viewOutput(ctx context.Context, request view.Request, spared []excerpt.Span, savedAt string) triage.Result {
	plan := view.Decide(request)
	if plan.Head == 0 {
		return triage.Result{}
	}
	header := excerpt.Header + " Too long to show whole, so this is the view that a Read of the file gives."
	if savedAt != "" {
		header += " Full output: " + savedAt
	}
	request.Source = []byte(secrets.RedactLog(string(txt.Decode(request.Source)), spared))
	request.Host.NoteChars = request.Host.Success.Whole
	v := view.View(ctx, request, plan)
	text := header + "\n" + strings.Replace(v.String(), "repeat this Read", "Read the full output", 1)
	if v.Slice.First > 1 || request.Host.Success.Cuts(int64(len(text))) {
		return triage.Result{}
	}
	return triage.Result{Text: text, Shown: v.Shown, Lines: v.Lines, Recognised: true, Family: "cat"}
}
