//go:build real

package gpu

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
)

// ranksByMeaning asks a question that shares no word with its answer.
func ranksByMeaning(t *testing.T, c *Client) {
	t.Helper()
	texts := []string{"func parseDate(text string) time.Time", "func authenticate(user, password string) error", strings.Repeat("1 2 3 ", 2000), ""}
	query, vectors, err := c.Embedder().Embed(t.Context(), "where do people log in?", texts)
	if err != nil || len(query) != 384 || len(vectors) != len(texts) {
		t.Fatalf("got %d dimensions and %d vectors, %v", len(query), len(vectors), err)
	}
	for i, v := range vectors {
		if dot(query, v) > dot(query, vectors[1]) {
			t.Errorf("text %d is nearer than the answer", i)
		}
	}
}

func TestRealEmbeddingModelRanksAndNeverChats(t *testing.T) {
	ollama := gputest.StartOllama(t)
	gguf, presets := ollama.InstallEmbedder(), filepath.Join(t.TempDir(), "presets.ini")
	if err := os.WriteFile(presets, []byte("[ranker]\nembeddings = true\nmodel = "+gguf+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	router := gputest.StartLlamaRouter(t, "--models-preset", presets)
	llama := gputest.StartLlama(t, "-m", gguf, "--embeddings", "--alias", "all-MiniLM-L6-v2")
	for name, url := range map[string]string{
		"ollama": ollama.URL, "llama-server": llama.URL, "router": router.URL,
		"ollama's v1": ollama.OnlyOpenAI(), "llama-server's v1": llama.OnlyOpenAI(),
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, url)
			ranksByMeaning(t, c)
			if _, err := c.HookPicker().Pick(t.Context(), question(20)); !errors.Is(err, ErrUnavailable) {
				t.Errorf("a hook with only the embedding model loaded: %v", err)
			}
			c.config.Policy.AllowLoad = false
			if _, err := c.Generate(t.Context(), Request{Prompt: "A word.", MaxTokens: 5}); !errors.Is(err, ErrUnavailable) {
				t.Errorf("a tool with only the embedding model loaded: %v", err)
			}
		})
	}
}

func TestRealChatModelNeverEmbeds(t *testing.T) {
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		if name, err := newClient(t, server.URL).EmbedModel(t.Context()); !errors.Is(err, ErrUnavailable) {
			t.Errorf("got %q, %v", name, err)
		}
	})
}

// BenchmarkRealEmbed is a question with 20 matches of about 600 bytes, when new and when cached.
func BenchmarkRealEmbed(b *testing.B) {
	embedder, round := newClient(b, gputest.StartEmbedder(b).URL).Embedder(), 0
	for step, name := range []string{"cached", "new"} {
		b.Run(name, func(b *testing.B) {
			ask := func() {
				texts := make([]string, 20)
				for i := range texts {
					texts[i] = fmt.Sprint(round, i, strings.Repeat(" if the lease has expired, renew it and return", 13))
				}
				if _, _, err := embedder.Embed(b.Context(), "who renews a lease?", texts); err != nil {
					b.Fatal(err)
				}
			}
			for ask(); b.Loop(); ask() {
				round += step
			}
		})
	}
}
