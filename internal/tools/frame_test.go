package tools

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/txt"
)

func serverIn(bed *testbed.Bed) *Server {
	return New(Config{Dir: bed.Project, Getenv: bed.Getenv, Environ: bed.Env, Now: time.Now, Log: io.Discard, Heartbeat: time.Millisecond})
}

func TestResultsAreBoundedPlainTextAndLoseNothing(t *testing.T) {
	bed := testbed.New(t)
	bed.Setenv("SPILLWAY_MCP_MAX_RESULT_CHARS", "1000")
	c, err := serverIn(bed).open("")
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		pieces := []string{"a", "é", "\n", "\x1b[2J", "\xff", strings.Repeat("世", 120), strings.Repeat("line\n", 40)}
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "text"), "")
		got := c.render(text, nil)
		if len(got) > 1000 || !utf8.ValidString(got) || strings.ContainsFunc(got, txt.Controls) || !strings.Contains(got, "TELEMETRY") {
			t.Fatalf("%d bytes: %q", len(got), got)
		}
		whole := got
		if _, rest, cut := strings.Cut(got, "Full result: "); cut {
			path, _, _ := strings.Cut(rest, "\n")
			saved, _ := os.ReadFile(path)
			whole = string(saved)
		}
		if !strings.HasPrefix(whole, strings.TrimRight(plain(text), "\n")) {
			t.Fatalf("%q became %q", text, whole)
		}
	})
}

// A channelWriter hands over each write, so that a test can wait for one.
type channelWriter chan string

func (w channelWriter) Write(p []byte) (int, error) {
	w <- string(p)
	return len(p), nil
}

func TestHeartbeatsCountUpAndNeverFollowTheResult(t *testing.T) {
	s, sent := serverIn(testbed.New(t)), make(channelWriter)
	s.wire = &wire{out: sent}
	stop := s.heartbeats("token")
	for beat := 1; beat <= 2; beat++ {
		if got, want := <-sent, fmt.Sprintf(`"progressToken":"token","progress":%d,`, beat); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	// A beat that came after stop would write to a closed channel, and panic.
	go func() { stop(); close(sent) }()
	for late := range sent {
		t.Log("before stop returned:", late)
	}
	time.Sleep(20 * time.Millisecond)
}
