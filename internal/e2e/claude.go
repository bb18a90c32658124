package e2e

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// Pinned is the version of Claude Code that the suite drives, unless REAL_CLAUDE names another
// that .ci/tools installs.
const Pinned = "2.1.358"

// A Claude is a temporary user of real Claude Code, who has trusted the project.
type Claude struct {
	*testbed.Bed
	Version string
	// Bin leads PATH and holds this user's own copy of spillway-hook.
	Bin string
	// Metered has the model report the size of each request, so that the host compacts a long conversation.
	Metered bool

	keyboard io.Writer // of the conversation that Converse runs
}

// New makes the user. Spillway is on PATH but not registered: see Install.
func New(t testing.TB) *Claude {
	t.Helper()
	c := &Claude{Bed: testbed.New(t), Version: cmp.Or(os.Getenv("REAL_CLAUDE"), Pinned)}
	c.Bin = filepath.Join(c.Home, "bin")
	c.Setenv("PATH", c.Bin+string(os.PathListSeparator)+c.Getenv("PATH"))
	c.Setenv("SHELL", testbed.Need(t, "bash"))
	c.Add("cmd/spillway-hook")
	c.Write(filepath.Join(c.Home, ".claude.json"), `{"projects":{`+Quote(c.Project)+`:{"hasTrustDialogAccepted":true}}}`)
	return c
}

// Add builds one of the module's programs and copies it into Bin.
func (c *Claude) Add(pkg string) string {
	c.T.Helper()
	built := testbed.Build(c.T, pkg)
	path := filepath.Join(c.Bin, filepath.Base(built))
	// By cp, since a file that this process has open for writing cannot be run by its other children.
	if r := c.Run("", "sh", "-c", `mkdir -p "${2%/*}" && cp "$1" "$2"`, "sh", built, path); r.Status != 0 {
		c.T.Fatal(r.Stderr)
	}
	return path
}

// Spillway runs the user's spillway-hook.
func (c *Claude) Spillway(args ...string) testbed.Result {
	c.T.Helper()
	return c.Run("", filepath.Join(c.Bin, "spillway-hook"), args...)
}

// Install runs "spillway-hook install", which must succeed.
func (c *Claude) Install(flags ...string) {
	c.T.Helper()
	if r := c.Spillway(append([]string{"install"}, flags...)...); r.Status != 0 {
		c.T.Fatalf("install: %+v", r)
	}
}

// Program is the path of the real Claude Code.
func (c *Claude) Program() string {
	c.T.Helper()
	path := filepath.Join(os.Getenv("REAL_TOOLS"), "claude-"+c.Version, "node_modules", ".bin", "claude")
	if _, err := os.Stat(path); err != nil {
		c.T.Fatalf("Claude Code %s is missing; run: eval \"$(.ci/tools)\"", c.Version)
	}
	return path
}

// An Outcome is how a run of Claude Code went.
type Outcome struct {
	Session string
	Denied  []string // the input of each call that was denied, or that would have prompted
	Stream  string   // all that it printed, as JSON lines; hooks' messages for the user are among them
}

// Play runs one conversation and returns a result for each step.
func (c *Claude) Play(flags []string, steps ...Step) []Result {
	c.T.Helper()
	s := &Script{Steps: steps}
	c.Drive(flags, s)
	return s.Results
}

// Drive runs the first script as the main agent; the others are for its subagents. A script with
// no Prompt gets one. Every step must be reached.
func (c *Claude) Drive(flags []string, scripts ...*Script) Outcome {
	c.T.Helper()
	scripts[0].Prompt = cmp.Or(scripts[0].Prompt, "Carry on with "+rand.Text()[:8])
	return c.run(exec.Command(c.Program(), append([]string{"-p", scripts[0].Prompt}, flags...)...), io.Discard, scripts)
}

// Converse types each script's prompt into one running Claude Code, when the turn before has ended.
func (c *Claude) Converse(flags []string, turns ...*Script) Outcome {
	c.T.Helper()
	cmd := exec.Command(c.Program(), append([]string{"-p", "--input-format", "stream-json"}, flags...)...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		c.T.Fatal(err)
	}
	c.keyboard = stdin
	printed, stdout := io.Pipe()
	defer stdout.Close()
	go func() {
		defer func() { _, _ = io.Copy(io.Discard, printed) }()
		defer stdin.Close()
		lines := bufio.NewReader(printed)
		for _, turn := range turns {
			c.Type(turn.Prompt)
			for line, err := "", error(nil); gjson.Get(line, "type").Str != "result"; {
				if line, err = lines.ReadString('\n'); err != nil {
					return
				}
			}
		}
	}()
	return c.run(cmd, stdout, turns)
}

// Type sends a message to the Claude Code that Converse runs. From a step, it arrives in mid-turn.
func (c *Claude) Type(text string) {
	fmt.Fprintf(c.keyboard, `{"type":"user","message":{"role":"user","content":%s}}`+"\n", Quote(text))
}

func (c *Claude) run(cmd *exec.Cmd, watch io.Writer, scripts []*Script) Outcome {
	c.T.Helper()
	const limit = 5 * time.Minute
	m := &model{run: rand.Text()[:8], scripts: scripts, metered: c.Metered}
	server := httptest.NewServer(m)
	defer server.Close()

	ctx, cancel := context.WithTimeout(c.T.Context(), limit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd.Args = append(cmd.Args, "--output-format", "stream-json", "--verbose")
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Project, io.MultiWriter(&stdout, watch), &stderr
	cmd.Env = append(slices.Clone(c.Env), "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY=not-a-key",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	err := proc.Run(ctx, cmd)

	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range scripts {
		if err != nil || len(s.Results) != len(s.Steps) {
			c.T.Fatalf("%d of %d steps ran (%v)\n%s\n%s", len(s.Results), len(s.Steps), err, stderr.String(), end(stdout.String()))
		}
	}
	out := Outcome{Stream: stdout.String()}
	for line := range strings.Lines(out.Stream) {
		if event := gjson.Parse(line); event.Get("type").Str == "result" {
			out.Session = event.Get("session_id").Str
			for _, denial := range event.Get("permission_denials").Array() {
				out.Denied = append(out.Denied, denial.Get("tool_input").Raw)
			}
		}
	}
	return out
}

// Allow returns the flag that lets tools run with no prompt.
func Allow(rules ...string) []string { return append([]string{"--allowedTools"}, rules...) }

func end(text string) string {
	const most = 3000
	return text[max(0, len(text)-most):]
}
