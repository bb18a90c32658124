package view

import (
	"bytes"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// A Plan says what to do with a whole-file Read.
type Plan struct {
	Head   int    // the number of lines to limit the Read to; 0 leaves it alone
	Reason Reason // why it is left alone or, under Force, would have been
}

// A Reason completes the sentence "The Read is left alone because".
type Reason string

// The reasons for leaving a Read alone.
const (
	Disabled    Reason = "read.enabled is false"
	Never       Reason = "the file is listed in read.never"
	Secret      Reason = "the file may hold secrets"
	NotText     Reason = "the file is not text"
	NotCode     Reason = "the file is not code"
	Small       Reason = "the file is smaller than read.min_bytes"
	Huge        Reason = "the file is too large to scan"
	SavesLittle Reason = "a view would save little"
	Edited      Reason = "the file was edited in this conversation"
	WantsWhole  Reason = "the prompt asks for work on the whole file"
	Unread      Reason = "the prompt is not in English and points at nothing in the file"
	TooMuch     Reason = "what was named or found in the file would not fit in a view"
)

// The head is the first lines of a file, up to both of these. Whatever else a view shows, it has earned.
const (
	headLines = 5
	headChars = 200
)

// Decide says whether a Read becomes a view.
func Decide(req Request) Plan {
	var plan Plan
	size := 0
	start := txt.Decode(req.Source[:min(len(req.Source), outline.HeadSize)])
	for line := range bytes.Lines(start) {
		if size += len(line); plan.Head == headLines || plan.Head > 0 && size > headChars {
			break
		}
		plan.Head++
	}
	if plan.Reason = leaveAlone(req, plan); plan.Reason != "" && !req.Force {
		plan.Head = 0
	}
	return plan
}

// Excluded reports whether a file is never shortened, whatever it holds.
func Excluded(path, project string, p policy.Read) bool {
	return secrets.IsSecretFile(path) || matchesAny(p.Never, Request{Path: path, Project: project})
}

func leaveAlone(req Request, plan Plan) Reason {
	class := outline.Classify(req.Path, req.Source)
	always := matchesAny(req.Policy.Always, req)
	size := req.Host.ReadShown(min(int64(len(req.Source)), req.Host.ReadBytes), bytes.Count(req.Source, []byte("\n")))
	switch {
	case secrets.IsSecretFile(req.Path):
		return Secret
	case class == outline.Binary || class == outline.Notebook:
		return NotText
	case !req.Policy.Enabled:
		return Disabled
	case matchesAny(req.Policy.Never, req):
		return Never
	case len(req.Source) > MaxFileBytes:
		return Huge
	case !always && len(req.Source) < req.Policy.MinBytes:
		return Small
	case !always && !viewable(req.Path, class):
		return NotCode
	case 3*viewBudget(size, req.Policy) > 2*min(size, fullViewAt):
		return SavesLittle
	case always:
		return ""
	case int64(len(req.Source)) > req.Host.ReadBytes:
		return "" // the host refuses to show all of it, so there is nothing to leave alone
	}
	steps := req.History()
	switch file := newTarget(req.Path, steps); {
	case slices.ContainsFunc(steps, func(s conversation.Step) bool { return s.Changes() && !s.Failed && file.is(s.Path) }):
		return Edited
	case wantsWhole(file, steps):
		return WantsWhole
	case class != outline.Code && class != outline.Data:
		return ""
	}
	return tryView(req, plan, listen(req.Path, steps).cues)
}

// tryView looks for a reason in the file's content.
func tryView(req Request, plan Plan, talk *cues) Reason {
	d := readDocument(req.Path, req.Source)
	d.host = req.Host
	d.parse(plan.Head)
	even := make([]float64, len(d.pieces))
	w := d.wanted(talk, even)
	w.pointed = nil
	switch needed := slices.Concat(w.hits, w.named); {
	case isForeign(talk.prompt) && !d.pointedAtBy(talk.prompt):
		return Unread
	case len(needed) > 0 && !d.begin(d.head(plan), even, w, d.budget(req.Policy)).result().shows(needed):
		return TooMuch
	}
	return ""
}

// viewable is true of code, of data that has keys to outline, and of files that tools write.
func viewable(path string, class outline.Class) bool {
	switch class {
	case outline.Code, outline.Lock, outline.Minified, outline.Generated:
		return true
	case outline.Data:
		return outline.File(path, nil).Language != ""
	}
	return false
}

// matchesAny reports whether a glob matches the file's name, its path in the project or its whole path.
func matchesAny(globs []string, req Request) bool {
	full := slashed(req.Path)
	relative := strings.TrimPrefix(full, slashed(req.Project)+"/")
	return slices.ContainsFunc(globs, func(glob string) bool {
		if glob = strings.TrimPrefix(glob, "./"); strings.HasSuffix(glob, "/") {
			glob += "**"
		}
		return doublestar.MatchUnvalidated(glob, baseName(full)) || doublestar.MatchUnvalidated(glob, relative) ||
			doublestar.MatchUnvalidated(glob, full)
	})
}
