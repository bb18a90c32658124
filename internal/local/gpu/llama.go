package gpu

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/txt"
)

// llama is llama-server, with one model or as a router in front of several.
type llama struct {
	link  link
	props llamaProps
}

type llamaProps struct {
	Build    string `json:"build_info"`
	Role     string `json:"role"`
	Alias    string `json:"model_alias"`
	Path     string `json:"model_path"`
	Sleeping bool   `json:"is_sleeping"`
	Settings struct {
		Context int `json:"n_ctx"`
	} `json:"default_generation_settings"`
}

func (p llamaProps) name() string {
	return txt.OneLine(path.Base(strings.ReplaceAll(cmp.Or(p.Alias, p.Path, "model"), `\`, "/")), maxMessageRunes)
}

func recogniseLlama(ctx context.Context, l link, key string) (backend, error) {
	server := &llama{link: l}
	err := l.get(ctx, "/props", &server.props)
	if refused(err).kind == "authentication_error" && l.key != key {
		server.link.key = key
		err = server.link.get(ctx, "/props", &server.props)
	}
	switch kind := refused(err).kind; {
	case kind == "authentication_error":
		return nil, errKey
	case kind == "unavailable_error":
		return nil, errStarting
	case err != nil || server.props.Build == "" && !server.router():
		return nil, wrongServer(err)
	}
	return server, nil
}

func (l *llama) describe() Server { return Server{Kind: LlamaServer, URL: l.link.address.String()} }

func (l *llama) router() bool { return l.props.Role == "router" }

// about addresses a path to one model. A router loads any model that is named without autoload=false.
func (l *llama) about(name, path string) string {
	if !l.router() {
		return path
	}
	return path + "?autoload=false&model=" + url.QueryEscape(name)
}

type routedModel struct {
	Name   string `json:"id"`
	Status struct {
		Value  string   `json:"value"`
		Args   []string `json:"args"`
		Failed bool     `json:"failed"`
	} `json:"status"`
}

func (m routedModel) startedWith(flag string) bool {
	return slices.ContainsFunc(m.Status.Args, func(arg string) bool { return strings.HasPrefix(arg, flag) })
}

// routed lists the models that a router would start for embeddings, or else those for chat.
func (l *llama) routed(ctx context.Context, embedding bool) ([]routedModel, error) {
	var reply struct {
		Data []routedModel `json:"data"`
	}
	err := l.link.get(ctx, "/v1/models", &reply)
	return slices.DeleteFunc(reply.Data, func(m routedModel) bool {
		return !plainName(m.Name) || m.startedWith("--rerank") || m.startedWith("--embedding") != embedding
	}), err
}

// embeds reports whether a server's one model is for embeddings, which /props does not show. Only
// then does a request with no input get as far as being refused for that. It would wake a sleeper.
func (l *llama) embeds(ctx context.Context) bool {
	if l.props.Sleeping {
		return false
	}
	r := refused(l.link.post(ctx, "/v1/embeddings", embedRequest{}, &struct{}{}))
	return r.status == http.StatusBadRequest && strings.Contains(r.message, `"input"`)
}

func (l *llama) embedders(ctx context.Context, _ func(embedModel) bool) ([]embedModel, error) {
	if !l.router() {
		if !l.embeds(ctx) {
			return nil, nil
		}
		return []embedModel{{name: l.props.name(), digest: l.props.Path, loaded: true}}, nil
	}
	routed, err := l.routed(ctx, true)
	var models []embedModel
	for _, m := range routed {
		models = append(models, embedModel{name: m.Name, loaded: m.Status.Value == "loaded"})
	}
	return models, err
}

func (l *llama) embed(ctx context.Context, name string, texts []string, _ time.Duration) ([][]float32, error) {
	return embedOpenAI(ctx, l.link, "/v1/embeddings?autoload=true", name, texts)
}

func (l *llama) loaded(ctx context.Context) ([]Model, error) {
	if !l.router() {
		if l.embeds(ctx) {
			return nil, nil
		}
		return awake(nil, l.props.name(), l.props), nil
	}
	routed, err := l.routed(ctx, false)
	var models []Model
	for _, m := range routed {
		var props llamaProps
		if m.Status.Value == "loaded" && l.link.get(ctx, l.about(m.Name, "/props"), &props) == nil {
			models = awake(models, m.Name, props)
		}
	}
	return models, err
}

// awake appends a model unless it is asleep, when the next request would load it.
func awake(models []Model, name string, props llamaProps) []Model {
	if props.Sleeping || props.Settings.Context <= 0 {
		return models
	}
	return append(models, Model{Name: name, Context: props.Settings.Context})
}

func (l *llama) installed(ctx context.Context) ([]string, error) {
	if !l.router() {
		if l.embeds(ctx) {
			return nil, nil
		}
		return []string{l.props.name()}, nil
	}
	routed, err := l.routed(ctx, false)
	var names []string
	for _, m := range routed {
		names = append(names, m.Name)
	}
	return names, err
}

type llamaNamed struct {
	Model   string `json:"model"`
	Content string `json:"content"`
}

// load asks for the tokens of an empty text, which waits for the model to wake or, on a router, to
// load. The context size is fixed by the server's command line.
func (l *llama) load(ctx context.Context, name string, _ int, _ time.Duration) error {
	if err := l.link.post(ctx, "/tokenize?autoload=true", llamaNamed{Model: name}, &struct{}{}); err != nil {
		return err
	}
	return l.link.get(ctx, "/props", &l.props)
}

// occupied looks at the slots, which share one context: a second request can fail them all.
func (l *llama) occupied(ctx context.Context, m Model) bool {
	type slot struct {
		Processing bool `json:"is_processing"`
	}
	var slots []slot
	err := l.link.get(ctx, l.about(m.Name, "/slots"), &slots)
	// The list is made between batches, so a server deep in a prompt is slow to give it.
	return errors.Is(err, ErrTimeout) || slices.Contains(slots, slot{true})
}

func (l *llama) chat(ctx context.Context, m Model, r chatRequest) (chatReply, error) {
	reply, err := newOpenAIChat(m, r).send(ctx, l.link, l.about(m.Name, "/v1/chat/completions"), m)
	if err == nil && l.router() && r.keepAlive != nil && *r.keepAlive == 0 {
		// The answer is good even if the model stays.
		_ = l.link.post(ctx, "/models/unload", llamaNamed{Model: m.Name}, &struct{}{})
	}
	return reply, err
}
