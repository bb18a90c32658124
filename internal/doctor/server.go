package doctor

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/proc"
)

const handshake = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"doctor","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`

func checkServers(ctx context.Context, e subject) []Finding {
	var findings []Finding
	for _, server := range install.Servers(e.Env) {
		findings = append(findings, e.checkServer(ctx, server, repairFix))
	}
	if i := slices.IndexFunc(e.hooks, func(h settings.Hook) bool { return h.Plugin != "" && h.IsOurs() }); i >= 0 {
		server := install.Server{Name: install.DefaultServer, File: "the plugin " + e.hooks[i].Plugin, Command: "spillway-mcp"}
		findings = append(findings, e.checkServer(ctx, server, "put spillway-mcp on PATH"))
	}
	return orElse(findings, info("not registered; the hooks do not need it, and spillway-hook install adds it"))
}

// checkServer starts the server without the entry's variables, which a project could have set to
// make it load other code.
func (e subject) checkServer(ctx context.Context, server install.Server, fix string) Finding {
	name := fmt.Sprintf("%q in %s", server.Name, server.File)
	path := e.find(os.Expand(server.Command, e.Getenv))
	switch {
	case path == "":
		return failure(fmt.Sprintf("%s runs %s, which is missing, not executable or not on PATH", name, server.Command), fix)
	case server.Scope == settings.Project && !e.mayRun(path):
		return failure(fmt.Sprintf("%s names a program inside the project, %s, and was not run", name, path), fix)
	}
	s, err := e.newScratch()
	if err != nil {
		return unwritable("a folder in which to try the server", err)
	}
	defer s.remove()
	if err := s.listTools(ctx, path); err != nil {
		return failure(fmt.Sprintf("%s does not serve: %v", name, err), "reinstall "+path)
	}
	return good("%s starts and lists its tools", name)
}

// listTools keeps the server's input open until it has answered, as closing it cancels requests.
func (s scratch) listTools(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := s.command(path)
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, stdout := io.Pipe()
	stderr := proc.Capture{Limit: keptBytes}
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	tree, err := proc.Start(ctx, cmd)
	if err != nil {
		return err
	}
	go func() {
		<-tree.Done()
		_ = stdout.Close()
	}()
	_, _ = io.WriteString(requests, handshake) // a server that has died gives its reason below
	listed := false
	lines := bufio.NewScanner(replies)
	for lines.Buffer(nil, 1<<20); !listed && lines.Scan(); {
		listed = gjson.GetBytes(lines.Bytes(), `result.tools.#(name=="agy_status")`).Exists()
	}
	_ = replies.Close()
	tree.Kill()
	if err = tree.Wait(); listed {
		return nil
	}
	return explain(errors.Join(errors.New("it listed no tools"), err), &stderr)
}
