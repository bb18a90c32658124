//go:build real

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func namesTheRealFailure(t *testing.T, r Result, failed bool) {
	t.Helper()
	has(t, r.Text, "[spillway]", "TestRenewKeepsOwner", `lease_test.go:1005: owner = "", want "node-b"`)
	if len(r.Text) >= 1200 || r.IsError != failed || strings.HasPrefix(r.Text, "Exit code 1\n") != failed {
		t.Errorf("error %v, %d characters:\n%s", r.IsError, len(r.Text), clip(r.Text))
	}
}

func TestOneFailureInTwoThousand(t *testing.T) {
	inEachShell(t, func(t *testing.T, c *Claude) {
		addGoModule(c)
		sub := &Script{Prompt: "Run the lease tests", Steps: []Step{Bash("go test -C " + c.Path("lease") + " -v ./...")}}
		main := &Script{Steps: []Step{
			Bash("cd lease && go test -v ./..."), Bash("pwd"), Bash("cd lease && go test -v ./... || true"), Agent(sub),
		}}
		c.Drive(everything, main, sub)
		has(t, main.Opening, "SPILLWAY=off")
		namesTheRealFailure(t, main.Results[0], true)
		namesTheRealFailure(t, main.Results[2], false)
		namesTheRealFailure(t, sub.Results[0], true)
		noFaults(c)
		t.Logf("%d characters:\n%s", len(main.Results[0].Text), main.Results[0].Text)
	})
}

func TestInTheSandbox(t *testing.T) {
	inEachShell(t, func(t *testing.T, c *Claude) {
		testbed.Need(t, "bwrap")
		testbed.Need(t, "socat")
		addGoModule(c)
		c.Write(".claude/settings.local.json", `{"sandbox":{"enabled":true,"enableWeakerNestedSandbox":true,
			"filesystem":{"allowWrite":[`+Quote("/"+c.Getenv("GOCACHE"))+`]}}}`)
		r := c.Play(Allow("Bash"),
			Bash("touch "+filepath.Join(c.Home, "outside")),
			Bash("cd lease && go test -v ./..."),
			Then(func(r []Result) Step { return Read(copyIn(r[1]), `"limit":2`) }))
		if _, err := os.Stat(filepath.Join(c.Home, "outside")); err == nil {
			t.Fatal("the sandbox is not on")
		}
		namesTheRealFailure(t, r[1], true)
		has(t, r[2].Text, "=== RUN   TestCase0000")
		if s := savings(c, ledger.Digest); len(s) != 1 || !s[0].Trapped {
			t.Errorf("the ledger has %+v", s)
		}
	})
}

func TestPermissionsAreUnchanged(t *testing.T) {
	inEachShell(t, func(t *testing.T, c *Claude) {
		addGit(c)
		shellRun(c, "git init -q --bare ../remote.git && git remote add origin ../remote.git")
		s := &Script{Steps: []Step{
			Bash("make test"),
			Then(func(r []Result) Step { return Read(copyIn(r[0]), `"offset":5`, `"limit":1`) }),
			Then(func(r []Result) Step { return Bash("sed -n 7p " + copyIn(r[0])) }),
			Then(func(r []Result) Step { return Bash("grep -c PASS " + copyIn(r[0])) }),
			Bash("make check"),
			Bash("git push --force origin main"),
		}}
		out := c.Drive(append(Allow("Bash(make test:*)", "Bash(git:*)"), "--disallowedTools", "Bash(git push --force:*)"), s)
		isDigest(t, s.Results[0])
		has(t, s.Results[1].Text, "5\t=== RUN   TestCase0002")
		has(t, s.Results[2].Text, "=== RUN   TestCase0003")
		has(t, s.Results[3].Text, "3000")
		if len(out.Denied) != 2 || !strings.Contains(out.Denied[0], "make check") || !strings.Contains(out.Denied[1], "--force") {
			t.Errorf("denied: %q", out.Denied)
		}
		has(t, s.Results[4].Text, "approval")
		has(t, s.Results[5].Text, "denied")
		if refs := shellRun(c, "git -C ../remote.git for-each-ref"); refs != "" {
			t.Errorf("the push ran: %s", refs)
		}
	})
}

func TestADenyRuleBeatsABroadAllow(t *testing.T) {
	c := installed(t)
	r := c.Play(append(Allow("Bash"), "--settings", `{"permissions":{"deny":["Bash(make:*)"]}}`), Bash("make test"))
	has(t, r[0].Text, "denied")
	lacks(t, r[0].All(), failure)
}

