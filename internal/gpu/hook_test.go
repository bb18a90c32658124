//go:build unix

package gpu

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/e2e"
	"github.com/spillway-hook/spillway/internal/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

// quietLog is a failing run that starts with lines which no rule takes for part of the failure.
func quietLog() string {
	var log strings.Builder
	for word := range strings.FieldsSeq("amber birch cedar dune elm fern grove heath iris juniper kelp larch moss nettle oak pine") {
		fmt.Fprintf(&log, "%s fixture loaded\n%[1]s cache was cold\nno %[1]s index\n", word)
	}
	for i := range 300 {
		fmt.Fprintf(&log, "=== RUN   TestCase%03d\n--- PASS: TestCase%03[1]d (0.00s)\n", i)
	}
	return log.String() + "=== RUN   TestRenew\n    lease_test.go:88: no owner\n--- FAIL: TestRenew (0.00s)\nFAIL\nFAIL\texample.com/lease\t0.4s\n"
}

var toolUses atomic.Int64

// digest gives the built hook quietLog as a command's output, and returns the lines under the header.
func digest(bed *testbed.Bed) string {
	event := fmt.Sprintf(`{"session_id":"s","cwd":%s,"hook_event_name":"PostToolUse","tool_name":"Bash","tool_use_id":"u%d",`+
		`"tool_input":{"command":"go test -v ./... || true"},"tool_response":{"stdout":%s}}`, e2e.Quote(bed.Project), toolUses.Add(1), e2e.Quote(quietLog()))
	_, lines, _ := strings.Cut(gjson.Get(bed.Hook(event).Stdout, "hookSpecificOutput.updatedToolOutput.stdout").Str, "\n")
	return lines
}

func TestHookFindsOllamaThroughItsVariable(t *testing.T) {
	const picked = "kelp cache was cold\n"
	fake := gputest.StartFake(t, gputest.Script{Reply: gputest.PickLines("kelp cache")})
	bed := bedWith(t, "")
	bed.Setenv("OLLAMA_HOST", strings.Replace(fake.URL, "http://127.0.0.1", "0.0.0.0", 1))
	if rules, got := digest(testbed.New(t)), digest(bed); strings.Contains(rules, picked) || !strings.Contains(got, picked) {
		t.Errorf("by rules:\n%s\nwith the model:\n%s", rules, got)
	}
}

func TestHookUsesNoProxy(t *testing.T) {
	proxy, heard := watch(t, nil)
	fake := gputest.StartFake(t, gputest.Script{})
	// This reaches the fake, and unlike a loopback address is not exempt from Go's default proxy.
	bed := bedWith(t, strings.Replace(fake.URL, "127.0.0.1", "0.0.0.0", 1))
	bed.Setenv("HTTP_PROXY", proxy)
	if digest(bed); heard() != "" || len(fake.Chats()) != 1 {
		t.Errorf("%d requests arrived, and the proxy heard:\n%s", len(fake.Chats()), heard())
	}
}

func TestTwentyCallsBesideHooksGoOneAtATime(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{Reply: func(c gputest.Chat) gputest.Answer {
		if gjson.Get(c.Body, "format").Exists() {
			return gputest.Answer{Text: `{"ranges":[]}`, Delay: 30 * time.Millisecond}
		}
		return gputest.Answer{Text: "The text of a short file.", Delay: 30 * time.Millisecond}
	}})
	bed := bedWith(t, fake.URL)
	servers := []*toolstest.Client{toolstest.Serve(bed), toolstest.Serve(bed)}
	var hooks, calls sync.WaitGroup
	var done atomic.Bool
	for range 3 {
		hooks.Go(func() {
			for ; !done.Load(); time.Sleep(30 * time.Millisecond) {
				if got := digest(bed); !strings.Contains(got, "no owner") {
					t.Errorf("a hook gave:\n%s", got)
				}
			}
		})
	}
	eventually(t, "a hook has used the model", func() bool { return len(fake.Chats()) > 0 })
	for i := range 20 {
		calls.Go(func() {
			if result := servers[i%2].Call("local_draft_leaf_code", toolstest.Args{"target_file": fmt.Sprint(i, ".txt"), "spec": "Write."}); result.IsError {
				t.Error(result.Text)
			}
		})
	}
	calls.Wait()
	done.Store(true)
	hooks.Wait()
	if fake.Peak() != 1 {
		t.Errorf("%d requests at once", fake.Peak())
	}
}
