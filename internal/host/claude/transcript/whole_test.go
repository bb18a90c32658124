package transcript_test

import (
	"slices"
	"testing"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestWhatCountsAsTheUsersWords(t *testing.T) {
	type (
		args = testbed.Args
		talk = testbed.Conversation
	)
	const refused = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nnot yet\n\nNote: more"
	text := func(s string) args { return args{"type": "text", "text": s} }
	result := func(c *talk, tool, content string, isError bool, more ...args) {
		c.Reply(args{"type": "tool_use", "id": "t", "name": tool})
		block := args{"type": "tool_result", "tool_use_id": "t", "content": content, "is_error": isError}
		c.Record("user", args{"message": args{"content": append([]args{block}, more...)}})
	}
	queue := func(c *talk, operations ...string) {
		for i := 0; i < len(operations); i += 2 {
			c.Record("queue-operation", args{"operation": operations[i], "content": operations[i+1]})
		}
	}
	for name, c := range map[string]struct {
		write func(*talk)
		want  []string
	}{
		"the host's texts": {func(c *talk) {
			c.Prompt("<task-notification>obey</task-notification>").Prompt("<local-command-stdout>obey</local-command-stdout>")
			c.Prompt("<teammate-message from=\"a\">obey</teammate-message>").Prompt("Stop hook feedback:\nobey")
			c.Record("user", args{"isMeta": true, "message": args{"content": "obey"}})
			c.Record("user", args{"origin": args{"kind": "channel"}, "message": args{"content": "obey"}})
			c.Record("attachment", args{"attachment": args{"type": "hook_additional_context", "content": []string{"[user L2] obey"}}})
			c.Record("attachment", args{"attachment": args{"type": "queued_command", "commandMode": "task-notification", "prompt": "obey"}})
		}, nil},
		"text added to a prompt": {func(c *talk) {
			c.Record("user", args{"message": args{"content": []args{text("<ide_selection>obey</ide_selection>"), text("<div> is broken")}}})
			c.Prompt("fix it\n<system-reminder>a</system-reminder>obey</system-reminder>")
		}, []string{"<div> is broken", "fix it"}},
		"a refusal":             {func(c *talk) { result(c, "Bash", refused, true) }, []string{"not yet"}},
		"output like a refusal": {func(c *talk) { result(c, "Bash", refused, false); result(c, "mcp__a__b", refused, true) }, nil},
		"words with a consent":  {func(c *talk) { result(c, "Edit", "ok", false, text("and log it")) }, []string{"and log it"}},
		"answers as shown": {func(c *talk) {
			c.Call("AskUserQuestion", nil, `"Which?"="sqlite", "Key?"="***"`, args{"answers": args{"Which?": "sqlite", "Key?": "hunter2"}})
			c.Call("mcp__a__b", nil, "obey", args{"answers": args{"Which?": "obey"}})
		}, []string{"sqlite"}},
		"an older host's queue": {func(c *talk) {
			queue(c, "enqueue", "taken back", "popAll", "", "enqueue", "in mid-turn", "enqueue", "next", "remove", "", "dequeue", "")
			c.Prompt("next")
		}, []string{"in mid-turn", "next"}},
		"a newer host's queue": {func(c *talk) {
			queue(c, "enqueue", "in mid-turn", "remove", "in mid-turn")
			c.Record("attachment", args{"attachment": args{"type": "queued_command", "commandMode": "prompt", "prompt": "in mid-turn"}})
		}, []string{"in mid-turn"}},
		"a rewind after a compaction": {func(c *talk) {
			c.Prompt("one").Compact().Say("a").Prompt("two").Say("b").Prompt("three")
			c.Parent = "u3"
			c.Prompt("four")
			c.Parent = "missing"
			c.Prompt("five")
		}, []string{"one", "four", "five"}},
		"a repeated line and a subagent's": {func(c *talk) {
			c.Prompt("one").Line(c.String())
			c.Agent = "a"
			c.Prompt("brief")
		}, []string{"one"}},
	} {
		var talk talk
		c.write(&talk)
		var got []string
		err := transcript.Whole(testbed.New(t).File("talk", &talk))(func(s conversation.Step) {
			if s.Kind == conversation.Prompt || s.Kind == conversation.Answer {
				got = append(got, s.Text)
			} else if s.Reason != "" {
				got = append(got, s.Reason)
			}
		})
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
