package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
)

func checkHooks(ctx context.Context, e subject) []Finding {
	var findings []Finding
	for _, hooks := range e.oursByFile() {
		findings = append(findings, e.checkRegistration(ctx, hooks))
	}
	if len(findings) > 1 {
		findings = append(findings, info("registered in %d places, but acts once on each call", len(findings)))
	}
	return orElse(findings, failure("Spillway's hooks are not registered for this project", repairFix))
}

func (e subject) oursByFile() [][]settings.Hook {
	var files [][]settings.Hook
	for _, hook := range e.hooks {
		if !hook.IsOurs() {
			continue
		}
		if len(files) == 0 || files[len(files)-1][0].File != hook.File {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], hook)
	}
	return files
}

// checkRegistration checks the hooks of one file.
func (e subject) checkRegistration(ctx context.Context, hooks []settings.Hook) Finding {
	where, fix := hooks[0].File, repairFix
	if hooks[0].Plugin != "" {
		where, fix = "the plugin "+hooks[0].Plugin, "put spillway-hook on PATH, and update the plugin to the same version"
	} else if !slices.Contains(install.Scopes(), hooks[0].Scope) {
		fix = "ask whoever manages that file"
	}
	gaps := install.Gaps(hooks)
	if needed := slices.DeleteFunc(slices.Clone(gaps), func(gap string) bool { return strings.HasSuffix(gap, settings.PowerShell) }); len(needed) > 0 {
		return failure(where+" has no hook for "+strings.Join(needed, ", "), fix)
	}
	for _, hook := range hooks {
		if problem := e.vet(hook); problem != "" {
			return failure(fmt.Sprintf("the %s hook in %s %s", hook.Event, where, problem), fix)
		}
	}
	s, err := e.newScratch()
	if err != nil {
		return unwritable("a folder in which to try the hooks", err)
	}
	defer s.remove()
	t, err := e.newTrial(s, hooks)
	if err != nil {
		return advised(Fail, err, "")
	}
	done, err := t.run(ctx)
	if err != nil {
		return failure(fmt.Sprintf("%s: %v", where, err), fix)
	}
	if len(gaps) > 0 {
		return warning(where+" has no hook for PowerShell, so that tool's output is not shortened", fix)
	}
	if settings.AfterCompaction(e.hooks) < settings.RecordEntries {
		return warning(where+" has one SessionStart hook, so the record after a compaction has half the room", fix)
	}
	return good("ran the lines in %s: %s", where, done)
}

// vet says why a hook cannot or must not be run, or returns "". A project's files may come from a
// stranger, so only a line that install could have written is run from those.
func (e subject) vet(hook settings.Hook) string {
	program, exact := install.ProgramOf(hook)
	fromProject := hook.Scope == settings.Project || hook.Scope == settings.Local
	switch path := e.find(program); {
	case !exact && fromProject && hook.Command != "spillway-hook":
		return "is not as this version writes it, and was not run"
	case !exact:
		return ""
	case path == "" && e.find("spillway-hook") == "":
		return fmt.Sprintf("runs %s, which is missing, not executable or not on PATH", program)
	case path != "" && fromProject && !e.mayRun(path):
		return fmt.Sprintf("names a program inside the project, %s, and was not run", path)
	}
	return ""
}
