package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/host/antigravity"
	"github.com/spillway-hook/spillway/internal/host/copilot"
	"github.com/spillway-hook/spillway/internal/host/opencode"
)

// An adapter handles one event of a host, which the registered line names, on standard input.
type adapter func(ctx context.Context, p hooks.Process, event string) error

// adapterOf returns the adapter of a host other than Claude Code, or nil.
func adapterOf(name string) adapter {
	return map[string]adapter{copilot.Name: copilot.Serve, opencode.Name: opencode.Serve, antigravity.Name: antigravity.Serve}[name]
}

// isHostEvent reports whether the arguments are "--host NAME EVENT".
func isHostEvent(arguments []string) bool { return len(arguments) > 0 && arguments[0] == "--host" }

// serveHost never fails, since some hosts deny a call whose hook does.
func serveHost(w world, arguments []string) {
	w.stdout, w.stderr = pipe{w.stdout}, pipe{w.stderr}
	err := hooks.Recovered(func() error {
		if len(arguments) != 3 || adapterOf(arguments[1]) == nil {
			return fmt.Errorf("cannot serve %q; to register a host, run spillway-hook install --host NAME", strings.Join(arguments, " "))
		}
		p := w.process()
		p.Host = arguments[1]
		return adapterOf(p.Host)(context.Background(), p, arguments[2])
	})
	if err != nil {
		fmt.Fprintln(w.stderr, "spillway-hook:", err)
	}
}
