package view

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// longConversation is over 50 MB of searching, reading and talking about the file at path.
func longConversation(path string) string {
	c := talk()
	for turn := range 12 {
		c.Prompt(fmt.Sprintf("Now make %s in store.go refuse an expired lease, and keep the old message for callers.", stepName(turn*7)))
		for step := range 6 {
			c.Say(strings.Repeat(fmt.Sprintf("I will check how %s counts its slots before it flushes. ", stepName(turn+step)), 5))
			c.Bash("grep -rn slots .", strings.Repeat(fmt.Sprintf("%s:%d:\tif s.slots[1] > count {\n", path, 100*step+turn), 20))
			c.Read("/src/app/other.go", goSource(15))
		}
	}
	return strings.Repeat(c.String(), 50<<20/len(c.String())+1)
}

// BenchmarkPostToolUse times the whole hook process that makes the view of a 3,000-line file with a
// 50 MB transcript, as a ratio to an empty Go program that runs between the calls.
func BenchmarkPostToolUse(b *testing.B) {
	bed := testbed.New(b)
	hook, empty := testbed.Build(b, "cmd/spillway-hook"), bed.EmptyProgram()
	path := bed.Write("store.go", goSource(150))
	conversation := bed.Write("talk.jsonl", longConversation(path))

	type cost struct{ wall, cpu time.Duration }
	run := func(total *cost, program, stdin string) string {
		cmd := bed.Command(program)
		cmd.Stdin = strings.NewReader(stdin)
		start := time.Now()
		out, err := cmd.Output()
		if err != nil {
			b.Fatal(err)
		}
		total.wall += time.Since(start)
		total.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		return string(out)
	}
	var base, pre, post cost
	for n := 0; b.Loop(); n++ {
		event := fmt.Sprintf(`{"session_id":"s%d","tool_use_id":"u%[1]d","cwd":%q,"transcript_path":%q,"tool_name":"Read","tool_input":{"file_path":%q`,
			n, bed.Project, conversation, path)
		run(&pre, hook, event+`},"hook_event_name":"PreToolUse"}`)
		run(&base, empty, "")
		reply := run(&post, hook, event+`,"limit":5},"hook_event_name":"PostToolUse","duration_ms":1,"tool_response":`+
			`{"type":"text","file":{"content":"package lease","startLine":1,"numLines":5,"totalLines":3007}}}`)
		if !strings.Contains(reply, "View of store.go") {
			b.Fatalf("no view: %s", reply)
		}
	}
	b.ReportMetric(float64(post.wall)/float64(base.wall), "wall/empty")
	b.ReportMetric(float64(post.cpu)/float64(base.cpu), "cpu/empty")
	b.ReportMetric(float64(pre.wall)/float64(base.wall), "pre-wall/empty")
	b.ReportMetric(0, "ns/op")
}
