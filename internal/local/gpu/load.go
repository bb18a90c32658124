package gpu

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// loadTimeout is generous because Ollama abandons a load when its client leaves.
const loadTimeout = 5 * time.Minute

// A preference says which model a caller that can wait wants.
type preference struct {
	preferred string // beats any other that is loaded; may be empty
	insist    bool   // no other will do
	fallback  string // to load when nothing is loaded; empty for the preset's
	mayLoad   bool
	optional  bool // the caller can do without, and so does not wait for a server that has just stalled
	anySole   bool // with nothing named, a server's only model may stand in for the preset's
}

func (c *Client) preferred() string {
	if name := c.config.Policy.Model; !strings.EqualFold(name, "auto") {
		return name
	}
	return ""
}

func (c *Client) toolPreference() preference {
	return preference{preferred: c.preferred(), fallback: c.config.Policy.LoadModel, mayLoad: c.config.Policy.AllowLoad}
}

func (c *Client) discover(ctx context.Context, wanted string) discovery {
	places, ignored := addresses(c.config.Policy.BaseURL, c.config.Getenv("OLLAMA_HOST"))
	s := c.look(ctx, places, wanted)
	s.named = c.config.Policy.BaseURL != ""
	if ignored != nil {
		s.problems = append(s.problems, ignored)
	}
	return s
}

// provide finds or loads the model that best meets a preference.
func (c *Client) provide(ctx context.Context, w preference) (engine, error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	s := c.discover(ctx, w.preferred)
	e, found := s.find(w.preferred)
	for !found && s.saw(errStarting) && pause(ctx, 10*pollInterval) == nil {
		s = c.discover(ctx, w.preferred)
		e, found = s.find(w.preferred)
	}
	if found {
		return e, nil
	}
	if ctx.Err() != nil {
		return engine{}, interruption(ctx)
	}
	other, hasOther := s.find("")
	hasOther = hasOther && !w.insist
	if !w.mayLoad || len(s.active) == 0 {
		if hasOther {
			return other, nil
		}
		return engine{}, s.unavailable()
	}
	catalogs := s.catalogs(ctx)
	server, name := catalogs.holding(w.preferred)
	if server == nil && hasOther {
		return other, nil
	}
	if server == nil && !w.insist {
		server, name = catalogs.substitute(w, c.preset().Model)
	}
	if server == nil {
		return engine{}, catalogs.lack(cmp.Or(w.preferred, w.fallback, c.preset().Model))
	}
	return c.load(ctx, server, name)
}

func (c *Client) load(ctx context.Context, server backend, name string) (engine, error) {
	err := server.load(ctx, name, c.preset().Context, c.config.Policy.KeepAlive)
	if err != nil {
		return engine{}, fmt.Errorf("loading %s: %w", name, err)
	}
	// The server may have granted a smaller context than was asked for.
	models, err := server.loaded(ctx)
	if err != nil {
		return engine{}, fmt.Errorf("loading %s: %w", name, err)
	}
	e, ok := discovery{active: []activeServer{{server, models}}}.find(name)
	if !ok {
		return engine{}, fmt.Errorf("%w: %s did not stay loaded; see the server's log", ErrUnavailable, name)
	}
	return e, nil
}

// A catalog is a server's installed models.
type catalog struct {
	backend backend
	names   []string
}

type catalogs []catalog

func (s discovery) catalogs(ctx context.Context) catalogs {
	var all catalogs
	for _, sighted := range s.active {
		names, _ := sighted.backend.installed(ctx) // a server that cannot list has nothing to offer
		all = append(all, catalog{sighted.backend, names})
	}
	return all
}

// holding returns the server that has a model, and its own spelling of the name.
func (all catalogs) holding(name string) (backend, string) {
	for _, s := range all {
		if i := slices.IndexFunc(s.names, func(n string) bool { return sameModel(n, name) }); i >= 0 {
			return s.backend, s.names[i]
		}
	}
	return nil, ""
}

// substitute chooses a model when none is loaded and the preferred one, if any, is not installed.
func (all catalogs) substitute(w preference, presetModel string) (backend, string) {
	unnamed := w.preferred == "" && w.fallback == ""
	if unnamed {
		w.fallback = presetModel
	}
	if server, name := all.holding(w.fallback); server != nil {
		return server, name
	}
	for _, s := range all {
		// Starting llama-server with one model is naming it.
		if len(s.names) == 1 && (s.backend.describe().Kind == LlamaServer || unnamed && w.anySole) {
			return s.backend, s.names[0]
		}
	}
	return nil, ""
}

// lack explains that a model is on none of the catalogs.
func (all catalogs) lack(name string) error {
	const maxListed = 8
	problem, next := name+" is not installed as a local chat model", "set local.model"
	if cloudName(name) {
		problem = name + " runs in Ollama's cloud"
	}
	var names []string
	for _, s := range all {
		names = append(names, s.names...)
	}
	if len(names) > 0 {
		next += " to one of " + strings.Join(names[:min(len(names), maxListed)], ", ")
	}
	if all[0].backend.describe().Kind == Ollama && !cloudName(name) {
		next = "run ollama pull " + name + ", or " + next
	}
	return fmt.Errorf("%w: %s; %s", ErrUnavailable, problem, next)
}
