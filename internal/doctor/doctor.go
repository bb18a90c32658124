// Package doctor checks each layer of Spillway by running it, and says how to mend what fails.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/hint"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// A Level says how much a finding matters.
type Level string

// Only Fail makes a report unhealthy.
const (
	OK   Level = "ok"
	Info Level = "info" // an optional part is absent or unused
	Warn Level = "warn" // Spillway works, but does less than it could
	Fail Level = "FAIL"
)

// repairFix is the fix of the findings that [install.Repair] mends.
const repairFix = "run spillway-hook doctor --fix"

// A Finding is the result of one check.
type Finding struct {
	Layer string
	Level Level
	Text  string
	Fix   string // set for each Warn and Fail
}

// A Report is the findings, layer by layer.
type Report []Finding

// A subject is what the checks look at.
type subject struct {
	install.Env
	now      time.Time
	policy   policy.Loaded
	settings settings.Settings
	hooks    []settings.Hook // everyone's, those of plugins included
}

// A layer is a named check.
type layer struct {
	name  string
	check func(context.Context, subject) []Finding
}

// installationLayers checks Claude Code, with any more layers first, and then the other hosts. It
// leaves Claude Code out for a user who has registered only those.
func installationLayers(env install.Env, more ...layer) []layer {
	if servesOnlyOthers(env) {
		return hostLayers(env)
	}
	claude := []layer{{"settings", checkSettings}, {"hooks", checkHooks}, {"other hooks", checkConflicts}, {"MCP server", checkServers}}
	return slices.Concat(more, claude, hostLayers(env))
}

// Examine checks everything. It changes no registration, but undoes what [Recover] does.
func Examine(ctx context.Context, env install.Env, now time.Time) Report {
	return run(ctx, env, now, slices.Concat(installationLayers(env, layer{"Claude Code", checkHost}), []layer{
		{"policy", checkPolicy}, {"budget", checkBudget}, {"folders", checkFolders}, {"exit trap", checkTrap}, {"hook errors", checkFaults},
		{"GPU", checkGPU}, {"agy", checkAgy}, {"recovery", checkInterrupted},
	}))
}

// Installation checks only the registration.
func Installation(ctx context.Context, env install.Env) Report {
	return run(ctx, env, time.Time{}, installationLayers(env))
}

// run does the checks side by side, since some wait for a server.
func run(ctx context.Context, env install.Env, now time.Time, layers []layer) Report {
	e := subject{Env: env, now: now, settings: settings.Load(env.Getenv, env.Project)}
	e.policy = policy.Load(policy.Source{Getenv: env.Getenv, Project: env.Project})
	e.hooks = e.settings.AllHooks()
	results := make([]Report, len(layers))
	var checks sync.WaitGroup
	for i, l := range layers {
		checks.Go(func() {
			defer func() { // the MCP server runs these too
				if fault := recover(); fault != nil {
					results[i] = Report{{l.name, Fail, fmt.Sprintf("this check met a bug in Spillway (%v)", fault), "report it"}}
				}
			}()
			for _, f := range l.check(ctx, e) {
				f.Layer = l.name
				results[i] = append(results[i], f)
			}
		})
	}
	checks.Wait()
	return slices.Concat(results...)
}

// Sync repairs the registration if a check calls for it, and says what it changed. With checkOnly
// it says what it would change. It shows no file's content.
func Sync(ctx context.Context, env install.Env, checkOnly bool) (string, error) {
	if !slices.ContainsFunc(Installation(ctx, env), func(f Finding) bool { return f.Fix == repairFix }) {
		return "There is nothing in the registration that can be repaired automatically.\n", nil
	}
	plan, err := install.Repair(env)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	if checkOnly {
		fmt.Fprintln(&text, "A repair would change:", txt.Printable(strings.Join(plan.Files(), ", ")))
	} else if err = plan.Apply(&text); err == nil && !plan.Empty() {
		fmt.Fprintln(&text, "Start a new Claude Code conversation for this to take effect.")
	}
	plan.WriteNotes(&text)
	return text.String(), err
}

// OK reports whether nothing failed.
func (r Report) OK() bool { return r.count(Fail) == 0 }

func (r Report) count(level Level) int {
	return len(slices.DeleteFunc(slices.Clone(r), func(f Finding) bool { return f.Level != level }))
}

// Text is the report with no colour.
func (r Report) Text() string { return r.Render(false) }

// Render gives a line to each finding and to each fix, and then the verdict.
func (r Report) Render(colour bool) string {
	var text strings.Builder
	for _, f := range r {
		mark := fmt.Sprintf("%-4s", f.Level)
		if code := map[Level]int{OK: 32, Warn: 33, Fail: 31}[f.Level]; colour && code != 0 {
			mark = fmt.Sprintf("\x1b[%dm%s\x1b[0m", code, mark)
		}
		const widest = 600
		fmt.Fprintf(&text, "%s  %-11s  %s\n", mark, f.Layer, txt.OneLine(f.Text, widest))
		if f.Fix != "" {
			fmt.Fprintf(&text, "%19sfix: %s\n", "", txt.OneLine(f.Fix, widest))
		}
	}
	fmt.Fprintf(&text, "\n%s, %s.\n", txt.Plural(r.count(Fail), "problem"), txt.Plural(r.count(Warn), "warning"))
	return text.String()
}

func good(format string, args ...any) Finding {
	return Finding{Level: OK, Text: fmt.Sprintf(format, args...)}
}

func info(format string, args ...any) Finding {
	return Finding{Level: Info, Text: fmt.Sprintf(format, args...)}
}

func warning(text, fix string) Finding { return Finding{Level: Warn, Text: text, Fix: fix} }

func failure(text, fix string) Finding { return Finding{Level: Fail, Text: text, Fix: fix} }

// advised is the finding of an error, with its own next step if it has one and otherwise the given one.
func advised(level Level, err error, fix string) Finding {
	cause, own := hint.Split(err)
	return Finding{Level: level, Text: cause, Fix: cmp.Or(own, fix)}
}

// orElse returns the findings, or the given one if there are none.
func orElse(findings []Finding, healthy Finding) []Finding {
	if len(findings) == 0 {
		return []Finding{healthy}
	}
	return findings
}
