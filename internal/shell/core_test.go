package shell

import "testing"

func TestCore(t *testing.T) {
	const want = "cd app go test -v ./..."
	for _, line := range []string{
		"cd app && go test -v ./...", "cd app; SPILLWAY=off go test -v ./... 2>&1 | grep x | tail -50 || true",
	} {
		if got := Core(line); got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
	if Core("python - <<E\n1\nE") == Core("python - <<E\n2\nE") {
		t.Error("two scripts have one core")
	}
}
