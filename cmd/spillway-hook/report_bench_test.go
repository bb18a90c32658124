//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// BenchmarkReplay compares replay with `jq -c .type` over the *.jsonl files in the folder that
// BENCH_TRANSCRIPTS names.
func BenchmarkReplay(b *testing.B) {
	dir := os.Getenv("BENCH_TRANSCRIPTS")
	files, _ := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	if !filepath.IsAbs(dir) || len(files) == 0 {
		b.Skip("set BENCH_TRANSCRIPTS to the absolute path of a folder of transcripts")
	}
	bed, jq, hook := testbed.New(b), testbed.Need(b, "jq"), testbed.Build(b, "cmd/spillway-hook")
	var wall, cpu [2]time.Duration
	var peakKB int64
	for b.Loop() {
		for i, line := range [][]string{append([]string{jq, "-c", ".type"}, files...), {hook, "replay", "--json", dir}} {
			var complaint strings.Builder
			cmd, start := bed.Command(line[0], line[1:]...), time.Now()
			cmd.Stderr = &complaint
			if err := cmd.Run(); err != nil { // jq stops at a line that is not JSON, which would flatter it
				b.Fatalf("%v: %.300s", err, &complaint)
			}
			wall[i] += time.Since(start)
			cpu[i] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			if line[0] == hook {
				peakKB = max(peakKB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
			}
		}
	}
	b.ReportMetric(float64(wall[1])/float64(wall[0]), "wall/jq")
	b.ReportMetric(float64(cpu[1])/float64(cpu[0]), "cpu/jq")
	b.ReportMetric(float64(peakKB)/1024, "peak-MB")
}
