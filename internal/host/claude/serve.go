package claude

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/policy"
)

// An adapter serves one event. It is the [hooks.Host] of the engine that it drives.
type adapter struct {
	Transcripts
	process hooks.Process
	event   event
	engine  *hooks.Live
	// Each of these is read on first use, and afresh for each event, because the host reloads its
	// settings in mid-conversation.
	settings   func() settings.Settings
	otherHooks func() []settings.Hook
	overlaps   func() []settings.Overlap
	history    func() []conversation.Step
}

// Serve handles the event on standard input. Whatever it returns, the tool call should go on.
func Serve(ctx context.Context, p hooks.Process) error {
	e, unreadable := readEvent(p.Stdin, p.Getenv)
	if errors.Is(unreadable, errForeign) {
		return nil
	}
	a := newAdapter(p, e)
	return a.engine.Serve(strings.TrimSpace(e.name+" "+e.tool), e.agent, func() (host.Decision, error) {
		if unreadable != nil {
			return host.Decision{}, unreadable
		}
		return a.decide(ctx)
	}, a.send)
}

func newAdapter(p hooks.Process, e event) *adapter {
	a := &adapter{process: p, event: e}
	project := sync.OnceValue(func() string { return policy.ProjectDir(p.Getenv, e.dir) })
	a.engine = hooks.Open(p, a, project, saved.Folder{Root: environ.TempRoot(p.Getenv), Project: e.projectSlug(), Session: e.session})
	a.settings = sync.OnceValue(func() settings.Settings { return settings.Load(p.Getenv, project()) })
	a.otherHooks, a.history = sync.OnceValue(a.readHooks), sync.OnceValue(a.readHistory)
	a.overlaps = sync.OnceValue(func() []settings.Overlap { return a.settings().Overlaps(a.otherHooks(), a.notes()) })
	return a
}

func (a *adapter) decide(ctx context.Context) (host.Decision, error) {
	call := a.event.call()
	switch {
	case call.Phase == host.Before && strings.HasPrefix(a.event.tool, "mcp__"):
		return a.beforeMCP()
	case policy.Off(a.process.Getenv):
		return host.Decision{}, nil
	case call.Phase == host.Start && call.Origin == host.Compacted:
		d, err := a.start(ctx, call)
		return d, errors.Join(err, a.handOver(call, &d))
	case call.Phase == host.Start:
		return a.start(ctx, call)
	case call.Kind == host.Run && call.Phase == host.After:
		return a.afterCommand(ctx, call)
	case call.Kind == host.Read:
		call.File.Task = a.task(call.File.Path)
	}
	var err error
	if call.Phase == host.Before {
		err = a.inherit()
	}
	if call.Kind == host.Run && a.event.tool == settings.Bash { // PowerShell runs no exit trap
		err = errors.Join(err, a.leaveTicket(call))
	}
	d, errHandle := a.engine.Handle(ctx, call)
	return d, errors.Join(err, errHandle)
}

func (a *adapter) send(d host.Decision) error {
	reply, err := a.event.reply(d)
	if err == nil && reply != nil {
		_, err = a.process.Stdout.Write(reply)
	}
	return err
}

// Profile implements hooks.Host.
func (a *adapter) Profile() host.Profile { return a.settings().Profile() }

// start sets the exit trap, and opens the conversation once however often Spillway is registered.
func (a *adapter) start(ctx context.Context, call host.Call) (host.Decision, error) {
	var errTrap error
	if envFile := a.process.Getenv("CLAUDE_ENV_FILE"); envFile != "" && trapExists && (a.engine.Policy().Hooks.Enabled || a.engine.Policy().Paused != "") {
		errTrap = installTrap(envFile)
	}
	var size int64 // tells one compaction or resumption of a conversation from the next
	if info, err := os.Stat(a.transcript()); err == nil && call.Origin != host.Opened {
		size = info.Size()
	}
	if first, err := a.engine.State.Claim(fmt.Sprint("start-", a.event.source, "-", call.Agent, "-", size)); !first {
		return host.Decision{}, errors.Join(errTrap, err)
	}
	d, err := a.engine.Start(ctx, call)
	if a.engine.Policy().Hooks.Enabled {
		if d.Notice = a.upgradeNotice(); call.Origin == host.Opened {
			d.Notice = strings.TrimSpace(d.Notice + "\n" + a.overlapNotice())
		}
	}
	return d, errors.Join(errTrap, err)
}
