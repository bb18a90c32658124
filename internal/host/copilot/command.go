package copilot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/host/guest"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The areas of a conversation's store.
const (
	runs   = "runs/"   // by command line: the id of each call that ran it
	shells = "shells/" // by shell id: the arguments of a command that outlived its call
)

var (
	// lastLine is the host's own, and so cannot be forged.
	lastLine = txt.Pattern(`^<.*shellId: ([^ >]+)(?: completed with exit code (-?\d+))?.*>$`)
	spilled  = txt.Pattern(`(?s)^Output too large to read at once \([^)\n]*\)\. Saved to: ([^\n]+)\n.*?\nPreview \(first \d+ chars\):\n(.*)`)
)

func (a adapter) runsOf(line string) []string {
	return strings.Fields(string(a.State.Store.Get(runs + state.Hash(line))))
}

func (a adapter) rememberRun(line string) error {
	return a.State.Store.Put(runs+state.Hash(line), []byte(strings.Join(slices.Compact(append(a.runsOf(line), a.moment())), " ")))
}

// runID is the id that this event's command got before it ran.
func (a adapter) runID() string {
	if ids := a.runsOf(a.args.Get("command").Str); len(ids) > 0 {
		return ids[len(ids)-1]
	}
	return a.moment()
}

// afterCommand handles the result of bash, or of read_bash for a command that was still running then.
func (a adapter) afterCommand(ctx context.Context, text string) (host.Decision, error) {
	end := strings.LastIndexByte(text, '\n') + 1
	ending := lastLine().FindStringSubmatch(text[end:])
	if ending == nil {
		return host.Decision{}, nil
	}
	call, shell := host.Call{Kind: host.Run, ID: a.runID(), Command: guest.Command(a.args)}, shells+state.FileName(ending[1])
	c := &call.Command
	var err error
	if c.Line == "" {
		*c = guest.Command(gjson.ParseBytes(a.State.Store.Get(shell)))
	} else if ending[2] == "" || a.args.Get("mode").Str == "async" {
		err = a.State.Store.Put(shell, []byte(a.args.Raw))
	}
	c.Status, _ = strconv.Atoi(ending[2])
	c.Running, c.Chars = ending[2] == "", utf8.RuneCountInString(text)
	switch spill := spilled().FindStringSubmatch(text[:end]); {
	case c.Running || c.Line == "":
	case spill != nil:
		if f, ok := a.openSpill(spill[1], spill[2]); ok {
			defer f.Close()
			c.Output = f.SectionReader
		}
	default:
		c.Output = guest.Output(text[:end])
		a.Shows.Success.Whole = max(wholeBytes, end) // the user can raise it
		a.Shows.Failure = a.Shows.Success
	}
	d, errFinish := a.Finish(ctx, call, guest.Result{Text: text, Trailer: "\n" + text[end:]})
	return d, errors.Join(err, errFinish)
}

// openSpill opens the file in which the host has put a long output. A command can print the same
// words about any file, so it must be one of the host's, and start with what was shown of it.
func (a adapter) openSpill(path, preview string) (hooks.File, bool) {
	info, err := os.Lstat(path)
	named, _ := filepath.Match("*-copilot-tool-output-*.txt", filepath.Base(path))
	if err != nil || !info.Mode().IsRegular() || !named || disk.Resolved(filepath.Dir(path)) != disk.Resolved(tempDir(a.getenv)) {
		return hooks.File{}, false
	}
	f, err := a.Files.Open(path)
	if err != nil {
		return f, false
	}
	start := make([]byte, previewChars/2) // the preview's end may be a character cut in two
	if _, err := f.ReadAt(start, 0); err != nil || !strings.HasPrefix(preview, string(start)) {
		_ = f.Close()
		return f, false
	}
	return f, true
}
