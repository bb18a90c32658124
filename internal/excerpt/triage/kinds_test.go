package triage

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// varied gives n lines or groups of lines, with a noun for {a}, a verb for {b} and a number for {i}.
func varied(n int, format string) string {
	nouns, verbs := strings.Fields("kiln glaze wheel shelf mould crate brush clay"), strings.Fields("opens saves prints sorts closes loads counts cools")
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.NewReplacer("{a}", nouns[i/8%8], "{b}", verbs[i%8], "{i}", strconv.Itoa(i)).Replace(format) + "\n")
	}
	return out.String()
}

func prefixed(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}

func wantNone(t *testing.T, r Result, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if strings.Contains(r.Text, piece) {
			t.Fatalf("the digest holds %q:\n%s", piece, r.Text)
		}
	}
}

func TestPrintsAreKeptInAnyRunner(t *testing.T) {
	const printed = "loading {a} at depth {i}"
	for command, test := range map[string]string{
		"go test -v -run Find":           "=== RUN   TestFind{i}\n" + printed + "\n--- PASS: TestFind{i} (0.00s)",
		"./find_test --gtest_filter=F*":  "[ RUN      ] Find.T{i}\n" + printed + "\n[       OK ] Find.T{i} (0 ms)",
		"pytest -sv":                     "tests/test_find.py::test_{b} " + printed + "\nPASSED",
		"cargo test find -- --nocapture": printed + "\ntest find::{a}_{b} ... ok",
		"npx jest src/find.test.js":      "  console.log\n    " + printed + "\n\n      at Object.log (src/find.test.js:{i}:13)\n",
		"npm test -- --grep find":        printed + "\n    ✔ the {a} {b}",
		"./gradlew test --tests Find":    "FindTest > {b}() STANDARD_OUT\n    " + printed + "\n",
		"mvn test -Dtest=Find":           "DEBUG " + printed + "\n[INFO] --- {a}:{b} ---",
	} {
		t.Run(command, func(t *testing.T) {
			o := options(command, 0)
			o.Force = true
			wantAll(t, digest(t, varied(70, test)+"70 passed in 1s\n", o), "kiln at depth 0\n", "shelf at depth 30\n", "kiln at depth 69\n")
			wantAll(t, digest(t, varied(900, test)+"900 passed in 1s\n", o), " of the lines that tests printed.")
		})
	}
}

func TestANewPrintStandsOutFromTooMany(t *testing.T) {
	test := "=== RUN   Test{i}\n    a_test.go:{i}: {a} saved revision={i}\n--- PASS: Test{i} (0.00s)"
	probe := "=== RUN   TestCache\n    cache_test.go:14: the cache holds 4096 entries\n--- PASS: TestCache (0.00s)\n"
	wantAll(t, digest(t, varied(300, test)+probe+varied(300, test)+"PASS\n", options("go test -v", 0)), "holds 4096", "Folded 600 of")
}

func TestAFatalLineAmongHealthyOnes(t *testing.T) {
	for healthy, fatal := range map[string]string{
		"INFO GET /items/{i} 200 OK":                     "FATAL connection lost",
		"check {a} {b} ... ok":                           "[FATAL] connection lost",
		`level=info msg="{a} {b}" status=OK`:             `level=fatal msg="connection lost"`,
		`{"level":"info","msg":"{a} {b} OK"}`:            `{"level":"fatal","msg":"connection lost"}`,
		"Feb 03 04:00:00 box app[12]: GET /{a} 200 OK":   "Feb 03 04:00:00 box app[12]: FATAL: connection lost",
		"I0203 04:00:00.123456 1 a.go:12] synced {a} OK": "E0203 04:00:00.123456 1 db.go:40] connection lost",
	} {
		for _, command := range []string{"make test", "kubectl logs web"} {
			wantAll(t, digest(t, varied(900, healthy)+fatal+"\n"+varied(900, healthy), options(command, 0)), fatal)
		}
	}
}

func TestAServicesLogKeepsItsEnd(t *testing.T) {
	wantAll(t, digest(t, repeat(900, "04:00:00.%[1]d INFO the kiln is still too hot"), options("docker logs web", 0)), ".898 INFO", ".900 INFO")
}

