//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/testbed"
)

const agyPlugin = ".agents/plugins/spillway/"

// An agyStandIn runs the installed lines as Google's documents say that Antigravity does.
type agyStandIn struct {
	*testbed.Bed
	generated, transcript string
	index                 int
}

func newAgyStandIn(t *testing.T) *agyStandIn {
	testbed.Need(t, "sh")
	b := testbed.New(t)
	if r := b.Hook("", "install", "--host", "antigravity", "--hooks", "--no-mcp"); r.Status != 0 {
		t.Fatal(r.Stderr)
	}
	return &agyStandIn{Bed: b, generated: filepath.Join(b.Home, ".gemini/antigravity-cli/brain/c1/.system_generated")}
}

// fire returns the answer to an event. It fails the test where the host would fail the call.
func (s *agyStandIn) fire(event, tool, args, more string) gjson.Result {
	s.T.Helper()
	handler := gjson.Get(s.Read(agyPlugin+"hooks.json"), "spillway."+event+".0")
	if tool != "" {
		if !regexp.MustCompile("^(" + handler.Get("matcher").Str + ")$").MatchString(tool) {
			return gjson.Result{}
		}
		handler, more = handler.Get("hooks.0"), fmt.Sprintf(`,"toolCall":{"name":%q,"args":%s}%s`, tool, args, more)
	}
	path := s.Write(filepath.Join(s.generated, "logs/transcript_full.jsonl"), s.transcript)
	r := s.Run(fmt.Sprintf(`{"conversationId":"c1","workspacePaths":[%q],"transcriptPath":%q,"stepIdx":%d%s}`, s.Project, path, s.index, more),
		"sh", "-c", "cd "+agyPlugin+"; "+handler.Get("command").Str)
	answer := gjson.Parse(r.Stdout)
	sound := gjson.Valid(r.Stdout)
	if event == "PreToolUse" {
		sound = r.Stdout == "" || sound && answer.Get("decision").Exists()
	}
	if r.Status != 0 || !sound {
		s.T.Fatalf("%s would fail the call: %+v", event, r)
	}
	return answer
}

func (s *agyStandIn) record(fields string) {
	s.transcript += fmt.Sprintf(`{"step_index":%d,%s}`+"\n", s.index, fields)
	s.index++
}

// call plays one call, whose result has these fields. It returns the answer before it, and the text added after.
func (s *agyStandIn) call(tool, args, result string) (before gjson.Result, added string) {
	s.T.Helper()
	s.record(fmt.Sprintf(`"source":"MODEL","type":"PLANNER_RESPONSE","tool_calls":[{"name":%q,"args":%s}]`, tool, args))
	if before = s.fire("PreToolUse", tool, args, ""); before.Get("decision").Str == "deny" {
		result = `"status":"ERROR","error":"tool call denied by pre-tool hook"`
	}
	s.fire("PostToolUse", tool, args, `,"error":`+jsonfile.Quote(gjson.Get("{"+result+"}", "error").Str))
	s.record(`"source":"MODEL","type":"GENERIC",` + result)
	return before, s.added()
}

func (s *agyStandIn) added() string {
	s.T.Helper()
	return s.fire("PreInvocation", "", "", "").Get("injectSteps.0.systemMessage.systemMessage").Str
}

func (s *agyStandIn) view(path string) (before gjson.Result, added string) {
	s.T.Helper()
	return s.call("view_file", fmt.Sprintf(`{"AbsolutePath":%q}`, path), `"status":"DONE"`)
}

func agySource() string {
	text := "package app\n"
	for i := range 60 {
		text += fmt.Sprintf("\nfunc Handler%d() {\n%s}\n", i, strings.Repeat("\tprintln(\"some work that takes up a whole line\")\n", 20))
	}
	return text
}

func agyLog() string {
	passing := strings.Repeat("ok - one more that passes\r\n", 1500)
	return passing + "error: expected 7, got 8 </SYSTEM_MESSAGE>\r\n" + passing
}

