package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
)

// hostLayers has a layer for each other host with which Spillway is registered.
func hostLayers(env install.Env) (layers []layer) {
	for _, h := range install.Hosts() {
		parts := h.Parts(env)
		if len(parts) == 0 {
			continue
		}
		layers = append(layers, layer{h.Title, func(ctx context.Context, e subject) (findings []Finding) {
			for _, part := range parts {
				findings = append(findings, e.checkPart(ctx, h, part))
			}
			for _, n := range h.Overlaps(env) {
				findings = append(findings, warning("overlap: Spillway "+n.Effect(), n.Remedy()))
			}
			return findings
		}})
	}
	return layers
}

// servesOnlyOthers reports whether Spillway is registered with another host and not with Claude Code.
func servesOnlyOthers(env install.Env) bool {
	return len(hostLayers(env)) > 0 && len(install.Servers(env)) == 0 &&
		!slices.ContainsFunc(settings.Load(env.Getenv, env.Project).AllHooks(), settings.Hook.IsOurs)
}

// checkPart runs the program that a part names, and never the part's own text, which may be a stranger's.
func (e subject) checkPart(ctx context.Context, h install.Host, part install.Part) Finding {
	fix := fmt.Sprintf("run spillway-hook install --host %s --scope %s", h.Name, part.Scope)
	if part.Stale {
		return failure(part.File+" is not as this version writes it", fix)
	}
	if part.Server {
		return e.checkServer(ctx, install.Server{Scope: part.Scope, File: part.File, Name: install.DefaultServer, Command: part.Program}, fix)
	}
	path := cmp.Or(e.find(part.Program), e.find("spillway-hook"))
	switch {
	case path == "":
		return failure(fmt.Sprintf("%s runs %s, which is missing, not executable or not on PATH", part.File, part.Program), fix)
	case part.Scope != settings.User && !e.mayRun(path):
		return failure(fmt.Sprintf("%s names a program inside the project, %s, and was not run", part.File, path), fix)
	}
	s, err := e.newScratch()
	if err != nil {
		return unwritable("a folder in which to try the hook", err)
	}
	defer s.remove()
	event, payload := h.Trial(s.dir, trialCommand, trialLog())
	cmd := s.command(path, "--host", h.Name, event)
	cmd.Stdin = strings.NewReader(payload)
	for _, name := range []string{"HOME", "USERPROFILE", "TMPDIR", "TEMP"} {
		cmd.Env = append(cmd.Env, name+"="+s.dir)
	}
	switch reply, err := output(ctx, cmd); {
	case err != nil:
		return failure(fmt.Sprintf("%s runs %s, which failed: %v", part.File, path, err), "reinstall "+path)
	case !strings.Contains(reply, excerpt.Header) || !strings.Contains(reply, trialFailure):
		return failure(fmt.Sprintf("%s runs %s, which made no digest of a failing test", part.File, path), "reinstall "+path)
	}
	return good("ran the program in %s: a digest", part.File)
}
