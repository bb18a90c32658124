package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/report"
)

const conversationHelp = "CONVERSATION is a transcript's path, or the id (or its start) of one of this project's conversations.\n" +
	"The default is the one that runs this command, or else the project's latest."

func (w world) healthCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "health [CONVERSATION]",
		Short:   "Report a conversation's context size, heaviest results and polling loops",
		Long:    conversationHelp,
		Example: "spillway-hook health",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := c.Flags().Bool("json", false, "write JSON")
	c.RunE = w.withConversation(func(f *os.File) error {
		health, err := report.Check(f)
		if err != nil {
			return err
		}
		if *asJSON {
			return report.WriteJSON(w.stdout, health)
		}
		_, err = io.WriteString(w.stdout, health.Text())
		return err
	})
	return c
}

func (w world) transcriptCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "transcript [CONVERSATION]",
		Short:   "Print a conversation as compact Markdown",
		Long:    conversationHelp + "\nA step's number is its line in the transcript.",
		Example: "spillway-hook transcript --last 3\nspillway-hook transcript --search FAIL --role tool\nspillway-hook transcript --step 212",
		Args:    cobra.MaximumNArgs(1),
	}
	var q transcript.Query
	c.Flags().IntVar(&q.LastTurns, "last", 0, "only the last `N` turns, each from a prompt to the next")
	c.Flags().StringVar(&q.Text, "search", "", "only steps that contain this `text`, in any letter case")
	c.Flags().Func("role", "only these `roles`, with commas: user, assistant, tool, system", func(roles string) error {
		q.Speakers = append(q.Speakers, strings.Split(strings.ReplaceAll(roles, " ", ""), ",")...)
		return nil
	})
	c.Flags().BoolVar(&q.Thinking, "thinking", false, "include the model's thinking")
	step := c.Flags().Int("step", 0, "only step `N`, in full")
	timeline := c.Flags().Bool("timeline", false, "one line for each step")
	full := c.Flags().Bool("full", false, "cut nothing")
	c.RunE = w.withConversation(func(f *os.File) error {
		switch {
		case *timeline && (*full || *step != 0):
			return errors.New("--timeline cannot go with --full or --step")
		case *step != 0:
			q.First, q.Last, q.Form, q.Thinking = *step, *step, transcript.FullForm, true
		case *full:
			q.Form = transcript.FullForm
		case *timeline:
			q.Form = transcript.TimelineForm
		}
		return transcript.Write(w.stdout, f, q)
	})
	return c
}

// withConversation opens the transcript that the operands name.
func (w world) withConversation(use func(*os.File) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, operands []string) error {
		path, err := findConversation(w, strings.Join(operands, ""))
		if err != nil {
			return err
		}
		f, _, err := disk.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		return use(f)
	}
}

func findConversation(w world, name string) (string, error) {
	if _, err := os.Stat(w.abs(name)); name != "" && (err == nil || strings.ContainsAny(name, `/\.`)) {
		return w.abs(name), nil
	}
	root := transcript.Root(w.getenv)
	list := transcript.List(root, w.project())
	if w.dir != w.project() {
		list = append(transcript.List(root, w.dir), list...)
	}
	if len(list) == 0 {
		return "", fmt.Errorf("no conversations of %q are under %q; give a transcript's path", w.project(), root)
	}
	if own, err := transcript.Find(list, cmp.Or(name, w.getenv("CLAUDE_CODE_SESSION_ID"))); err == nil || name != "" {
		return own, err
	}
	return list[0].Path, nil
}
