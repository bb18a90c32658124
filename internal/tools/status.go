package tools

import (
	"context"
	"strings"

	"github.com/spillway-hook/spillway/internal/local/gpu"
)

type statusArgs struct {
	RefreshModels bool   `json:"refresh_models" doc:"Ask agy for the account's models and usage now."`
	JobID         string `json:"job_id" doc:"Return this job's state or result instead: its id, or latest."`
}

func statusTool() tool {
	return define(spec{
		name: "agy_status", title: "Show status",
		description: "Report the local GPU (server, model, memory, context, speed), the queues, the cloud quota and its timers, " +
			"the account's models and the workspace's settings. With job_id, return that job's result.",
		readOnly: true, idempotent: true, openWorld: true,
	}, runStatus)
}

func runStatus(ctx context.Context, c *call, args statusArgs) (string, error) {
	if args.JobID != "" {
		return jobStatus(ctx, c, args.JobID)
	}
	for _, problem := range c.server.Problems() {
		c.notice("%s", problem)
	}
	lines := []string{"spillway-mcp " + c.Version}
	local := c.gpu().Status(ctx)
	if lines = append(lines, local.Lines()...); local.Server.Kind != "" {
		lines = append(lines, gpu.EmbedLine(c.gpu().EmbedModel(ctx)))
	}
	if cloud := strings.TrimSpace(cloudStatus(ctx, c, args.RefreshModels)); cloud != "" {
		lines = append(lines, cloud)
	}
	if err := c.workspace.Host.Err; err != nil {
		c.notice("Paths and commands are refused until Claude Code's settings can be read: %v", err)
	}
	if c.sandboxed() {
		lines = append(lines, "sandbox: on, so commands run only under bubblewrap")
	}
	return strings.Join(lines, "\n") + "\n" + c.describeWorkspace(), nil
}

// Problems lists the settings that did not count.
func (s *Server) Problems() []string {
	var problems []string
	for _, problem := range s.loadPolicy().Problems {
		problems = append(problems, problem.String())
	}
	return problems
}
