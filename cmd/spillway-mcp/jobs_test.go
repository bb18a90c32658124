package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

const jobID = `job (job-\d+-[0-9a-f]{6})`

func slowly(prompt string) toolstest.Args {
	return toolstest.Args{"prompt": prompt, "soft_timeout_ms": 100}
}

func TestALongRunBecomesAJob(t *testing.T) {
	u := newCloudUser(t)
	gate := filepath.Join(u.Temp, "gate")
	u.fake.Set(agytest.Script{Replies: []agytest.Reply{{Await: gate, Text: "Late answer", Write: map[string]string{"x": ""}}}})
	id := u.find(jobID, u.works(researchTool, slowly("?"), "still running", "fetch with agy_status"))
	u.works("agy_status", toolstest.Args{"job_id": id}, "still running")
	u.fails(followupTool, following(id, "plan"), "is still")

	u.Setenv("SPILLWAY_MCP_TOOLSETS", "jobs")
	other := toolstest.Serve(u.Bed)
	pending := other.Begin("agy_job_result", toolstest.Args{"job_id": "latest", "wait_ms": 60_000})
	u.Write(gate, "")
	conversation := u.find(footerID, u.check(pending.Wait(), false, "done", "discarded", "Late answer", "engine: gemini"))
	u.works("agy_status", toolstest.Args{"job_id": id}, "Late answer")
	u.works(followupTool, following(id, "plan"), "conversation: "+conversation)
	u.check(other.Call("agy_cancel", toolstest.Args{"job_id": id}), false, "already finished")
	u.check(other.Call("agy_cancel", toolstest.Args{"job_id": "active"}), true, "no unfinished job")
}

func TestOnTheCommandLineARunIsWaitedFor(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Sleep: 200 * time.Millisecond, Text: "Late answer"})
	r := u.Run("", testbed.Build(t, "cmd/spillway-mcp"), "--cli", researchTool, `{"prompt":"?","soft_timeout_ms":100}`)
	if r.Status != 0 || !strings.Contains(r.Stdout, "Late answer") {
		t.Errorf("got %+v", r)
	}
}

func TestEveryWayOfStoppingEndsTheTreeAndChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		args  toolstest.Args
		stop  func(*cloudUser, toolstest.Pending)
		state string
	}{
		"the call is cancelled": {prompted("Go"), func(_ *cloudUser, p toolstest.Pending) { p.Cancel(); p.Wait() }, "cancelled"},
		"the server is closed":  {slowly("Go"), func(u *cloudUser, p toolstest.Pending) { p.Wait(); u.server.Close() }, "cancelled"},
		"the server is killed":  {prompted("Go"), func(u *cloudUser, _ toolstest.Pending) { u.server.Kill() }, "ended first"},
		"another server cancels": {slowly("Go"), func(u *cloudUser, _ toolstest.Pending) {
			u.check(toolstest.Serve(u.Bed).Call("agy_cancel", toolstest.Args{"job_id": "current"}), false, "is cancelled")
		}, "cancelled"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newCloudUser(t, agytest.Reply{Write: map[string]string{"src/db.go": "half"}, Child: true, Sleep: time.Minute}, agytest.Reply{Read: []string{"src/db.go"}})
			u.Setenv("SPILLWAY_MCP_TOOLSETS", "jobs")
			defer u.freeze()()
			pending := u.client().Begin(editTool, c.args)
			turn := u.fake.AwaitTurn(1)
			c.stop(u, pending)
			agytest.Eventually(t, "agy and its child to end", func() bool { return !proc.Alive(turn.Pid) && !proc.Alive(turn.Child) })
			u.server = nil
			u.fails("agy_status", toolstest.Args{"job_id": "latest"}, c.state)
			u.works(editTool, prompted("Again"), "No file was changed", "func Open")
		})
	}
}

func TestARunIsStoppedAtItsLimit(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Sleep: time.Minute})
	u.Setenv("AGY_RUN_MAX_MS", "1000")
	u.fails(researchTool, prompted("?"), "stopped after 1s")
	u.fails("agy_status", toolstest.Args{"job_id": "latest"}, "timed_out")
}
