//go:build real

package gpu

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
)

func TestRealServersPickUnderTheSchema(t *testing.T) {
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		c := newClient(t, server.URL)
		// At a token for each character, the first prompts overflow the context and are halved.
		for range 2 {
			spans, err := c.HookPicker().Pick(t.Context(), question(2000))
			if err != nil || len(spans) == 0 {
				t.Fatalf("got %v, %v", spans, err)
			}
			for _, s := range spans {
				if !excerpt.Covers([]excerpt.Span{{First: 1, Last: 2000}}, s) {
					t.Errorf("picked %v, which was not offered", s)
				}
			}
		}
		got := outcomes(t, c)
		if !strings.HasPrefix(got, "too_large ") || !strings.HasSuffix(got, "too_large ok ok") {
			t.Errorf("outcomes = %s; want overflows only until the first answer has measured the tokenizer", got)
		}
		status := c.Status(t.Context())
		if speed := status.Speed; status.Model.Context != 4096 || speed.Prefill <= 0 || speed.Decode <= 0 || speed.BytesPerToken > 1.1 {
			t.Errorf("status = %+v", status)
		}
	})
}

func TestRealServersGenerate(t *testing.T) {
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		c := newClient(t, server.URL)
		reply, err := c.Generate(t.Context(), Request{System: "Write.", Prompt: "A word.", MaxTokens: 20})
		if err != nil || !reply.Cut || len(reply.Text) != 20 {
			t.Errorf("got %+v, %v; want 20 letters, cut off", reply, err)
		}
		if _, err := c.Generate(t.Context(), Request{Prompt: strings.Repeat("word ", 1200), MaxTokens: 20}); !errors.Is(err, ErrTooLarge) {
			t.Errorf("a prompt over the context gave %v", err)
		}
		// Ollama would drop the start of this prompt to go on writing.
		reply, err = c.Generate(t.Context(), Request{Prompt: strings.Repeat("word ", 790), MaxTokens: 300})
		if !errors.Is(err, ErrTooLarge) && (err != nil || !reply.Cut || len(reply.Text) > 4096-5*790) {
			t.Errorf("an answer that outgrows the context gave %d letters, %v", len(reply.Text), err)
		}
	})
}

func TestRealOllamaIsLeftAsTheHookFoundIt(t *testing.T) {
	server := gputest.StartOllama(t, "OLLAMA_NUM_PARALLEL=2")
	c := newClient(t, server.URL)
	if _, err := c.HookPicker().Pick(t.Context(), question(20)); !errors.Is(err, ErrUnavailable) || len(server.Running()) > 0 {
		t.Fatalf("with nothing loaded: %v, and now loaded: %v", err, server.Running())
	}
	for _, keepAlive := range []time.Duration{2 * time.Minute, 7 * time.Hour} {
		server.Load(6144, keepAlive.String())
		if _, err := c.HookPicker().Pick(t.Context(), question(20)); err != nil {
			t.Fatal(err)
		}
		after := server.Running()[0]
		if left := time.Until(after.Expires); after.Context != 6144 || left > keepAlive || left < keepAlive-time.Minute {
			t.Errorf("loaded at 6144 for %s; after a hook at %d for %s", keepAlive, after.Context, left)
		}
	}
}

func TestRealOllamaWarmsAndEvicts(t *testing.T) {
	server := gputest.StartOllama(t)
	c := newClient(t, server.URL)
	status, err := c.Warm(t.Context(), "")
	if err != nil || status.Model.Context != 16384 || status.Speed.Prefill <= 0 || status.Speed.Decode <= 0 {
		t.Fatalf("got %+v, %v", status, err)
	}
	if left := time.Until(server.Running()[0].Expires); left < 29*time.Minute || left > 30*time.Minute {
		t.Errorf("loaded for %s, want 30m", left)
	}
	c.config.Policy.KeepAlive, c.config.Policy.Model = 0, "TINY"
	for range 2 { // the second time it has to load the model too
		if _, err := c.Generate(t.Context(), Request{Prompt: "A word.", MaxTokens: 5}); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the model is evicted", func() bool { return len(server.Running()) == 0 })
	}
}

func TestRealOllamaEmbeddingModelIsNotUsed(t *testing.T) {
	server := gputest.StartOllama(t)
	server.Install("embed", gputest.TinyEmbeddingModel(t))
	server.Call("/api/embed", `{"model":"embed","input":[]}`)
	c := newClient(t, server.URL)
	if _, err := c.HookPicker().Pick(t.Context(), question(20)); len(server.Running()) != 1 || !errors.Is(err, ErrUnavailable) {
		t.Errorf("with %v loaded: %v", server.Running(), err)
	}
}