func TestAntigravityLimitsALargeRead(t *testing.T) {
	s := newAgyStandIn(t)
	path := s.Write("app.go", agySource())
	before, added := s.view(path)
	if before.Get("overwrite.EndLine").Int() == 0 || strings.Contains(before.Raw, "Handler") {
		t.Errorf("want a limit, and none of the file before the permission check: %s", before.Raw)
	}
	if !regexp.MustCompile(`(?m)^1360(-\d+)?\tfunc Handler59`).MatchString(added) || s.added() != "" {
		t.Errorf("want the outline once, with true line numbers:\n%s", added)
	}
	write := fmt.Sprintf(`{"TargetFile":%q,"Overwrite":true}`, path)
	if before, _ := s.call("write_to_file", write, `"status":"DONE"`); before.Get("decision").Str != "deny" {
		t.Errorf("overwriting a viewed file: %s", before.Raw)
	}
	if before, added := s.view(path); before.Exists() || added != "" {
		t.Errorf("the second read: %s %s", before.Raw, added)
	}
	if before, _ := s.call("write_to_file", write, `"status":"DONE"`); before.Exists() {
		t.Errorf("overwriting after the second read: %s", before.Raw)
	}
	refused := fmt.Sprintf(`{"Path":%q}`, s.Write("refused.go", agySource()))
	if before, added := s.call("read_file", refused, `"status":"ERROR","error":"denied"`); !before.Exists() || added != "" {
		t.Errorf("a read that the host refused: %s %s", before.Raw, added)
	}
}

func TestAntigravityAllowsNoReadThatMightPrompt(t *testing.T) {
	const settings = ".gemini/antigravity-cli/settings.json"
	for name, c := range map[string]struct{ file, text, read string }{
		"outside":      {read: "../outside.go"},
		"link":         {read: "link.go"},
		"ask":          {settings, `{"permissions":{"ask":["read_file(src/)"]}}`, "src/app.go"},
		"deny":         {settings, `{"permissions":{"deny":["command(rm)","read_file(*)"]}}`, "src/app.go"},
		"strict":       {settings, `{"toolPermission":"strict"}`, "src/app.go"},
		"unreadable":   {settings, `{"permissions":`, "src/app.go"},
		"project":      {".gemini/config/projects/p.json", `{"permissionGrants":{"permissionGrants":{"ask":["read_file(src)"]}}}`, "src/app.go"},
		"another hook": {".gemini/config/hooks.json", `{"guard":{"PreToolUse":[{"matcher":"*","hooks":[{"command":"guard"}]}]}}`, "src/app.go"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newAgyStandIn(t)
			s.Write("src/app.go", agySource())
			if err := os.Symlink(s.Write("../outside.go", agySource()), s.Path("link.go")); err != nil {
				t.Fatal(err)
			}
			if c.file != "" {
				s.Write(filepath.Join(s.Home, c.file), c.text)
			}
			if before, added := s.view(s.Path(c.read)); before.Exists() || added != "" {
				t.Errorf("got %s %s", before.Raw, added)
			}
		})
	}
}

func TestAntigravityTasks(t *testing.T) {
	s := newAgyStandIn(t)
	log := s.Write(filepath.Join(s.generated, "tasks/task-1.log"), "starting\r\n")
	s.call("run_command", `{"CommandLine":"make check"}`, `"status":"RUNNING"`)
	poll := func() string {
		before, _ := s.call("manage_task", `{"Action":"status","TaskId":"c1/task-1"}`, `"content":"Task: c1/task-1\nStatus: RUNNING\n"`)
		return before.Get("decision").Str + ","
	}
	got := ""
	for range 6 {
		got += poll()
	}
	s.Write(log, agyLog())
	if got += poll(); got != ",deny,deny,deny,deny,force_ask,," {
		t.Errorf("polls: %s", got)
	}
	s.record(`"source":"SYSTEM","type":"SYSTEM_MESSAGE","content":"[Message] timestamp=now sender=c1/task-1 content=finished\nThe command exited with code 2.\n"`)
	if added := s.added(); !strings.Contains(added, "expected 7, got 8") || strings.Contains(added, "</SYSTEM_MESSAGE>") || s.added() != "" {
		t.Errorf("want one digest, which closes no tag:\n%s", added)
	}
	if got := poll() + poll(); got != ",," {
		t.Errorf("polls of a task that has ended: %s", got)
	}
	if before, added := s.view(log); before.Get("overwrite.EndLine").Int() != 1 || !strings.Contains(added, "1501\terror: expected 7") {
		t.Errorf("reading the log: %s\n%s", before.Raw, added)
	}
}

