package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestTriageCommand(t *testing.T) {
	bed := testbed.New(t)
	failure := "--- FAIL: TestLease (0.00s)\n    lease_test.go:88: no owner\n"
	log := strings.Repeat("--- PASS: TestOther (0.00s)\n", 200) + failure
	bed.Write("my test.log", log)

	if r := bed.Hook("", "triage", "my test.log", "--command", "go test", "--exit", "1"); r.Status != 0 ||
		r.Stdout != "[spillway] 2 of 202 lines. Full output: my test.log\n[… 1-200]\n"+failure {
		t.Errorf("a file: %+v", r)
	}
	if r := bed.Hook(strings.Repeat(log, 1000), "triage", "--force"); !strings.Contains(r.Stdout, "of 202,000 lines") {
		t.Errorf("a long pipe: %+v", r)
	}
	if left, _ := os.ReadDir(bed.Temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	data := "\xff\x1b[1m\r\n" + log + "no newline"
	if r := bed.Hook(data, "triage", "--command", "cat x"); r.Stdout != data {
		t.Errorf("data was changed: %+v", r)
	}
	for _, file := range []string{"absent.log", bed.Project} {
		if r := bed.Hook("", "triage", file); r.Status != 1 || !strings.Contains(r.Stderr, file) {
			t.Errorf("triage %s: %+v", file, r)
		}
	}
}
