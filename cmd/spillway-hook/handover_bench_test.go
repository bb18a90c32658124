//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// BenchmarkHandover compares handover with `jq -c .type` on the transcript that BENCH_TRANSCRIPT
// names, or else on a made-up one of 50 MB.
func BenchmarkHandover(b *testing.B) {
	bed, jq, hook := testbed.New(b), testbed.Need(b, "jq"), testbed.Build(b, "cmd/spillway-hook")
	path := os.Getenv("BENCH_TRANSCRIPT")
	if path == "" {
		path = largeTranscript(b, bed)
	}
	var cpu [2]time.Duration
	var peakKB int64
	for b.Loop() {
		for i, line := range [][]string{{jq, "-c", ".type", path}, {hook, "handover", path}} {
			cmd := bed.Command(line[0], line[1:]...)
			if out, err := cmd.Output(); err != nil || len(out) == 0 {
				b.Fatalf("%s printed %d bytes: %v", line[0], len(out), err)
			}
			cpu[i] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			if line[0] == hook {
				peakKB = max(peakKB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
		}
	}
	b.ReportMetric(float64(cpu[1])/float64(cpu[0]), "cpu/jq")
	b.ReportMetric(float64(peakKB)/1024, "peak-MB")
}

// largeTranscript writes a turn at a time, because a child's peak memory starts at its parent's.
func largeTranscript(b *testing.B, bed *testbed.Bed) string {
	f, err := os.Create(bed.Path("large.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	for turn, size := 0, 0; size < 50<<20; turn++ {
		c := &testbed.Conversation{Cwd: "/app"}
		path, source := fmt.Sprintf("/app/f%d.go", turn%90), largeSource()[:6000]
		c.Prompt(fmt.Sprint("Now fix case ", turn)).Read(path, source)
		c.Call("Edit", testbed.Args{"file_path": path, "new_string": source[:600]}, "ok", nil)
		c.Bash(fmt.Sprint("go test ./... -run Case", turn), testLog(40)).Say(strings.Repeat(fmt.Sprint("Fixed case ", turn, ". "), 40))
		n, err := f.WriteString(strings.ReplaceAll(c.String(), `"uuid":"`, fmt.Sprint(`"uuid":"`, turn)))
		if size += n; err != nil {
			b.Fatal(err)
		}
	}
	return f.Name()
}
