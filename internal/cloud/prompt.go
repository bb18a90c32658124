package cloud

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/txt"
)

// maxListing is the most bytes of file names in a prompt. agy has no tool that lists a folder.
const maxListing = 12_000

const (
	summaryPrompt = "Summarise this conversation for a colleague who will carry it on without seeing it: the files involved, " +
		"what was found, the decisions made and the open tasks. Use no tools, change nothing, and stay under 1,500 words."
	maxSummary = 20_000
)

// brief wraps the caller's prompt. It begins with fixed text, so that agy never takes a leading
// slash for a command. A new conversation also gets a list of files.
func (v *delegation) brief(summary string, isNew bool) string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	line("You are working for another coding agent, in %s. Stay inside %s.", v.Dir, strings.Join(v.Workspace.Folders(), " and "))
	line("Secret files and those that git ignores are absent. Files may have changed since any earlier turn, " +
		"and the edits of an unfinished turn are gone: read a file again before you rely on it.")
	switch {
	case v.Mode == agy.Plan:
		line("Only read. Answer now, briefly, instead of making a plan, and cite each claim as path:line.")
		if v.Scope != nil {
			line("Look only at: %s", strings.Join(v.Scope, ", "))
		}
	case v.Scope != nil:
		line("Make the change, in these files only: %s\nThen say briefly what you changed.", strings.Join(v.Scope, ", "))
	default:
		line("Make the change and no other. Then say briefly what you changed.")
	}
	gitLines := slices.DeleteFunc(agy.AllowedGitLines(settings.Home(v.config.Getenv)), func(line string) bool {
		return v.Workspace.CheckCommand(strings.Fields(line)) != nil
	})
	switch {
	case v.Mode == agy.SkipPermissions:
		line("You may run commands, but do not commit: only changes to files are kept.")
	case len(gitLines) > 0:
		line("You may run these exact commands, one to a call: %s. Any other ends your turn.", strings.Join(gitLines, "; "))
	default:
		line("Run no commands: trying one ends your turn.")
	}
	if v.Focus != nil {
		line("Start from: %s", strings.Join(v.Focus, ", "))
	}
	if v.Report != "" {
		line("As the one exception, also write your findings as a self-contained page to %s", v.reportPath())
	}
	if summary != "" {
		line("\nThis carries on an earlier conversation, summarised here:\n%s", txt.Prefix(summary, maxSummary))
	}
	head, task := v.copies.toCopy(b.String()), "\nThe task:\n"+v.copies.toCopy(v.Prompt)
	if isNew && len(head)+maxListing+len(task) < agy.MaxPrompt-1000 {
		head += v.listing()
	}
	return head + task
}

// listing names the files in the task's folder, or in its scope, the shallowest first.
func (v *delegation) listing() string {
	byDepth, total := map[int][]string{}, 0
	for _, m := range v.copies.mirrors {
		below, err := filepath.Rel(m.Source, v.Dir)
		if err != nil || !disk.Within(m.Source, v.Dir) {
			continue
		}
		prefix := strings.TrimPrefix(filepath.ToSlash(below)+"/", "./")
		for name := range m.Files {
			name, inside := strings.CutPrefix(name, prefix)
			if inside && (v.Mode != agy.Plan || v.Scope == nil || v.Scope.Covers(filepath.Join(v.Dir, name))) {
				depth := strings.Count(name, "/")
				byDepth[depth], total = append(byDepth[depth], name), total+1
			}
		}
	}
	if total == 0 && v.Mode == agy.Plan {
		v.note("agy's copy has no files there: they are missing, ignored by git, secret or denied; an ignored file is copied if you name it")
	}
	var b strings.Builder
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		slices.Sort(byDepth[depth])
		for _, name := range byDepth[depth] {
			if b.Len()+len(name) > maxListing {
				return fmt.Sprintf("\nFiles:\n%s(and %d more)\n", &b, total)
			}
			b.WriteString(name + "\n")
			total--
		}
	}
	return "\nFiles:\n" + b.String()
}
