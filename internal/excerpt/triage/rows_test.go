package triage

import (
	"strings"
	"testing"
)

// rowExamples are lines for the rows that no recording has.
var rowExamples = []struct {
	role role
	text string
}{
	{started, "=== CONT  TestA"},
	{started, "=== NAME  TestA"},
	{progress, "=== PAUSE TestA"},
	{passed, "--- SKIP: TestA (0.00s)"},
	{progress, "?   \texample.com/a\t[no test files]"},
	{progress, "go: downloading example.com/a v1.0.0"},
	{figure, "BenchmarkSort-8   \t    1000\t      1200 ns/op"},
	{title, "_ test_with_a_name_too_long_for_more_underscores _"},
	{progress, "Requirement already satisfied: six in ./lib"},
	{tally, "Successfully installed six-1.16.0"},
	{aside, "  console.info"},
	{aside, "  console.debug"},
	{advice, "npm ERR! This is probably not a problem with npm. There is likely additional logging output above."},
	{figure, "test sort ... bench:       1,200 ns/iter (+/- 30)"},
	{passed, "not ok 3 - later # TODO not written"},
	{problem, "Bail out! no database"},
	{title, "  1)"},
	{title, "Failure:"},
	{exited, "make[1]: *** [Makefile:3: all] Error 1"},
	{progress, "make[1]: Entering directory '/src'"},
	{progress, "make[1]: Leaving directory '/src'"},
	{problem, "CMake Error at CMakeLists.txt:4 (message):"},
	{warning, "CMake Warning (dev) at CMakeLists.txt:2 (project):"},
	{exited, "ninja: build stopped: subcommand failed."},
	{problem, "Exception in thread \"main\" java.lang.IllegalStateException"},
	{step, "$ make test"},
	{step, "##[group]Run make test"},
	{step, "Post job cleanup."},
	{step, "Cleaning up orphan processes"},
	{step, "##[section]Finishing: Build"},
	{aside, "CartTest > sums() STANDARD_OUT"},
	{aside, "CartTest > sums() STANDARD_ERROR"},
	{advice, "                 from src/cart.h:46,"},
	{progress, "##[endgroup]"},
	{stepPassed, "The command \"make\" exited with 0."},
	{stepFailed, "The command \"make test\" exited with 2."},
	{stepFailed, "##[error]Process completed with exit code 1."},
	{progress, "travis_fold:start:install"},
	{progress, "Get:1 https://registry.example.com stable InRelease"},
	{progress, "Hit:2 https://registry.example.com stable InRelease"},
	{progress, "Ign:3 https://registry.example.com stable InRelease"},
	{progress, "remote: Counting objects: 100% (5/5), done."},
	{problem, "* What went wrong:"},
	{advice, "> Run with --info or --debug option to get more log output."},
	{finding, "diff --git a/a.go b/a.go"},
	{finding, "Diff in /src/main.rs:1:"},
	{problem, "! Undefined control sequence."},
	{progress, "Test Case 'CartTests.testSum' started at 2026-01-01 10:00:00.123"},
	{passed, "Test Case 'CartTests.testSum' passed (0.001 seconds)"},
	{title, "Test Case 'CartTests.testSum' failed (0.001 seconds)"},
}

func analysed(text string) line {
	l := line{text: text}
	l.analyse(loadVocabulary())
	return l
}

func TestRowsGiveTheirRoles(t *testing.T) {
	for _, example := range rowExamples {
		if got := analysed(example.text).role; got != example.role {
			t.Errorf("%q has role %d, want %d", example.text, got, example.role)
		}
	}
}

func TestEveryRowDecidesSomeLine(t *testing.T) {
	used := map[*row]bool{}
	use := func(text string) {
		if l := analysed(text); l.body != "" {
			used[loadVocabulary().match(l.body)] = true
		}
	}
	for _, example := range rowExamples {
		use(example.text)
	}
	for _, c := range recordings(t, "logs") {
		for text := range strings.SplitSeq(string(c.output), "\n") {
			use(text)
		}
	}
	for i := range rows {
		if !used[&rows[i]] {
			t.Errorf("no line has the row %q", rows[i].pattern)
		}
	}
}

func TestAPassingTestMayHaveAnErrorInItsName(t *testing.T) {
	if l := analysed("tests/test_a.py::test_bad[d0-Error: Invalid value for '-a'.] PASSED [ 70%]"); l.role != passed {
		t.Errorf("role %d", l.role)
	}
}
