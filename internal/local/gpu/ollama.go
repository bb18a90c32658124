package gpu

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/txt"
)

// ollama uses the native API, since /v1 ignores the context size, keep_alive and truncate.
type ollama struct {
	link    link
	version string
}

type ollamaModel struct {
	Name        string    `json:"name"`
	Digest      string    `json:"digest"`
	Size        int64     `json:"size"`
	VRAM        int64     `json:"size_vram"`
	Context     int       `json:"context_length"`
	Expires     time.Time `json:"expires_at"`
	RemoteHost  string    `json:"remote_host"`
	RemoteModel string    `json:"remote_model"`
	Details     struct {
		Family string `json:"family"`
	} `json:"details"`
	Capabilities []string `json:"capabilities"`
}

// remote reports whether Ollama would forward prompts for m to another machine.
func (m ollamaModel) remote() bool {
	return m.RemoteHost != "" || m.RemoteModel != "" || cloudName(m.Name)
}

// cloudName reports whether Ollama proxies this name to its cloud, installed or not.
func cloudName(name string) bool {
	colon := strings.LastIndexByte(name, ':')
	tag := strings.ToLower(strings.TrimSpace(name[colon+1:]))
	return colon >= 0 && (tag == "cloud" || strings.HasSuffix(tag, "-cloud"))
}

func recogniseOllama(ctx context.Context, l link) (backend, error) {
	var reply struct {
		Version string `json:"version"`
	}
	if err := l.get(ctx, "/api/version", &reply); err != nil || reply.Version == "" {
		return nil, wrongServer(err)
	}
	server := &ollama{link: l, version: txt.OneLine(reply.Version, maxMessageRunes)}
	if _, err := server.list(ctx, "/api/ps"); err != nil {
		return nil, err
	}
	return server, nil
}

func (o *ollama) describe() Server {
	return Server{Kind: Ollama, URL: o.link.address.String(), Version: o.version}
}

// list reads /api/ps or /api/tags. Other programs answer /api/version too, but not these.
func (o *ollama) list(ctx context.Context, path string) ([]ollamaModel, error) {
	var reply struct {
		Models []ollamaModel `json:"models"`
	}
	if err := o.link.get(ctx, path, &reply); err != nil || reply.Models == nil {
		return nil, wrongServer(err)
	}
	return reply.Models, nil
}

func (o *ollama) loaded(ctx context.Context) ([]Model, error) {
	running, err := o.list(ctx, "/api/ps")
	if len(running) == 0 {
		return nil, err
	}
	if running, err = o.usable(ctx, running, "completion"); err != nil {
		return nil, err
	}
	var models []Model
	for _, m := range running {
		// A request with any other context size would reload the model.
		if m.Context <= 0 {
			return nil, fmt.Errorf("version %s of Ollama does not report a model's context size, so upgrade it", o.version)
		}
		models = append(models, Model{
			Name: m.Name, Context: m.Context, Bytes: m.Size, VRAM: m.VRAM, Expires: m.Expires,
			alwaysThinks: txt.Listed("gptoss gpt-oss", m.Details.Family),
		})
	}
	return models, nil
}

func (o *ollama) installed(ctx context.Context) ([]string, error) {
	models, err := o.list(ctx, "/api/tags")
	if err == nil {
		models, err = o.usable(ctx, models, "completion")
	}
	var names []string
	for _, m := range models {
		names = append(names, m.Name)
	}
	return names, err
}

// usable drops the models that are cloud-backed, by name or by stub, or that lack the capability.
func (o *ollama) usable(ctx context.Context, models []ollamaModel, capability string) ([]ollamaModel, error) {
	tags, err := o.list(ctx, "/api/tags")
	if err != nil {
		return nil, err
	}
	var kept []ollamaModel
	for _, m := range models {
		isStub := func(tag ollamaModel) bool { return tag.remote() && sameModel(tag.Name, m.Name) }
		if !plainName(m.Name) || m.remote() || slices.ContainsFunc(tags, isStub) {
			continue
		}
		var shown ollamaModel
		err := o.link.post(ctx, "/api/show", struct {
			Model string `json:"model"`
		}{m.Name}, &shown)
		if err != nil && refused(err).status == 0 {
			return nil, err
		}
		if !shown.remote() && slices.Contains(shown.Capabilities, capability) {
			kept = append(kept, m)
		}
	}
	return kept, nil
}

// pinned adds the suffix with which Ollama 0.18 and later refuse to forward a request.
func (o *ollama) pinned(name string) string {
	var major, minor int
	if _, err := fmt.Sscanf(o.version, "%d.%d", &major, &minor); err != nil || major == 0 && minor < 18 {
		return name
	}
	return name + ":local"
}

