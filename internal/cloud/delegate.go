package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/cloud/mirror"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/lock"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// A Task is work for agy on the user's code. Its paths are the user's own, in full, and have been
// checked against the workspace.
type Task struct {
	Workspace *workspace.Workspace
	Dir       string
	Prompt    string
	Tier      string   // or a model's slug; "" in a follow-up keeps the conversation's model
	Mode      agy.Mode // in any but Plan, a finished turn's changes are applied
	Focus     []string // files to read first
	Scope     Scope    // what to look at, or in an edit what to change; nil for everything
	// Conversation is the id of one to continue.
	Conversation string
	// Report is the file name of an HTML report to ask for and keep.
	Report string
	// Env, if set, replaces the environment of agy, for the sake of the commands that it may run.
	Env []string
	// Started, if set, is called when the task leaves the queue.
	Started func()
}

// An Answer is what came of a task. Its text names the user's paths, not the copy's.
type Answer struct {
	Reply
	Citations []Citation
	// Edit is what agy changed, in a mode that writes; nil for nothing. The user's files have those
	// changes only if Applied is set.
	Edit    *mirror.Edit
	Applied bool
	Scope   Scope  // the task's, or the one that a follow-up inherited
	Report  string // the path of the saved report
}

// A delegation is a task in progress.
type delegation struct {
	*Governor
	Task
	client agy.Client
	slot   lock.Slot
	copies copies
	notes  []string
	edit   *mirror.Edit
	saved  string // the report
}

// Delegate runs a task in private copies of the workspace. It returns an error unless agy gave a
// whole answer and any edit was applied; the Answer then holds whatever there is.
func (g *Governor) Delegate(ctx context.Context, task Task) (Answer, error) {
	client, err := g.Client()
	if err = cmp.Or(g.Permit(task), err); err != nil {
		return Answer{}, err
	}
	if task.Env != nil {
		client.Env = task.Env
	}
	wanted := lock.AnySlot
	if task.Conversation != "" {
		// Its slot has the folders that it remembers, and keeps two calls out of one conversation.
		wanted = g.conversation(task.Conversation).Seat
	}
	v := &delegation{Governor: g, Task: task, client: client}
	if v.slot, err = g.wait(ctx, wanted); err != nil {
		return Answer{}, err
	}
	defer v.slot.Release()
	if task.Started != nil {
		task.Started()
	}
	if v.copies, err = g.copiesFor(task.Workspace, v.slot); err != nil {
		return Answer{}, err
	}
	reply, err := v.converse(ctx)
	return v.conclude(reply, cmp.Or(err, ctx.Err()))
}

// Permit says why Delegate would refuse a task outright, or returns nil.
func (g *Governor) Permit(task Task) error {
	switch p := g.config.Policy; {
	case strings.TrimSpace(task.Prompt) == "":
		return errors.New("the prompt is empty; say what agy should do")
	case task.Report != "" && !agy.IsName(task.Report):
		return fmt.Errorf("%q cannot name a report; use letters, digits, dots and dashes", task.Report)
	case task.Mode != agy.SkipPermissions:
	case p.DenyShell:
		return errors.New("refused: the policy forbids agy a shell (cloud.deny_shell); ask for the edit alone, then run the commands yourself")
	case !p.AllowShell:
		return errors.New("refused: a shell for agy needs cloud.allow_shell = true in the user's own spillway.toml " +
			"(or AGY_ALLOW_SKIP_PERMISSIONS=1); ask for the edit alone, then run the commands yourself")
	}
	_, err := g.Client()
	return cmp.Or(err, agy.CheckPrompt(task.Prompt))
}

