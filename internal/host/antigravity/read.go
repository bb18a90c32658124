package antigravity

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/txt"
)

// notes is the area of the state in which excerpts wait for the next call of the model.
const notes = "notes/"

func (a *adapter) asRead(call host.Call) host.Call {
	call.Kind, call.File.Task = host.Read, a.taskAt(call.File.Path)
	for _, key := range []string{"StartLine", "EndLine", "ContentOffset"} {
		if value := a.args.Get(key); value.Int() != 0 {
			call.File.Range += key + value.String()
		}
	}
	call.File.Off = a.args.Get("IsSkillFile").Bool()
	return call
}

func (a *adapter) beforeRead(ctx context.Context, call host.Call) (host.Decision, error) {
	if !a.readsFreely(call.File.Path) {
		return host.Decision{}, nil
	}
	return a.Handle(ctx, a.asRead(call))
}

// readsFreely reports whether the host would read a file without asking. A limit has to travel with
// the decision "allow", and Google's documents differ on whether that approves the call.
func (a *adapter) readsFreely(path string) bool {
	resolved := disk.Resolved(path)
	inside := slices.ContainsFunc(append(a.workspaces(), a.conversation.generated()), func(dir string) bool {
		return dir != "" && disk.Within(dir, path) && disk.Within(disk.Resolved(dir), resolved)
	})
	if !inside {
		return false
	}
	rules, err := StoredRules(a.getenv, a.workspaces()...)
	return err == nil && rules(host.Read, path) == nil && rules(host.Read, resolved) == nil
}

// afterRead follows a read that the host has allowed. It leaves the excerpt for beforeModel.
func (a *adapter) afterRead(ctx context.Context, call host.Call) (host.Decision, error) {
	call = a.asRead(call)
	first := max(1, int(a.args.Get("StartLine").Int()))
	asked := excerpt.Span{First: first, Last: cmp.Or(int(a.args.Get("EndLine").Int()), first+readLines)}
	switch mark, marked := a.State.Agent("").Marks[a.Files.Name(call.File.Path)]; {
	case !marked:
		return host.Decision{}, nil
	case mark.Use == call.ID: // the event may hold the arguments from before the limit
		call.File.Range, asked = "head", excerpt.Span{First: 1, Last: mark.Head}
	}
	got := a.shown(call.File.Path, asked)
	call.Phase, call.File.Got = host.After, &got
	d, err := a.Handle(ctx, call)
	if d.Note == "" {
		return d, err
	}
	var note strings.Builder
	fmt.Fprintf(&note, "%s The rest of %s, in part:\n", excerpt.Header, txt.Printable(call.File.Path))
	if d.Replace != nil { // lines that another host would show in the result itself
		for i, line := range strings.Split(*d.Replace, "\n") {
			if n := d.FirstLine + i; n > got.Last {
				fmt.Fprintf(&note, "%d\t%s\n", n, line)
			}
		}
	}
	note.WriteString(d.Note)
	for _, entry := range d.Entries {
		if s := entry.Saving; s != nil { // a Profile knows no limit in lines
			s.Host = a.shown(call.File.Path, excerpt.Span{First: 1, Last: readLines}).Chars()
			s.Shown = got.Chars() + utf8.RuneCountInString(note.String())
		}
	}
	if err := a.State.Store.Put(notes+state.FileName(call.ID), []byte(note.String())); err != nil {
		return host.Decision{}, err
	}
	return d, err
}

// shown returns the lines that the host gives for a range, which no event holds.
func (a *adapter) shown(path string, asked excerpt.Span) host.Lines {
	var lines []string
	if f, err := a.Files.Open(path); err == nil {
		defer f.Close()
		scanner, size := bufio.NewScanner(txt.Reader(f)), 0
		for n := 1; n <= asked.Last && len(lines) < readLines && size < readBytes && scanner.Scan(); n++ {
			if n >= asked.First {
				lines, size = append(lines, scanner.Text()), size+len(scanner.Bytes())+1
			}
		}
	}
	return host.Lines{Span: excerpt.Span{First: asked.First, Last: asked.First + len(lines) - 1}, Text: strings.Join(lines, "\n")}
}
