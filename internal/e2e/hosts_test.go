//go:build real

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/ledger"
)

// A served is a user of a host other than Claude Code, who allows make, cat and edits, and denies
// git log and secret.go.
type served struct {
	*Claude
	host string
}

func inEachHost(t *testing.T, test func(t *testing.T, s served)) {
	t.Parallel()
	for _, host := range []string{"copilot", "opencode"} {
		t.Run(host, func(t *testing.T) { test(t, serve(t, host)) })
	}
}

func serve(t *testing.T, host string) served {
	s := served{newcomer(t), host}
	s.Write("secret.go", strings.ReplaceAll(bigSource(), "Step", "Hidden"))
	s.Write("opencode.json", `{"$schema":"https://opencode.ai/config.json","permission":{`+
		`"bash":{"*":"ask","make *":"allow","cat *":"allow","git log *":"deny"},"read":{"secret.go":"deny"},"edit":{"locked.go":"deny"}}}`)
	addGit(s.Claude)
	s.Install("--host", host)
	return s
}

// pick returns the host's own of two spellings.
func (s served) pick(copilot, opencode string) string {
	if s.host == "copilot" {
		return copilot
	}
	return opencode
}

func (s served) play(steps ...Step) GuestRun {
	s.T.Helper()
	if s.host == "opencode" {
		return OpenCode(s.Bed, nil, steps...)
	}
	return CopilotWith(s.Bed, []string{
		"--allow-tool", "shell(make:*)", "shell(cat)", "write", "spillway", "--deny-tool=shell(git log),read(secret.go)", "--deny-tool", "write(locked.go)",
	}, steps...)
}

func (served) bash(line string) Step {
	return Call("bash", `{"command":`+Quote(line)+`,"description":"try"}`)
}

func (s served) read(path string) Step {
	return Call(s.pick("view", "read"), s.about(path, ""))
}

func (s served) readLines(path string, first, last int) Step {
	return Call(s.pick("view", "read"), s.about(path, s.pick(fmt.Sprintf(`,"view_range":[%d,%d]`, first, last), fmt.Sprintf(`,"offset":%d,"limit":%d`, first, last-first+1))))
}

func (s served) write(path string) Step {
	return Call(s.pick("create", "write"), s.about(path, s.pick(`,"file_text":"x"`, `,"content":"x"`)))
}

func (s served) about(path, more string) string {
	return s.pick(`{"path":`, `{"filePath":`) + Quote(s.Path(path)) + more + "}"
}

func (s served) tool(name, input string) Step { return Call("spillway"+s.pick("-", "_")+name, input) }

func (s served) scout(path string) Step {
	return s.tool("local_file_scout", `{"file_paths":["`+path+`"],"query":"marker-207"}`)
}

func TestAnotherHostGetsDigests(t *testing.T) {
	inEachHost(t, func(t *testing.T, s served) {
		got := s.play(s.bash("make test"), Then(func(r []Result) Step { return s.readLines(copyIn(r[0]), 3001, 3003) }),
			s.bash("make test"), s.bash("make check"), s.bash("make check # SPILLWAY=off"))
		isDigest(t, Result{Text: got.Results[0]})
		has(t, got.Results[0], "exit code 2")
		has(t, got.Results[1], failure)
		has(t, got.Results[3], "[spillway]", "exit code 0")
		lacks(t, got.Results[4], "[spillway]")
		has(t, got.Request, "no need for tail")
		var fetches []bool
		for _, e := range entries(s.Claude) {
			if e.Host != s.host {
				t.Errorf("recorded for %q", e.Host)
			}
			if e.Fetch != nil {
				fetches = append(fetches, e.Fetch.Whole)
			}
		}
		if fmt.Sprint(fetches) != "[false true true]" {
			t.Errorf("want a slice and two reruns counted as fetches, got %v", fetches)
		}
		all := savings(s.Claude, ledger.Digest)
		limit := map[string]int{"copilot": 1000, "opencode": 52_000}[s.host]
		if len(all) != 2 || all[0].Shown != len([]rune(got.Results[0])) || all[0].Host == 0 || all[0].Host > limit {
			t.Errorf("savings: %+v", all)
		}
		noFaults(s.Claude)
	})
}

