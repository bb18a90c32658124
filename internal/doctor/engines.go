package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu"
	"github.com/spillway-hook/spillway/internal/txt"
)

const restartServer = "restart the model server and run spillway-hook warm; if it is only slow, use a smaller model or raise local.deadline"

// checkGPU asks as a hook would, so it loads no model and changes no keep-alive.
func checkGPU(ctx context.Context, e subject) []Finding {
	if !e.policy.Local.Enabled {
		return []Finding{info("local.enabled is false, so the rules work alone")}
	}
	client := gpu.New(e.policy, "", func() time.Time { return e.now })
	status := client.Status(ctx)
	switch problem := status.Problem; {
	case problem == nil:
		return []Finding{good("%s", strings.Join(status.Lines(), "; ")), e.askModel(ctx, client, status), checkEmbedder(ctx, client)}
	case status.Hung:
		return []Finding{failure("the model server hangs: "+advised(Fail, problem, "").Text, restartServer)}
	case status.Server.Kind == "" && e.policy.Local.BaseURL != "":
		return []Finding{advised(Fail, problem, restartServer)}
	case status.Server.Kind != "":
		return []Finding{info("the rules work alone: %v", problem), checkEmbedder(ctx, client)}
	default:
		return []Finding{info("the rules work alone: %v", problem)}
	}
}

func checkEmbedder(ctx context.Context, client *gpu.Client) Finding {
	model, err := client.EmbedModel(ctx)
	if err != nil {
		return info("%s", gpu.EmbedLine(model, err))
	}
	return good("%s", gpu.EmbedLine(model, nil))
}

func (e subject) askModel(ctx context.Context, client *gpu.Client, status gpu.Status) Finding {
	picker := client.HookPicker()
	if picker == nil {
		return info("local.deadline is 0, so hooks do not use the model")
	}
	if status.CoolDown > 0 {
		return warning("hooks avoid the model for now, because "+e.lastTrouble(), restartServer)
	}
	_, err := picker.Pick(ctx, excerpt.Question{
		Task: "These lines are from a test run. Pick the one that explains the failure.", MaxSpans: 1,
		Candidates: [][]excerpt.Line{{{Number: 1, Text: "=== RUN   TestRenew"}, {Number: 2, Text: trialFailure}}},
	})
	switch {
	case err == nil:
		return good("%s answered a trial question in time", status.Model.Name)
	case errors.Is(err, gpu.ErrTimeout):
		return failure(fmt.Sprintf("the model server hangs or is too slow: %v (%s)", err, e.policy.Local.Deadline), restartServer)
	case errors.Is(err, gpu.ErrBusy):
		return info("no trial question was asked: %v", err)
	}
	return warning("a trial question failed: "+err.Error(), restartServer)
}

func (e subject) lastTrouble() string {
	trouble := "its last answers were of no use"
	e.recent(func(entry ledger.Entry) {
		switch {
		case entry.GPU == nil:
		case entry.GPU.Outcome == ledger.GPUMissed:
			trouble = "the model server hangs or is too slow: it did not answer in time on " + e.when(entry.Time)
		case entry.GPU.Outcome == ledger.GPUNonsense:
			trouble = "its answer on " + e.when(entry.Time) + " made no sense or did not end"
		}
	})
	return trouble
}

// checkAgy sends no prompt and spends no quota. Trouble is a failure only for a user who has
// asked for the cloud.
func checkAgy(ctx context.Context, e subject) []Finding {
	wanted, level := e.policy.Cloud, Warn
	if wanted.Spillover || wanted.AgyPath != "" {
		level = Fail
	}
	path, err := agy.Find(wanted.AgyPath, e.policy.Getenv)
	switch {
	case !wanted.Enabled:
		return []Finding{info("cloud.enabled is false, so nothing leaves this machine")}
	case errors.Is(err, agy.ErrNotFound) && level == Warn:
		return []Finding{info("not installed; only the cloud tools need it")}
	case err != nil:
		return []Finding{advised(level, err, "")}
	}
	client := agy.Client{Path: path}
	var models []string
	version, err := client.Check(ctx)
	if err == nil {
		models, err = client.Models(ctx)
	}
	if err != nil {
		return []Finding{advised(level, err, "run "+path+" in a terminal to see why")}
	}
	findings := []Finding{good("%s at %s is signed in, with %s", version, path, txt.Plural(len(models), "model"))}
	if problem := agy.RepoProblem(e.Project); problem != "" {
		findings = append(findings, info("%s", problem))
	}
	if note := cloud.LockNote(e.policy.StateDir, e.now); note != "" {
		findings = append(findings, info("%s", note))
	}
	return findings
}
