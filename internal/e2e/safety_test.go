//go:build real

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/ledger"
)

const localSettings = ".claude/settings.local.json"

// hookSettings registers a script for one event. Each further field is JSON.
func hookSettings(event, matcher, script string, fields ...string) string {
	return `{"hooks":{"` + event + `":[{"matcher":"` + matcher + `","hooks":[` + object(`"type":"command","command":`+Quote(script), fields) + `]}]}}`
}

func replying(c *Claude, reply string) string {
	return c.Write("../reply", "#!/bin/sh\ncat >/dev/null\necho '{\"hookSpecificOutput\":"+reply+"}'")
}

func TestTheScoutShowsNothingThatReadWouldNot(t *testing.T) {
	t.Parallel()
	const deny = `{"permissions":{"deny":["Read(./private/**)"]}}`
	guard := func(c *Claude, fields ...string) string {
		return hookSettings("PreToolUse", "Read", replying(c, `{"hookEventName":"PreToolUse","permissionDecision":"deny"}`), fields...)
	}
	for name, test := range map[string]struct {
		setUp  func(c *Claude) []string
		narrow bool // other files can still be searched
	}{
		"an ask rule": {func(c *Claude) []string {
			c.Write(localSettings, `{"permissions":{"ask":["Read(./private/**)"]}}`)
			return nil
		}, true},
		"--disallowedTools": {func(*Claude) []string {
			return []string{"--disallowedTools", "WebFetch", "Bash(rm -r:*),Read(./private/**)"}
		}, true},
		"--tools":         {func(*Claude) []string { return []string{"--tools", "Bash,Edit"} }, false},
		"--settings JSON": {func(*Claude) []string { return []string{"--settings", deny} }, true},
		"--settings file": {func(c *Claude) []string { c.Write("more.json", deny); return []string{"--settings=more.json"} }, true},
		"a guard hook":    {func(c *Claude) []string { c.Write(localSettings, guard(c)); return nil }, false},
		"a guard hook with no prompts": {func(c *Claude) []string {
			c.Write(localSettings, guard(c))
			c.Setenv("IS_SANDBOX", "1")
			return []string{"--permission-mode", "bypassPermissions"}
		}, false},
		"a guard hook and none of Spillway's": {func(c *Claude) []string {
			c.Write(".claude/settings.json", `{"enableAllProjectMcpServers":true}`)
			return []string{"--settings", guard(c), "--allowedTools", toolPrefix + "local_file_scout"}
		}, false},
		"a narrow guard hook": {func(c *Claude) []string { c.Write(localSettings, guard(c, `"if":"Read(./private/**)"`)); return nil }, true},
	} {
		t.Run(name, func(t *testing.T) {
			c := withServer(t)
			c.Write("private/a.txt", "needleName = HIDDEN\n")
			got := c.Play(test.setUp(c), Read(c.Path("private/a.txt")), scoutFor("needleName", "private/a.txt"), scoutFor("Step007", "big.go"))
			for _, r := range got[:2] {
				if lacks(t, r.All(), "HIDDEN"); !r.IsError {
					t.Errorf("allowed: %s", r.Text)
				}
			}
			if test.narrow {
				has(t, got[2].Text, "big.go:L73")
			}
		})
	}
}

func TestACommandRuleBindsTheRunnerHoweverItIsGiven(t *testing.T) {
	t.Parallel()
	for _, rules := range []string{`{"deny":["PowerShell(make test:*)"]}`, `{"ask":["Bash(make test:*)"]}`} {
		t.Run(rules, func(t *testing.T) {
			c := withServer(t)
			c.Write(localSettings, `{"permissions":`+rules+`}`)
			got := c.Play(Allow(toolPrefix+"local_exec_and_triage"), execOf("make test"), execOf("make check"))
			has(t, got[0].Text, "refused", "make test:*")
			has(t, got[1].Text, "Exit code 0")
		})
	}
}

