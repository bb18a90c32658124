package gpu

import (
	"context"
	"fmt"
)

// embedOpenAI posts to an endpoint like OpenAI's /v1/embeddings.
func embedOpenAI(ctx context.Context, l link, path, name string, texts []string) ([][]float32, error) {
	var reply struct {
		Data []struct {
			Index  int       `json:"index"`
			Vector []float32 `json:"embedding"`
		} `json:"data"`
	}
	if err := l.post(ctx, path, embedRequest{Model: name, Input: texts}, &reply); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(reply.Data))
	for _, d := range reply.Data {
		if d.Index < 0 || d.Index >= len(vectors) {
			return nil, fmt.Errorf("%w: it has a vector for no text", ErrNonsense)
		}
		vectors[d.Index] = d.Vector
	}
	return vectors, nil
}
