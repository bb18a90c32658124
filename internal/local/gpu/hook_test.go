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
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

var toolUses atomic.Int64

// digest gives the built hook a QuietLog as a command's output, and returns the lines under the header.
func digest(bed *testbed.Bed) string {
	event := fmt.Sprintf(`{"session_id":"s","cwd":%s,"hook_event_name":"PostToolUse","tool_name":"Bash","tool_use_id":"u%d",`+
		`"tool_input":{"command":"go test -v ./... || true"},"tool_response":{"stdout":%s}}`, e2e.Quote(bed.Project), toolUses.Add(1), e2e.Quote(gputest.QuietLog()))
	_, lines, _ := strings.Cut(gjson.Get(bed.Hook(event).Stdout, "hookSpecificOutput.updatedToolOutput.stdout").Str, "\n")
	return lines
}

func TestHookFindsOllamaThroughItsVariable(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{Reply: gputest.PickLines("")})
	bed := bedWith(t, "")
	bed.Setenv("OLLAMA_HOST", strings.Replace(fake.URL, "http://127.0.0.1", "0.0.0.0", 1))
	rules, got := digest(testbed.New(t)), digest(bed)
	if len(fake.Chats()) != 1 {
		t.Fatalf("%d requests", len(fake.Chats()))
	}
	first, _, _ := strings.Cut(fake.Chats()[0].User, "\n")
	if _, picked, _ := strings.Cut(first, ": "); strings.Contains(rules, picked) || !strings.Contains(got, picked) {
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
