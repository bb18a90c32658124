package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

func (u *cloudUser) holds(name, want string) {
	u.T.Helper()
	if got := u.Read(name); got != want {
		u.T.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// obey runs the command that a receipt gives.
func (u *cloudUser) obey(receipt string) testbed.Result {
	u.T.Helper()
	return u.Run("", testbed.Build(u.T, "cmd/spillway-mcp"), strings.Fields(u.find(`spillway-mcp\S* (--\w+ edit-\S+)`, receipt))...)
}

func TestAnEditsReceiptTellsWhatReallyChanged(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Text: "I changed only db.go.", Erase: []string{"lib/util.go"}, Write: map[string]string{
		"src/db.go": "package db\n", "src/new.go": "a\nb\n", ".env": "KEY=", ".mcp.json": "{}", "gen/api.go": "g",
	}})
	u.Write(".claude/settings.json", `{"permissions":{"deny":["Edit(./gen/**)"]}}`)
	u.commitAll()
	u.Write("lib/util.go", "package lib // not committed\n")
	unchanged := u.freeze()
	receipt := u.works(editTool, toolstest.Args{"prompt": "Tidy", "target_files": []string{"src/*.go"}},
		"Changed OUTSIDE target_files (1):\n  deleted lib/util.go (+0 -1)\n", "Not applied", ".env: ", ".mcp.json: ", "gen/api.go: ",
		"Changed (2):\n  modified src/db.go (+0 -2)\n  created src/new.go (+2 -0)\n", "To undo: ", "I changed only db.go.", "gemini-4-argon-medium")
	u.holds("src/db.go", "package db\n")
	u.holds(".env", "KEY=hunter2\n")
	if diff := u.Read(u.find(`Diff: (.*)`, receipt)); !strings.HasPrefix(receipt, "Changed OUTSIDE") || !strings.Contains(diff, "-func Open() {}") {
		t.Errorf("the diff is %s", diff)
	}
	if r := u.obey(receipt); r.Status != 0 {
		t.Errorf("restoring gave %+v", r)
	}
	unchanged()
}

func TestAnEditThatChangesNothingSaysSo(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{Text: "Done!", Write: map[string]string{"lib/util.go": "package lib\n"}})
	u.works(editTool, prompted("Tidy"), "No file was changed.", "Done!")
}

func TestAQuotaErrorInMidEditIsRetriedOnACleanCopy(t *testing.T) {
	u := newCloudUser(t,
		agytest.Reply{Write: map[string]string{"src/db.go": "half", "stray.go": "half"}, Ending: agytest.Quota},
		agytest.Reply{Read: []string{"src/db.go", "stray.go"}, Write: map[string]string{"src/db.go": "whole"}})
	u.works(editTool, prompted("Rewrite"), "stepped down from argon-medium to gemini-3.8-flash-high", "mid-edit", "Changed (1)", "func Open", "cannot read stray.go")
	u.holds("src/db.go", "whole")
}

func TestAnUnfinishedEditChangesNothing(t *testing.T) {
	for _, ending := range []agytest.Ending{agytest.Quota, agytest.OldTimeout, agytest.Denied, agytest.Crash} {
		t.Run(string(ending), func(t *testing.T) {
			u := newCloudUser(t, agytest.Reply{Write: map[string]string{"src/db.go": "half"}, Ending: ending})
			unchanged := u.freeze()
			receipt := u.fails(editTool, prompted("Rewrite"), "Your files are as they were", "modified src/db.go", "--apply")
			unchanged()
			u.obey(receipt)
			u.holds("src/db.go", "half")
		})
	}
}

func TestWorkDoneDuringAnEditIsNeverLost(t *testing.T) {
	u := newCloudUser(t)
	gate := filepath.Join(u.Temp, "gate")
	u.fake.Set(agytest.Script{Replies: []agytest.Reply{{Write: map[string]string{"src/db.go": "agy's"}, Await: gate}}})
	pending := u.client().Begin(editTool, prompted("Rewrite"))
	u.fake.AwaitTurn(1)
	u.Write("src/db.go", "the user's")
	u.Write(gate, "")
	if r := u.obey(u.check(pending.Wait(), true, "src/db.go changed while agy worked")); r.Status != 1 {
		t.Errorf("applying gave %+v", r)
	}
	u.holds("src/db.go", "the user's")
}

func TestAWriteOutsideTheCopyIsReported(t *testing.T) {
	u := newCloudUser(t)
	u.fake.Set(agytest.Script{Replies: []agytest.Reply{{Write: map[string]string{u.Path("x.go"): "x"}}}})
	u.works(editTool, prompted("Add"), "went outside its copy and wrote to "+u.Path("x.go"))
}

