package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// oldestHost is the oldest Claude Code that is supported. Older ones do not tell a hook which
// process they are, so the rules on their command line cannot be obeyed.
const oldestHost = "2.1.283"

func checkHost(ctx context.Context, e subject) []Finding {
	const update = "run claude update"
	folders := []string{e.Getenv("PATH"), filepath.Join(settings.Home(e.Getenv), ".local", "bin"), filepath.Join(environ.ConfigDir(e.Getenv), "local")}
	path := proc.Find("claude", strings.Join(folders, string(os.PathListSeparator)))
	if path == "" {
		return []Finding{warning("claude is not on PATH, so its version is unknown", "make sure that it is "+oldestHost+" or later")}
	}
	cmd := exec.Command(path, "--version")
	cmd.Env = e.basicEnv()
	out, err := output(ctx, cmd)
	version, _, _ := strings.Cut(strings.TrimSpace(out), " ")
	switch {
	case err != nil || strings.Count(version, ".") < 2:
		return []Finding{failure(fmt.Sprintf("%s --version: %v", path, cmp.Or(err, errors.New("it printed no version"))), "reinstall Claude Code")}
	case txt.CompareVersions(version, oldestHost) < 0:
		return []Finding{failure(version+" is too old: Spillway needs "+oldestHost+" or later", update)}
	}
	return []Finding{good("%s at %s", version, path)}
}

func checkSettings(_ context.Context, e subject) []Finding {
	var findings []Finding
	if e.settings.Err != nil {
		for line := range strings.Lines(e.settings.Err.Error()) {
			findings = append(findings, failure(line, "correct the file, since until then the MCP tools refuse to work"))
		}
	}
	for _, err := range e.settings.Ignored {
		findings = append(findings, advised(Fail, err, ""))
	}
	if file := e.settings.HooksOff; file != "" {
		findings = append(findings, failure(file+" turns hooks off", "remove disableAllHooks or allowManagedHooksOnly from it"))
	}
	return orElse(findings, good("Claude Code can read its settings for %s", e.Project))
}

func checkConflicts(_ context.Context, e subject) []Finding {
	var findings []Finding
	for _, o := range e.settings.Overlaps(e.hooks, state.ReadNotes(e.policy.StateDir)) {
		if o.Hook.Narrow() {
			continue
		}
		findings = append(findings, warning(fmt.Sprintf("overlap: %s is left alone, because %s", o.Tool, o),
			"if that hook masks nothing, run spillway-hook install --allow-overlap"))
	}
	for _, hook := range e.hooks {
		if hook.Event != "PreToolUse" || hook.Async || hook.IsOurs() {
			continue
		}
		other := fmt.Sprintf("%s (in %s)", txt.OneLine(hook.Command, 80), hook.File)
		if hook.Covers("Bash") {
			findings = append(findings, warning("overlap: another PreToolUse hook covers Bash: "+other+
				". Spillway never undoes its rewrites, but a rewritten command that fails gets no digest",
				"nothing, if it only allows or denies; otherwise keep one of the two for builds and tests"))
		}
	}
	return orElse(findings, good("none conflicts with Spillway"))
}

func checkPolicy(_ context.Context, e subject) []Finding {
	var findings []Finding
	for _, problem := range e.policy.Problems {
		level := Fail
		if problem.Untrusted {
			level = Warn
		}
		findings = append(findings, Finding{Level: level, Text: problem.String(), Fix: "correct it, and run spillway-hook config check"})
	}
	if policy.Off(e.Getenv) {
		findings = append(findings, warning("SPILLWAY="+e.Getenv("SPILLWAY")+" turns the hooks off", "unset it"))
	}
	if e.policy.Paused != "" {
		return append(findings, warning("Spillway is paused for you in "+e.policy.Paused, "resume with spillway-hook on"))
	}
	for _, s := range e.policy.Settings() {
		if s.Value == "false" && (s.Key == "hooks.enabled" || s.Key == "bash.enabled" || s.Key == "read.enabled") {
			findings = append(findings, warning(s.Key+" is false in "+s.Origin, "if that is not what you want, set it to true there"))
		}
	}
	return orElse(findings, good("no mistakes"))
}
