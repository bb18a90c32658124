package triage

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/policy"
)

// A recording is real output, in NAME.gz, and what must survive of it, in NAME.case: the command,
// its status, and then one piece of needed text on each line.
type recording struct {
	name    string
	options Options
	keep    []string
	output  []byte
}

func recordings(t testing.TB, folder string) (all []recording) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.case"))
	if len(paths) == 0 {
		t.Fatalf("no recordings in %s", folder)
	}
	for _, path := range paths {
		all = append(all, readRecording(t, strings.TrimSuffix(path, ".case")))
	}
	return all
}

func readRecording(t testing.TB, base string) recording {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", base, err)
		}
	}
	text, err := os.ReadFile(base + ".case")
	check(err)
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	status, err := strconv.Atoi(lines[1])
	check(err)
	packed, err := os.ReadFile(base + ".gz")
	check(err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	check(err)
	output, err := io.ReadAll(unpacked)
	check(err)
	return recording{filepath.Base(base), options(lines[0], status), lines[2:], output}
}

func options(command string, status int) Options {
	return Options{Command: command, Status: status, Policy: policy.Default().Bash, Host: settings.DefaultProfile()}
}

func digest[T string | []byte](t testing.TB, output T, o Options) Result {
	t.Helper()
	r, err := Digest(t.Context(), bytes.NewReader([]byte(output)), int64(len(output)), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantAll(t *testing.T, r Result, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(r.Text, piece) {
			t.Fatalf("the digest lacks %q:\n%s", piece, r.Text)
		}
	}
}

func TestRecordedLogs(t *testing.T) {
	var shares []float64
	for _, c := range recordings(t, "logs") {
		t.Run(c.name, func(t *testing.T) {
			r := digest(t, c.output, c.options)
			if r.Text == "" {
				if c.options.Host.Cut(c.options.Status).Cuts(int64(len(c.output))) {
					t.Fatal("left for the host to cut")
				}
				shares = append(shares, 1)
				return
			}
			shares = append(shares, float64(len(r.Text))/float64(len(c.output)))
			wantAll(t, r, c.keep...)
			checkFaithful(t, string(c.output), r, c.options)
			if again := digest(t, r.Text, c.options); again.Text != "" {
				t.Errorf("digested twice:\n%s", again.Text)
			}
		})
	}
	slices.Sort(shares)
	if median := shares[len(shares)/2]; median > 0.15 {
		t.Errorf("the median digest is %.0f%% of its log, want at most 15%%", 100*median)
	}
}

// Tools that the shell package does not know, and wrappers' prefixes, must not cost a needed line.
func TestRecordedLogsInDisguise(t *testing.T) {
	for name, prefix := range map[string]string{
		"bare": "", "time": "2026-03-04T05:06:07.1234567Z ", "compose": "web-1  | ", "buildkit": "#12 3.456 ", "turbo": "web:test: ",
	} {
		for _, c := range recordings(t, "logs") {
			if len(c.output) > 100_000 || c.options.Status == 0 || bytes.Contains(c.output, []byte("\r")) {
				continue
			}
			t.Run(name+"/"+c.name, func(t *testing.T) {
				output := prefix + strings.ReplaceAll(strings.TrimSuffix(string(c.output), "\n"), "\n", "\n"+prefix) + "\n"
				o := options("./job", c.options.Status)
				o.Force = true
				wantAll(t, digest(t, output, o), c.keep...)
			})
		}
	}
}

func TestRecordedDataIsLeftAlone(t *testing.T) {
	for _, c := range recordings(t, "data") {
		for _, command := range []string{c.options.Command, "go test ./... && " + c.options.Command, "./show"} {
			if r := digest(t, c.output, options(command, c.options.Status)); r.Text != "" {
				t.Errorf("%s was digested as the output of %q:\n%s", c.name, command, r.Text)
			}
		}
	}
}

func TestOneFailureInThousandsIsSmall(t *testing.T) {
	c := readRecording(t, "testdata/logs/go-test-v-one-in-2000")
	c.options.SavedAt = strings.Repeat("/long", 30)
	r := digest(t, c.output, c.options)
	wantAll(t, r, append(c.keep, "Full output: "+c.options.SavedAt+"\n")...)
	if len(r.Text) > 800 || !r.Rescued || !r.Recognised || r.Capped || r.Lines != 4220 {
		t.Errorf("got %d bytes: %+v", len(r.Text), r)
	}
}
