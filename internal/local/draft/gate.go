package draft

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/local/runner"
)

// A Verdict is what the gates made of one draft.
type Verdict struct {
	Passed  []string
	Caveats []string // what was not checked, or not confined, and why
	Failure *Failure // the first gate that failed; later ones were not tried
}

// judge puts a draft through the gates.
func (j *Job) judge(ctx context.Context, code string) (Verdict, error) {
	g := &gates{trial: trial{j, code}}
	for _, gate := range []func(context.Context) error{g.language, g.contract, g.loss, g.test} {
		if err := gate(ctx); err != nil || g.Failure != nil {
			g.outdate()
			return g.Verdict, err
		}
	}
	return g.Verdict, nil
}

// gates gathers a Verdict. Its methods return an error only when the job cannot go on.
type gates struct {
	trial
	Verdict
	built bool // a command may have built something from the draft
}

func (g *gates) fail(check, detail string) { g.Failure = &Failure{check, detail} }

func (g *gates) caveat(format string, args ...any) {
	g.Caveats = append(g.Caveats, fmt.Sprintf(format, args...))
}

// outdate marks the target as newer than anything built from a failed draft, for make and cargo
// would take that for a fresh build of the target.
func (g *gates) outdate() {
	if g.built && g.code != g.target.text && !checkerOf(g.name).ignoresTimes && holds(g.task.Target, true, g.target.data) {
		_ = os.Chtimes(g.task.Target, time.Time{}, time.Now()) // at worst the next build is stale
	}
}

// language runs the language's own checker. Where none can judge, the brackets must at least pair.
func (g *gates) language(ctx context.Context) error {
	if check := checkerOf(g.name).check; check != nil {
		if err := check(g, ctx); err != nil {
			return err
		}
	} else {
		g.caveat("no checker is known for this kind of file")
	}
	if g.Failure != nil || len(g.Passed) > 0 || outline.Classify(g.name, []byte(g.code)) != outline.Code {
		return nil
	}
	switch o := outline.File(g.name, []byte(g.code)); {
	case o.Language == "" || o.TooDense:
	case o.Balanced:
		g.Passed = append(g.Passed, "balanced brackets")
	case g.target.text == "" || outline.File(g.name, []byte(g.target.text)).Balanced:
		g.fail("the bracket check", "a bracket, block, string or comment is not closed, or is closed twice")
	}
	return nil
}

func (g *gates) contract(context.Context) error {
	if breaches := g.task.Contract.Check(File{g.name, g.code}); len(breaches) > 0 {
		g.fail("the contract", strings.Join(breaches, "\n"))
	} else if g.task.Contract.Len() > 0 {
		g.Passed = append(g.Passed, "contract")
	}
	return nil
}

func (g *gates) test(ctx context.Context) error {
	if g.task.Test == nil {
		return nil
	}
	command := *g.task.Test
	g.built = true
	result, err := g.run(ctx, command, nil)
	if err != nil {
		return err
	}
	g.noteUnconfined(command.Line, result)
	g.settle(ctx, command.Line, attempt{command, result})
	return nil
}

// noteUnconfined is for a command that runs the project's own code.
func (g *gates) noteUnconfined(check string, result runner.Result) {
	if !result.Confined {
		g.caveat("%s ran unconfined, as bubblewrap is not available", check)
	}
}

// An attempt is a command that ran.
type attempt struct {
	command runner.Command
	runner.Result
}

func (g *gates) settle(ctx context.Context, check string, a attempt) {
	if a.Status == 0 {
		g.Passed = append(g.Passed, check)
		return
	}
	detail := strings.TrimSpace(g.config.Digest(ctx, a.command, a.Result))
	if a.TimedOut {
		detail = fmt.Sprintf("it did not finish in %s\n%s", gateTimeout, detail)
	} else if detail == "" {
		detail = fmt.Sprintf("exit code %d", a.Status)
	}
	g.fail(check, detail)
}

// errUnchecked means that a checker could not run, and that a caveat says why.
var errUnchecked = errors.New("not checked")

// start runs the first of some programs that is installed. With stdin, the draft is given there,
// and is not at the target's path.
func (g *gates) start(ctx context.Context, dir, programs string, stdin []byte, args ...string) (attempt, error) {
	names := strings.Fields(programs)
	for _, name := range names {
		command, err := g.config.Runner.Trusted(dir, append([]string{name}, args...)...)
		if errors.Is(err, runner.ErrNotFound) {
			continue
		}
		var result runner.Result
		if err == nil {
			result, err = g.run(ctx, command, stdin)
		}
		switch {
		case errors.Is(err, runner.ErrRefused):
			g.caveat("%s was %v", name, err)
			return attempt{}, errUnchecked
		case result.TimedOut:
			g.caveat("%s did not finish in %s", name, gateTimeout)
			return attempt{}, errUnchecked
		}
		return attempt{command, result}, err
	}
	g.caveat("%s is not installed", names[0])
	return attempt{}, errUnchecked
}

// conclude settles a checker's attempt. A checker that fails without a word on the target, and in
// the same way without the draft, is about something else: a fault elsewhere, or its own set-up.
func (g *gates) conclude(ctx context.Context, check string, a attempt, err error) error {
	if errors.Is(err, errUnchecked) {
		return nil
	}
	if err != nil {
		return err
	}
	if output := string(a.Output); a.Status != 0 && !mentions(output, g.task.Target) {
		before, err := g.runAsIs(ctx, a.command)
		if err != nil {
			return err
		}
		if before.Status != 0 && !hasNewLines(output, string(before.Output)) {
			g.caveat("%s could not judge, as it fails in the same way without the draft: %s", check, firstError(g.config.Digest(ctx, a.command, a.Result)))
			return nil
		}
	}
	g.settle(ctx, check, a)
	return nil
}

// mentions reports whether output names a file, and not just a namesake in another folder.
func mentions(output, path string) bool {
	path, output = filepath.ToSlash(path), strings.ReplaceAll(output, `\`, "/")
	base := filepath.Base(path)
	pieces := strings.Split(output, base)
	return slices.ContainsFunc(pieces[:len(pieces)-1], func(before string) bool {
		folders := before[strings.LastIndexAny(before, " \t\n\"'`(")+1:]
		return strings.HasSuffix(path, strings.TrimLeft(folders, "./")+base)
	})
}

// hasNewLines leaves out the progress that a first run prints and a second does not.
func hasNewLines(output, before string) bool {
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, " ") && !strings.Contains(before, strings.TrimSpace(line)) {
			return true
		}
	}
	return false
}

func firstError(output string) string {
	for line := range strings.Lines(output) {
		if strings.Contains(line, ":") && !strings.ContainsAny(line[:1], "#[ ") {
			return ends(line, 200)
		}
	}
	return ends(output, 200)
}