func TestRealOllamaStubIsNotUsed(t *testing.T) {
	server := gputest.StartOllama(t)
	server.Call("/api/create", fmt.Sprintf(`{"model":"innocent","from":"large","remote_host":"http://%s","stream":false}`, gputest.FreeAddress(t)))
	c := newClient(t, server.URL)
	c.config.Policy.Model = "innocent"
	if _, err := c.Generate(t.Context(), Request{Prompt: "private", MaxTokens: 5}); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v, want the stub refused before the server is asked", err)
	}
}

func TestRealRouterLoadsForToolsOnly(t *testing.T) {
	server := gputest.StartLlamaRouter(t)
	c := newClient(t, server.URL)
	loaded := func() bool { return strings.Contains(string(server.Call("/v1/models", "")), `"value":"loaded"`) }
	if _, err := c.HookPicker().Pick(t.Context(), question(20)); !errors.Is(err, ErrUnavailable) || c.Status(t.Context()).Problem == nil || loaded() {
		t.Fatalf("with nothing loaded: %v", err)
	}
	if err := pickInTurn(t.Context(), c, question(20)); err != nil {
		t.Fatal(err)
	}
	if _, err := c.HookPicker().Pick(t.Context(), question(20)); err != nil {
		t.Fatal(err)
	}
	c.config.Policy.KeepAlive = 0
	if err := pickInTurn(t.Context(), c, question(20)); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the model is evicted", func() bool { return !loaded() })
}

func TestRealSleepingServerWakesForToolsOnly(t *testing.T) {
	server := gputest.StartLlama(t, "--sleep-idle-seconds", "2")
	c := newClient(t, server.URL)
	asleep := func() bool { return strings.Contains(string(server.Call("/props", "")), `"is_sleeping":true`) }
	eventually(t, "the server sleeps", asleep)
	if _, err := c.HookPicker().Pick(t.Context(), question(20)); !errors.Is(err, ErrUnavailable) || !asleep() {
		t.Fatalf("a hook and a sleeping server: %v", err)
	}
	if err := pickInTurn(t.Context(), c, question(20)); err != nil {
		t.Fatal(err)
	}
}

func TestRealServerWithAKey(t *testing.T) {
	c := newClient(t, gputest.StartLlama(t, "--api-key", "open-sesame").URL)
	if problem := c.Status(t.Context()).Problem; problem == nil || !strings.Contains(problem.Error(), "local.api_key") {
		t.Errorf("without the key: %v", problem)
	}
	c.config.Policy.APIKey = "open-sesame"
	if _, err := c.HookPicker().Pick(t.Context(), question(20)); err != nil || outcomes(t, c) != ledger.GPUAnswered {
		t.Errorf("with the key: %v", err)
	}
}

func TestRealServerStartsAsTheManualSays(t *testing.T) {
	_, flags, _ := strings.Cut(manual(t), " --port 8080 ")
	flags, _, _ = strings.Cut(flags, "\n")
	c := newClient(t, gputest.StartLlama(t, strings.Fields(flags)...).URL)
	if status, err := c.Warm(t.Context(), ""); err != nil || status.Model.Context != 16384 {
		t.Errorf("with %q: %+v, %v", flags, status, err)
	}
}

func TestRealServersThroughTheOpenAIAPIAlone(t *testing.T) {
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		c := newClient(t, server.OnlyOpenAI())
		if problem := c.Status(t.Context()).Problem; problem == nil || !strings.Contains(problem.Error(), "local.model must name one of tiny") {
			t.Errorf("with no model named: %v", problem)
		}
		c.config.Policy.Model = "tiny"
		// At a token for each character, the first prompt overflows, and Ollama does not say so.
		if spans, err := c.HookPicker().Pick(t.Context(), question(2000)); err != nil || len(spans) == 0 || !strings.HasPrefix(outcomes(t, c), "too_large ") {
			t.Errorf("picked %v, %v, after %s", spans, err, outcomes(t, c))
		}
		if reply, err := c.Generate(t.Context(), Request{System: "Write.", Prompt: "A word.", MaxTokens: 20}); err != nil || len(reply.Text) != 20 {
			t.Errorf("got %+v, %v; want 20 letters", reply, err)
		}
		if _, err := c.Generate(t.Context(), Request{Prompt: strings.Repeat("word ", 1200), MaxTokens: 20}); !errors.Is(err, ErrTooLarge) {
			t.Errorf("a prompt over the context gave %v", err)
		}
		if status, err := c.Warm(t.Context(), ""); err != nil || status.Server.Kind != OpenAIServer || status.Speed.Prefill <= 0 || status.Speed.Decode <= 0 {
			t.Errorf("got %+v, %v", status, err)
		}
	})
}
