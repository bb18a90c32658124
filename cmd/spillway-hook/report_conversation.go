package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/report"
	"github.com/spillway-hook/spillway/internal/transcript"
)

const conversationHelp = "CONVERSATION is a transcript's path, or the id (or its start) of one of this project's conversations.\n" +
	"The default is the one that runs this command, or else the project's latest."

func healthCommand() command {
	return command{
		name: "health", operands: "[CONVERSATION]",
		summary: "report a conversation's context size, heaviest results and polling loops",
		details: conversationHelp,
		example: "spillway-hook health",
		setup: func(flags *flag.FlagSet) action {
			asJSON := flags.Bool("json", false, "write JSON")
			return withConversation(func(w world, f *os.File) error {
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
		},
	}
}

func transcriptCommand() command {
	return command{
		name: "transcript", operands: "[CONVERSATION]",
		summary: "print a conversation as compact Markdown",
		details: conversationHelp + "\nA step's number is its line in the transcript.",
		example: "spillway-hook transcript --last 3\nspillway-hook transcript --search FAIL --role tool\nspillway-hook transcript --step 212",
		setup: func(flags *flag.FlagSet) action {
			var q transcript.Query
			flags.IntVar(&q.LastTurns, "last", 0, "only the last `N` turns, each from a prompt to the next")
			flags.StringVar(&q.Text, "search", "", "only steps that contain this `text`, in any letter case")
			flags.Func("role", "only these `roles`, with commas: user, assistant, tool, system", func(roles string) error {
				q.Speakers = append(q.Speakers, strings.Split(strings.ReplaceAll(roles, " ", ""), ",")...)
				return nil
			})
			flags.BoolVar(&q.Thinking, "thinking", false, "include the model's thinking")
			step := flags.Int("step", 0, "only step `N`, in full")
			timeline := flags.Bool("timeline", false, "one line for each step")
			full := flags.Bool("full", false, "cut nothing")
			return withConversation(func(w world, f *os.File) error {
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
		},
	}
}

// withConversation opens the transcript that the operands name.
func withConversation(use func(world, *os.File) error) action {
	return func(w world, operands []string) error {
		if len(operands) > 1 {
			return fmt.Errorf("unexpected argument %q; give one conversation", operands[1])
		}
		path, err := findConversation(w, strings.Join(operands, ""))
		if err != nil {
			return err
		}
		f, _, err := disk.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		return use(w, f)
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
