//go:build unix

package triage

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// writeVariedLog writes about size bytes of lines with random words, and one failure half way.
func writeVariedLog(b *testing.B, path string, size int) {
	f, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	out, random := bufio.NewWriter(f), rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("cache order user retry shard lease token queue index batch route store slow saved loaded sync the for from with")
	word := func() string { return words[random.IntN(len(words))] }
	formats := []string{
		"2026-03-04T05:06:07.%[4]dZ INFO %[1]s %[2]s %[3]s id=%[4]x took %[4]dms\n", "=== RUN   Test%[1]s%[4]d\n--- PASS: Test%[1]s%[4]d (0.01s)\n",
		"    %[1]s_test.go:%[4]d: %[2]s %[3]s %[5]s\n", "GET /api/%[1]s/%[4]d?%[2]s=%[3]s 200\n", "[warn] %[1]s %[2]s failed, retrying %[3]s (%[4]d)\n",
		"gcc -O2 -Wall -c -o %[1]s/%[2]s%[4]d.o %[1]s/%[3]s.c\n", "%[1]s %[2]s %[3]s %[5]s %[6]s %[4]d\n",
	}
	for written, failed := 0, false; written < size; {
		n, _ := fmt.Fprintf(out, formats[random.IntN(len(formats))], word(), word(), word(), random.IntN(99_999), word(), word())
		if written += n; written > size/2 && !failed {
			_, _ = out.WriteString(failure) // Flush reports errors
			failed = true
		}
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkLargeLog reports the built program's CPU time on 75 MB as a multiple of grep's and of its
// own on a tenth of that, and its peak memory.
func BenchmarkLargeLog(b *testing.B) {
	bed, hook := testbed.New(b), testbed.Build(b, "cmd/spillway-hook")
	bed.Setenv("LC_ALL", "C")
	large, small := bed.Path("large.log"), bed.Path("small.log")
	writeVariedLog(b, large, 75_000_000)
	writeVariedLog(b, small, 7_500_000)
	var peak int64
	run := func(cmd *exec.Cmd, want string) time.Duration {
		if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), want) {
			b.Fatalf("%v: %v\n%s", cmd, err, out)
		}
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	var onLarge, onSmall, grep time.Duration
	for b.Loop() {
		onLarge += run(bed.Command(hook, "triage", "--command", "go test", "--exit", "1", large), failure)
		onSmall += run(bed.Command(hook, "triage", "--command", "go test", "--exit", "1", small), failure)
		grep += run(bed.Command(testbed.Need(b, "grep"), "-aciE", "error|fail|warn|panic", large), "")
	}
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	b.ReportMetric(onLarge.Seconds()/float64(b.N), "cpu-s")
	b.ReportMetric(float64(onLarge)/float64(grep), "x-grep")
	b.ReportMetric(float64(onLarge)/float64(onSmall), "x-tenth")
	b.ReportMetric(float64(peak)/1e6, "peak-MB")
}

// BenchmarkTypicalLog is the cost that a hook pays for 46 KB of test output.
func BenchmarkTypicalLog(b *testing.B) {
	c := readRecording(b, "testdata/logs/go-test-all-pass")
	b.SetBytes(int64(len(c.output)))
	for b.Loop() {
		digest(b, c.output, c.options)
	}
}