// Each of these must give the model the very text that it gets with no Spillway.
func TestTheShellBehavesAsWithoutSpillway(t *testing.T) {
	inEachShell(t, func(t *testing.T, c *Claude) {
		c.Write("sub/keep", "")
		rc := "alias gen='echo aliased'\ngo() { echo \"my go $*\"; }\n"
		c.Write(filepath.Join(c.Home, ".bashrc"), rc)
		c.Write(filepath.Join(c.Home, ".zshrc"), rc)
		addGit(c)
		steps := []Step{
			Bash("exit 7"),
			Bash("set -e; false; echo unreachable"),
			Bash("set -u; set -o pipefail; false | cat"),
			Bash("( exit 3 ); echo after $?"),
			Bash("go test ./...; gen"),
			Bash("make test 2>&1 | tail -3"),
			Bash("make test > out.txt 2>&1; echo $?; cksum < out.txt"),
			Bash("exec > own.txt 2>&1; make test"),
			Bash("cksum < own.txt"),
			Bash("seq 20000 > t.txt; head -15000 t.txt > h.txt; wc -l < h.txt"),
			Bash("seq 9000 >> big.go; git diff > p.patch && git apply -R p.patch && git diff --stat"),
			Bash(`n=$(make check | wc -l); cd "$(git rev-parse --show-toplevel)" && echo $n`),
			Bash("cat > run.sh <<'END'\ngo test ./... 'it''s'\nEND\ncat run.sh; for f in 1 2; do\n grep -c PASS pass.txt\ndone | wc -l"),
			Bash("sleep 1; echo slow", `"timeout":60000`),
			Bash("head -400 fail.txt"),
			Bash("head -300 fail.txt; grep -c nothing fail.txt"),
			Bash("make check | tail -5; head -900 pass.txt; test -f missing"),
			Bash("SPILLWAY=off make test"),
			Bash("ls sub; git log --format=%s"),
			Bash("cd sub && true"),
			Bash("pwd"),
		}
		with := c.Play(everything, steps...)
		if r := c.Spillway("uninstall"); r.Status != 0 {
			t.Fatalf("%+v", r)
		}
		shellRun(c, "rm out.txt own.txt t.txt h.txt p.patch run.sh")
		for i, want := range c.Play(everything, steps...) {
			if got := with[i]; strings.TrimSpace(got.Text) != strings.TrimSpace(want.Text) || got.IsError != want.IsError {
				t.Errorf("%s\nwith Spillway: %s\nwithout: %s", steps[i].Input, clip(got.Text), clip(want.Text))
			}
		}
		has(t, with[len(with)-1].Text, c.Path("sub"))
		has(t, with[4].Text, "my go test")
		noFaults(c)
	})
}

func TestDigestsSurviveOddShells(t *testing.T) {
	inEachShell(t, func(t *testing.T, c *Claude) {
		c.Write("sub/Makefile", "test:\n\t@cat ../fail.txt; exit 1\ncheck:\n\t@cat ../fail.txt\n")
		r := c.Play(everything,
			Bash("set -eux; make test"),
			Bash("make test; exit 3"),
			Bash("make -f - test <<'END'\ntest:\n\t@cat fail.txt; exit 1 # it's \"quoted\"!\nEND"),
			Bash("make test 2>&1 | tee log.txt"),
			Bash("make test; test -f missing"),
			Bash("make test; PATH=/nowhere; HOME=/nowhere; exit 1"),
			Bash("cd sub && make check"),
			Bash("pwd"))
		for _, result := range r[:7] {
			isDigest(t, result)
			if n := strings.Count(result.Text, "[spillway]"); n != 1 {
				t.Errorf("%d headers in:\n%s", n, result.Text)
			}
		}
		has(t, r[0].Text, "Exit code 2")
		lacks(t, r[0].Text, "__spillway")
		has(t, r[1].Text, "Exit code 3")
		has(t, r[7].Text, c.Path("sub"))
		has(t, c.Read("log.txt"), failingLog())
		noFaults(c)
	})
}

func TestTheSavedCopyIsExact(t *testing.T) {
	inEachShell(t, func(t *testing.T, c *Claude) {
		raw := "\x1b[31mred\x1b[0m\r\n\xff\xfe bad bytes\n" + failingLog()
		c.Write("fail.txt", raw)
		c.Write("Makefile", "test:\n\t@cat fail.txt\ncheck:\n\t@cat pass.txt\nlint:\n\t@head -200 pass.txt\n")
		r := c.Play(everything, Bash("make test && exit 1"), Bash("make check"), Bash("make lint"))
		for i, want := range []string{raw, passingLog(0, 3000), strings.TrimSpace(passingLog(0, 100))} {
			if got := c.Read(copyIn(r[i])); got != want {
				t.Errorf("copy %d has %d bytes, want %d", i, len(got), len(want))
			}
			if info, err := os.Stat(copyIn(r[i])); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("copy %d: %v, %v", i, info.Mode(), err)
			}
		}
		lacks(t, r[1].Text, "persisted-output")
	})
}

