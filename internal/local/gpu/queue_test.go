package gpu

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/lock"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

func TestHooksNeverWaitAndToolsGoInOrder(t *testing.T) {
	release := make(chan struct{})
	fake := gputest.StartFake(t, gputest.Script{Reply: func(gputest.Chat) gputest.Answer {
		<-release
		return gputest.Answer{Text: "done"}
	}})
	c := newClient(t, fake.URL)
	impatient, giveUp := context.WithCancel(t.Context())
	var tools sync.WaitGroup
	for i, ctx := range []context.Context{t.Context(), t.Context(), impatient, t.Context(), t.Context()} {
		tools.Go(func() { _, _ = c.Generate(ctx, Request{Prompt: fmt.Sprint(i), MaxTokens: 9}) })
		eventually(t, "the tool has its place", func() bool {
			status := c.Status(t.Context())
			return len(fake.Chats()) == 1 && status.Running && status.Waiting == i
		})
	}
	if _, err := c.HookPicker().Pick(t.Context(), question(9)); !errors.Is(err, ErrBusy) {
		t.Errorf("a hook got %v", err)
	}
	giveUp()
	eventually(t, "the cancelled tool has left", func() bool { return c.Status(t.Context()).Waiting == 3 })
	close(release)
	tools.Wait()
	var order string
	for _, chat := range fake.Chats() {
		order += chat.User
	}
	if tickets, _ := filepath.Glob(c.path("queue/waiter-*")); order != "0134" || fake.Peak() != 1 || len(tickets) > 0 {
		t.Errorf("order %s, at most %d at once, %d tickets left", order, fake.Peak(), len(tickets))
	}
}

func TestHooksDoNotJumpTheQueue(t *testing.T) {
	c := newClient(t, gputest.StartFake(t, gputest.Script{}).URL)
	ticket, err := lock.Try(filepath.Join(c.path("queue"), "waiter-1"))
	if err != nil {
		t.Fatal(err)
	}
	defer ticket()
	if _, err := c.HookPicker().Pick(t.Context(), question(9)); !errors.Is(err, ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestNoQueueMeansNoRequest(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{})
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"", file} {
		c := newClient(t, fake.URL)
		c.config.StateDir = dir
		_, hookErr := c.HookPicker().Pick(t.Context(), question(9))
		toolErr := pickInTurn(t.Context(), c, question(9))
		if !errors.Is(hookErr, ErrUnavailable) || !errors.Is(toolErr, ErrUnavailable) || len(fake.Chats()) > 0 {
			t.Errorf("state in %q: got %v and %v", dir, hookErr, toolErr)
		}
	}
}

func bedWith(t *testing.T, url string) *testbed.Bed {
	bed := testbed.New(t)
	bed.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	bed.Setenv("SPILLWAY_LOCAL_BASE_URL", url)
	bed.Setenv("SPILLWAY_LOCAL_DEADLINE", "20s")
	return bed
}

func TestKilledProcessesFreeTheQueue(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{Reply: func(c gputest.Chat) gputest.Answer {
		if c.Index == 0 {
			return gputest.Answer{Fault: gputest.Hang}
		}
		return gputest.Answer{Text: "A log of a build."}
	}})
	bed, c := bedWith(t, fake.URL), newClient(t, fake.URL)
	bed.Setenv("XDG_STATE_HOME", c.config.StateDir)
	c.config.StateDir = filepath.Join(c.config.StateDir, "spillway")
	var doomed []*os.Process
	for waiting := range 2 {
		warm := bed.Command(testbed.Build(t, "cmd/spillway-hook"), "warm")
		if err := warm.Start(); err != nil {
			t.Fatal(err)
		}
		doomed = append([]*os.Process{warm.Process}, doomed...)
		eventually(t, "the process has its place", func() bool { return len(fake.Chats()) == 1 && c.Status(t.Context()).Waiting == waiting })
	}
	for _, process := range doomed {
		_ = process.Kill()
		_, _ = process.Wait()
	}
	if result := bed.Hook("", "warm"); result.Status != 0 {
		t.Errorf("got %+v", result)
	}
}

func TestWarmCommand(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{
		Models: []gputest.FakeModel{{Name: "only:7b", Unloaded: true}, {Name: "all-minilm", Embedding: true, Unloaded: true}},
		Reply: func(gputest.Chat) gputest.Answer {
			return gputest.Answer{Text: "It is the log of a build.", Prefill: 50}
		},
	})
	bed := bedWith(t, fake.URL)
	bed.Setenv("SPILLWAY_LOCAL_PRESET", "8gb_vram")
	result := bed.Hook("", "warm")
	for _, want := range []string{
		"server: Ollama 0.24.0 at " + fake.URL, "model: only:7b, context 12,288 tokens, 9.0 GB VRAM",
		"speed: reads 50 and writes 100 tokens a second", "hooks: send up to", "keep alive: until", "embeddings: all-minilm ranks",
	} {
		if result.Status != 0 || !strings.Contains(result.Stdout, want) {
			t.Errorf("no %q in %+v", want, result)
		}
	}
	if loads := strings.Join(fake.Loads(), " "); loads != "all-minilm only:7b" {
		t.Errorf("loaded %s", loads)
	}
	if result := bed.Hook("", "warm", "other"); result.Status != 1 || !strings.Contains(result.Stderr, "run ollama pull other") {
		t.Errorf("with a model that is not there: %+v", result)
	}
	alone := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{embedding("all-minilm")}})
	if result := bedWith(t, alone.URL).Hook("", "warm"); result.Status != 0 || !strings.Contains(result.Stdout, "ollama pull qwen") || len(alone.Chats()) > 0 {
		t.Errorf("with only an embedding model: %+v", result)
	}
	if result := bedWith(t, "http://"+gputest.FreeAddress(t)).Hook("", "warm"); result.Status != 1 || !strings.Contains(result.Stderr, "start Ollama") {
		t.Errorf("with no server: %+v", result)
	}
}
