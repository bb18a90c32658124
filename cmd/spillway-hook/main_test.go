package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

func TestEveryCommandHasHelpAndRefusesAMistake(t *testing.T) {
	b := testbed.New(t)
	overview := b.Hook("", "--help").Stdout
	for _, c := range (world{}).rootCommand().Commands() {
		help := b.Hook("", c.Name(), "--help")
		_, example, _ := strings.Cut(help.Stdout, "Examples:\n")
		if help.Status != 0 || !strings.Contains(example, "spillway-hook "+c.Name()) || strings.Contains(overview, "\n  "+c.Name()+" ") == c.Hidden {
			t.Errorf("%s: %+v", c.Name(), help)
		}
		if r := b.Hook("", c.Name(), "--no-such-flag"); r.Status != 1 || !strings.Contains(r.Stderr, c.Name()+" --help") {
			t.Errorf("%s: %+v", c.Name(), r)
		}
	}
	if r := b.Hook("", "instal"); r.Status != 1 || !strings.Contains(r.Stderr, "Did you mean this?\n\tinstall") {
		t.Errorf("%+v", r)
	}
	if r := b.Hook("", "__complete", "config", "set", "bash."); !strings.Contains(r.Stdout, "bash.never\n") {
		t.Errorf("%+v", r)
	}
}

func TestWithNoEventItPrintsHelp(t *testing.T) {
	b := testbed.New(t)
	for _, line := range []string{`"$0" </dev/null`, `true | "$0"`} {
		if r := b.Run("", "sh", "-c", line, testbed.Build(t, "cmd/spillway-hook")); r.Status != 0 || !strings.Contains(r.Stdout, "Usage:") {
			t.Errorf("%s: %+v", line, r)
		}
	}
	if days, _ := filepath.Glob(filepath.Join(policy.StateDir(b.Getenv), "ledger", "*")); len(days) > 0 {
		t.Errorf("a fault was recorded in %v", days)
	}
}

func TestConfig(t *testing.T) {
	b := testbed.New(t)
	user := b.Write(policy.UserFile(b.Getenv), "# mine\n[bash]\nmin_lines = 50 # why\n")
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"check", 0, "no mistakes"},
		{"set bash.min_lines 60", 0, user},
		{"set read.min_bytes 20000 --scope project", 0, b.Path("spillway.toml")},
		{"set local.api_key hidden-value", 0, "Set"},
		{"set local.enabled true", 0, "still false (SPILLWAY_LOCAL_ENABLED)"},
		{"set cloud.spillover true --scope project", 1, "a project may not"},
		{"set bash.minlines 1", 1, `did you mean "bash.min_lines"`},
		{"show", 0, "bash.min_lines = 60 # " + user},
		{"show", 0, "read.min_bytes = 20000 # " + b.Path("spillway.toml")},
		{"show", 0, `local.api_key = "(set)"`},
		{"show", 0, "bash.max_chars = 8000 # default"},
		{"get local.api_key", 0, "(set)"},
		{"set local.base_url http://me:hidden-value@127.0.0.1:1", 0, "Set"},
		{"get local.base_url", 0, "http://me:xxxxx@127.0.0.1:1"},
		{"get cloud.weights.argon-high", 0, "6"},
		{"get cloud.weights.none", 1, "is not set"},
		{"get bash.minlines", 1, "did you mean"},
		{"set read.min_bytes 32KB", 0, "still 20000"},
		{"unset read.min_bytes --scope project", 0, "Here it is 32768 (" + user},
		{"get read.min_bytes", 0, "32768"},
		{"unset bash.never", 0, "was not set"},
		{"", 1, "config takes"},
	} {
		r := b.Hook("", strings.Fields("config "+c.args)...)
		if got := strings.Join(strings.Fields(r.Stdout+r.Stderr), " "); r.Status != c.status || !strings.Contains(got, c.want) {
			t.Errorf("config %s: %+v", c.args, r)
		}
	}
	if got := b.Read(user); !strings.HasPrefix(got, "# mine\n[bash]\nmin_lines = 60 # why\n") {
		t.Errorf("the file is now:\n%s", got)
	}
	b.Write("spillway.toml", "[cloud]\nspillover = true\n")
	b.Write(".claude/settings.json", `{"env":{"AGY_BIN_PATH":"./agy"}}`)
	if r := b.Hook("", "config", "check"); r.Status != 1 || !strings.Contains(r.Stdout, "spillway.toml:2: cloud.spillover is ignored") ||
		!strings.Contains(r.Stdout, "AGY_BIN_PATH is ignored") {
		t.Errorf("%+v", r)
	}
}

func TestPurgeKeepsTheLedgerUnlessAsked(t *testing.T) {
	b := testbed.New(t)
	if _, err := (saved.Folder{Root: environ.TempRoot(b.Getenv), Project: "p", Session: "s"}).Save(strings.NewReader("output")); err != nil {
		t.Fatal(err)
	}
	day := b.Write(filepath.Join(policy.StateDir(b.Getenv), "ledger", "2026-01-01.jsonl"), "kept")
	if r := b.Hook("", "purge"); !strings.Contains(r.Stdout, "Deleted 1 ") || b.Read(day) != "kept" {
		t.Errorf("%+v", r)
	}
	r := b.Hook("", "purge", "--ledger")
	if left, _ := filepath.Glob(day); !strings.Contains(r.Stdout, "Deleted 0 ") || len(left) > 0 {
		t.Errorf("%+v", r)
	}
}