func TestBackgroundOutputIsLeftWhole(t *testing.T) {
	inEachShell(t, func(t *testing.T, c *Claude) {
		const gate = "while [ ! -f go-on ]; do sleep 0.1; done; "
		r := c.Play(everything,
			Bash("make test", `"run_in_background":true`),
			Bash("make check >/dev/null; "+gate+"make test", `"timeout":1000`),
			Bash("touch go-on; sleep 2"))
		has(t, c.Read(taskIn(r[0])), failingLog())
		if path := taskIn(r[1]); path != "" {
			has(t, c.Read(path), failingLog())
		} else {
			has(t, r[1].Text, "timed out") // an older host kills it instead
		}
		if s := savings(c, ledger.Digest); len(s) != 0 {
			t.Errorf("the ledger has %+v", s)
		}
	})
}

func TestDataIsNeverCutSilently(t *testing.T) {
	c := installed(t)
	addGit(c)
	shellRun(c, `for i in $(seq 251); do git commit -q --allow-empty -m "change $i"; done`)
	r := c.Play(everything, Bash("git log --oneline"), Bash("seq 100000"), Bash("sh -c 'seq 20000; echo FAIL: x; exit 1'"))
	if n := strings.Count(strings.TrimSpace(r[0].Text), "\n") + 1; n != 252 {
		t.Errorf("%d commits shown", n)
	}
	has(t, r[1].Text, "100,000 lines", "\n1\n", "[… ", "\n100000")
	has(t, r[2].Text, "Exit code 1", "[spillway]", "FAIL: x")
}

func TestCommandsRunAfterTheProgramIsDeleted(t *testing.T) {
	inEachShell(t, func(t *testing.T, c *Claude) {
		r := c.Play(everything, Bash("make test"), Bash("rm "+filepath.Join(c.Bin, "spillway-hook")),
			Bash("echo still here"), Bash("echo broken; exit 5"), Read(c.Path("big.go")))
		isDigest(t, r[0])
		for i, want := range map[int]string{2: "still here", 3: "Exit code 5\nbroken"} {
			if strings.TrimSpace(r[i].Text) != want {
				t.Errorf("got %q, want %q", r[i].Text, want)
			}
		}
		has(t, r[4].Text, "marker-150")
	})
}

func TestInAWorktree(t *testing.T) {
	c := installed(t)
	addGit(c)
	r := c.Play(append(Allow("Bash(make:*)", "Bash(git:*)"), "--worktree", "side"),
		Bash("make test"),
		Then(func(r []Result) Step { return Read(copyIn(r[0]), `"limit":1`) }),
		Bash("git log -500 --format=%s"),
		Bash("git status --short --branch"))
	isDigest(t, r[0])
	has(t, r[1].Text, "TestCase0000")
	has(t, r[2].Text, "start")
	if status := strings.TrimSpace(r[3].Text); strings.Contains(status, "\n") || !strings.Contains(status, "side") {
		t.Errorf("status: %s", status)
	}
}

func TestAnotherHooksRewriteIsNeverLost(t *testing.T) {
	c := installed(t)
	reply := `{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":"echo rewritten"}}}`
	c.Write(".claude/settings.local.json",
		`{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":`+Quote("cat >/dev/null; echo '"+reply+"'")+`}]}]}}`)
	var steps []Step
	for i := range 20 {
		steps = append(steps, Bash(fmt.Sprintf("make test N=%d", i)))
	}
	for _, r := range c.Play(everything, steps...) {
		has(t, r.Text, "rewritten")
	}
}

func TestAnUnwritableFolderLosesNothing(t *testing.T) {
	c := installed(t)
	// A file where the folder of copies should be stops even root.
	r := c.Play(everything,
		Bash(`touch "$(dirname "$(readlink /proc/$$/fd/1)")/../spillway"`), Bash("make test"), Bash("make check"))
	has(t, r[1].Text, "Exit code 2", "TestCase0000")
	has(t, r[2].Text, "TestCase0000")
	lacks(t, r[1].All()+r[2].All(), "[spillway]")
	has(t, c.Spillway("doctor").Stdout, "is not a folder")
}
