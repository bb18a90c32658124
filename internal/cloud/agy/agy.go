// Package agy runs Google's Antigravity CLI without a terminal and says how the run really went.
//
// Several of agy's failures exit 0 with the status SUCCESS, so callers go by [Result.Outcome]
// alone. The package launches the user's own binary and never touches its sign-in. It was tested
// against the stand-in in the fake folder only.
package agy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/hint"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/txt"
)

// MinVersion is the oldest agy that reports denied tools, without which a refusal reads as success.
const MinVersion = "1.1.27"

// DelegatedVariable is set for agy, and so for all that it starts.
const DelegatedVariable = "SPILLWAY_DELEGATED"

// askTimeout bounds the commands that call no model. They take up to four seconds.
const askTimeout = 20 * time.Second

// ErrNotFound means that agy is not installed where Find looks.
var ErrNotFound = hint.New("agy was not found", "install Google's Antigravity CLI and sign in, or set cloud.agy_path")

// A Client launches one agy binary.
type Client struct {
	Path string
	Env  []string // the whole environment; nil for this process's
}

// Find returns the configured binary, or else the first in agy's install folders and PATH.
func Find(configured string, getenv func(string) string) (string, error) {
	if configured != "" && configured != filepath.Base(configured) {
		if info, err := os.Stat(configured); err != nil || info.IsDir() {
			return "", hint.New("cloud.agy_path (or AGY_BIN_PATH) names "+configured+", which is not a file", "correct or unset it")
		}
		return filepath.Abs(configured)
	}
	name, folders := configured, getenv("PATH")
	if configured == "" {
		name, folders = "agy", strings.Join([]string{
			filepath.Join(getenv("LOCALAPPDATA"), "agy", "bin"), filepath.Join(getenv("HOME"), ".local", "bin"), folders,
		}, string(os.PathListSeparator))
	}
	if path := proc.Find(name, folders); path != "" {
		return path, nil
	}
	return "", ErrNotFound
}

// Check returns agy's version, with an error if it does not run or is too old. It calls no model
// and needs no sign-in.
func (c Client) Check(ctx context.Context) (string, error) {
	out, err := c.ask(ctx, "--version")
	if err != nil {
		return "", err
	}
	version := strings.TrimSpace(string(out))
	if !strings.Contains(version, ".") || len(version) > 64 {
		return "", hint.Wrap(fmt.Errorf("%s --version printed %q, which is not a version", c.Path, txt.OneLine(version, 80)), "check cloud.agy_path")
	}
	if txt.CompareVersions(version, MinVersion) < 0 {
		return version, hint.New("agy "+version+" is too old", "update it to "+MinVersion+" or later")
	}
	return version, nil
}

func (c Client) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(c.Path, args...)
	if ext := filepath.Ext(c.Path); ext == ".js" || ext == ".mjs" {
		cmd = exec.Command("node", append([]string{c.Path}, args...)...)
	}
	cmd.Dir, cmd.Env = dir, c.Env
	// The tree is killed when the call ends, which must not catch agy replacing itself.
	cmd.Env = append(cmd.Environ(), "AGY_CLI_DISABLE_AUTO_UPDATE=true")
	// agy loads the user's plugins, and Spillway may be one.
	cmd.Env = append(cmd.Env, "SPILLWAY=off", DelegatedVariable+"=1")
	return cmd
}

// ask runs a command that calls no model. It runs in an empty folder, so that no project's hooks
// or rules take part.
func (c Client) ask(ctx context.Context, args ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "spillway-agy-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	stdout, stderr := proc.Capture{Limit: keptBytes}, proc.Capture{Limit: keptBytes}
	cmd := c.command(dir, args...)
	// With anything but a pipe for input, a signed-out agy waits a minute for a login.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(""), &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		if signedOut(stderr.String() + stdout.String()) {
			return nil, ErrSignedOut
		}
		return nil, fmt.Errorf("agy %s: %w", strings.Join(args, " "), errors.Join(err, lastLine(stderr.String())))
	}
	return []byte(stdout.String()), nil
}

func lastLine(stderr string) error {
	text := strings.TrimSpace(stderr)
	if text == "" {
		return nil
	}
	return errors.New(txt.OneLine(text[strings.LastIndexByte(text, '\n')+1:], maxMessage))
}

// keptBytes is how much is kept from each end of what agy prints.
const keptBytes = 128 << 10
