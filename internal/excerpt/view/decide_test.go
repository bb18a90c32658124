package view

import (
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

func TestDecideByFileAndPolicy(t *testing.T) {
	code, prose := goSource(60), strings.Repeat("# Title\n\nSome words about it.\n", 1000)
	for _, tc := range []struct {
		path, source string
		change       func(*policy.Read)
		want         Reason
	}{
		{storePath, code, nil, ""},
		{storePath, code[:16<<10], nil, ""},
		{storePath, code[:16<<10-1], nil, Small},
		{"/src/app/style.css", code, nil, ""},
		{"/src/app/api.yaml", strings.Repeat("key: value\n", 2000), nil, ""},
		{"/src/app/rows.csv", strings.Repeat("1,2,3\n", 4000), nil, NotCode},
		{"/src/app/guide.md", prose, nil, NotCode},
		{"/src/app/a.ipynb", code, nil, NotText},
		{"/src/app/a.pdf", code, nil, NotText},
		{"/src/app/a.go", "\x00" + code, nil, NotText},
		{"/src/app/.env", code, func(p *policy.Read) { p.Always = []string{"**"} }, Secret},
		{storePath, code, func(p *policy.Read) { p.Enabled = false }, Disabled},
		{storePath, code, func(p *policy.Read) { p.MaxPercent = 80 }, SavesLittle},
		{storePath, code, func(p *policy.Read) { p.Never = []string{"*.go"} }, Never},
		{storePath, code, func(p *policy.Read) { p.Never = []string{"lease/"} }, Never},
		{storePath, code, func(p *policy.Read) { p.Never = []string{"cache/**", "["} }, ""},
		{storePath, code, func(p *policy.Read) { p.Never, p.Always = []string{"/src/**"}, []string{"*.go"} }, Never},
		{"/src/app/guide.md", prose[:9000], func(p *policy.Read) { p.Always = []string{"**/*.md"} }, ""},
		{"/src/app/guide.md", prose[:900], func(p *policy.Read) { p.Always = []string{"**/*.md"} }, SavesLittle},
	} {
		req := request(tc.path, tc.source, talk())
		if tc.change != nil {
			tc.change(&req.Policy)
		}
		if plan := Decide(req); plan.Reason != tc.want || (plan.Head == 0) != (tc.want != "") {
			t.Errorf("%s of %d bytes under %+v: %+v, want %q", tc.path, len(tc.source), req.Policy, plan, tc.want)
		}
	}
}

func TestDecideByWhatHappened(t *testing.T) {
	edit := func(path, result string) *testbed.Conversation {
		return talk().Prompt("fix it").Call("Edit", testbed.Args{"file_path": path}, result, nil)
	}
	command := func(name, args string) *testbed.Conversation {
		return talk().Prompt("<command-message>x</command-message>\n<command-name>" + name + "</command-name>\n<command-args>" + args + "</command-args>")
	}
	body := testbed.Args{"isMeta": true, "message": testbed.Args{"role": "user", "content": "Review the changes on this branch."}}
	for name, tc := range map[string]struct {
		talk *testbed.Conversation
		want Reason
	}{
		"edit":                     {edit(storePath, "ok"), Edited},
		"edit in an earlier turn":  {edit(storePath, "ok").Prompt("and the rest"), Edited},
		"write":                    {talk().Call("Write", testbed.Args{"file_path": storePath}, "ok", nil), Edited},
		"failed edit":              {edit(storePath, "Exit code 1"), ""},
		"edit of a namesake":       {edit("/src/app/cache/store.go", "ok"), ""},
		"edit before a compaction": {edit(storePath, "ok").Compact().Prompt("go on"), ""},
		"mention":                  {talk().Prompt("I edited " + storePath).Say("I will edit " + storePath), ""},
		"review, then go on":       {talk().Prompt("review store.go").Say("Shall I?").Prompt("Yes, go ahead."), WantsWhole},
		"review, then other work":  {talk().Prompt("review store.go").Say("One bug.").Prompt("fix it"), ""},
		"review command":           {command("/security-review", ""), WantsWhole},
		"command's arguments":      {command("/do", "explain store.go"), WantsWhole},
		"command's text":           {command("/check", "").Record("user", body), WantsWhole},
		"other command":            {command("/address-review", "12"), ""},
		"review skill":             {talk().Prompt("check my work").Call("Skill", testbed.Args{"skill": "code-review"}, "ok", nil), WantsWhole},
		"model wants all":          {talk().Prompt("fix it").Say("Let me read the whole file."), WantsWhole},
		"model wanted all earlier": {talk().Prompt("fix it").Say("Let me read the whole file.").Read("/src/a.go", "x"), ""},
	} {
		if got := Decide(request(storePath, goSource(60), tc.talk)).Reason; got != tc.want {
			t.Errorf("%s: reason %q, want %q", name, got, tc.want)
		}
	}
	if plan := Decide(request(storePath, goSource(900), talk().Prompt("review store.go"))); plan.Head == 0 {
		t.Errorf("a file that the host refuses is left alone because %s", plan.Reason)
	}
}

const needsWhole = `Review store.go
please review @lease/store.go for race conditions
Can you audit the error handling in store.go?
I want you to carefully review cache.go and store.go.
Do a thorough code review of the lease package
Code review: store.go
review this PR
review my changes
let's review this branch/PR - https://example.com/x/pull/8
Security audit of store.go please
You are a senior code reviewer. Look for bugs in the files below.
Your task is to review the following files:\n- cache.go\n- lease/store.go
Read store.go and explain it
Open store.go. Then summarize it for me.
Explain store.go
explain how store.go works
explain what this file does
Explain this codebase to me
What does store.go do?
walk me through store.go
Give me an overview of store.go
help me understand store.go
Rewrite store.go in Rust
rewrite this file to use generics
store.go is a mess, rewrite it
We need a complete rewrite of store.go
refactor store.go into smaller files
Split store.go and cache.go by topic
check store.go for bugs
look over store.go
Read all of store.go
read the whole file first
Read the entire store.go before you answer
show me the full contents of store.go
read store.go in full
Read store.go in its entirety.
go through store.go line by line
read store.go from top to bottom
read store.go completely
I need all of store.go
Add a doc comment to every function in store.go
Don't change anything, just review store.go
Without editing, review store.go
which methods can panic? I need a complete list
Which functions in store.go return an error?
In store.go, what errors can be returned?
list all the TODOs
find every place where we log a token
how many tests are skipped?
are there any unchecked errors in store.go?
is the lock held everywhere in this file?`

const needsPart = `fix the bug in store.go
Review cache.go
review cache.go and tell me what you think of it
Rewrite cache.go using the helpers in store.go
rewrite stepQaabx in store.go
Rewrite the flush function in store.go
refactor the retry loop in store.go
explain why TestRenew fails
Explain the function stepQaabx in store.go
explain line 120 of store.go
explain store.go:120
Address the review comments in store.go
The review found a nil check missing in store.go
fix the audit log format in store.go
Add a preview to store.go
add a command to review changes
Add an explain flag to store.go
Don't rewrite store.go, just fix the typo
do not read the whole file
No need to review store.go; bump the timeout
read the whole of cache.go, then fix store.go:12
The whole test suite fails in store.go
run the full build
Review the plan and implement step 2
status messages, review pending, go to stderr
the feature adds an automated code review loop
Convert the timeout in store.go to seconds
port 8080 is hard-coded in store.go
which function renews the lease?
what happens to errors after a retry?
list all the routes in cache.go
how many retries should we allow?
add a command to list all leases
the tests which mock calls are slow
fix this:\n` + "```" + `\nreview store.go\n` + "```" + `
` + "`app explain` crashes in store.go"

func TestWording(t *testing.T) {
	for prompts, want := range map[string]bool{needsWhole: true, needsPart: false} {
		for prompt := range strings.SplitSeq(prompts, "\n") {
			if got := wantsWhole(newTarget(storePath, nil), []conversation.Step{{Text: strings.ReplaceAll(prompt, `\n`, "\n")}}); got != want {
				t.Errorf("%q wants the whole file: %v", prompt, got)
			}
		}
	}
}
