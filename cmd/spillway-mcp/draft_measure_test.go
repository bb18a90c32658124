//go:build real && unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// An exercise is a small task, and expressions that must hold of its result. The model sees those
// only as failures.
type exercise struct {
	target, symbol, spec string
	checks               []string
}

var exercises = []exercise{
	{"clamp.py", "clamp", "Python function clamp(x, low, high): return x limited to the range low..high.",
		[]string{"clamp(5, 0, 3) == 3", "clamp(-1, 0, 3) == 0", "clamp(2, 0, 3) == 2"}},
	{"chunks.py", "chunks", "Python function chunks(items, size): return a list of consecutive lists of at most size items.",
		[]string{"chunks([1, 2, 3], 2) == [[1, 2], [3]]", "chunks([], 3) == []"}},
	{"slug.py", "slugify", "Python function slugify(text): lower-case it, replace each run of characters other than a-z and 0-9 with one hyphen, and strip hyphens from both ends.",
		[]string{"slugify('Hello,  World!') == 'hello-world'", "slugify('--a_b--') == 'a-b'"}},
	{"duration.py", "parse_duration", "Python function parse_duration(text): turn text such as '1h30m', '45s' or '2m5s' into a whole number of seconds.",
		[]string{"parse_duration('1h30m') == 5400", "parse_duration('45s') == 45", "parse_duration('2m5s') == 125"}},
	{"unique.mjs", "unique", "JavaScript ES module that exports a named function unique(items): a new array without repeats, in first-seen order.",
		[]string{"unique([2, 1, 2, 3]).join() === '2,1,3'", "unique([]).length === 0"}},
	{"median.mjs", "median", "JavaScript ES module that exports a named function median(numbers): the median of an unsorted array; for an even count, the mean of the middle two.",
		[]string{"median([10, 2, 9]) === 9", "median([4, 1, 3, 2]) === 2.5"}},
	{"count.mjs", "countWords", "JavaScript ES module that exports a named function countWords(text): an object from each lower-cased, whitespace-separated word to its count.",
		[]string{"countWords('a B  b').b === 2", "Object.keys(countWords('')).length === 0"}},
	{"gcd.go", "GCD", "Go func GCD(a, b int) int: the greatest common divisor of two non-negative numbers.",
		[]string{"GCD(12, 18) == 6", "GCD(0, 5) == 5", "GCD(7, 13) == 1"}},
	{"reverse.go", "Reverse", "Go func Reverse(s string) string: s with its runes in reverse order.",
		[]string{`Reverse("héllo") == "olléh"`, `Reverse("") == ""`}},
	{"leap.go", "IsLeap", "Go func IsLeap(year int) bool: whether year is a leap year in the Gregorian calendar.",
		[]string{"IsLeap(2024)", "!IsLeap(1900)", "IsLeap(2000)", "!IsLeap(2023)"}},
}

// prepare writes the exercise's test, and returns the command that runs it.
func (e exercise) prepare(d *drafter) string {
	var body strings.Builder
	each := func(format string) string {
		for _, check := range e.checks {
			fmt.Fprintf(&body, format, check)
		}
		return body.String()
	}
	switch filepath.Ext(e.target) {
	case ".py":
		d.toolchains("python3")
		d.Write("test_it.py", fmt.Sprintf("import unittest\nfrom %s import %s\n\nclass It(unittest.TestCase):\n    def test_it(self):\n%s",
			strings.TrimSuffix(e.target, ".py"), e.symbol, each("        self.assertTrue(%s)\n")))
		return "python3 -m unittest"
	case ".mjs":
		d.toolchains("node")
		d.Write("it.test.mjs", fmt.Sprintf("import { %s } from './%s';\n%s", e.symbol, e.target, each("if (!(%s)) throw %[1]q + ' is false';\n")))
		return "node --test"
	default:
		d.toolchains("go")
		d.Write("go.mod", goModule)
		d.Write("doc.go", "package app\n")
		d.Write("it_test.go", fmt.Sprintf("package app\n\nimport \"testing\"\n\nfunc TestIt(t *testing.T) {\n%s}\n", each("\tif !(%s) {\n\t\tt.Error(%[1]q, \"is false\")\n\t}\n")))
		return "go test"
	}
}

// BenchmarkTenTasks has the model at DRAFT_SERVER try each exercise, and counts those that pass.
// It fails if any other leaves a trace in its project. Run it with -benchtime 1x.
func BenchmarkTenTasks(b *testing.B) {
	server := os.Getenv("DRAFT_SERVER")
	if server == "" {
		b.Fatal("set DRAFT_SERVER to the address of an Ollama or llama-server with an instruct model loaded")
	}
	passed := 0
	for b.Loop() {
		for i, e := range exercises {
			d := &drafter{Bed: testbed.New(b)}
			d.bin = filepath.Join(d.Home, "bin")
			d.Setenv("PATH", d.bin)
			d.link("bwrap")
			d.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
			d.Setenv("SPILLWAY_LOCAL_BASE_URL", server)
			d.Setenv("SPILLWAY_LOCAL_REQUEST_TIMEOUT", "30m")
			if i%2 == 1 { // half replace a file that is there
				d.Write(e.target, "\n")
			}
			call := fmt.Sprintf(`{"target_file":%q,"spec":%q,"test_command":%q,"contract":{"required_symbols":[%q]}}`, e.target, e.spec, e.prepare(d), e.symbol)
			before := d.tree()
			result := d.Run("", testbed.Build(b, "cmd/spillway-mcp"), "--cli", draftTool, call)
			if result.Status == 0 {
				passed++
			} else if d.tree() != before {
				b.Errorf("%s failed and changed its project", e.target)
			}
			fmt.Printf("== %s\n%s", e.target, regexp.MustCompile(`(?m)^\[.*\n`).ReplaceAllString(result.Stdout, ""))
		}
	}
	b.ReportMetric(float64(passed)/float64(b.N), "passed")
}
