//go:build unix

package main

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// BenchmarkScout times first questions about Go's own source against a grep for their words, by the
// clock and by processor time.
func BenchmarkScout(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	source := filepath.Join(strings.TrimSpace(string(root)), "src") + "/"
	bed, hook := testbed.New(b), testbed.Build(b, "./cmd/spillway-hook")
	bed.Setenv("LC_ALL", "C")
	for _, c := range []struct{ name, question, words, want string }{
		{"words", "where are idle connections closed?", "idle|connections|closed", "CloseIdleConnections"},
		{"sentence", "how does the scheduler steal work from the run queue of another processor?", "scheduler|steal|work|run|queue|another|processor", "runtime/proc.go"},
		{"symbol", "ParseMultipartForm", "ParseMultipartForm", "net/http/request.go"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var wall, cpu [2][]time.Duration
			var peak int64
			for b.Loop() {
				var outputs [2]strings.Builder // grep stops at a file's first match if its output is /dev/null
				for i, cmd := range []*exec.Cmd{bed.Command(hook, "scout", source, "--query", c.question), bed.Command("grep", "-rciE", c.words, source)} {
					cmd.Stdout = &outputs[i]
					wall[i] = append(wall[i], timed(b, cmd))
					cpu[i] = append(cpu[i], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
					peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
				}
				if !strings.Contains(outputs[0].String(), c.want) {
					b.Fatalf("the answer lacks %s:\n%s", c.want, &outputs[0])
				}
			}
			if runtime.GOOS != "darwin" { // which counts bytes
				peak <<= 10
			}
			b.ReportMetric(median(wall[0])/median(wall[1]), "wall/grep")
			b.ReportMetric(median(cpu[0])/median(cpu[1]), "cpu/grep")
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}