func TestWhatAFailedRunKeepsAndDrops(t *testing.T) {
	const failing = "=== RUN   Test{i}\n    a_test.go:{i}: the {a} {b}: "
	pytest := "____ test_load ____\n\n" + varied(30, "        # {a}\n        expected = {b}()") + ">       assert load()\nE       KeyError: 'a'\n\na.py:9: KeyError\n"
	for name, c := range map[string]struct {
		command, output string
		keep, drop      []string
	}{
		"a message that ends in a tick": {
			"cargo test", varied(200, "test {a}::t{i} ... ok") + "\n---- badge stdout ----\nthread 'badge' panicked at src/a.rs:4:1:\na cracked pot was marked ✅\n\ntest result: FAILED. 200 passed; 1 failed\n",
			[]string{"a cracked pot"}, nil,
		},
		"or in OK": {
			"go test", passes(100) + "=== RUN   TestB\n    b_test.go:4: one\n    b_test.go:5: status was not OK\n--- FAIL: TestB (0s)\n", []string{"not OK"}, nil,
		},
		"the cause that all share": {
			"./ci.sh", varied(64, "❌ {a}/{b}.test.js output:\nrunner --runInBand {a}/{b}.test.js\nNo tests found, exiting with code 1\nIn /p/test\n  812 files checked.\n{a}/{b}.test.js failed to pass within 2 retries\n"+
				"Failed to load test output Error: ENOENT: no such file or directory, open '{a}/{b}.results.json'\n    at async run (/p/run.js:92:29)"),
			[]string{"No tests found"}, nil,
		},
		"the innermost frame in Python": {
			"make docs", passes(100) + "Traceback (most recent call last):\n" + varied(20, `  File "/p/site-packages/{a}/{b}.py", line {i}`+"\n    import x{i}") + "SyntaxError: bad\n",
			[]string{"line 19\n    import x19"}, nil,
		},
		"a crash after many failures": {
			"go test", varied(64, failing+strings.Repeat("and then it {b} again ", 20)+"\n--- FAIL: Test{i} (0s)") + "--- FAIL: TestLast (0s)\npanic: nil map\n\t/p/last.go:7 +0x1\n",
			[]string{"panic: nil map", "last.go:7", "a_test.go:0: "}, nil,
		},
		"values under a terse message": {
			"make test", passes(100) + varied(8, "a.cc:{i}: Failure\nExpected equality of these values:\n  f({i})\n    Which is: 7{i}") + "[  FAILED  ] F.Positive (0 ms)\n" + passes(20), []string{"Which is: 73"}, nil,
		},
		"a diff after its legend": {
			"npx vitest", varied(64, " FAIL  a.js > {a} {b}\nAssertionError: the {a} {b}\n\n- Expected\n+ Received\n\n@@ -5,11 +5,11 @@\n    {\n-     \"op\": {i},\n+     \"op\": -1,\n\n ❯ a.js:{i}:1\n"),
			[]string{`"op": 0`, `"op": -1`}, nil,
		},
		"the names of tests":     {"npx tape", varied(64, "# the {a} {b}\nok {i} equal") + "not ok 65 equal\n", nil, []string{"# the glaze"}},
		"quoted code":            {"pytest", passes(100) + pytest, []string{"KeyError: 'a'", "a.py:9"}, []string{"# wheel"}},
		"a summary with a level": {"mvn test", varied(200, "\tat org.apache.{a}.{b}(A.java:{i})") + "[INFO] BUILD FAILURE\n" + varied(20, "[INFO] {a} {b}") + "[ERROR] Failed to resolve a\n" + varied(200, "\tat org.apache.{a}.{b}(B.java:{i})"), []string{"BUILD FAILURE"}, nil},
		"one rare line": {
			"./migrate.sh", varied(300, "progress: unit {i} of 600 done") + "the importer declined shard 7\n" + varied(200, "progress: unit {i} of 600 done"),
			[]string{"declined shard 7"}, []string{"unit 50 of", "unit 180 of"},
		},
		"colour spelt with a caret": {
			"make", passes(100) + "^[[96ma.ts^[[0m:^[[93m12^[[0m:7 - ^[[91merror^[[0m TS1: no match for ^[[:alpha:]]\n" + passes(100),
			[]string{"a.ts:12:7 - error TS1: no match for ^[[:alpha:]]"}, nil,
		},
		"a step named like an exception": {
			"xcodebuild build", varied(64, "RegisterExecutionPolicyException /p/{a}{b}.o (in target 'a')\n    cd /p\n") + "a.swift:4:9: error: no heat\n** BUILD FAILED **\n",
			[]string{"no heat"}, []string{"kilnopens.o"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := options(c.command, 1)
			o.Force = c.command != "./migrate.sh" // a script that the host would cut
			r := digest(t, c.output, o)
			wantAll(t, r, c.keep...)
			wantNone(t, r, c.drop...)
			checkFaithful(t, c.output, r, o)
		})
	}
}

