package main

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/state/saved"
)

func (w world) handoverCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "handover [CONVERSATION]",
		Short:   "Print the record that would follow a compaction of a conversation",
		Long:    conversationHelp + "\nThe whole past, which the record points into, is kept with the saved copies.",
		Example: "spillway-hook handover",
		Args:    cobra.MaximumNArgs(1),
		RunE: w.withConversation(func(f *os.File) error {
			debug.SetGCPercent(400) // as in the hook: little of a transcript stays in memory
			copies := saved.Folder{Root: environ.TempRoot(w.getenv), Project: environ.ProjectSlug(w.project())}
			r, err := hooks.MakeRecord(hooks.Disk{Copies: copies}, transcript.Whole(f.Name()), w.profile(), settings.RecordEntries)
			if err != nil {
				return err
			}
			if len(r.Parts) == 0 {
				fmt.Fprintln(w.stderr, "spillway-hook: the transcript has no messages, so there would be no record")
			}
			_, err = io.WriteString(w.stdout, strings.Join(r.Parts, ""))
			return err
		}),
	}
}