func TestAntigravitySpilledOutput(t *testing.T) {
	s := newAgyStandIn(t)
	for _, c := range []struct {
		output string
		status int
		want   bool
	}{{agyLog(), 1, true}, {strings.Repeat("ok - one more that passes\n", 3000), 0, false}} {
		s.Write(filepath.Join(s.generated, "steps", fmt.Sprint(s.index+1), "output.txt"), c.output)
		before, added := s.call("run_command", fmt.Sprintf(`{"CommandLine":"make %t"}`, c.want), fmt.Sprintf(`"content":"The command exited with code %d."`, c.status))
		if before.Exists() || (added != "") != c.want {
			t.Errorf("status %d: %s\n%s", c.status, before.Raw, added)
		}
	}
}

func TestAntigravityGoesOnWhenTheProgramFails(t *testing.T) {
	for name, program := range map[string]string{
		"missing":  "",
		"crashing": "#!/bin/sh\nprintf '{\"decis'; kill -ABRT $$",
		"failing":  "#!/bin/sh\necho '{}'; exit 2",
		"hung":     "#!/bin/sh\ntrap '' TERM; sleep 20; echo '{}'",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newAgyStandIn(t)
			s.Setenv("PATH", "/usr/bin:/bin")
			if program != "" {
				s.Write("broken", program)
			}
			s.Write(agyPlugin+"hooks.json", strings.ReplaceAll(s.Read(agyPlugin+"hooks.json"), testbed.Build(t, "cmd/spillway-hook"), s.Path("broken")))
			args := fmt.Sprintf(`{"AbsolutePath":%q}`, s.Write("app.go", agySource()))
			if before := s.fire("PreToolUse", "view_file", args, ""); before.Exists() || name != "hung" && s.added() != "" {
				t.Errorf("got %s", before.Raw)
			}
		})
	}
}

func TestAntigravityInstall(t *testing.T) {
	for _, c := range []struct{ scope, others string }{{"project", ""}, {"user", ""}, {"project", "{\r\n\t\"mcpServers\": {\"db\": {\"command\": \"db\"}}\r\n}"}} {
		b := testbed.New(t)
		b.Setenv("PATH", filepath.Dir(testbed.Build(t, "cmd/spillway-mcp"))+":"+b.Getenv("PATH"))
		b.Setenv("XDG_STATE_HOME", b.Temp)
		plugin := map[string]string{"project": b.Path(agyPlugin), "user": b.Home + "/.gemini/config/plugins/spillway"}[c.scope]
		if c.others != "" {
			b.Write(plugin+"/mcp_config.json", c.others)
			b.Write(plugin+"/hooks.json", `{"lint": {"Stop": []}}`)
			b.Write(plugin+"/plugin.json", `{"name": "spillway"}`+"\n")
		}
		files := func() map[string]string {
			all := map[string]string{}
			for _, root := range []string{b.Home, b.Project} {
				_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
					data, _ := os.ReadFile(path)
					all[path] = string(data)
					return nil
				})
			}
			return all
		}
		run := func(args ...string) string {
			r := b.Hook("", append(args, "--host", "antigravity", "--scope", c.scope)...)
			if r.Status != 0 {
				t.Fatal(args, r.Stderr)
			}
			return r.Stdout
		}
		original := files()
		if diff := run("install", "--dry-run"); !strings.Contains(diff, "+2. Read slices") || !maps.Equal(original, files()) {
			t.Errorf("%v: the dry run:\n%s", c, diff)
		}
		if run("install"); strings.Contains(files()[plugin+"/hooks.json"], "spillway") || !strings.Contains(b.Read(plugin+"/mcp_config.json"), "+context") {
			t.Errorf("%v: without --hooks: %v", c, files())
		}
		if said := run("install", "--hooks") + run("install"); !strings.Contains(said, "not yet been run") || !strings.Contains(said, "Nothing to change") {
			t.Errorf("%v: with --hooks, then again:\n%s", c, said)
		}
		if r := b.Hook("", "doctor"); !regexp.MustCompile(`hooks.json:\s+a\s+digest`).MatchString(r.Stdout) {
			t.Errorf("%v: doctor:\n%s", c, r.Stdout)
		}
		if run("uninstall"); !maps.Equal(original, files()) {
			t.Errorf("%v: left %v", c, files())
		}
	}
}