// occupied goes by the expiry, which is all that Ollama shows. One that has just passed belongs to
// a model in the middle of a long request or on its way out. One about to pass could let the model
// go before a request arrives, which would then load it again.
func (o *ollama) occupied(_ context.Context, m Model) bool {
	left := time.Until(m.Expires)
	return -10*time.Minute < left && left < 2*time.Second
}

type ollamaChat struct {
	Model     string          `json:"model"`
	Messages  []message       `json:"messages"`
	Stream    bool            `json:"stream"`
	Think     json.RawMessage `json:"think,omitempty"`
	Truncate  bool            `json:"truncate"`
	KeepAlive string          `json:"keep_alive,omitempty"`
	Format    json.RawMessage `json:"format,omitempty"`
	Options   ollamaOptions   `json:"options"`
}

type ollamaOptions struct {
	Context       int     `json:"num_ctx"`
	MaxTokens     int     `json:"num_predict,omitempty"`
	Temperature   float64 `json:"temperature"`
	RepeatPenalty float64 `json:"repeat_penalty,omitempty"`
}

type ollamaReply struct {
	Message      answer        `json:"message"`
	Done         bool          `json:"done"`
	Reason       string        `json:"done_reason"`
	PromptTokens int           `json:"prompt_eval_count"`
	PrefillTime  time.Duration `json:"prompt_eval_duration"`
	AnswerTokens int           `json:"eval_count"`
	DecodeTime   time.Duration `json:"eval_duration"`
	Error        string        `json:"error"`
}

func (o *ollama) load(ctx context.Context, name string, contextTokens int, keepAlive time.Duration) error {
	if keepAlive == 0 {
		keepAlive = time.Minute // 0 would unload; the request that follows carries the real value
	}
	return o.link.post(ctx, "/api/chat", ollamaChat{
		Model: o.pinned(name), Messages: []message{}, KeepAlive: keepAlive.String(), Options: ollamaOptions{Context: contextTokens},
	}, &ollamaReply{})
}

func (o *ollama) chat(ctx context.Context, m Model, r chatRequest) (chatReply, error) {
	request := ollamaChat{
		Model: o.pinned(m.Name), Messages: r.messages(), Think: json.RawMessage("false"), Format: r.schema,
		Options: ollamaOptions{Context: m.Context, MaxTokens: r.maxTokens, Temperature: r.temperature},
	}
	if r.schema != nil {
		request.Options.RepeatPenalty = 1 // the default steers away from digits that were just written
	}
	if m.alwaysThinks {
		request.Think = json.RawMessage(`"low"`)
	}
	if r.keepAlive != nil {
		request.KeepAlive = r.keepAlive.String()
	}
	var reply ollamaReply
	err := o.link.post(ctx, "/api/chat", request, &reply)
	switch {
	case overflowed(err):
		return chatReply{}, errOverflow(m)
	case err != nil:
		return chatReply{}, err
	case reply.Error != "":
		return chatReply{}, errors.New("the server failed: " + txt.OneLine(reply.Error, maxMessageRunes))
	case !reply.Done:
		return chatReply{}, fmt.Errorf("%w: the reply is unfinished", ErrNonsense)
	case reply.PromptTokens+reply.AnswerTokens > m.Context:
		// Ollama made room by dropping the start of the prompt.
		return chatReply{promptTokens: reply.PromptTokens}, errOverflow(m)
	}
	text, thought := reply.Message.split()
	return chatReply{
		text: text, thought: thought, cut: reply.Reason == "length",
		promptTokens: reply.PromptTokens, prefilled: reply.PromptTokens, hidesCache: true, prefillTime: reply.PrefillTime,
		answerTokens: reply.AnswerTokens, decodeTime: reply.DecodeTime,
	}, nil
}

func (o *ollama) embedders(ctx context.Context, matters func(embedModel) bool) ([]embedModel, error) {
	running, err := o.list(ctx, "/api/ps")
	if err != nil {
		return nil, err
	}
	describe := func(m ollamaModel) embedModel {
		loaded := slices.ContainsFunc(running, func(r ollamaModel) bool { return r.Name == m.Name })
		return embedModel{name: m.Name, digest: m.Digest, loaded: loaded, bytes: m.Size}
	}
	installed, err := o.list(ctx, "/api/tags")
	if err == nil {
		installed = slices.DeleteFunc(installed, func(m ollamaModel) bool { return !matters(describe(m)) })
		installed, err = o.usable(ctx, installed, "embedding")
	}
	var models []embedModel
	for _, m := range installed {
		models = append(models, describe(m))
	}
	return models, err
}

func (o *ollama) embed(ctx context.Context, name string, texts []string, keepAlive time.Duration) ([][]float32, error) {
	var reply struct {
		Vectors [][]float32 `json:"embeddings"`
	}
	err := o.link.post(ctx, "/api/embed", embedRequest{Model: o.pinned(name), Input: texts, KeepAlive: keepAlive.String()}, &reply)
	return reply.Vectors, err
}
