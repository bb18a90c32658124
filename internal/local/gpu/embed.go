package gpu

import "github.com/spillway-hook/spillway/internal/excerpt"

// Embedder returns the embedding model, or nil.
func (c *Client) Embedder() excerpt.Embedder { return nil }
