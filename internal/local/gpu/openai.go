package gpu

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

const (
	// guessedContext is the default of Ollama and LM Studio.
	guessedContext = 4096
	// No tokenizer does as well as this on code or logs.
	mostBytesPerToken = 8
)

// openAI is any other server, through the OpenAI API. That does not say what a model can do or
// whether it is loaded, so the only chat model is the one that local.model names.
type openAI struct {
	link   link
	local  policy.Local
	listed []openAIModel
}

type openAIModel struct {
	Name string `json:"id"`
	// The context, as vLLM, some gateways and llama-server give it.
	MaxLength int `json:"max_model_len"`
	Context   int `json:"context_length"`
	Meta      struct {
		Context int `json:"n_ctx"`
	} `json:"meta"`
}

func recogniseOpenAI(ctx context.Context, l link, local policy.Local) (backend, error) {
	var reply struct {
		Object string        `json:"object"`
		Data   []openAIModel `json:"data"`
	}
	err := l.get(ctx, "/v1/models", &reply)
	switch {
	case refused(err).status == http.StatusUnauthorized:
		return nil, errKey
	case refused(err).kind == "unavailable_error":
		return nil, errStarting
	case err != nil || reply.Data == nil && reply.Object != "list":
		return nil, wrongServer(err)
	}
	return &openAI{l, local, slices.DeleteFunc(reply.Data, func(m openAIModel) bool { return !plainName(m.Name) || cloudName(m.Name) })}, nil
}

func (o *openAI) describe() Server { return Server{Kind: OpenAIServer, URL: o.link.address.String()} }

func (o *openAI) loaded(context.Context) ([]Model, error) {
	var names []string
	for _, m := range o.listed {
		if o.embeds(m) {
			continue
		}
		if sameModel(m.Name, o.local.Model) {
			told := max(cmp.Or(m.MaxLength, m.Context, m.Meta.Context), 0)
			return []Model{{Name: m.Name, Context: cmp.Or(told, guessedContext), guessed: told == 0}}, nil
		}
		names = append(names, m.Name)
	}
	if len(names) == 0 {
		return nil, errors.New("it speaks the OpenAI API, but lists no local chat model")
	}
	return nil, errors.New("it speaks the OpenAI API, so local.model must name one of " + txt.Some(names))
}

func (o *openAI) installed(ctx context.Context) ([]string, error) {
	models, err := o.loaded(ctx)
	if err != nil {
		return nil, err
	}
	return []string{models[0].Name}, nil
}

func (*openAI) load(context.Context, string, int, time.Duration) error { return nil }

func (*openAI) occupied(context.Context, Model) bool { return false }

// chat asks again without the schema and the switches for thinking if the server refuses them.
func (o *openAI) chat(ctx context.Context, m Model, r chatRequest) (chatReply, error) {
	request := newOpenAIChat(m, r)
	request.Effort = "none"
	reply, err := request.send(ctx, o.link, "/v1/chat/completions", m)
	if malformed(err) {
		request.Template, request.Effort = nil, ""
		reply, err = request.send(ctx, o.link, "/v1/chat/completions", m)
	}
	if malformed(err) && request.Format != nil {
		request.Format = nil
		reply, err = request.send(ctx, o.link, "/v1/chat/completions", m)
	}
	// Ollama drops the start of a long prompt without a word. What is left fills the context
	// exactly, or has too few tokens for the text.
	if n := reply.promptTokens; m.guessed && n > 0 && (n%1024 == 0 || r.size() > mostBytesPerToken*n) {
		return chatReply{}, fmt.Errorf("%w: the server read only %d tokens of the prompt; give %s a larger context", ErrTooLarge, n, m.Name)
	}
	return reply, err
}

func malformed(err error) bool {
	status := refused(err).status
	return status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
}

// embeds goes by the name, which is all that there is.
func (o *openAI) embeds(m openAIModel) bool {
	name := strings.ToLower(path.Base(m.Name))
	return sameModel(m.Name, o.local.EmbedModel) || strings.Contains(name, "embed") || strings.Contains(name, "minilm")
}

func (o *openAI) embedders(context.Context, func(embedModel) bool) ([]embedModel, error) {
	var models []embedModel
	for _, m := range o.listed {
		if o.embeds(m) {
			models = append(models, embedModel{name: m.Name, loaded: true})
		}
	}
	return models, nil
}

func (o *openAI) embed(ctx context.Context, name string, texts []string, _ time.Duration) ([][]float32, error) {
	return embedOpenAI(ctx, o.link, "/v1/embeddings", name, texts)
}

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

type openAIChat struct {
	Model       string          `json:"model"`
	Messages    []message       `json:"messages"`
	Stream      bool            `json:"stream"`
	MaxTokens   int             `json:"max_tokens"`
	Temperature float64         `json:"temperature"`
	Format      json.RawMessage `json:"response_format,omitempty"`
	// Servers differ in which of these switches thinking off.
	Template json.RawMessage `json:"chat_template_kwargs,omitempty"`
	Effort   string          `json:"reasoning_effort,omitempty"`
}

type openAIReply struct {
	Choices []struct {
		Message answer `json:"message"`
		Reason  string `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		PromptTokens int `json:"prompt_tokens"`
		AnswerTokens int `json:"completion_tokens"`
	} `json:"usage"`
	// Timings come from llama-server alone.
	Timings struct {
		Prefilled     int     `json:"prompt_n"`
		PrefillMillis float64 `json:"prompt_ms"`
		DecodeMillis  float64 `json:"predicted_ms"`
	} `json:"timings"`
}

func newOpenAIChat(m Model, r chatRequest) openAIChat {
	request := openAIChat{
		Model: m.Name, Messages: r.messages(), MaxTokens: r.maxTokens, Temperature: r.temperature,
		Template: json.RawMessage(`{"enable_thinking":false}`),
	}
	if r.schema != nil {
		request.Format = fmt.Appendf(nil, `{"type":"json_schema","json_schema":{"name":"answer","schema":%s}}`, r.schema)
	}
	return request
}

func (c openAIChat) send(ctx context.Context, l link, path string, m Model) (chatReply, error) {
	var reply openAIReply
	err := l.post(ctx, path, c, &reply)
	switch {
	case overflowed(err):
		return chatReply{}, errOverflow(m)
	case refused(err).status == http.StatusUnauthorized:
		return chatReply{}, errKey
	case err != nil:
		return chatReply{}, err
	case len(reply.Choices) == 0:
		return chatReply{}, fmt.Errorf("%w: the reply holds no message", ErrNonsense)
	}
	millis := func(n float64) time.Duration { return time.Duration(n * float64(time.Millisecond)) }
	text, thought := reply.Choices[0].Message.split()
	return chatReply{
		text: text, thought: thought, cut: reply.Choices[0].Reason == "length", promptTokens: reply.Usage.PromptTokens,
		prefilled: cmp.Or(reply.Timings.Prefilled, reply.Usage.PromptTokens), hidesCache: reply.Timings.Prefilled == 0,
		prefillTime: millis(reply.Timings.PrefillMillis), answerTokens: reply.Usage.AnswerTokens, decodeTime: millis(reply.Timings.DecodeMillis),
	}, nil
}
