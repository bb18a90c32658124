package tools

import (
	"context"
	"errors"
)

// cloudState is what the cloud tools keep between calls. Its zero value is ready for use.
type cloudState struct{}

// close ends the runs that outlived their calls. The server calls it once, before it exits.
func (*cloudState) close() {}

func cloudTools() []tool { return nil }

// quotaLeft is the footer's figure, such as "96% (5h), 99% (week)", or "" to leave it out. It runs
// for every result, so it must be quick, start no program and write nothing.
func quotaLeft(*call) string { return "" }

// cloudStatus is the part of agy_status about agy: its queue, quota timers, models and jobs.
func cloudStatus(_ context.Context, _ *call, _ bool) string { return "" }

// jobStatus is the whole result of agy_status when it is given a job_id.
func jobStatus(_ context.Context, _ *call, _ string) (string, error) {
	return "", errors.New("there are no jobs")
}

// spillOver asks a cloud tier on behalf of a local tool, with no access to the workspace. It
// redacts the prompt, and on success sets the engine and adds the notice that the cloud was used.
// When the user has not allowed spillover it sends nothing, and its error says how to allow it.
func spillOver(_ context.Context, _ *call, _, _ string) (string, error) {
	return "", errors.New("spillover is off")
}