func TestTheCapIsSpentOnValuesAndTheTally(t *testing.T) {
	title := "shop.spec.js:{i}:1 › {a} {b} " + strings.Repeat("─", 60)
	output := varied(25, "  {i}) "+title+"\n\n    Error: the {a} never {b}\n\n    expect(received).toBe(expected) // Object.is equality\n\n"+
		"    Expected: \"{a} {b}\"\n    Received: \"idle {i}\"\n        at /p/shop.spec.js:{i}:24\n") + "  25 failed\n" + varied(25, "    "+title)
	r := digest(t, output, options("npx playwright test", 1))
	wantAll(t, r, "25 failed", `Expected: "kiln opens"`, `Received: "idle 24"`)
	wantNone(t, r, "────")

	wide, o := repeat(900, "a.c:%[1]d:1: error: поле m%[1]d не найдено"), options("make", 0)
	if r := digest(t, wide, o); utf8.RuneCountInString(r.Text) < 7500 || utf8.RuneCountInString(r.Text) > 8000 {
		t.Errorf("%d characters", utf8.RuneCountInString(r.Text))
	}
	if o.MaxBytes = 8200; len(digest(t, wide, o).Text) > o.MaxBytes {
		t.Error("MaxBytes is passed")
	}
}

func TestJobs(t *testing.T) {
	step := func(command, output string) string {
		return "##[group]Run " + command + "\n" + command + "\necho 'error: only if it fails'\nshell: bash\n##[endgroup]\n" + output
	}
	const exit = "##[error]Process completed with exit code 2.\n"
	setUp := step("make deps", varied(900, "warning: the {a} {b} an old peer")+"error: a mirror is down\n")
	cleanUp := "Post job cleanup.\nfatal: no submodule\n[command]/usr/bin/git config safe.directory\nCleaning up orphan processes\n"
	for name, c := range map[string]struct{ steps, keep string }{
		"a step that exits":        {step("make style", "checking\nerror: these need formatting:\nsrc/timer.js\n"+exit), "Run make style\n[… 908-912]\nerror: these need formatting:\nsrc/timer.js\n" + exit},
		"an action that fails":     {step("a/bake@v1", "one\ntwo\nERROR: no stage\n##[error]bake gave up\n"), "ERROR: no stage\n##[error]bake gave up\n"},
		"errors after a library's": {step("tsc", varied(30, "node_modules/a.ts:{i}:1 - error TS1: no member '{a}{b}'")+"src/a.ts:1:1 - error TS1: no member 'x'\n"+varied(9, "{a} {b}")+exit), "src/a.ts"},
		"a group inside a step":    {step("./ci", "a.c:1:1: error: no kiln\n##[group]Run the rest\none\ntwo\nthree\n##[endgroup]\n"+exit), "no kiln"},
		"a step that only checks":  {step("make", "a.c:1:1: error: no kiln\nstopping\n") + step("exit 2", exit), "no kiln"},
	} {
		raw := prefixed("2031-02-03T04:00:00.1234567Z ", setUp+c.steps+cleanUp)
		for command, output := range map[string]string{"./ci.sh": "\uFEFF" + raw, "gh run view 1 --log": prefixed("build (1.2)\tUNKNOWN STEP\t", raw)} {
			t.Run(name+"/"+command, func(t *testing.T) {
				o := options(command, strings.Count(command, "./"))
				r := digest(t, output, o)
				wantAll(t, r, c.keep, "without their times")
				wantNone(t, r, "2031", "old peer", "mirror", "only if", "submodule", "safe.directory", "orphan")
				if checkFaithful(t, output, r, o); strings.Count(r.Text, "build (1.2)") != 1-o.Status {
					t.Errorf("the job should be named once, if at all:\n%s", r.Text)
				}
			})
		}
	}
}
