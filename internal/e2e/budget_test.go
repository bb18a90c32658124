//go:build real

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
)

// growthStep is by how many tokens the context grows with each call.
const growthStep = 10_000

// growUntilCompacted plays a model that reports an ever larger context. It returns the size at
// which the host asked for a summary, or 0 if it did not.
func growUntilCompacted(c *Claude) int64 {
	const start, limit = 91_000, 320_000
	s := &Script{Prompt: "Read on"}
	for n := range (limit - start) / growthStep {
		s.Steps = append(s.Steps, Read(c.Write(fmt.Sprint(n, ".txt"), "text\n")))
	}
	m := &model{scripts: []*Script{s}}
	var mu sync.Mutex
	var size, compacted int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		if compacted == 0 && bytes.Contains(body, []byte("summary of the conversation so far")) {
			compacted = size
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		recorder := httptest.NewRecorder()
		m.ServeHTTP(recorder, r)
		reply := recorder.Body.String()
		if compacted == 0 {
			size = int64(start + growthStep*len(s.Results))
			reply = strings.ReplaceAll(reply, `"input_tokens":10,`, fmt.Sprintf(`"input_tokens":%d,`, size))
		}
		w.Header().Set("Content-Type", recorder.Header().Get("Content-Type"))
		fmt.Fprint(w, reply)
	}))
	defer server.Close()
	c.Setenv("ANTHROPIC_BASE_URL", server.URL)
	c.Setenv("ANTHROPIC_API_KEY", "not-a-key")
	c.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	c.Setenv("DISABLE_AUTOUPDATER", "1")
	if r := c.Run("", c.Program(), "-p", s.Prompt); r.Status != 0 {
		c.T.Fatalf("%+v", r)
	}
	mu.Lock()
	defer mu.Unlock()
	return compacted
}

func TestTheHostCompactsWhereDoctorSays(t *testing.T) {
	t.Parallel()
	const own = `"modelSettings":{"claude-opus-4-8":{"autoCompactWindow":333000}}`
	for _, k := range []struct {
		name, model, variable string
		file, content         string // the budget joins the project's file
		want                  int64
		doctor                string
	}{
		{name: "in force", want: 200_000, doctor: "is in force"},
		{name: "a stronger scope", file: ".claude/settings.local.json", content: `{"autoCompactWindow":183000}`, want: 150_000, doctor: "settings.local.json has Claude Code compact at about 150,000"},
		{name: "a window that is ignored", file: ".claude/settings.local.json", content: `{"autoCompactWindow":50000}`, want: 200_000, doctor: "is in force"},
		{name: "per model", file: ".claude/settings.json", content: "{" + own + "}", want: 300_000, doctor: "overridden for claude-opus-4-8: modelSettings"},
		{name: "per model in a weaker scope", file: "~/.claude/settings.json", content: "{" + own + "}", want: 200_000, doctor: "is in force"},
		{name: "a variable", variable: "CLAUDE_CODE_AUTO_COMPACT_WINDOW=153000", want: 120_000, doctor: "overridden: the variable CLAUDE_CODE_AUTO_COMPACT_WINDOW"},
		{name: "a percentage", file: "~/.claude/settings.json", content: `{"env":{"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE":"60"}}`, want: 127_800, doctor: "overridden: env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"},
		{name: "off by a variable", variable: "DISABLE_AUTO_COMPACT=1", doctor: "DISABLE_AUTO_COMPACT turns automatic compaction off"},
		{name: "off by a setting", file: "~/.claude.json", content: `{"autoCompactEnabled":false}`, doctor: ".claude.json turns automatic compaction off"},
		{name: "a small model", model: "claude-haiku-4-5", want: 167_000, doctor: "the smaller window of claude-haiku-4-5"},
		{name: "no large window", variable: "CLAUDE_CODE_DISABLE_1M_CONTEXT=1", want: 167_000, doctor: "overridden: the variable CLAUDE_CODE_DISABLE_1M_CONTEXT"},
	} {
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			c, model := New(t), "claude-opus-4-8[1m]"
			if k.name == "per model" && c.Version != Pinned {
				k.want = 200_000 // 2.1.283 has no window for each model
			}
			if k.model != "" {
				model = k.model
			}
			c.Setenv("ANTHROPIC_MODEL", model)
			if name, value, ok := strings.Cut(k.variable, "="); ok {
				c.Setenv(name, value)
			}
			if rest, ok := strings.CutPrefix(k.file, "~"); ok {
				c.Write(filepath.Join(c.Home, rest), k.content)
			} else if k.file != "" {
				c.Write(k.file, k.content)
			}
			c.Install("--no-mcp", "--scope", "project", "--budget", "200k")
			has(t, c.Spillway("doctor").Stdout, k.doctor)
			if got := settings.Load(c.Getenv, c.Project).Threshold(model).Tokens; got != k.want && c.Version == Pinned {
				t.Errorf("Spillway expects a compaction at %d, want %d", got, k.want)
			}
			if got := growUntilCompacted(c); got < k.want || got >= k.want+growthStep {
				t.Errorf("compacted at %d, want %d", got, k.want)
			}
		})
	}
}
