//go:build real && unix

package main

import (
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

// The model has random weights, so this shows that both servers are understood and that whatever
// they pick is the source's own text, not that the picks are good.
func TestScoutTriageAndStatusAgainstRealServers(t *testing.T) {
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		bed := testbed.New(t)
		useModel(bed, server.URL)
		bed.Setenv("AGY_BIN_PATH", bed.Path("no-agy"))
		bed.Write("lease.go", leaseSource)
		fakePytest(bed, murkyLog(), 1)
		client := toolstest.Serve(bed)

		expect(t, client.Call(scoutName, question("who keeps the owner of a lease", "lease.go")), false, "lease.go:L", "engine: tiny")
		digest := client.Call(execName, pytest)
		expect(t, digest, false, "Exit code 1", "engine: tiny")
		_, shown, _ := strings.Cut(digest.Text, "Full output: ")
		for _, line := range strings.Split(shown, "\n")[1:] {
			if !strings.HasPrefix(line, "[") && !strings.Contains(murkyLog(), line+"\n") {
				t.Errorf("%q is not in the output", line)
			}
		}
		expect(t, client.Call("agy_status", nil), false, server.URL, "tiny", "4,096", "tokens a second")
	})
}

func TestAToolLoadsTheConfiguredModel(t *testing.T) {
	server, bed := gputest.StartOllama(t), testbed.New(t)
	useModel(bed, server.URL)
	bed.Setenv("LOCAL_OLLAMA_MODEL", gputest.TinyName)
	bed.Setenv("AGY_BIN_PATH", bed.Path("no-agy"))
	bed.Write("lease.go", leaseSource)
	client := toolstest.Serve(bed)
	if client.Call("agy_status", nil); len(server.Running()) > 0 {
		t.Error("agy_status loaded a model")
	}
	expect(t, client.Call(scoutName, question("who prolongs the tenancy of a lease", "lease.go")), false, "engine: "+gputest.TinyName)
}
