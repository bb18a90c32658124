package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/local/draft"
	"github.com/spillway-hook/spillway/internal/local/gpu"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/state"
)

// cloudRepairs is few because each attempt spends quota.
const cloudRepairs = 1

// gateArgs are what every tool that writes a file with a model takes.
type gateArgs struct {
	ReferenceFiles []string    `json:"reference_files" max:"20" doc:"Files that the model must see, such as the types it uses."`
	Contract       contractArg `json:"contract"`
	TestCommand    string      `json:"test_command" max:"8000" doc:"An allow-listed test command that must pass with the new file."`
	Cwd            string      `json:"cwd" doc:"The folder that paths start from and the test runs in. Default: the workspace's root."`
}

type draftArgs struct {
	TargetFile string `json:"target_file" required:"true" doc:"The file to create, or to rewrite whole."`
	Spec       string `json:"spec" required:"true" doc:"What it must do: names, signatures, edge cases, and anything to remove. The model knows nothing else."`
	gateArgs
}

// A contractArg is an object, or a string that holds one or names a file that does.
type contractArg struct{ json.RawMessage }

func (contractArg) schema() *jsonschema.Schema {
	return &jsonschema.Schema{
		Types: []string{"object", "string"},
		Description: "JSON, or a JSON file's path, with lists under required_symbols, forbidden_symbols, required_fields (Type.field), " +
			"forbidden_fields and forbidden_patterns. Matched outside comments and strings.",
	}
}

func (c *call) contract(dir string, arg contractArg) (draft.Contract, error) {
	var text string
	if json.Unmarshal(arg.RawMessage, &text) != nil {
		text = string(arg.RawMessage)
	}
	if text = strings.TrimSpace(text); text != "" && !strings.ContainsAny(text[:1], "{[") {
		file, err := c.textFile(dir, text)
		if err != nil {
			return draft.Contract{}, fmt.Errorf("contract: %w", err)
		}
		return draft.ParseContract([]byte(file.Text))
	}
	return draft.ParseContract([]byte(cmp.Or(text, "{}")))
}

func (c *call) textFile(dir, name string) (draft.File, error) {
	path, err := c.workspace.Readable(dir, name)
	if err != nil {
		return draft.File{}, err
	}
	file := draft.File{Name: c.workspace.Name(path)}
	if file.Text, err = draft.ReadText(path); err != nil {
		return draft.File{}, fmt.Errorf("%s %w", file.Name, err)
	}
	return file, nil
}

func draftTools() []tool {
	return []tool{define(spec{
		name: "local_draft_leaf_code", title: "Draft one file on the local model",
		description: "Have the local model write one small, self-contained file (best under 40 lines) from a spec. It is written only if it " +
			"passes the language's checker, the contract and test_command, after a few self-repairs; you get a receipt, not the code. " +
			"On decision_required: true the target is unchanged: answer the question in a new spec, or write the file yourself.",
		destructive: true, openWorld: true,
	}, runDraft)}
}

func runDraft(ctx context.Context, c *call, args draftArgs) (string, error) {
	if strings.TrimSpace(args.Spec) == "" {
		return "", errors.New("spec is blank; say what the file must do")
	}
	job, err := c.beginJob(ctx, args.TargetFile, args.Spec, args.gateArgs)
	if err != nil {
		return "", err
	}
	outcome, err := job.Run(ctx, c.localModel, c.policy.MCP.MaxRepairs)
	_, modelFailed := errors.AsType[*draft.ModelError](err)
	if ctx.Err() == nil && (modelFailed || err == nil && outcome.Receipt == nil && outcome.Question == "") {
		outcome, err = c.spillJob(ctx, job, outcome, err)
	}
	return c.finishJob(job, outcome, err)
}

