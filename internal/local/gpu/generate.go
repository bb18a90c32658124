package gpu

import (
	"context"
	"fmt"

	"github.com/spillway-hook/spillway/internal/ledger"
)

// A Request asks for free text.
type Request struct {
	System, Prompt string
	// The answer may take MaxTokens, or what the context has left. If that is under MinTokens,
	// the request is not sent.
	MinTokens, MaxTokens int
	Temperature          float64
}

// A Reply is a model's answer.
type Reply struct {
	Text  string
	Model string
	Cut   bool // the token limit ended it, not the model
}

// Generate waits its turn, loads a model if it must and may, and asks it. A prompt is never
// shortened: one that does not fit gives ErrTooLarge.
func (c *Client) Generate(ctx context.Context, r Request) (Reply, error) {
	t, err := c.waitTurn(ctx, ledger.GPUByTool, c.toolPreference())
	if err != nil {
		return Reply{}, err
	}
	defer t.end()
	request := chatRequest{system: r.System, user: r.Prompt, temperature: r.Temperature}
	if limit := c.preset().DraftBytes; request.size() > limit {
		return Reply{}, fmt.Errorf("%w: %d bytes, where local.preset allows %d", ErrTooLarge, request.size(), limit)
	}
	// Only the server can count tokens, so the estimate leans towards letting it judge.
	const denseBytesPerToken = 4
	hopeful := Speed{BytesPerToken: max(t.samples().speed().BytesPerToken, denseBytesPerToken)}
	request.maxTokens = min(r.MaxTokens, t.mostContext()-hopeful.tokens(request.size()))
	if request.maxTokens < max(r.MinTokens, 1) {
		return Reply{}, errOverflow(t.model)
	}
	reply, err := t.ask(ctx, request, nil)
	if err != nil {
		return Reply{}, err
	}
	return Reply{Text: reply.text, Model: t.model.Name, Cut: reply.cut}, nil
}
