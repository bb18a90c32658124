package draft

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/local/runner"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A Receipt describes a file that was written, without its text.
type Receipt struct {
	Verdict
	Name           string
	Created        bool
	Lines, Bytes   int
	Added, Removed int      // lines, against the target as the job found it
	Dropped        []string // declarations that the file no longer has
	// Stat is what git diff --stat says of the file, and is empty for one that git does not track.
	Stat string
	Undo string // the command that brings back what was replaced, if anything was
}

func (j *Job) receipt(ctx context.Context, code string, verdict Verdict, undo string) *Receipt {
	r := &Receipt{
		Verdict: verdict, Name: j.name, Created: !j.target.exists, Undo: undo,
		Lines: countLines(code), Bytes: len(j.target.encode(code)), Stat: j.gitStat(ctx),
	}
	for _, edit := range udiff.Lines(j.target.text, code) {
		r.Added += countLines(edit.New)
		r.Removed += countLines(j.target.text[edit.Start:edit.End])
	}
	kept := declarations(j.name, code)
	r.Dropped = slices.DeleteFunc(declarations(j.name, j.target.text), func(name string) bool { return slices.Contains(kept, name) })
	return r
}

func (j *Job) gitStat(ctx context.Context) string {
	dir, name := filepath.Split(j.task.Target)
	args := git.Flags("--literal-pathspecs", "-c", "core.quotePath=false", "diff", "--stat=200", "--no-color", "--no-ext-diff", "--no-textconv", "--", name)
	command, err := j.config.Runner.Trusted(dir, append([]string{"git"}, args...)...)
	if err != nil {
		return ""
	}
	result, err := j.config.Runner.Run(ctx, command, runner.Options{Timeout: 10 * time.Second})
	if err != nil || result.Status != 0 {
		return ""
	}
	for line := range strings.Lines(string(result.Output)) {
		if strings.Contains(line, " | ") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// String is the receipt as the caller reads it.
func (r *Receipt) String() string {
	verb := "Updated"
	if r.Created {
		verb = "Created"
	} else if r.Added+r.Removed == 0 {
		verb = "The model changed nothing in"
	}
	text := fmt.Sprintf("%s %s: %s lines, %s bytes (+%d -%d).\n%s", verb, r.Name, txt.Count(r.Lines), txt.Count(r.Bytes), r.Added, r.Removed, r.Verdict)
	if len(r.Dropped) > 0 {
		text += "No longer declared: " + ends(strings.Join(r.Dropped, ", "), 300) + "\n"
	}
	if r.Undo != "" {
		text += "To undo: " + r.Undo + "\n"
	}
	if r.Stat == "" {
		return text + "git diff --stat: nothing to show\n"
	}
	return text + "git diff --stat: " + r.Stat + "\n"
}

// String lists what passed and each caveat, a line for each.
func (v Verdict) String() string {
	text := "Gates passed: " + strings.Join(v.Passed, ", ") + "\n"
	if len(v.Passed) == 0 {
		text = "Gates passed: none applied\n"
	}
	for _, caveat := range v.Caveats {
		text += "Note: " + caveat + "\n"
	}
	return text
}

// Untouched says that the target is as the job found it.
func (j *Job) Untouched() string {
	if j.target.exists {
		return j.name + " is unchanged."
	}
	return j.name + " was not created."
}

// Decision reports a run that ended with no file, for the caller to decide what happens next.
func (j *Job) Decision(o Outcome) string {
	question := "The model asks: " + strings.Join(strings.Fields(o.Question), " ")
	if o.Question == "" {
		question = "No draft passed " + o.Failure.Check + ". Will you try again with a narrower spec and the files it depends on, or write it yourself?"
	}
	text := fmt.Sprintf("decision_required: true\nquestion: %s\nattempts: %d; %s\n", question, o.Attempts, j.Untouched())
	if j.lastFault != nil {
		text += fmt.Sprintf("last errors, from %s:\n%s\n", j.lastFault.Check, strings.TrimSpace(j.lastFault.Detail))
		if j.lastFault.Check == lossCheck {
			text += lossAdvice + "\n"
		}
	}
	if o.Failure != nil && o.Failure != j.lastFault {
		text += "last reply thrown away: " + o.Failure.Detail + "\n"
	}
	// Command output had its guesses made when it was digested.
	return secrets.RedactLog(text, []excerpt.Span{{First: 1, Last: len(text)}})
}
