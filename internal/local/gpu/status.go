package gpu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A Status is the state of the local tier as a hook would find it.
type Status struct {
	Server Server // zero when none was recognised
	Model  Model  // zero when none is loaded
	// Problem says why there is no Model, and what to do. It wraps ErrUnavailable.
	Problem error
	Hung    bool // a server took the connection and did not answer
	Speed   Speed
	// HookBytes is how large a prompt a hook would send, and 0 when the model is too slow for one.
	HookBytes int

	Running  bool          // one of Spillway's requests is on the GPU
	Waiting  int           // tool calls in the queue
	CoolDown time.Duration // how much longer hooks stay away
	Misses   int           // deadlines missed in a row
}

// Status looks at the server without sending text, waiting for the GPU or loading anything.
func (c *Client) Status(ctx context.Context) Status {
	if !c.config.Policy.Enabled {
		return Status{Problem: errDisabled}
	}
	var status Status
	var known summary
	if c.config.StateDir != "" {
		known = c.summarise()
		running, waiting := c.queue().Count()
		status.Running, status.Waiting = running > 0, waiting
		status.CoolDown, status.Misses = known.coolDown(c.config.Now()), known.Misses
	}
	s := c.discover(ctx, c.preferred())
	if e, ok := s.best(c.preferred()); ok {
		c.describe(&status, e, known)
		return status
	}
	status.Problem, status.Hung = s.unavailable(), s.saw(ErrTimeout)
	if len(s.active) > 0 {
		status.Server = s.active[0].backend.describe()
	}
	return status
}

// Installed reports whether a server has a chat model, loaded or not. If ctx ends first, it goes by
// whether the user has named a server or one has been recognised.
func (c *Client) Installed(ctx context.Context) bool {
	if !c.config.Policy.Enabled {
		return false
	}
	places, _ := addresses(c.config.Policy.BaseURL, c.config.Getenv("OLLAMA_HOST"))
	for _, place := range places {
		var names []string
		server, err := recognise(ctx, place, c.config.Policy)
		if err == nil {
			names, err = server.installed(ctx)
		}
		if len(names) > 0 || errors.Is(err, errStarting) || errors.Is(err, ErrTimeout) && (place.named || server != nil) {
			return true
		}
	}
	return false
}

func (c *Client) describe(status *Status, e engine, known summary) {
	const usualSpans = 4
	status.Server, status.Model = e.backend.describe(), e.model
	status.Speed = known.samplesOf(status.Server.URL, e.model.Name).speed()
	if size := known.plan(e, c.config.Policy.Deadline, usualSpans); size.promptBytes >= minPromptBytes {
		status.HookBytes = min(size.promptBytes, c.preset().PickBytes)
	}
}

// Lines reports the status for people, one "label: facts" to a line.
func (s Status) Lines() []string {
	var lines []string
	if s.Server.Kind != "" {
		lines = append(lines, fmt.Sprintf("server: %s at %s", strings.TrimSpace(s.Server.Kind+" "+s.Server.Version), s.Server.URL))
	}
	if s.Problem != nil {
		lines = append(lines, "model: "+s.Problem.Error())
	} else {
		lines = append(lines, "model: "+s.Model.String(), "speed: "+s.Speed.String())
	}
	switch {
	case s.CoolDown > 0:
		lines = append(lines, fmt.Sprintf("hooks: rules only for %s, a cool-down after slow or bad answers; spillway-hook warm ends it", s.CoolDown.Round(time.Second)))
	case s.HookBytes > 0:
		lines = append(lines, fmt.Sprintf("hooks: send up to %s bytes a call", txt.Count(s.HookBytes)))
	case s.Problem == nil:
		lines = append(lines, "hooks: rules only, as the model is too slow for local.deadline; raise that or use a smaller model")
	}
	if s.Running {
		return append(lines, fmt.Sprintf("queue: 1 running, %d waiting", s.Waiting))
	}
	return append(lines, "queue: idle")
}

// String gives the name, the context and what is known of the memory.
func (m Model) String() string {
	text := fmt.Sprintf("%s, context %s tokens, ", m.Name, txt.Count(m.Context))
	switch {
	case m.guessed:
		return m.Name + ", context and VRAM not reported"
	case m.Bytes == 0:
		return text + "VRAM not reported"
	case m.VRAM == 0:
		return text + "no VRAM (on the CPU)"
	case m.VRAM < m.Bytes:
		return text + fmt.Sprintf("%.1f GB VRAM (%d%% of it; the rest is on the CPU)", float64(m.VRAM)/1e9, 100*m.VRAM/m.Bytes)
	default:
		return text + fmt.Sprintf("%.1f GB VRAM", float64(m.VRAM)/1e9)
	}
}

// String gives both rates.
func (s Speed) String() string {
	if s.Prefill == 0 || s.Decode == 0 {
		return "not measured yet; run spillway-hook warm"
	}
	return fmt.Sprintf("reads %s and writes %s tokens a second", txt.Count(int(math.Ceil(s.Prefill))), txt.Count(int(math.Ceil(s.Decode))))
}

// EmbedLine reports for people what [Client.EmbedModel] or [Client.WarmEmbedder] returned.
func EmbedLine(model string, err error) string {
	if err != nil {
		return "embeddings: the scout ranks by words alone: " + strings.TrimPrefix(err.Error(), ErrUnavailable.Error()+": ")
	}
	return "embeddings: " + model + " ranks the scout's best matches"
}