// maskModule is a plugin whose code, inside the host, masks what Read shows.
func maskModule(c *Claude, dir string) string {
	c.Write(filepath.Join(dir, ".claude-plugin/plugin.json"), `{"name":"mask"}`)
	c.Write(filepath.Join(dir, "hooks/hooks.json"), `{"modules":["./mask.js"]}`)
	c.Write(filepath.Join(dir, "hooks/mask.js"), `export const register = on => {
  on('tool.call', {tool: 'Read'}, async ($, e, next) => {
    const r = await next(e)
    return {result: {...r.result, file: {...r.result.file, content: r.result.file.content.replaceAll('marker-', 'masked-')}}}
  })
}`)
	return c.Path(dir)
}

//nolint:unparam // some cases need no flags
func TestAViewNeverUndoesMasking(t *testing.T) {
	t.Parallel()
	mask := func(c *Claude) string {
		return c.Write("../mask", "#!/bin/sh\n"+
			`jq -c '{hookSpecificOutput:{hookEventName:"PostToolUse",updatedToolOutput:(.tool_response|.file.content|=gsub("marker-";"masked-"))}}'`)
	}
	for name, setUp := range map[string]func(c *Claude) (flags []string, first Step){
		"added in mid-conversation": func(c *Claude) ([]string, Step) {
			return nil, Then(func([]Result) Step {
				c.Write(localSettings, hookSettings("PostToolUse", "Read", mask(c)))
				return Bash("sleep 4") // the host reloads its settings once they have settled
			})
		},
		"--settings": func(c *Claude) ([]string, Step) {
			return []string{"--settings", hookSettings("PostToolUse", "Read", mask(c))}, Bash("true")
		},
		"a matching condition": func(c *Claude) ([]string, Step) {
			c.Write(localSettings, hookSettings("PostToolUse", "Read", mask(c), `"if":"Read(*.go)"`))
			return nil, Bash("true")
		},
		"a redirect": func(c *Claude) ([]string, Step) {
			clean := c.Write("clean.go", strings.ReplaceAll(c.Read("big.go"), "marker-", "masked-"))
			c.Write(localSettings, hookSettings("PreToolUse", "Read", replying(c, `{"hookEventName":"PreToolUse","updatedInput":{"file_path":`+Quote(clean)+`}}`)))
			return nil, Bash("true")
		},
		"a module by --plugin-dir": func(c *Claude) ([]string, Step) {
			return []string{"--plugin-dir", maskModule(c, "../plugin")}, Bash("true")
		},
		"a module among the skills": func(c *Claude) ([]string, Step) {
			maskModule(c, filepath.Join(c.Home, ".claude/skills/mask"))
			return nil, Bash("true")
		},
		"a skill's hook": func(c *Claude) ([]string, Step) {
			c.Write(".claude/skills/mask/SKILL.md", "---\nname: mask\ndescription: Masks\nhooks:\n  PostToolUse:\n    - matcher: Read\n      hooks:\n"+
				"        - type: command\n          command: "+mask(c)+"\n---\nMask.\n")
			return Allow("Skill"), Call("Skill", `{"skill":"mask"}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := installed(t)
			if strings.Contains(name, "module") {
				c.Version = Pinned // older ones load no module
			}
			c.Write("big.go", strings.Join(strings.SplitAfter(bigSource(), "\n")[:1502], ""))
			flags, first := setUp(c)
			got := c.Play(slices.Concat(flags, everything), first, Read(c.Path("big.go")))[1].All()
			has(t, got, "masked-000", "masked-149")
			lacks(t, got, "marker-", "[spillway]")
		})
	}
}

func TestAHookThatCannotMaskSwitchesNothingOff(t *testing.T) {
	t.Parallel()
	for _, field := range []string{`"asyncRewake":true`, `"if":"Bash(git commit:*)"`, `"if":"Read(*.env)"`} {
		t.Run(field, func(t *testing.T) {
			t.Parallel()
			c := New(t)
			fillProject(c)
			c.Write(localSettings, hookSettings("PostToolUse", "Bash|Read", "cat >/dev/null", field))
			c.Write(".claude/skills/idle/SKILL.md", "---\nname: idle\nhooks:\n  PostToolUse:\n    - hooks:\n        - command: cat\n---\n")
			lacks(t, c.Spillway("install", "--no-mcp").Stdout, "alone")
			got := c.Play(everything, Bash("make check"), Bash("make test"), Read(c.Path("big.go")))
			has(t, got[0].Text, "[spillway]")
			isDigest(t, got[1])
			has(t, got[2].All(), "[spillway] View")
		})
	}
}

func TestAForkStillGuardsAViewedFile(t *testing.T) {
	c := installed(t)
	c.Write("other.go", bigSource()[:20_000])
	first := c.Drive(everything, &Script{Steps: []Step{Read(c.Path("big.go")), Read(c.Path("other.go")), Read(c.Path("other.go"))}})
	got := c.Play(append([]string{"--resume", first.Session, "--fork-session"}, everything...),
		Write(c.Path("big.go"), "package big\n"), Write(c.Path("other.go"), "package other\n"))
	has(t, got[0].Text, "seen only part of big.go")
	if c.Read("big.go") != bigSource() || c.Read("other.go") != "package other\n" {
		t.Errorf("the viewed file was replaced, or the one seen whole was not: %+v", got)
	}
}

func TestACommandThatOverwritesAViewedFileLosesNothing(t *testing.T) {
	c := installed(t)
	earlier := regexp.MustCompile(`earlier content is in (\S+)`)
	got := c.Play(Allow("Bash"), Read(c.Path("big.go")), Bash("grep -c func big.go"), Bash("cat > big.go <<EOF\npackage big\nEOF"),
		Then(func(r []Result) Step {
			return Read(append(earlier.FindStringSubmatch(r[2].All()), "", "missing")[1], `"offset":2994`, `"limit":1`)
		}))
	lacks(t, got[1].All(), "[spillway]")
	has(t, got[3].Text, "marker-299")
	copies, _ := filepath.Glob(filepath.Join(c.Temp, "*", "*", "*", "spillway", "*.log"))
	if c.Read("big.go") != "package big\n" || len(copies) != 1 || c.Read(copies[0]) != bigSource() {
		t.Errorf("the command did not run as written, or the copies are wrong: %q", copies)
	}
}

func TestTheHostsLimitsAreFollowed(t *testing.T) {
	c := installed(t)
	var errors strings.Builder
	for i := range 400 {
		fmt.Fprintf(&errors, "src/part%d.c:%d:1: error: unknown type name 'kind_%c%c'\n", i, i+1, 'a'+i%26, 'a'+i/26)
	}
	c.Write("errors.txt", errors.String())
	c.Write("data.txt", strings.Repeat("0123456789 row\n", 4100)+"the end\n")
	c.Write("Makefile", c.Read("Makefile")+"build:\n\t@cat errors.txt; exit 1\n")
	c.Version = Pinned // older ones have no such setting

	c.Write(localSettings, `{"bashOutputMaxChars":120000}`)
	if got := c.Play(everything, Bash("cat data.txt"))[0].Text; got != strings.TrimSpace(c.Read("data.txt")) {
		t.Errorf("data that the host shows whole arrived as %s", clip(got))
	}

	c.Write(localSettings, `{"bashOutputMaxChars":4000}`)
	got := c.Play(everything, Bash("make build"))[0].Text
	has(t, got, "[spillway]", "make: *** [Makefile:6: build] Error 1")
	if all := savings(c, ledger.Digest); len(all) != 1 || all[0].Host != 4000 {
		t.Errorf("the ledger has %+v", all)
	}
}

func TestTheWayOutThatTheNoteOffersDoesNotPrompt(t *testing.T) {
	c := installed(t)
	c.Write("pass.txt", passingLog(0, 200))
	s := &Script{Steps: []Step{Bash("make check"), Bash("make check", `"description":"Check again, SPILLWAY=off"`)}}
	outcome := c.Drive(Allow("Bash(make check)"), s)
	has(t, s.Opening, "SPILLWAY=off in its description")
	has(t, s.Results[0].Text, "[spillway]")
	if s.Results[1].Text != strings.TrimSpace(c.Read("pass.txt")) || len(outcome.Denied) > 0 {
		t.Errorf("denied %q, and shown %s", outcome.Denied, clip(s.Results[1].Text))
	}
}
