//go:build real

package gpu

import (
	"errors"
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
	llama := gputest.StartLlama(t, "-m", ollama.InstallEmbedder(), "--embeddings")
	for name, url := range map[string]string{"ollama": ollama.URL, "llama-server": llama.URL} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t, url)
			ranksByMeaning(t, c)
			if _, err := c.HookPicker().Pick(t.Context(), question(20)); !errors.Is(err, ErrUnavailable) {
				t.Errorf("a hook with only the embedding model loaded: %v", err)
			}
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
