package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/hint"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// A small model reads no more than maxEmbedBytes, and any model reads minEmbedBytes.
	maxEmbedBytes, minEmbedBytes = 2000, 200
	// embedBatch is small so that a missed deadline still adds to the cache, and leaves the server
	// little to finish.
	embedBatch = 8
	// maxUnnamedEmbedder is the largest model to load unasked. A larger one could evict the chat model.
	maxUnnamedEmbedder = 1 << 30
)

// An embedModel is a local model that gives vectors.
type embedModel struct {
	name   string
	digest string // tells two models of one name apart, where the server can
	loaded bool
	bytes  int64 // 0 if the server does not say
}

// An embedEngine is an embedding model on its server.
type embedEngine struct {
	backend backend
	model   embedModel
}

// Embedder returns the embedding model, or nil when the local model is switched off. It does no
// I/O: an absent model is ErrUnavailable from Embed. Embed returns within local.deadline, takes no
// place in the queue and starts no cool-down. It loads the model unless local.allow_load is false.
func (c *Client) Embedder() excerpt.Embedder {
	if !c.config.Policy.Enabled || c.config.Policy.Deadline <= 0 {
		return nil
	}
	return embedder{c}
}

type embedder struct{ client *Client }

func (e embedder) Embed(ctx context.Context, query string, texts []string) ([]float32, [][]float32, error) {
	c := e.client
	ctx, cancel := context.WithTimeout(ctx, c.config.Policy.Deadline)
	defer cancel()
	engine, err := c.findEmbedder(ctx, c.config.Policy.AllowLoad)
	if err != nil {
		return nil, nil, err
	}
	vectors, err := c.vectors(ctx, engine, append([]string{query}, texts...))
	if err != nil {
		return nil, nil, err
	}
	return vectors[0], vectors[1:], nil
}

// EmbedModel names the model that the Embedder would use, or says how to get one. It loads nothing.
func (c *Client) EmbedModel(ctx context.Context) (string, error) {
	e, err := c.findEmbedder(ctx, c.config.Policy.AllowLoad)
	return e.model.name, err
}

// WarmEmbedder loads the embedding model and names it.
func (c *Client) WarmEmbedder(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	e, err := c.findEmbedder(ctx, true)
	if err != nil {
		return "", err
	}
	if _, err := c.embed(ctx, e, []string{"warm"}); err != nil {
		return "", fmt.Errorf("loading %s: %w", e.model.name, err)
	}
	return e.model.name, nil
}

// findEmbedder takes local.embed_model and no other. With none named it takes the preset's, or else
// one that is loaded or small.
func (c *Client) findEmbedder(ctx context.Context, mayLoad bool) (embedEngine, error) {
	if !c.config.Policy.Enabled {
		return embedEngine{}, errDisabled
	}
	named := c.config.Policy.EmbedModel
	wanted := cmp.Or(named, c.preset().EmbedModel)
	problem, next := wanted+" is not served as an embedding model", "serve one, and name it in local.embed_model"
	matters := func(m embedModel) bool {
		return sameModel(m.name, wanted) || named == "" && (m.loaded || mayLoad && m.bytes <= maxUnnamedEmbedder)
	}
	var other embedEngine
	places, _ := addresses(c.config.Policy.BaseURL, c.config.Getenv("OLLAMA_HOST"))
	for _, place := range places {
		server, models := c.embeddersAt(ctx, place, matters)
		if server != nil && server.describe().Kind == Ollama && !cloudName(wanted) {
			next = "run ollama pull " + wanted
		}
		for _, m := range models {
			switch {
			case sameModel(m.name, wanted) && (m.loaded || mayLoad):
				return embedEngine{server, m}, nil
			case sameModel(m.name, wanted):
				problem, next = wanted+" is not loaded, and local.allow_load is false", "run spillway-hook warm"
			case other.backend == nil && matters(m):
				other = embedEngine{server, m}
			}
		}
	}
	switch {
	case ctx.Err() != nil:
		return embedEngine{}, interruption(ctx)
	case other.backend == nil:
		return embedEngine{}, hint.Wrap(fmt.Errorf("%w: %s", ErrUnavailable, problem), next)
	}
	return other, nil
}

// embeddersAt gives nothing for a server that is absent or at fault, which Status explains.
func (c *Client) embeddersAt(ctx context.Context, place address, matters func(embedModel) bool) (backend, []embedModel) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	server, err := recognise(ctx, place, c.config.Policy)
	if err != nil {
		return nil, nil
	}
	models, _ := server.embedders(ctx, matters)
	return server, models
}

// vectors asks the model only for the texts that the cache lacks.
func (c *Client) vectors(ctx context.Context, e embedEngine, texts []string) ([][]float32, error) {
	cache := c.vectorCache(e)
	vectors := make([][]float32, len(texts))
	var missing []int
	for i := range texts {
		texts[i] = cmp.Or(txt.Prefix(texts[i], maxEmbedBytes), " ") // servers refuse an empty text
		if vectors[i] = cache.get(texts[i]); vectors[i] == nil {
			missing = append(missing, i)
		}
	}
	for batch := range slices.Chunk(missing, embedBatch) {
		var asked []string
		for _, i := range batch {
			asked = append(asked, texts[i])
		}
		answers, err := c.embed(ctx, e, asked)
		if err != nil {
			return nil, err
		}
		for n, i := range batch {
			vectors[i] = answers[n]
			cache.put(texts[i], vectors[i])
		}
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != len(vectors[0]) }) {
		// Another model has taken the name, so the next question starts afresh.
		return nil, errors.Join(fmt.Errorf("%w: its vectors differ in length", ErrNonsense), cache.clear())
	}
	return vectors, nil
}

// embed gives a vector of length 1 for each text. Ollama cuts a long text itself. Other servers
// refuse the whole request, so the text at fault is found and shortened.
func (c *Client) embed(ctx context.Context, e embedEngine, texts []string) ([][]float32, error) {
	// A keep-alive of 0 would load the model again for each batch.
	vectors, err := e.backend.embed(ctx, e.model.name, texts, max(c.config.Policy.KeepAlive, time.Minute))
	switch status := refused(err).status; {
	case err == nil:
		if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return !normalise(v) }) {
			return nil, fmt.Errorf("%w: it is not a vector for each text", ErrNonsense)
		}
		return vectors, nil
	case status != http.StatusBadRequest && status != http.StatusInternalServerError:
	case len(texts) > 1:
		first, err := c.embed(ctx, e, texts[:len(texts)/2])
		if err != nil {
			return nil, err
		}
		rest, err := c.embed(ctx, e, texts[len(texts)/2:])
		return append(first, rest...), err
	case len(texts[0]) > minEmbedBytes:
		return c.embed(ctx, e, []string{txt.Prefix(texts[0], len(texts[0])*2/3)})
	}
	return nil, err
}

// normalise scales a vector to length 1, and reports whether it could.
func normalise(vector []float32) bool {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	for i := range vector {
		vector[i] = float32(float64(vector[i]) / math.Sqrt(squares))
	}
	return squares > 0
}
