package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/local/runner"
	"github.com/spillway-hook/spillway/internal/workspace"
)

type configureArgs struct {
	AddDirs           []string       `json:"add_dirs" max:"50" doc:"Further folders of work that the tools may use. Home, hidden and system folders are refused."`
	RemoveDirs        []string       `json:"remove_dirs" doc:"Added folders to forget."`
	ExtraPathEntries  []string       `json:"extra_path_entries" max:"50" doc:"Folders to put on the PATH of commands."`
	RemovePathEntries []string       `json:"remove_path_entries" doc:"PATH entries to forget."`
	EnvOverrides      variables      `json:"env_overrides" doc:"Variables for commands; null removes one. Those that load other code are refused."`
	PythonInterpreter *string        `json:"python_interpreter" doc:"The path of the program that python stands for; empty removes it."`
	VSCodeSettings    editorSettings `json:"vscode_settings" doc:"Settings to merge into .vscode/settings.json; null removes one. Those that name a program are refused."`
	OpenIDEWindow     bool           `json:"open_ide_window" doc:"Open the workspace in the editor, and attach it."`
	AttachIDE         *bool          `json:"attach_ide" doc:"Whether tools open things in the editor. At first false."`
	FollowFiles       *bool          `json:"follow_files" doc:"When attached, open cited lines. At first true."`
	VisualReviewGate  *bool          `json:"visual_review_gate" doc:"When attached, open the diffs of edits. At first true."`
	Cwd               string         `json:"cwd" doc:"The folder to look at, and from which paths count. Default: the workspace's root."`
}

// variables maps a name to its value, or to nil for one that is to go.
type variables map[string]*string

func (variables) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Types: []string{"string", "null"}}}
}

func configureTool() tool {
	return define(spec{
		name: "agy_configure_workspace", title: "Configure the workspace",
		description: "Detect the project's toolchains, and store for later calls its added folders, PATH entries, variables and " +
			"editor switches. An omitted argument keeps its stored value, and with none it only reports. Values are never shown.",
		destructive: true, idempotent: true,
	}, runConfigure)
}

// runConfigure checks every argument before it changes anything.
func runConfigure(ctx context.Context, c *call, args configureArgs) (string, error) {
	dir, err := c.workspace.Dir(args.Cwd)
	if err != nil {
		return "", err
	}
	preview := cloneStored(c.workspace.Stored)
	err = args.apply(c.workspace, dir, &preview)
	edited, editErr := c.editSettings(dir, args, preview.Python)
	if err = errors.Join(err, editErr); err != nil {
		return "", fmt.Errorf("refused, and nothing was changed:\n%w", err)
	}
	args.OpenIDEWindow = args.OpenIDEWindow && c.openWindow(dir, preview.Dirs)
	if args.stores() {
		before := c.workspace.Stored.Dirs
		if err := c.workspace.Update(ctx, func(s *workspace.Stored) error { return args.apply(c.workspace, dir, s) }); err != nil {
			return "", err
		}
		for _, added := range c.workspace.Stored.Dirs {
			if !slices.Contains(before, added) {
				c.notice("The tools may now read and change %s, in this and later conversations. Tell the user.", added)
			}
		}
	}
	report := c.describeToolchains(dir) + c.describeWorkspace()
	if edited != nil && edited.Changed() {
		if err := edited.Save(0o644); err != nil {
			return report, fmt.Errorf("the editor's settings were not changed: %w", err)
		}
		report += "updated: " + c.workspace.Name(edited.Path) + "\n"
	}
	return report, nil
}

func cloneStored(s workspace.Stored) workspace.Stored {
	s.Dirs, s.Path, s.Env = slices.Clone(s.Dirs), slices.Clone(s.Path), maps.Clone(s.Env)
	return s
}

func (a configureArgs) stores() bool {
	return len(a.AddDirs)+len(a.RemoveDirs)+len(a.ExtraPathEntries)+len(a.RemovePathEntries)+len(a.EnvOverrides) > 0 ||
		a.PythonInterpreter != nil || a.OpenIDEWindow || cmp.Or(a.AttachIDE, a.FollowFiles, a.VisualReviewGate) != nil
}