func TestAnotherHostGetsViews(t *testing.T) {
	inEachHost(t, func(t *testing.T, s served) {
		edit := Call("edit", s.about("big.go", s.pick(`,"old_str":"marker-207","new_str":"edited"`, `,"oldString":"marker-207","newString":"edited"`)))
		got := s.play(s.read("big.go"), s.write("big.go"), edit, s.readLines("big.go", 2073, 2075), s.read("big.go"), s.write("big.go"),
			s.bash("cat big.go >kept.go"), s.bash("cat Makefile >big.go"))
		has(t, got.Results[0], "[spillway]", "1\tpackage big", s.pick("view_range", "offset and limit"), "too large for one Read")
		lacks(t, got.Results[0], "marker-207")
		source := strings.Split(bigSource(), "\n")
		numbered := regexp.MustCompile(`(?m)^(\d+)(?:-\d+)?\t(func \w+|package big|\t.*)`).FindAllStringSubmatch(got.Results[0], -1)
		for _, m := range numbered {
			if n, _ := strconv.Atoi(m[1]); !strings.HasPrefix(source[n-1], m[2]) {
				t.Errorf("line %d is %q, not %q", n, source[n-1], m[2])
			}
		}
		if len(numbered) < 100 {
			t.Errorf("%d numbered lines", len(numbered))
		}
		for _, refusal := range []string{got.Results[1], got.Results[5]} {
			has(t, refusal, s.pick("already exists", "You have seen only part of big.go"))
		}
		has(t, got.Results[3], "func Step207", "// edited")
		if s.Read("kept.go") != strings.Replace(bigSource(), "marker-207", "edited", 1) {
			t.Error("the edit did not work, or the file was overwritten")
		}
		has(t, got.Results[7], "lines that you had not seen in big.go")
		has(t, s.Read(copyIn(Result{Text: got.Results[7]})), "Step299")
		noFaults(s.Claude)
	})
}

func TestAnotherHostKeepsItsRules(t *testing.T) {
	inEachHost(t, func(t *testing.T, s served) {
		s.Write(".claude/settings.json", `{"permissions":{"additionalDirectories":["../beside"]}}`)
		s.Write("../beside/a.go", bigSource())
		got := s.play(s.bash("git log"), s.bash("make check"), s.read("secret.go"), s.write("locked.go"),
			s.scout("big.go"), s.scout("secret.go"), s.scout("../beside/a.go"), s.tool("local_exec_and_triage", `{"command":"git log"}`),
			s.tool("local_draft_leaf_code", `{"target_file":"locked.go","spec":"a constant"}`), s.tool("local_exec_and_triage", `{"command":"git status"}`))
		for _, i := range []int{0, 2, 3} {
			has(t, got.Results[i], s.pick("denied due to the following rules", "a rule which prevents you"))
		}
		has(t, got.Results[1], "[spillway]")
		has(t, got.Results[4], "Step207")
		for _, i := range []int{5, 7, 8} {
			has(t, got.Results[i], "left to the host's own tools", s.pick("--deny-tool", "is deny"))
		}
		has(t, got.Results[6], "outside the workspace")
		has(t, got.Results[9], s.pick("On branch main", `its rule for bash "*" is ask`))
		lacks(t, got.Request, "Hidden", "test@example.com")
	})
}

func TestOpenCodeToolsFollowTheAgentsRules(t *testing.T) {
	s := serve(t, "opencode")
	got := OpenCode(s.Bed, []string{"--agent", "plan"}, s.tool("local_draft_leaf_code", `{"target_file":"new.go","spec":"a constant"}`))
	has(t, got.Results[0], `its rule for edit "*" is deny`)
}

func TestAnotherHostGoesOnWithoutTheProgram(t *testing.T) {
	for name, script := range map[string]string{"missing": "", "crashing": `printf '{"repl'; kill -ABRT $$`, "failing": "exit 2", "hung": "sleep 100"} {
		t.Run(name, func(t *testing.T) {
			inEachHost(t, func(t *testing.T, s served) {
				if err := os.Remove(filepath.Join(s.Bin, "spillway-hook")); err != nil {
					t.Fatal(err)
				}
				if script != "" {
					s.Write(filepath.Join(s.Bin, "spillway-hook"), "#!/bin/sh\n: >\"$HOME/tried\"; "+script)
					defer s.Read(filepath.Join(s.Home, "tried"))
				}
				got := s.play(s.bash("make test"), s.read("big.go"), s.write("new.go"))
				has(t, got.Results[0], s.pick("Output too large", "Full output saved to"))
				// OpenCode shows the chunks that came last, from either stream.
				if own := regexp.MustCompile(s.pick("exit code 2", `--- PASS|test\] Error 1`)); !own.MatchString(got.Results[0]) {
					t.Errorf("the command's own result is missing from %q", got.Results[0])
				}
				lacks(t, got.Results[0], "[spillway]")
				has(t, got.Results[1], s.pick("File too large", "marker-150"))
				s.Read("new.go")
				lacks(t, got.Request, "no need for tail")
			})
		})
	}
}

