package gpu

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/hint"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// The kinds of server, as Server.Kind names them.
const (
	Ollama       = "Ollama"
	LlamaServer  = "llama-server"
	OpenAIServer = "OpenAI-compatible server"
)

// A Server describes one that was recognised.
type Server struct {
	Kind    string
	URL     string
	Version string // only Ollama reports one
}

// A Model is a loaded, local model that can chat.
type Model struct {
	Name    string
	Context int // tokens that one request may use
	// Bytes is the memory that it takes, and VRAM the part of that on the GPU. Only Ollama
	// reports them.
	Bytes, VRAM int64
	Expires     time.Time // when Ollama will unload it if it stays idle

	alwaysThinks bool
	guessed      bool // the server does not report the context
}

// A backend speaks one server's API.
type backend interface {
	describe() Server
	// loaded lists the models that can answer with no loading. It changes nothing on the server.
	loaded(ctx context.Context) ([]Model, error)
	// installed lists the local models that load accepts.
	installed(ctx context.Context) ([]string, error)
	load(ctx context.Context, name string, contextTokens int, keepAlive time.Duration) error
	// occupied reports what can be seen of other programs' use of the model.
	occupied(ctx context.Context, m Model) bool
	chat(ctx context.Context, m Model, request chatRequest) (chatReply, error)
	// embedders lists the local models that embed accepts. It changes nothing on the server, and may
	// leave out those that do not matter, to save asking about each.
	embedders(ctx context.Context, matters func(embedModel) bool) ([]embedModel, error)
	embed(ctx context.Context, name string, texts []string, keepAlive time.Duration) ([][]float32, error)
}

type embedRequest struct {
	Model     string   `json:"model"`
	Input     []string `json:"input,omitempty"`
	KeepAlive string   `json:"keep_alive,omitempty"` // for Ollama alone
}

// A chatRequest has one user message, because Ollama drops older ones without a word.
type chatRequest struct {
	system, user string
	schema       json.RawMessage // nil for free text
	maxTokens    int
	temperature  float64
	keepAlive    *time.Duration // nil leaves the model's own setting alone
}

func (r chatRequest) size() int { return len(r.system) + len(r.user) }

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (r chatRequest) messages() []message {
	return []message{{"system", r.system}, {"user", r.user}}
}

type chatReply struct {
	text, thought string
	cut           bool // stopped by the token limit
	promptTokens  int
	// prefilled is how many tokens took prefillTime. hidesCache says that cached ones are
	// counted too.
	prefilled    int
	hidesCache   bool
	prefillTime  time.Duration
	answerTokens int
	decodeTime   time.Duration
}

var (
	errWrongServer = errors.New("it does not answer like a model server")
	errKey         = errors.New("the server wants its API key in local.api_key")
	errStarting    = errors.New("llama-server is still loading its model")
)

// recognise tells the servers apart by their APIs. It sends no text.
func recognise(ctx context.Context, place address, local policy.Local) (backend, error) {
	l, key := link{address: place}, local.APIKey
	if place.named {
		l.key = key
	}
	server, err := recogniseOllama(ctx, l)
	if errors.Is(err, errWrongServer) {
		server, err = recogniseLlama(ctx, l, key)
	}
	if errors.Is(err, errWrongServer) && place.named {
		server, err = recogniseOpenAI(ctx, l, local)
	}
	return server, err
}

// wrongServer turns a reply that the expected server would not give into errWrongServer, and leaves a
// failure to get any reply as it is.
func wrongServer(err error) error {
	if err == nil || errors.Is(err, ErrNonsense) || refused(err).status != 0 {
		return errWrongServer
	}
	return err
}

// An activeServer is a server and its loaded models.
type activeServer struct {
	backend backend
	models  []Model
}

// A discovery is what answers at the addresses.
type discovery struct {
	active   []activeServer
	problems []error // why each other address is of no use
	named    bool    // the address is local.base_url
}

// probeTimeout bounds the questions put to one address.
const probeTimeout = 5 * time.Second

// look visits the addresses until one has the wanted model loaded, or any model when none is wanted.
func (c *Client) look(ctx context.Context, places []address, wanted string) discovery {
	var s discovery
	for _, place := range places {
		found, err := visit(ctx, place, c.config.Policy)
		if err != nil {
			s.problems = append(s.problems, fmt.Errorf("%s: %w", place, err))
			continue
		}
		s.active = append(s.active, found)
		if _, ok := s.find(wanted); ok {
			break
		}
	}
	return s
}

func visit(ctx context.Context, place address, local policy.Local) (activeServer, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	server, err := recognise(ctx, place, local)
	if err != nil {
		return activeServer{}, err
	}
	models, err := server.loaded(ctx)
	return activeServer{server, models}, err
}

// An engine is a model on its server.
type engine struct {
	backend backend
	model   Model
}

// find returns the loaded model of that name, or the first of all for an empty name.
func (s discovery) find(name string) (engine, bool) {
	for _, sighted := range s.active {
		for _, m := range sighted.models {
			if name == "" || sameModel(m.Name, name) {
				return engine{sighted.backend, m}, true
			}
		}
	}
	return engine{}, false
}

// best returns the loaded model of that name, or else any that is loaded.
func (s discovery) best(name string) (engine, bool) {
	if e, ok := s.find(name); ok {
		return e, true
	}
	return s.find("")
}

func (s discovery) saw(problem error) bool { return errors.Is(errors.Join(s.problems...), problem) }

// unavailable explains why the discovery found no model.
func (s discovery) unavailable() error {
	var reasons []string
	for _, sighted := range s.active {
		server := sighted.backend.describe()
		reasons = append(reasons, fmt.Sprintf("%s at %s has no local chat model loaded", server.Kind, server.URL))
	}
	for _, problem := range s.problems {
		reasons = append(reasons, problem.Error())
	}
	next := "start Ollama or llama-server, or set local.base_url"
	switch {
	case len(s.active) > 0:
		next = "run spillway-hook warm"
	case s.named && !s.saw(errNoListener):
		next = "check that server, and the settings under [local]"
	case s.named:
		next = "start Ollama or whatever serves local.base_url"
	}
	return hint.Wrap(fmt.Errorf("%w (%s)", ErrUnavailable, strings.Join(reasons, "; ")), next)
}

// plainName reports whether a name from a server is safe to show.
func plainName(name string) bool { return name != "" && name == txt.OneLine(name, maxMessageRunes) }

// sameModel ignores case, Ollama's default tag and a file's extension.
func sameModel(a, b string) bool {
	plain := func(name string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ":latest"), ".gguf")
	}
	return plain(a) == plain(b)
}