// apply changes s, and returns every reason why it should not be stored.
func (a configureArgs) apply(w *workspace.Workspace, dir string, s *workspace.Stored) error {
	var problems []error
	report := func(argument string, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", argument, err))
		}
	}
	report("remove_dirs", removeEntries(w, dir, &s.Dirs, a.RemoveDirs))
	report("add_dirs", addEntries(dir, &s.Dirs, a.AddDirs, w.AddableFolder))
	report("remove_path_entries", removeEntries(w, dir, &s.Path, a.RemovePathEntries))
	report("extra_path_entries", addEntries(dir, &s.Path, a.ExtraPathEntries, w.PathEntry))
	for _, name := range slices.Sorted(maps.Keys(a.EnvOverrides)) {
		report("env_overrides", setVariable(s, name, a.EnvOverrides[name]))
	}
	if a.PythonInterpreter != nil {
		var err error
		if s.Python = ""; *a.PythonInterpreter != "" {
			s.Python, err = w.Interpreter(dir, *a.PythonInterpreter)
		}
		report("python_interpreter", err)
	}
	s.Attached = *cmp.Or(a.AttachIDE, &s.Attached) || a.OpenIDEWindow
	s.FollowFiles = *cmp.Or(a.FollowFiles, &s.FollowFiles)
	s.ReviewDiffs = *cmp.Or(a.VisualReviewGate, &s.ReviewDiffs)
	return errors.Join(problems...)
}

func addEntries(dir string, list *[]string, paths []string, check func(dir, path string) (string, error)) error {
	var problems []error
	for _, path := range paths {
		entry, err := check(dir, path)
		if problems = append(problems, err); err == nil && !slices.Contains(*list, entry) {
			*list = append(*list, entry)
		}
	}
	return errors.Join(problems...)
}

// removeEntries accepts an entry as it was reported or as it was given, even if it is gone.
func removeEntries(w *workspace.Workspace, dir string, list *[]string, paths []string) error {
	for _, path := range paths {
		given := w.Absolute(dir, path)
		resolved, err := disk.Resolve("", given)
		if err != nil {
			return err
		}
		*list = slices.DeleteFunc(*list, func(entry string) bool {
			return entry == path || entry == resolved || w.Absolute(w.Root, entry) == given
		})
	}
	return nil
}

func setVariable(s *workspace.Stored, name string, value *string) error {
	if value == nil {
		delete(s.Env, name)
		return nil
	}
	if err := runner.CheckVariable(name); err != nil {
		return err
	}
	if strings.ContainsRune(*value, 0) {
		return fmt.Errorf("the value of %s holds a NUL character", name)
	}
	if s.Env == nil {
		s.Env = map[string]string{}
	}
	s.Env[name] = *value
	return nil
}

func (c *call) describeToolchains(dir string) string {
	var found []string
	for _, t := range c.runner().Toolchains(dir) {
		where := "not installed"
		if t.Program != "" {
			where = c.workspace.Name(t.Program)
		}
		found = append(found, fmt.Sprintf("%s (%s; %s)", t.Name, t.Marker, where))
	}
	return "toolchains: " + cmp.Or(strings.Join(found, ", "), "none found") + "\n"
}

// describeWorkspace reports what is stored, with the names of variables but never their values.
func (c *call) describeWorkspace() string {
	var text strings.Builder
	line := func(label string, values ...string) {
		if joined := strings.Join(values, ", "); joined != "" {
			text.WriteString(label + ": " + joined + "\n")
		}
	}
	stored := c.workspace.Stored
	line("added folders", stored.Dirs...)
	line("folders from Claude Code's settings", c.workspace.Host.AdditionalDirs...)
	line("PATH entries", stored.Path...)
	line("variables", slices.Sorted(maps.Keys(stored.Env))...)
	line("python", stored.Python)
	line("editor", fmt.Sprintf("attach_ide %t, follow_files %t, visual_review_gate %t", stored.Attached, stored.FollowFiles, stored.ReviewDiffs))
	return text.String()
}
