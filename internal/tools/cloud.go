package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/txt"
)

func cloudTools() []tool {
	return []tool{
		define(spec{
			name: "agy_delegate_research", title: "Research with Gemini",
			description: "Have Gemini answer a broad question about the repository. It works in a private copy without secret files, " +
				"so it changes nothing. Citations are checked against the disk. Name the files or folders that matter. Sends code to Google.",
			readOnly: true, openWorld: true,
		}, runResearch),
		define(spec{
			name: "agy_spawn_swarm", title: "Research several areas with Gemini",
			description: "Run several research tasks like agy_delegate_research, each over its own paths. " +
				"Paths that overlap refuse the call. A failed task does not lose the others. Sends code to Google.",
			readOnly: true, openWorld: true,
		}, runSwarm),
		define(spec{
			name: "agy_delegate_edit", title: "Edit with Gemini",
			description: "Have Gemini make an edit in a private copy. Only a finished edit is applied. " +
				"The receipt lists what really changed, anything outside target_files first, and how to undo it. Sends code to Google.",
			destructive: true, openWorld: true,
		}, runEdit),
		define(spec{
			name: "agy_session_followup", title: "Continue a Gemini conversation",
			description: "Continue a conversation, with the safeguards of research in plan mode and of an edit in the others. " +
				"One that is nearly full is handed over to a fresh one with a summary. Sends code to Google.",
			destructive: true, openWorld: true,
		}, runFollowup),
	}
}

// runArgs are the arguments that all four tools take.
type runArgs struct {
	Cwd         string `json:"cwd" doc:"The folder to work in. Default: the workspace's root."`
	SoftTimeout int    `json:"soft_timeout_ms" min:"100" max:"590000" doc:"After this long the run goes on as a job for agy_status. Default 540000."`
}

type researchArgs struct {
	Prompt string   `json:"prompt" required:"true" doc:"The question."`
	Tier   string   `json:"tier" default:"flash-medium" doc:"FAMILY-low, -medium or -high (flash, hydrogen, argon, neon, carbon), or a model's slug."`
	Follow []string `json:"files_to_follow" doc:"Files to start from, as path or path:line. They open in an attached editor."`
	Report string   `json:"html_artifact_name" doc:"Also ask for an HTML report of this name, saved outside the project."`
	runArgs
}

var lineSuffix = regexp.MustCompile(`(?::L?|#L)(\d+)(?:[-:]L?\d+)?$`)

func runResearch(ctx context.Context, c *call, args researchArgs) (string, error) {
	task, err := c.task(args.Prompt, args.Tier, args.Cwd, agy.Plan)
	if err != nil {
		return "", err
	}
	if task.Report = args.Report; task.Report != "" && filepath.Ext(task.Report) != ".html" {
		task.Report += ".html"
	}
	var places []place
	for _, name := range args.Follow {
		line := 1
		if match := lineSuffix.FindStringSubmatch(name); match != nil {
			line, _ = strconv.Atoi(match[1]) // an overflow gives the largest int
			name = strings.TrimSuffix(name, match[0])
		}
		path, err := c.workspace.Readable(task.Dir, name)
		if err != nil {
			return "", err
		}
		task.Focus, places = append(task.Focus, path), append(places, place{path, line})
	}
	return c.delegate(ctx, "agy_delegate_research", args.runArgs, task, places)
}

type editArgs struct {
	Prompt     string   `json:"prompt" required:"true" doc:"The change to make, fully specified."`
	Tier       string   `json:"tier" default:"argon-medium" doc:"As for agy_delegate_research."`
	AllowShell bool     `json:"allow_shell" doc:"Let Gemini run any command. Refused unless the user has opted in."`
	Targets    []string `json:"target_files" doc:"The files, folders or globs that should change."`
	runArgs
}

func runEdit(ctx context.Context, c *call, args editArgs) (string, error) {
	mode := agy.AcceptEdits
	if args.AllowShell {
		mode = agy.SkipPermissions
	}
	task, err := c.task(args.Prompt, args.Tier, args.Cwd, mode)
	if err != nil {
		return "", err
	}
	if task.Scope, err = cloud.NewScope(task.Dir, args.Targets, c.workspace.Writable); err != nil {
		return "", err
	}
	return c.delegate(ctx, "agy_delegate_edit", args.runArgs, task, nil)
}

type followupArgs struct {
	Conversation string `json:"conversation_id" required:"true" doc:"The id in a footer, latest for this project's last one, or a finished job's id."`
	Prompt       string `json:"prompt" required:"true" doc:"What to ask or change next."`
	Mode         string `json:"mode" default:"plan" enum:"plan,accept-edits,dangerously-skip-permissions" doc:"plan only reads. The last needs the user's opt-in."`
	Tier         string `json:"tier" doc:"As for agy_delegate_research. Default: the conversation's model."`
	runArgs
}

