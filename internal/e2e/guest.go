package e2e

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// A guest is a host other than Claude Code, with the model API that it speaks.
type guest struct {
	name    string // of its program, and of its folder among the real tools
	program string // in that folder, if it is not npm's
	path    string // on which the API streams
	results string // finds the tools' results in a request, as a gjson path
	// events answers a request with a call, or ends the turn if the step is empty.
	events func(id string, step Step) []string
}

// A GuestRun is what a host other than Claude Code did with a script.
type GuestRun struct {
	Results []string // what the model got for each step
	Request string   // the last one, which holds all that the model was told
	Printed string
}

// run plays steps, which must all be reached. launch gives the arguments and the variables that
// point the host at the model. The same server is its proxy, and so keeps it offline.
func (g guest) run(b *testbed.Bed, steps []Step, launch func(url string) (args, env []string)) GuestRun {
	b.T.Helper()
	program := filepath.Join(os.Getenv("REAL_TOOLS"), g.name, cmp.Or(g.program, "node_modules/.bin/"+g.name))
	if _, err := os.Stat(program); err != nil {
		b.T.Fatalf("%s is missing; run: eval \"$(.ci/tools)\"", g.name)
	}
	var mu sync.Mutex
	var visit GuestRun
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != g.path {
			http.NotFound(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		step := visit.next(gjson.ParseBytes(body), g.results, steps)
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range g.events(fmt.Sprint("call_", len(visit.Results)), step) {
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
	}))
	defer server.Close()

	ctx, cancel := context.WithTimeout(b.T.Context(), 5*time.Minute)
	defer cancel()
	args, env := launch(server.URL)
	var printed strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.Project, &printed, &printed
	cmd.Env = slices.Concat(b.Env, env, []string{"HTTP_PROXY=" + server.URL, "HTTPS_PROXY=" + server.URL, "NO_PROXY=127.0.0.1"})
	err := proc.Run(ctx, cmd)

	mu.Lock()
	defer mu.Unlock()
	if visit.Printed = printed.String(); err != nil || len(visit.Results) != len(steps) {
		b.T.Fatalf("%s: %d of %d steps ran (%v)\n%s", g.name, len(visit.Results), len(steps), err, end(visit.Printed))
	}
	return visit
}

// next records a request and returns the step that is due. A side request, as for a title, has no tools.
func (v *GuestRun) next(request gjson.Result, results string, steps []Step) Step {
	if len(request.Get("tools").Array()) == 0 {
		return Step{}
	}
	v.Request, v.Results = request.Raw, nil
	for _, result := range request.Get(results).Array() {
		v.Results = append(v.Results, textOf(result))
	}
	if len(v.Results) >= len(steps) {
		return Step{}
	}
	step := steps[len(v.Results)]
	if step.Make == nil {
		return step
	}
	var sofar []Result
	for _, text := range v.Results {
		sofar = append(sofar, Result{Text: text})
	}
	return step.Make(sofar)
}
