package install

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
)

// object draws a JSON object of some of the members, in any order.
func object(t *rapid.T, members ...string) string {
	chosen := rapid.Permutation(members).Draw(t, "members")[:rapid.IntRange(0, len(members)).Draw(t, "count")]
	return "{" + strings.Join(chosen, ",") + "}"
}

func oneOf(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

func someSettings(t *rapid.T) string {
	groups := func() string {
		return oneOf(t, `[]`, `[{"matcher":"Bash","hooks":[{"type":"command","command":"guard <&> é"}]}]`,
			`[{"hooks":[]},{"matcher":"Edit","hooks":[{"type":"command","command":"spillway-hook stats"}],"new":null}]`)
	}
	return object(t, `"model":"opus"`, `"n":1.50e+3`,
		`"permissions":`+object(t, `"deny":["Read(.env)"]`, `"allow":`+oneOf(t, `[]`, `["Bash(ls)"]`, `["mcp__spillway__agy_status","Read"]`)),
		`"hooks":`+object(t, `"Stop":`+groups(), `"SessionStart":`+groups(), `"PreToolUse":`+groups(), `"PostToolUse":`+groups()))
}

// asSaved lays JSON out and encodes it in one of the ways that editors do.
func asSaved(t *rapid.T, text string) string {
	var laid bytes.Buffer
	if indent := oneOf(t, "", "  ", "    ", "\t"); indent != "" && json.Indent(&laid, []byte(text), "", indent) == nil {
		text = laid.String()
	}
	text = strings.ReplaceAll(text+oneOf(t, "", "\n"), "\n", oneOf(t, "\n", "\r\n"))
	return rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark") + text
}

func TestUninstallUndoesInstall(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
		_ = flag.Set("rapid.checks", "60")
	}
	rapid.Check(t, func(r *rapid.T) {
		u := newUser(t)
		servers := func() string {
			return object(r, `"numStartups":3`, `"mcpServers":`+object(r, `"db":{"command":"db","args":[]}`))
		}
		for _, file := range [][2]string{
			{sharedFile, someSettings(r)}, {localFile, someSettings(r)}, {userFile, someSettings(r)}, {agyFile, someSettings(r)},
			{".mcp.json", servers()}, {"../home/.claude.json", servers()},
		} {
			if rapid.Bool().Draw(r, "exists") {
				u.Write(file[0], asSaved(r, file[1]))
			}
		}
		u.Write(policyFile, "cloud.spillover = "+oneOf(r, "true", "false"))
		o := Options{
			Scope: rapid.SampledFrom(Scopes()).Draw(r, "scope"), ServerName: oneOf(r, "", NodeServer),
			Skill: rapid.Bool().Draw(r, "skill"), AgyRules: rapid.Bool().Draw(r, "agy"), AllowOverlap: rapid.Bool().Draw(r, "overlap"),
		}
		before := u.files()

		u.run(Install, o)
		if again := u.run(Install, o); !again.Empty() || len(Registered(u.env())) != 1 || settings.Load(u.Getenv, u.Project).Err != nil {
			r.Fatalf("registered in %v; installing twice changed:\n%s", Registered(u.env()), again.Diff())
		}
		u.run(Uninstall, o)
		if after := u.files(); !maps.Equal(before, after) {
			r.Fatalf("before: %q\nafter:  %q", before, after)
		}
	})
}

func TestUninstallLeavesNoEmptyFolder(t *testing.T) {
	u := newUser(t)
	u.run(Install, Options{Skill: true})
	u.run(Uninstall, Options{})
	for _, dir := range []string{u.Project, u.Home} {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("%s holds %v, %v", dir, left, err)
		}
	}
}
