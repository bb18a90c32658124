package cloud

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestCollide(t *testing.T) {
	bed := testbed.New(t)
	for _, name := range []string{"src/a.go", "src/b.ts", "src/deep/c.go", "src-old/d.go", "lib/e.go", "app/[id]/page.tsx", "app/i/x.tsx", "links/keep"} {
		bed.Write(name, "")
	}
	if os.Symlink("src", bed.Path("alias")) != nil || os.Symlink("../lib/e.go", bed.Path("links/e.go")) != nil {
		t.Skip("symlinks cannot be made")
	}
	for pair, want := range map[string]bool{
		"src src": true, "src ./src/": true, "src src/a.go": true, "src lib/../src/deep": true, "SRC src/a.go": true, `src\deep src`: true,
		". lib": true, "** lib": true, "* lib/new.go": true, "alias/deep src": true, "links/*.go lib": true, "{src,x} src/a.go": true,
		"**/*.go lib": true, "src/*.go src/a.*": true, "s?c/** src/deep": true, "src/*.GO src/a.go": true, "src/*/.. src/b.ts": true,
		"new/** new/x": true, "src/*.py src/new.py": true, "new/*.c new/*.c": true, "src/*.py src": true, "src " + bed.Path("src/a.go"): true,

		"src lib": false, "src src-old": false, "src/a.go src/b.ts": false, "src/*.go src/*.ts": false, "src/*.go src/deep": false,
		"**/*.go **/*.ts": false, "src/** lib/**": false, "app/[id] app/i": false, "new newer": false, "src,src/a.go lib": false,
	} {
		var scopes []Scope
		for paths := range strings.FieldsSeq(pair) {
			list := []string{paths}
			if !strings.Contains(paths, "{") {
				list = strings.Split(paths, ",")
			}
			scope, err := NewScope(bed.Project, list, disk.Resolve)
			if err != nil {
				t.Fatal(err)
			}
			scopes = append(scopes, scope)
		}
		_, forward := Collide(scopes)
		if _, backward := Collide([]Scope{scopes[1], scopes[0]}); forward != want || backward != want {
			t.Errorf("%s: got %v and %v", pair, forward, backward)
		}
	}
}

func TestMentions(t *testing.T) {
	for text, want := range map[string]string{
		"See db.go:12, a/b.py:L3-L9 and [c.ts](src/c.ts#L4).":                              "db.go:12-12 a/b.py:3-9 src/c.ts:4-4",
		"In `src/new.go`, not `fmt.Println` or src/plain.go or `gopkg.in/yaml.v3`":         "src/new.go:0-0",
		"https://example.com/a.go:3 example.com:443 127.0.0.1:8080 12:30 node:18 go1.26:3": "",
		`src\win.cs:7:14: error, twice: src\win.cs:7`:                                      "src/win.cs:7-7",
		"file://" + rootMark + "0/a.go#L2 and " + rootMark + "0/b.go.":                     rootMark + "0/a.go:2-2 " + rootMark + "0/b.go:0-0",
	} {
		var got []string
		for _, m := range mentions(text) {
			if m.sure {
				got = append(got, fmt.Sprintf("%s:%d-%d", m.path, m.first, m.last))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestReplaceFolders(t *testing.T) {
	got := replaceFolders("/app /app/x (/app). In /app. /apple /my/app /app.bak file:///app/y", spellings("/app", "/my copy"))
	if want := "/my copy /my copy/x (/my copy). In /my copy. /apple /my/app /app.bak file:///my%20copy/y"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestContextIsJudgedFromTheLastTurn(t *testing.T) {
	c := Conversation{ID: "a", Model: "m", Input: 900_000, Context: 5}
	for want, result := range map[int]agy.Result{
		40_000: {Conversation: "a", Turns: 9, Context: 40_000, InputSoFar: 1_000_000},
		25_000: {Conversation: "a", Turns: 9, Responses: 4, InputSoFar: 1_000_000},
		5:      {Conversation: "a"},
		0:      {Conversation: "someone else's", Turns: 9, InputSoFar: 1_000_000},
	} {
		if got := c.after(Reply{Result: result}).Context; got != want {
			t.Errorf("%+v gave %d", result, got)
		}
	}
}

func FuzzAnswerText(f *testing.F) {
	f.Add("see `a/b.go` and c.go:L1-L99999999999 in /app.")
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range mentions(text) {
			if m.path == "" || m.last < m.first {
				t.Errorf("got %+v", m)
			}
		}
		if !strings.Contains(text, "/copy") && replaceFolders(replaceFolders(text, spellings("/app", "/copy")), spellings("/copy", "/app")) != text {
			t.Error("paths did not come back")
		}
	})
}
