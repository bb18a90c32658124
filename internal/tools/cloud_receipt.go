package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/cloud/mirror"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
)

// maxReceiptFiles is how many files each part of a receipt names. The diff has them all.
const maxReceiptFiles = 30

// editReceipt tells what happened to the user's files, from the disk and not from agy's words.
func (c *call) editReceipt(answer cloud.Answer) []string {
	edit := answer.Edit
	if edit == nil {
		return []string{"No file was changed."}
	}
	var outside, refused, inside []string
	var patch strings.Builder
	for _, change := range edit.Changes {
		name := txt.OneLine(c.workspace.Name(change.Path), 300)
		line := fmt.Sprintf("  %s %s", change.Kind(), name)
		if change.Refused != "" {
			refused = append(refused, fmt.Sprintf("  %s: %s", name, txt.OneLine(strings.TrimPrefix(change.Refused, change.Path+" is "), 300)))
			continue
		}
		if d, ok := edit.Diff(change, name); ok {
			line += fmt.Sprintf(" (+%d -%d)", d.Added, d.Removed)
			patch.WriteString(d.Text)
		}
		if answer.Scope != nil && !answer.Scope.Covers(change.Path) {
			outside = append(outside, line)
		} else {
			inside = append(inside, line)
		}
	}
	var lines []string
	verb, id := "Changed", filepath.Base(edit.Dir)
	next := "To undo: " + c.ownCommand("--restore", id)
	if !answer.Applied {
		lines, verb = []string{"Your files are as they were. In its private copy, agy had:"}, "Edited"
		next = "To take these changes anyway: " + c.ownCommand("--apply", id)
	}
	lines = slices.Concat(lines, receiptPart(verb+" OUTSIDE target_files", outside),
		receiptPart("Not applied, although agy tried", refused), receiptPart(verb, inside))
	if outside == nil && inside == nil {
		return append(lines, "No file was changed.")
	}
	if patch.Len() > 0 {
		if path, err := c.save(strings.NewReader(patch.String())); err == nil {
			lines = append(lines, "Diff: "+path)
		}
	}
	return append(lines, next, "Both versions of each file are kept in "+edit.Dir)
}

func receiptPart(title string, files []string) []string {
	if files == nil {
		return nil
	}
	lines := append([]string{fmt.Sprintf("%s (%d):", title, len(files))}, files[:min(len(files), maxReceiptFiles)]...)
	if len(files) > maxReceiptFiles {
		lines = append(lines, fmt.Sprintf("  and %d more", len(files)-maxReceiptFiles))
	}
	return lines
}

// ownCommand is a shell line that runs this program.
func (c *call) ownCommand(args ...string) string {
	program := "spillway-mcp"
	if self, err := os.Executable(); err == nil && proc.Find(program, c.Getenv("PATH")) == "" {
		program = shell.Quote(filepath.ToSlash(self))
	}
	return program + " " + strings.Join(args, " ")
}

func appliedDiffs(answer cloud.Answer) []diff {
	if !answer.Applied {
		return nil
	}
	var diffs []diff
	for _, change := range answer.Edit.Changes {
		if change.Refused == "" && change.Kind() == "modified" {
			diffs = append(diffs, diff{before: answer.Edit.BeforePath(change), after: change.Path})
		}
	}
	return diffs
}

// Cloud carries out one of the user's commands: "restore" or "apply" for the edit with an id, or
// "unlock". It returns the text to print.
func (s *Server) Cloud(ctx context.Context, action, id string) (string, error) {
	c, err := s.open("")
	switch {
	case err != nil:
		return "", err
	case action == "unlock":
		return "Every pool is unlocked. The next quota error will lock its pool again.", c.governor().Unlock(ctx)
	}
	return c.replayEdit(id, action == "apply")
}

func (c *call) replayEdit(id string, apply bool) (string, error) {
	edit, err := c.governor().Edit(id)
	if err != nil {
		return "", err
	}
	var files []string
	for _, change := range edit.Changes {
		if change.Refused == "" {
			files = append(files, c.workspace.Name(change.Path))
		}
	}
	do, text, rest := edit.Restore, "As before the edit again: ", "any other file was restored"
	if apply {
		do, text, rest = edit.Apply, "Applied: ", "nothing was applied"
	}
	err = do()
	if conflict := new(mirror.ConflictError); errors.As(err, &conflict) {
		return "", fmt.Errorf("%w and was left alone; %s. Both versions are in %s", err, rest, edit.Dir)
	}
	return text + txt.Some(files), err
}
