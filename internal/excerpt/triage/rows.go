package triage

// A row gives a role to lines that the general rules in scan.go would miss or mistake. Its pattern
// must fit a line's whole body: * stands for any text and % for a number. It may begin or end with
// *, but not both. The first row that fits holds.
type row struct {
	role    role
	pattern string
}

var rows = []row{
	// Go
	{started, "=== RUN *"}, {started, "=== CONT *"}, {started, "=== NAME *"}, {progress, "=== PAUSE *"},
	{passed, "--- PASS: *"}, {passed, "--- SKIP: *"}, {title, "--- FAIL: *"}, {passed, "PASS"},
	{subtotal, "ok  \t*"}, {progress, "?   \t*"}, {tally, "FAIL\t*"}, {advice, "FAIL"}, {exited, "exit status %"},
	{progress, "go: downloading *"}, {problem, "WARNING: DATA RACE"}, {figure, "Benchmark*/op*"},
	// Python
	{plain, "___* coverage: *"}, {plain, "_ _ *"}, {title, "___* * *__"}, {title, "_ * _"}, {problem, "Traceback (most recent call last):"}, {frame, `File "*", line %*`},
	{progress, "---* live log *"}, {progress, "Requirement already satisfied: *"}, {tally, "Successfully installed *"},
	{advice, "-- Docs: *"}, {note, "During handling of the above exception*"}, {note, "The above exception was the direct cause*"},
	// JavaScript
	{aside, "● Console"}, {aside, "console.log"}, {aside, "console.info"}, {aside, "console.debug"}, {aside, "console.warn"},
	{aside, "console.error"}, {aside, "stdout | *"}, {aside, "stderr | *"}, {title, "● *"}, {title, "⎯* Unhandled *"},
	{advice, "A complete log of this run*"}, {advice, "This is probably not a problem with npm*"},
	// Rust
	{title, "---- * stdout ----"}, {advice, "note: run with `RUST_BACKTRACE*"}, {advice, "For more information about *"},
	{figure, "test * bench: *"}, {source, "= note: *"}, {source, "= help: *"},
	// TAP
	{passed, "ok %*"}, {passed, "not ok *# TODO*"}, {title, "not ok*"}, {problem, "Bail out!*"}, {progress, "Subtest: *"},
	{progress, "%..%"}, {progress, "duration_ms: *"},
	// Numbered failures: Mocha, RSpec, PHPUnit, ExUnit, Jasmine, JUnit 4
	{title, "%) *"}, {title, "%)"}, {title, "Failure:"}, {title, "Failures:"}, {title, "Failure/Error:*"},
	// C and C++
	{started, "[ RUN      ] *"}, {passed, "[       OK ] *"}, {progress, "[----------]*"},
	{passed, "%/% Test * Passed *"}, {title, "%/% Test *"}, {note, "In file included from *"}, {advice, "from *:%,"},
	{exited, "make: *Error %"}, {exited, "make[%]: *Error %"}, {progress, "make[%]: Entering *"}, {progress, "make[%]: Leaving *"},
	{problem, "CMake Error*"}, {warning, "CMake Warning*"}, {exited, "ninja: build stopped*"},
	// JVM
	{note, "Caused by*"}, {problem, "Exception in thread *"}, {advice, "... % more"}, {problem, "*What went wrong:"},
	{advice, "To see the full stack trace*"}, {advice, "Re-run Maven *"},
	{advice, "> Run with --*"}, {aside, "* STANDARD_OUT"}, {aside, "* STANDARD_ERROR"}, {tally, "BUILD *"},
	// Swift
	{passed, "Test Case * passed (*"}, {progress, "Test Case * started*"}, {title, "Test Case * failed (*"},
	// TeX and ShellCheck
	{problem, "! *"}, {problem, "^* (error): *"}, {warning, "^* (*): *"},
	// Formatters that fail with a diff
	{finding, "diff -*"}, {finding, "Diff in *"},
	// CI
	{step, "$ *"}, {step, "##[group]Run *"}, {step, "Post job cleanup."}, {step, "Cleaning up orphan processes"}, {step, "##[section]*"},
	{stepPassed, `The command "*" exited with 0.`}, {stepFailed, `The command "*" exited with %*`},
	{stepFailed, "*Process completed with exit code %."}, {progress, "travis_*"}, {progress, "##[endgroup]"},
	{progress, "Get:% *"}, {progress, "Hit:% *"}, {progress, "Ign:% *"}, {progress, "remote: *objects*"},
}

// A prefix is put before each line of another program's output, or of one long message.
type prefix struct {
	level   level
	pattern string
}

var prefixes = []prefix{
	{errorLevel, "npm ERR!"}, {errorLevel, "npm error"}, {warnLevel, "npm WARN"}, {warnLevel, "npm warn"},
	{infoLevel, "npm http"}, {infoLevel, "npm notice"}, {errorLevel, "##[error]"}, {warnLevel, "##[warning]"}, {infoLevel, "##[debug]"},
	{infoLevel, "I% %:%:%.%"}, {warnLevel, "W% %:%:%.%"}, {errorLevel, "E% %:%:%.%"}, {errorLevel, "F% %:%:%.%"}, // klog
	{errorLevel, "E"}, {errorLevel, "e:"}, {warnLevel, "w:"},
	{noLevel, "#% %.%"}, {noLevel, "#"}, {noLevel, "==%=="}, {noLevel, "│"}, {noLevel, "[%]"},
}