// beginJob checks every argument before a model is asked for anything.
func (c *call) beginJob(ctx context.Context, target, spec string, args gateArgs) (*draft.Job, error) {
	dir, err := c.workspace.Dir(args.Cwd)
	if err != nil {
		return nil, fmt.Errorf("cwd: %w", err)
	}
	task := draft.Task{Spec: spec}
	if task.Target, err = c.workspace.Writable(dir, target); err != nil {
		return nil, fmt.Errorf("target_file: %w", err)
	}
	if os.IsPathSeparator(target[len(target)-1]) {
		return nil, fmt.Errorf("target_file: %s names a folder; name a file", target)
	}
	if c.seenInPart(task.Target) {
		return nil, fmt.Errorf("target_file: you have seen only part of %s, and a draft would replace all of it; "+
			"change it with Edit, or first Read it again with no offset or limit", c.workspace.Name(task.Target))
	}
	if task.Contract, err = c.contract(dir, args.Contract); err != nil {
		return nil, err
	}
	if strings.TrimSpace(args.TestCommand) != "" {
		command, err := c.runner().Allow(dir, args.TestCommand)
		if err != nil {
			return nil, fmt.Errorf("test_command: %w", err)
		}
		task.Test = &command
	}
	for _, name := range args.ReferenceFiles {
		if file, err := c.textFile(dir, name); err != nil {
			c.notice("A reference was left out: %v", err)
		} else if file.Name != c.workspace.Name(task.Target) {
			task.References = append(task.References, file)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return draft.Begin(ctx, draft.Config{Runner: c.runner(), StateDir: c.policy.StateDir, Digest: c.draftDigest, Self: self, Keep: c.keep}, task)
}

// seenInPart reports whether the hook would refuse the calling agent a Write to a resolved path.
func (c *call) seenInPart(path string) bool {
	session := state.Open(environ.TempRoot(c.Getenv), cmp.Or(c.caller.Session, c.session))
	mark, marked := session.Agent(c.caller.Agent).Marks[state.MarkName(path)]
	return marked && !mark.Whole && disk.Exists(path)
}

func (c *call) keep(path string, data []byte) (undo string, err error) {
	id, err := c.governor().Keep(path, data)
	return c.ownCommand("--restore", id), err
}

// localModel is a draft.Generator.
func (c *call) localModel(ctx context.Context, p draft.Prompt) (draft.Reply, error) {
	// Code takes two to five bytes for each token.
	request := gpu.Request{
		System: p.System, Prompt: p.User, Temperature: 0.1,
		MinTokens: 64 + p.ExpectedBytes/5, MaxTokens: 2048 + p.ExpectedBytes/2,
	}
	if p.Repair {
		request.Temperature = 0.5 // a colder model repeats its mistake
	}
	reply, err := c.gpu().Generate(ctx, request)
	if err == nil {
		c.setEngine(reply.Model)
	} else if errors.Is(err, gpu.ErrTooLarge) {
		err = fmt.Errorf("%w; give fewer reference_files, or draft a smaller file", err)
	}
	return draft.Reply{Text: reply.Text, Cut: reply.Cut}, err
}

// spillJob hands a job that the local model could not do to the cloud, if the user allows that.
// Where the cloud gives no draft either, the local outcome stands.
func (c *call) spillJob(ctx context.Context, job *draft.Job, local draft.Outcome, localErr error) (draft.Outcome, error) {
	original, _ := job.Original()
	switch {
	case !c.cloudMatters():
		return local, localErr
	case !c.governor().MaySpill():
		c.notice("%v", cloud.ErrNoConsent)
		return local, localErr
	case secrets.Redact(original) != original:
		c.notice("The cloud was not asked: the file holds what looks like a secret, which a rewrite from redacted text would lose.")
		return local, localErr
	}
	cloud, err := job.Run(ctx, func(ctx context.Context, p draft.Prompt) (draft.Reply, error) {
		text, err := spillOver(ctx, c, c.policy.Cloud.DraftTier, p.System+"\n\n"+p.User)
		return draft.Reply{Text: text}, err
	}, min(c.policy.MCP.MaxRepairs, cloudRepairs))
	if _, modelFailed := errors.AsType[*draft.ModelError](err); modelFailed && ctx.Err() == nil {
		c.notice("The cloud could not take over: %v", err)
		if cloud.Attempts == 0 {
			return local, localErr
		}
	}
	cloud.Attempts += local.Attempts
	return cloud, err
}

func (c *call) finishJob(job *draft.Job, outcome draft.Outcome, err error) (string, error) {
	for _, note := range job.Notes {
		c.notice("%s", note)
	}
	_, modelFailed := errors.AsType[*draft.ModelError](err)
	switch {
	case outcome.Receipt != nil:
		c.reviewDraft(job)
		return fmt.Sprintf("%sAttempts: %d", outcome.Receipt, outcome.Attempts), nil
	case errors.Is(err, draft.ErrChanged):
		return "", err
	case errors.Is(err, context.Canceled):
		return "Cancelled; " + job.Untouched(), errFailed
	case modelFailed && outcome.Attempts > 0:
		c.notice("The repairs ended early: %v", err)
	case err != nil:
		if errors.Is(err, gpu.ErrUnavailable) {
			return "Nothing was written; " + job.Untouched() + " Write it yourself.", err
		}
		return "Nothing was written; " + job.Untouched(), err
	}
	return job.Decision(outcome), errFailed
}

// reviewDraft opens what was written, if the user follows along in an editor.
func (c *call) reviewDraft(job *draft.Job) {
	original, existed := job.Original()
	if !existed {
		c.showPlaces([]place{{job.Target(), 1}})
	} else if stored := c.workspace.Stored; stored.Attached && stored.ReviewDiffs {
		if before, err := c.save(strings.NewReader(original)); err == nil {
			c.showDiffs([]diff{{before, job.Target()}})
		}
	}
}