func TestAnotherHostActsOnce(t *testing.T) {
	inEachHost(t, func(t *testing.T, s served) {
		s.Install("--host", s.host, "--scope", "user")
		s.Install()
		got := s.play(s.bash("make test"), s.read("big.go"), s.write("big.go"), s.scout("secret.go"))
		isDigest(t, Result{Text: got.Results[0]})
		has(t, got.Results[2], s.pick("already exists", "You have seen only part"))
		has(t, got.Results[3], "left to the host's own tools")
		if notes, views := strings.Count(got.Request, "no need for tail"), strings.Count(got.Results[1], "1\tpackage big"); notes != 1 || views != 1 || len(entries(s.Claude)) != 3 {
			t.Errorf("%d notes, %d views, and the ledger holds %+v", notes, views, entries(s.Claude))
		}
		if r := s.Spillway("doctor"); r.Status != 0 || strings.Count(r.Stdout, "ran the program in") != 2 {
			t.Errorf("doctor: %+v", r)
		}
	})
}

func TestAnotherHostsMaskingIsNotUndone(t *testing.T) {
	inEachHost(t, func(t *testing.T, s served) {
		s.Write(s.pick(".github/hooks/mask.json", ".opencode/plugins/mask.js"), s.pick(
			`{"version":1,"hooks":{"postToolUse":[{"type":"command","bash":"cat >/dev/null"}]}}`,
			`export const Mask = async () => ({"tool.execute.after": async () => {}})`))
		steps := []Step{s.bash("make test"), s.read("big.go"), s.scout("big.go")}
		got := s.play(steps...)
		lacks(t, got.Request, "no need for tail", "View of", failure)
		has(t, got.Results[2], "would not see this call")
		has(t, s.Spillway("doctor").Stdout, "mask.js", "--allow-overlap")
		s.Install("--host", s.host, "--allow-overlap")
		got = s.play(steps...)
		isDigest(t, Result{Text: got.Results[0]})
		has(t, got.Results[2], "Step207")
	})
}

func TestCopilotDigestsABackgroundCommandAndMasksAnExcerpt(t *testing.T) {
	s := serve(t, "copilot")
	s.Write("Makefile", "test:\n\t@sleep 10; cat fail.txt; exit 1\n")
	const masked = "Bearer abcdefabcdefabcdef1234"
	s.Write("big.go", strings.Replace(bigSource(), "package big", "package big // "+masked, 1))
	got := s.play(Call("bash", `{"command":"make test","description":"try","mode":"async","shellId":"z"}`), Call("read_bash", `{"shellId":"z","delay":30}`), s.read("big.go"))
	isDigest(t, Result{Text: got.Results[1]})
	has(t, got.Results[2], "1\tpackage big // ******")
}

func TestInstallingForAnotherHostLeavesNothing(t *testing.T) {
	inEachHost(t, func(t *testing.T, s served) {
		s.Spillway("uninstall", "--host", s.host)
		s.Write(".github/mcp.json", "{\r\n\t\"mcpServers\": {\"other\": {\"command\": \"true\"}}\r\n}")
		s.Write(filepath.Join(s.Home, ".copilot", "mcp-config.json"), `{"mcpServers": {}}`)
		s.play(s.bash("make check")) // the host makes files of its own
		const list = `find . ~/.copilot/{hooks,*.json} ~/.config/opencode -name .git -prune -o ! -name config.json -type f -exec cksum {} + 2>/dev/null | sort`
		for _, scope := range []string{"project", "user"} {
			if s.host == "opencode" && scope == "project" {
				s.Write(".opencode/.gitignore", "node_modules\n") // which the host would add
			}
			before := shellRun(s.Claude, list)
			s.Install("--host", s.host, "--scope", scope)
			got := s.play(s.bash("make test"), s.scout("big.go"))
			isDigest(t, Result{Text: got.Results[0]})
			has(t, got.Results[1], "Step207")
			has(t, s.Spillway("uninstall", "--host", s.host, "--scope", scope).Stdout, "Deleted 1 piece of saved output")
			if after := shellRun(s.Claude, list); after != before {
				t.Errorf("%s scope, before:\n%safter:\n%s", scope, before, after)
			}
		}
	})
}

func TestCopilotAsksBeforeAToolThatOnlyReads(t *testing.T) {
	s := serve(t, "copilot")
	has(t, CopilotWith(s.Bed, nil, s.scout("big.go")).Results[0], "Permission denied because no interactive user")
}
