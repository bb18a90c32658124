package install

import (
	"bufio"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

func TestDryRunPrintsTheDiffAndWritesNothing(t *testing.T) {
	u := newUser(t)
	u.Write(userFile, maskingHook)
	u.Write(sharedFile, "{}")
	before := u.files()
	got := u.Hook("", "install", "--dry-run", "--cloud", "--agy-rules", "--skill", "--allow-overlap", "--mcp-name", NodeServer)
	for _, want := range []string{
		"+++ .claude/settings.json", "-{}", "+++ .mcp.json", `"SPILLWAY_MCP_TOOLSETS": "+jobs"`, "+spillover = true", "command(git diff)", "SKILL.md",
	} {
		if !strings.Contains(got.Stdout, want) {
			t.Errorf("%s is missing from %+v", want, got)
		}
	}
	u.wantFiles(before)
	if disk.Exists(filepath.Join(policy.StateDir(u.Getenv), "install.json")) {
		t.Error("a dry run was remembered")
	}
}

func TestInstallMentionsWhatIsOptional(t *testing.T) {
	u := newUser(t)
	if got := u.Hook("", "install").Stdout; !strings.Contains(got, "--skill") || !strings.Contains(got, "--cloud") {
		t.Error(got)
	}
}

func TestMistakesChangeNothing(t *testing.T) {
	u := newUser(t)
	u.Write(".mcp.json", "{")
	before := u.files()
	for line, want := range map[string]string{
		"install": ".mcp.json: not valid JSON", "uninstall": ".mcp.json: not valid JSON", "install --scope managed": "unknown scope",
		"install --cloud=yes": "--cloud=all", "install user": `unknown command "user"`,
	} {
		if got := u.Hook("", strings.Fields(line)...); got.Status != 1 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: %+v", line, got)
		}
	}
	u.wantFiles(before)
}

func TestTheProjectIsFoundFromASubfolder(t *testing.T) {
	u := newUser(t)
	u.Write(".git/HEAD", "")
	u.Write("web/.claude/keep", "")
	for start, want := range map[string]string{"cmd/app": sharedFile, "web/src": "web/" + sharedFile} {
		cmd := u.Command(testbed.Build(t, "cmd/spillway-hook"), "install")
		cmd.Dir = filepath.Dir(u.Write(start+"/file", ""))
		if out, err := cmd.CombinedOutput(); err != nil || !u.get(want, "hooks").Exists() {
			t.Errorf("from %s: %v\n%s", start, err, out)
		}
	}
}

// TestAKilledInstallerLosesNothing kills it at each file that it reports, and at points in between.
func TestAKilledInstallerLosesNothing(t *testing.T) {
	u := newUser(t)
	// Large, so that writing takes long enough to be hit.
	padding := `{"notes":"` + strings.Repeat("x", 200_000) + `",`
	u.Write(sharedFile, padding+`"hooks":{}}`)
	u.Write(".mcp.json", padding+`"mcpServers":{"agy-subagent":{"command":"node"}}}`)
	u.Write(agyFile, padding+`"permissions":{"allow":["command(git diff)"]}}`)
	u.Write(policyFile, "cloud.spillover = true")
	files := func() map[string]string {
		all := u.files()
		maps.DeleteFunc(all, func(path, _ string) bool { return strings.HasSuffix(path, ".tmp") })
		return all
	}
	install, uninstall := []string{"install", "--agy-rules", "--mcp-name", NodeServer}, []string{"uninstall", "--agy-rules"}
	before := files()
	u.Hook("", install...)
	after := files()
	u.Hook("", uninstall...)

	for round := range 6 {
		for _, step := range []struct {
			args []string
			want map[string]string
		}{{install, after}, {uninstall, before}} {
			killAfter(u, step.args, 1+round%3, time.Duration(round/3)*300*time.Microsecond)
			for path, text := range files() {
				if !slices.Contains([]string{before[path], after[path]}, text) {
					t.Fatalf("%s is torn after a kill of %s", path, step.args[0])
				}
			}
			if u.Hook("", step.args...); !maps.Equal(files(), step.want) {
				t.Fatalf("round %d: running %s again did not finish the job", round, step.args[0])
			}
		}
	}
}

func killAfter(u user, args []string, lines int, delay time.Duration) {
	cmd := u.Command(testbed.Build(u.T, "cmd/spillway-hook"), args...)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		u.T.Fatal(err)
	}
	for reader := bufio.NewScanner(stdout); lines > 0 && reader.Scan(); {
		lines--
	}
	time.Sleep(delay)
	_ = cmd.Process.Signal(os.Kill)
	_ = cmd.Wait()
}