func TestAShellNeedsTheUsersOptIn(t *testing.T) {
	u := newCloudUser(t)
	shell := toolstest.Args{"prompt": "Test", "allow_shell": true}
	u.Write("spillway.toml", "[cloud]\nallow_shell = true\n")
	u.fails(editTool, shell, "refused: ", "cloud.allow_shell")
	u.fails(followupTool, toolstest.Args{"prompt": "Test", "conversation_id": "x", "mode": "dangerously-skip-permissions"}, "refused: ")

	u.Setenv("AGY_ALLOW_SKIP_PERMISSIONS", "1")
	u.server = nil
	u.works("agy_configure_workspace", toolstest.Args{"env_overrides": toolstest.Args{"APP_MODE": "test"}})
	u.works(editTool, shell)
	u.Write(".claude/settings.json", `{"sandbox":{"enabled":true}}`)
	u.fails(editTool, toolstest.Args{"prompt": "Test"}, "refused: ", "cloud.allow_unsandboxed")
	u.Setenv("SPILLWAY_CLOUD_ALLOW_UNSANDBOXED", "true")
	u.server = nil
	u.works("agy_status", toolstest.Args{}, "0 running")
	u.fails(editTool, shell, "refused: ", "mcp.allow_unsandboxed")

	u.Setenv("AGY_DENY_SKIP_PERMISSIONS", "1")
	u.server = nil
	u.fails(editTool, shell, "refused: ", "cloud.deny_shell")
	if turns := u.fake.Turns(); len(turns) != 1 || !slices.Contains(turns[0].Args, "--dangerously-skip-permissions") || !slices.Contains(turns[0].Env, "APP_MODE=test") {
		t.Errorf("turns: %+v", turns)
	}
}

func TestAnAttachedEditorOpensDiffsAndCitedLines(t *testing.T) {
	testbed.Need(t, "sh")
	u := newCloudUser(t, agytest.Reply{Text: "See lib/util.go:1", Write: map[string]string{"src/db.go": "new"}})
	log := u.Write(filepath.Join(u.Temp, "editor.log"), "")
	u.Setenv("SPILLWAY_IDE_COMMAND", u.Write(filepath.Join(u.Home, "code"), "#!/bin/sh\necho \"$@\" >>"+log+"\n"))
	u.works("agy_configure_workspace", toolstest.Args{"attach_ide": true})
	u.works(editTool, prompted("Rewrite"))
	agytest.Eventually(t, "the editor", func() bool { return strings.Count(u.Read(log), "\n") == 2 })
	u.holds(u.find(`--diff (\S+) `+u.Path("src/db.go"), u.Read(log)), "package db\n\nfunc Open() {}\n")
	u.find(`(-g `+u.Path("lib/util.go:1")+`)`, u.Read(log))
}

func following(id, mode string) toolstest.Args {
	return toolstest.Args{"conversation_id": id, "prompt": "And then?", "mode": mode}
}

func TestFollowupsHaveTheSameSafeguards(t *testing.T) {
	stray := agytest.Reply{Write: map[string]string{"lib/util.go": "changed"}}
	u := newCloudUser(t, agytest.Reply{}, stray)
	id := u.find(footerID, u.works(editTool, toolstest.Args{"prompt": "Go", "tier": "argon-low", "target_files": []string{"src"}}))
	unchanged := u.freeze()
	u.works(followupTool, following("latest", "plan"), "discarded", "engine: gemini-4-argon-low", "conversation: "+id)
	u.fails(followupTool, following("forgotten", "accept-edits"), "silently began a new one", "Your files are as they were")
	unchanged()
	u.works(followupTool, following(id, "accept-edits"), "Changed OUTSIDE target_files", "conversation: "+id)
	u.holds("lib/util.go", "changed")

	u.Project, u.server = u.Temp, nil
	u.fails(followupTool, following("latest", "plan"), "no conversation yet")
	for _, turn := range u.fake.Turns() {
		if slices.Contains(turn.Args, "-c") || turn.Dir != u.fake.Turns()[0].Dir {
			t.Errorf("turn: %+v", turn)
		}
	}
}

func TestHandoverGoesByTheLastTurn(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{When: "Summarise", Text: "So far: the lock is in db.go"},
		agytest.Reply{Context: 150_000}, agytest.Reply{Context: 204_799}, agytest.Reply{Context: 204_800}, agytest.Reply{})
	old := u.find(footerID, u.works(researchTool, toolstest.Args{"prompt": "Begin", "tier": "argon-low"}))
	for range 2 {
		u.works(followupTool, following("latest", "plan"), "conversation: "+old)
	}
	fresh := u.find(footerID, u.works(followupTool, following("latest", "plan"), "handed over", "gemini-4-argon-low", "!conversation: "+old))
	u.works(followupTool, following("latest", "plan"), "conversation: "+fresh, "!handed over")
	u.works(followupTool, following(old, "plan"), "conversation: "+fresh)
	summary, next := u.fake.Turns()[3], u.fake.Turns()[4]
	if summary.Conversation != old || summary.Model != "gemini-3.8-flash-medium" || next.Conversation != "" ||
		!strings.Contains(next.Prompt, "the lock is in db.go") || !strings.HasSuffix(next.Prompt, "And then?") {
		t.Errorf("the summary was %+v and the next turn %+v", summary, next)
	}
}

func TestWithoutASummaryTheConversationCarriesOn(t *testing.T) {
	u := newCloudUser(t, agytest.Reply{When: "Summarise", Ending: agytest.ModelError}, agytest.Reply{Context: 250_000})
	id := u.find(footerID, u.works(researchTool, prompted("Begin")))
	u.works(followupTool, following(id, "plan"), "no summary", "conversation: "+id)
}
