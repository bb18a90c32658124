package tools

import (
	"io"
	"sync"
)

// A wire keeps mcp-go's replies and our heartbeats from interleaving. Each Write is one message.
type wire struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *wire) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(p)
}