// turn is one call within a delegation. Each model that it tries finds a copy as fresh as the first did.
func (v *delegation) turn(ctx context.Context, c call, mode agy.Mode, conversation string, prompt func() string) (Reply, error) {
	c.client = v.client
	c.try = func(slug string) (agy.Result, error) {
		defer v.copies.reset()
		notes, err := v.copies.sync(ctx, v.Dir, v.named())
		if v.note(notes...); err != nil {
			return agy.Result{}, err
		}
		dir := v.copies.inCopy(v.Dir)
		if err := os.MkdirAll(dir, 0o700); err != nil { // all of it may have been left out
			return agy.Result{}, err
		}
		result := v.client.In(dir, v.copies.store).Run(ctx, agy.Turn{
			Prompt: prompt(), Model: slug, Mode: mode, Dir: dir, Folders: v.copies.roots(), Conversation: conversation,
			Timeout: v.config.Policy.RunTimeout,
		})
		return result, v.inspect(context.WithoutCancel(ctx), mode, result)
	}
	return v.dispatch(ctx, c)
}

// named lists the files that the task names, which agy gets even if git ignores them.
func (v *delegation) named() []string {
	paths := slices.Concat(v.Focus, v.Scope)
	for _, word := range pathPattern().FindAllString(v.Prompt, maxCitations*10) {
		if word, _, _ = strings.Cut(word, ":"); filepath.Ext(strings.TrimRight(word, ".")) != "" {
			if path, err := v.Workspace.Readable(v.Dir, strings.TrimRight(word, ".")); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Lstat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}

// inspect looks at what a run did, while its copies are as it left them.
func (v *delegation) inspect(ctx context.Context, mode agy.Mode, result agy.Result) error {
	if result.Unguarded && mode != agy.SkipPermissions {
		v.note("agy's own settings approve every tool (always-proceed), so nothing but its prompt kept it inside its copy")
	}
	for _, path := range result.Writes {
		inside := func(dir string) bool { return disk.Within(dir, filepath.Clean(path)) }
		if slices.ContainsFunc(v.Workspace.Folders(), inside) && !inside(v.copies.store) {
			v.note("agy went outside its copy and wrote to " + path + "; check that file, which Spillway cannot restore")
		}
	}
	if mode != agy.Plan {
		return v.capture(ctx)
	}
	report := v.keepReport()
	var written []string
	for _, m := range v.copies.mirrors {
		changes, _ := m.Changes() // a copy that cannot be read is thrown away all the same
		for _, path := range changes {
			if path != report {
				written = append(written, v.Workspace.Name(path))
			}
		}
	}
	if len(written) > 0 {
		v.note(fmt.Sprintf("agy changed %s in its private copy; that was discarded, whatever the answer says", txt.Some(written)))
	}
	return nil
}

func (v *delegation) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(v.notes, note) {
			v.notes = append(v.notes, note)
		}
	}
}

func (v *delegation) conclude(reply Reply, err error) (Answer, error) {
	if reply.Outcome != agy.Success && reply.Message != "" && (err == nil || reply.Outcome == agy.Cancelled) {
		err = errors.New(reply.Message)
	}
	if len(reply.Denied) > 0 {
		v.note("agy was denied these actions, so its work may be incomplete: " + strings.Join(reply.Denied, ", "))
	}
	answer := Answer{Reply: reply, Edit: v.edit, Scope: v.Scope, Report: v.saved}
	if err == nil && v.edit != nil {
		err = v.edit.Apply()
		answer.Applied = err == nil
		if conflict := new(mirror.ConflictError); errors.As(err, &conflict) {
			err = fmt.Errorf("%s changed while agy worked, and was left as it is; ask again, so that agy starts from the present files", txt.Some(v.names(conflict.Paths)))
		}
	}
	if err == nil {
		if answer.Citations = v.citations(reply.Text); v.Report != "" && v.saved == "" {
			v.note("agy wrote no HTML report")
		}
	}
	answer.Text, answer.Notes = v.copies.toUser(reply.Text), slices.Concat(reply.Notes, v.notes)
	return answer, err
}

func (v *delegation) names(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = v.Workspace.Name(path)
	}
	return names
}