func runFollowup(ctx context.Context, c *call, args followupArgs) (string, error) {
	if _, err := c.governor().Client(); err != nil {
		return "", err
	}
	conversation, err := c.governor().FindConversation(args.Conversation)
	if err != nil {
		return "", err
	}
	if _, err := c.workspace.Dir(conversation.Dir); args.Cwd == "" && err == nil && conversation.Root == c.workspace.Root {
		args.Cwd = conversation.Dir
	}
	task, err := c.task(args.Prompt, args.Tier, args.Cwd, agy.Mode(args.Mode))
	if err != nil {
		return "", err
	}
	task.Conversation = conversation.ID
	return c.delegate(ctx, "agy_session_followup", args.runArgs, task, nil)
}

func (c *call) governor() *cloud.Governor {
	return cloud.New(cloud.Config{
		Policy: c.policy.Cloud, StateDir: c.policy.StateDir, Getenv: c.Getenv, Env: c.Environ, Now: c.Now,
		Project: c.workspace.Project, Session: c.session, Sandboxed: c.sandboxed(),
	})
}

// task refuses what cannot run, before a job is made for it.
func (c *call) task(prompt, tier, cwd string, mode agy.Mode) (cloud.Task, error) {
	dir, err := c.workspace.Dir(cwd)
	if err != nil {
		return cloud.Task{}, err
	}
	task := cloud.Task{Workspace: c.workspace, Dir: dir, Prompt: prompt, Tier: tier, Mode: mode}
	if err := c.governor().Permit(task); err != nil {
		return task, err
	}
	if mode == agy.SkipPermissions && c.sandboxed() {
		return task, errors.New("refused: Claude Code's sandbox is on, and agy's shell would run outside it; " +
			"ask for the edit alone, or have the user set mcp.allow_unsandboxed = true")
	}
	if mode == agy.SkipPermissions {
		task.Env = c.runner().Environment(dir)
	}
	if problem := agy.RepoProblem(c.workspace.Root); problem != "" && c.server.cloud.firstTime(problem) {
		c.notice("%s", problem)
	}
	return task, nil
}

// delegate runs one task as a job, and opens the given places in the editor before the cited ones.
func (c *call) delegate(ctx context.Context, name string, args runArgs, task cloud.Task, places []place) (string, error) {
	return c.asJob(ctx, name, args, func(ctx context.Context, run *cloud.Run) (cloud.State, string) {
		task.Started = run.Began
		answer, err := c.governor().Delegate(ctx, task)
		for _, note := range answer.Notes {
			c.notice("%s", note)
		}
		c.setEngine(answer.Model)
		c.setConversation(answer.Conversation)
		c.showDiffs(appliedDiffs(answer))
		c.showPlaces(append(places, citedPlaces(answer)...))
		return stateOf(answer, err), c.describeAnswer(task, answer, err)
	})
}

func stateOf(answer cloud.Answer, err error) cloud.State {
	switch {
	case err == nil:
		return cloud.Done
	case answer.Outcome == agy.TimedOut:
		return cloud.TimedOut
	}
	return cloud.Failed
}

func citedPlaces(answer cloud.Answer) []place {
	var places []place
	for _, cited := range answer.Citations {
		if cited.Path != "" && cited.Problem == "" {
			places = append(places, place{cited.Path, max(cited.Line, 1)})
		}
	}
	return places
}

// describeAnswer puts agy's own words last, where a cap on the result cuts first.
func (c *call) describeAnswer(task cloud.Task, answer cloud.Answer, err error) string {
	var lines, wrong []string
	if errors.Is(err, context.Canceled) {
		err = errors.New("the call was cancelled")
	}
	if err != nil {
		lines = append(lines, err.Error())
	}
	if task.Mode != agy.Plan && answer.Model != "" {
		lines = append(lines, c.editReceipt(answer)...)
	}
	for _, cited := range answer.Citations {
		if cited.Problem != "" {
			wrong = append(wrong, fmt.Sprintf("%s (%s)", cited.Name, cited.Problem))
		}
	}
	if wrong != nil {
		lines = append(lines, "[spillway] Cited, but not on disk: "+txt.Some(wrong))
	}
	if answer.Report != "" {
		lines = append(lines, "[spillway] HTML report: "+answer.Report)
	}
	switch {
	case answer.Text == "":
	case err != nil:
		lines = append(lines, "What agy wrote, which is not to be relied on:", answer.Text)
	case task.Mode != agy.Plan:
		lines = append(lines, "agy's own account:", answer.Text)
	default:
		lines = append(lines, answer.Text)
	}
	return strings.Join(lines, "\n")
}

// spillOver asks a cloud tier on behalf of a local tool, with no access to the workspace. It
// redacts the prompt, and on success sets the engine and adds the notice that the cloud was used.
// When the user has not allowed spillover it sends nothing, and its error says how to allow it.
func spillOver(ctx context.Context, c *call, tier, prompt string) (string, error) {
	g := c.governor()
	if g.MaySpill() {
		if err := g.CheckFilters(ctx, c.workspace); err != nil {
			return "", err
		}
	}
	reply, err := g.Spill(ctx, tier, prompt)
	if reply.Model != "" {
		c.notice("The cloud was used: redacted text went to %s through agy.", reply.Model)
	}
	if err != nil {
		return "", err
	}
	c.setEngine(reply.Model)
	return reply.Text, nil
}
