package opencode

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestACopyThatStopsShortIsCompleted(t *testing.T) {
	var log strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&log, "line %04d\n", i)
	}
	whole := log.String()
	tail := whole[5000:]
	for _, kept := range []int{len(whole), 7003} {
		if joined(whole[:kept], tail) != whole {
			t.Errorf("a copy of %d bytes was not completed", kept)
		}
	}
	if got := joined(whole[:3000], tail); !strings.HasPrefix(got, whole[:3000]) || !strings.HasSuffix(got, "dropped lines here.\n"+tail) {
		t.Error("a gap was not marked")
	}
}

func TestADigestDoesNotShrinkWithTheTailShown(t *testing.T) {
	b := testbed.New(t)
	passes := strings.Repeat("--- PASS: TestCase (0.00s)\n", 2000)
	path := b.Write("tool_1", passes+"--- FAIL: TestHidden (0.00s)\n"+passes+"FAIL\n")
	event, payload := Trial(b.Project, "go test", "...output truncated...\n\nFull output saved to: "+path+"\n\nFAIL\n")
	payload, _ = sjson.Set(payload, "result.metadata.outputPath", path)
	var reply strings.Builder
	err := Serve(t.Context(), hooks.Process{Stdin: strings.NewReader(payload), Stdout: &reply, Getenv: b.Getenv, Now: time.Now}, event)
	if got := reply.String(); err != nil || !strings.Contains(got, "TestHidden") || !strings.Contains(got, "exit code 1") {
		t.Errorf("%q, %v", got, err)
	}
}

func TestTheLastRuleCounts(t *testing.T) {
	c := callerIn(gjson.Parse(`{"worktree":"/app","directory":"/app/sub","agent":[
		{"permission":"*","pattern":"*","action":"allow"},{"permission":"external_directory","pattern":"*","action":"ask"},
		{"permission":"bash","pattern":"git *","action":"ask"},{"permission":"bash","pattern":"git status *","action":"allow"},
		{"permission":"read","pattern":"private/?.go","action":"deny"}],"permission":[{"permission":"edit","pattern":"*","action":"deny"}]}`))
	for _, call := range []struct {
		kind    host.Kind
		subject string
		refused bool
	}{
		{host.Run, "git", true}, {host.Run, "git log", true}, {host.Run, "git status", false}, {host.Run, "gitk", false},
		{host.Read, "/app/private/a.go", true}, {host.Read, "/app/private/ab.go", false}, {host.Read, "/other/a.go", true}, {host.Write, "/app/a.go", true},
	} {
		if err := c.check(call.kind, call.subject); (err != nil) != call.refused {
			t.Errorf("%+v: %v", call, err)
		}
	}
	if _, err := Rules(testbed.New(t).Getenv, ""); err == nil {
		t.Error("rules that were never reported allow a call")
	}
}
