package gpu

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
)

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func embedding(name string) gputest.FakeModel { return gputest.FakeModel{Name: name, Embedding: true} }

func TestVectorsAreCachedByModelAndText(t *testing.T) {
	var asked atomic.Int32
	fake := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{embedding("one"), embedding("two")}, Embed: func(text string) []float32 {
		asked.Add(1)
		return []float32{3, float32(len(text))}
	}})
	c := newClient(t, fake.URL)
	for _, step := range []struct {
		model, text string
		asked       int32
	}{{"one", "abcd", 2}, {"one", "abcd", 0}, {"one", "efgh", 1}, {"two", "abcd", 2}} {
		c.config.Policy.EmbedModel = step.model
		_, vectors, err := c.Embedder().Embed(t.Context(), "query", []string{step.text})
		if n := asked.Swap(0); err != nil || n != step.asked || !slices.Equal(vectors[0], []float32{0.6, 0.8}) {
			t.Errorf("%+v: asked for %d and got %v, %v", step, n, vectors, err)
		}
	}
}

func TestVectorCacheIsBoundedAndNeverMistakesAText(t *testing.T) {
	cache := vectorCache{dir: t.TempDir()}
	const texts = vectorSlots + 500
	for i := range texts {
		cache.put(fmt.Sprint(i), []float32{float32(i)})
	}
	kept := 0
	for i := range texts {
		if v := cache.get(fmt.Sprint(i)); v != nil {
			if kept++; v[0] != float32(i) {
				t.Fatalf("text %d has the vector of %v", i, v)
			}
		}
	}
	if files, _ := os.ReadDir(cache.dir); len(files) != kept || kept > vectorSlots || kept < vectorSlots/2 {
		t.Errorf("%d files hold %d vectors", len(files), kept)
	}
}

func TestChoiceOfEmbeddingModel(t *testing.T) {
	unloaded := func(name string) gputest.FakeModel {
		return gputest.FakeModel{Name: name, Embedding: true, Unloaded: true}
	}
	for name, test := range map[string]struct {
		models      []gputest.FakeModel
		named, want string
		noLoad      bool
	}{
		"the preset's":      {models: []gputest.FakeModel{embedding("other"), unloaded("all-minilm:latest")}, want: "all-minilm:latest"},
		"any that's loaded": {models: []gputest.FakeModel{{Name: "chat"}, embedding("other")}, want: "other"},
		"a large one":       {models: []gputest.FakeModel{unloaded("other")}, want: "run ollama pull all-minilm"},
		"named and absent":  {models: []gputest.FakeModel{embedding("all-minilm")}, named: "mine", want: "run ollama pull mine"},
		"a stub":            {models: []gputest.FakeModel{{Name: "all-minilm", Embedding: true, Remote: true}}, want: "not served"},
		"may not load":      {models: []gputest.FakeModel{unloaded("all-minilm")}, noLoad: true, want: "run spillway-hook warm"},
	} {
		c := newClient(t, gputest.StartFake(t, gputest.Script{Models: test.models}).URL)
		c.config.Policy.EmbedModel, c.config.Policy.AllowLoad = test.named, !test.noLoad
		if got, err := c.EmbedModel(t.Context()); got != test.want && (!errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%s: got %q, %v; want %s", name, got, err, test.want)
		}
	}
}

func TestBadEmbeddingModelCostsNothingElse(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	fake := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{{Name: "chat"}, embedding("all-minilm")}, Embed: func(text string) []float32 {
		if text == "slow" {
			<-release
		}
		return map[string][]float32{"query": {1, 0}, "zero": {0, 0}, "longer": {1, 2, 3}}[text]
	}})
	c := newClient(t, fake.URL)
	for _, text := range []string{"zero", "longer", "none"} {
		if _, _, err := c.Embedder().Embed(t.Context(), "query", []string{text}); !errors.Is(err, ErrNonsense) {
			t.Errorf("%s: %v", text, err)
		}
	}
	c.config.Policy.Deadline = 100 * time.Millisecond
	if _, _, err := c.Embedder().Embed(t.Context(), "query", []string{"slow"}); !errors.Is(err, ErrTimeout) {
		t.Errorf("slow: %v", err)
	}
	c.config.Policy.Deadline = time.Minute
	if _, err := c.HookPicker().Pick(t.Context(), question(20)); err != nil {
		t.Errorf("the chat model afterwards: %v", err)
	}
}
