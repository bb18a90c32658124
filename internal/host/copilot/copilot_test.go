package copilot

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

func TestOnlyTheHostsOwnSpillIsOpened(t *testing.T) {
	b := testbed.New(t)
	log := strings.Repeat("--- PASS: TestCase (0.00s)\n", 2000) + "--- FAIL: TestHidden (0.00s)\n"
	const name = "1-copilot-tool-output-2.txt"
	own, link := b.Write(filepath.Join(b.Temp, name), log), filepath.Join(b.Temp, "3"+name)
	if err := os.Symlink(b.Write(name, log), link); err != nil {
		t.Skip(err)
	}
	for i, c := range []struct {
		path, preview string
		opened        bool
	}{
		{own, log[:500], true}, {own, log[:20], false}, {own, log[1:501], false}, {link, log[:500], false},
		{b.Path(name), log[:500], false}, {b.Write(filepath.Join(b.Temp, "notes.txt"), log), log[:500], false},
	} {
		event, payload := Trial(b.Project, fmt.Sprint("go test ./p", i),
			"Output too large to read at once (52.8 KB). Saved to: "+c.path+"\nConsider grep.\n\nPreview (first 500 chars):\n"+c.preview+"\n")
		var reply strings.Builder
		p := hooks.Process{Stdin: strings.NewReader(payload), Stdout: &reply, Getenv: b.Getenv, Now: time.Now, Greeting: func(policy.Loaded) string { return "" }}
		if err := Serve(t.Context(), p, event); err != nil || strings.Contains(reply.String(), "TestHidden") != c.opened || c.opened != json.Valid([]byte(reply.String())) {
			t.Errorf("case %d: %q, %v", i, reply.String(), err)
		}
	}
}

func TestRulesOnTheCommandLine(t *testing.T) {
	for _, c := range []struct {
		args    []string
		kind    host.Kind
		subject string
		refused bool
	}{
		{[]string{"--deny-tool", "url(a)", "shell(git push)"}, host.Run, "git push origin", true},
		{[]string{"--deny-tool", "shell(git push)"}, host.Run, "git status", false},
		{[]string{"--deny-tool=write, shell(git:*)"}, host.Run, "timeout 5 git log", true},
		{[]string{"--deny-tool", "shell(git:*)"}, host.Run, "gitea", false},
		{[]string{"--deny-tool", "write", "--allow-tool", "shell"}, host.Run, "make", false},
		{[]string{"--deny-tool", "write"}, host.Write, "/app/a.go", true},
		{[]string{"--deny-tool", "write(gen/a.go)"}, host.Write, "/app/gen/a.go", true},
		{[]string{"--deny-tool", "write(a.go)"}, host.Write, "/app/data.go", false},
		{[]string{"--deny-tool", "read(/app/private)"}, host.Read, "/app/private/a.go", true},
		{[]string{"--excluded-tools", "bash,task"}, host.Run, "make", true},
		{[]string{"--available-tools", "view"}, host.Write, "/app/a.go", true},
		{[]string{"--available-tools", "view"}, host.Read, "/app/a.go", false},
	} {
		rules, err := rulesIn(c.args)
		if err != nil || (rules(c.kind, c.subject) != nil) != c.refused {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if _, err := rulesIn([]string{"--sandbox"}); err == nil {
		t.Error("a sandbox was ignored")
	}
}

func TestNeighbours(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{".github/hooks/a.json", `{"hooks":{"postToolUse":[{"bash":"mask","matcher":"view"}],"sessionEnd":[{"bash":"bye"}]}}`, fmt.Sprint([]host.Kind{host.Read}, true)},
		{".claude/settings.json", `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"guard"}]}]}}`, fmt.Sprint([]host.Kind{host.Run}, false)},
		{".claude/settings.json", `{"hooks":{"PostToolUse":[{"hooks":[{"command":"spillway-hook"}]},{"matcher":"WebFetch","hooks":[{"command":"x"}]}]}}`, ""},
		{".github/hooks/a.json", `{"hooks":`, fmt.Sprint([]host.Kind{host.Run, host.Read, host.Write}, true)},
		{"../home/.copilot/installed-plugins/m/p/hooks/hooks.json", `{"hooks":{"postToolUse":[{"bash":"x","matcher":"bash"}]}}`, fmt.Sprint([]host.Kind{host.Run}, true)},
	} {
		b, got := testbed.New(t), ""
		b.Write(c.file, c.text)
		for _, n := range Neighbours(b.Getenv, b.Project) {
			got += fmt.Sprint(n.Kinds, n.Masks)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}
