package agy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/proc"
)

// MaxPrompt is the most bytes that one turn may send. Past about 192,000, agy drops the rest
// without a word.
const MaxPrompt = 150_000

// lingerTime is how long agy may stay after its result. It is known to hang there.
const lingerTime = 2 * time.Second

// A Mode says what agy may do without asking. None of them stops it from writing.
type Mode string

// The modes, by the names that agy_session_followup takes.
const (
	Plan            Mode = "plan"
	AcceptEdits     Mode = "accept-edits"
	SkipPermissions Mode = "dangerously-skip-permissions"
)

// A Turn is one prompt for one model.
type Turn struct {
	Prompt       string // must not begin with a slash, which agy would run as a command
	Model        string
	Mode         Mode
	Dir          string   // where agy works
	Folders      []string // the absolute folders it may use, one of them holding Dir
	Conversation string   // empty to begin one
	Timeout      time.Duration
}

// CheckPrompt refuses a prompt that agy would cut short.
func CheckPrompt(prompt string) error {
	if len(prompt) > MaxPrompt {
		return fmt.Errorf("the prompt has %d bytes and agy silently cuts long ones; keep it under %d, and name files instead of pasting them",
			len(prompt), MaxPrompt)
	}
	return nil
}

// Run takes one turn. agy and everything it started are gone when Run returns.
func (c Client) Run(ctx context.Context, turn Turn) Result {
	if err := CheckPrompt(turn.Prompt); err != nil {
		return Result{Outcome: Rejected, Message: err.Error()}
	}
	deadline, cancel := context.WithTimeout(ctx, turn.Timeout)
	defer cancel()

	events, stderr := newStream(), &proc.Capture{Limit: keptBytes}
	cmd := c.command(turn.Dir, turn.args()...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(turn.input()), events, stderr
	tree, err := proc.Start(deadline, cmd)
	if err != nil {
		return Result{Outcome: Rejected, Message: "agy could not be started: " + err.Error()}
	}
	select {
	case <-tree.Done():
	case <-events.finished:
		defer time.AfterFunc(lingerTime, tree.Kill).Stop()
	}
	status, exited := proc.Status(tree.Wait())
	events.flush()

	result := events.result(ending{status: status, stderr: stderr.String(), asked: turn.Conversation})
	if !exited && !events.final.Exists() && result.Outcome != Quota || result.Outcome == Interrupted {
		switch {
		case ctx.Err() != nil:
			result.Outcome, result.Message = Cancelled, "the call was cancelled"
		case errors.Is(deadline.Err(), context.DeadlineExceeded):
			result.Outcome, result.Message = TimedOut, fmt.Sprintf("agy was stopped after %s", turn.Timeout)
		}
	}
	return result
}

func (t Turn) args() []string {
	// agy's own limit comes a little before ours, so that it can hand over what it has.
	args := []string{
		"--input-format", "stream-json", "--output-format", "stream-json", "--model", t.Model,
		"--print-timeout", (t.Timeout - t.Timeout/50).String(),
	}
	if t.Mode == SkipPermissions {
		args = append(args, "--dangerously-skip-permissions")
	} else {
		args = append(args, "--mode", string(t.Mode))
	}
	for _, folder := range t.Folders {
		args = append(args, "--add-dir", folder)
	}
	if t.Conversation != "" {
		args = append(args, "--conversation", t.Conversation)
	}
	return args
}

func (t Turn) input() []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	type message struct {
		Content string `json:"content"`
	}
	_ = encoder.Encode(struct { // strings always encode
		Event   string  `json:"event"`
		Message message `json:"message"`
	}{"user", message{t.Prompt}})
	return line.Bytes()
}

// In returns a client whose environment says that dir is the project, and that keeps git from
// looking for a repository in ceiling or above it.
func (c Client) In(dir, ceiling string) Client {
	c.Env = slices.DeleteFunc(c.command("").Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(folderVariables, name) || name == "SPILLWAY_LOCAL_API_KEY"
	})
	c.Env = append(c.Env, "PWD="+dir, "GIT_OPTIONAL_LOCKS=0", "GIT_CEILING_DIRECTORIES="+ceiling)
	return c
}

// folderVariables would lead agy, or the git that it runs, back to the user's own folders.
var folderVariables = []string{
	"OLDPWD", "INIT_CWD", "CLAUDE_PROJECT_DIR", "AGY_WORKSPACE_ROOT", "SPILLWAY_MCP_WORKSPACE_ROOT",
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
}
