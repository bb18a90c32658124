//go:build unix

package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func TestADraftLosesNothingUnasked(t *testing.T) {
	t.Parallel()
	const clamp, store = "def clamp(x):\n    return min(x, 9)\n", "class Store:\n    def get(self):\n        return 1\n"
	lua, luaClamp := numbered("function step%d(x) return x end", 90), "function clamp(x) return x end\n"
	for name, c := range map[string]struct{ file, before, spec, after, lost string }{
		"functions":       {"a.py", numbered("def step%d(x):\n    return x\n", 30), "add clamp", clamp, "step0, step1"},
		"a method":        {"a.py", store + "    def put(self):\n        pass\n", "add clamp", store + clamp, "Store.put"},
		"another method":  {"a.py", store + "    def put(self):\n        pass\n", "Remove Store.put.", "class Store:\n    pass\n", "Store.get"},
		"no library":      {"a.py", store, "Add clamp; write it from scratch.", clamp, "Store"},
		"one method":      {"a.py", store + "    def put(self):\n        pass\n", "Remove Store.put.", store, ""},
		"a constant":      {"a.py", "LIMIT = 9\n" + store, "add clamp", store + clamp, "LIMIT"},
		"a test":          {"a.js", "it('adds', () => {\n  f()\n})\n", "add a test", "it('clamps', () => {\n  f()\n})\n", "adds"},
		"only mentioned":  {"a.rb", oldRuby, "Make add work as legacy does.", rightRuby, "legacy"},
		"to be kept":      {"a.rb", oldRuby, "Remove the zero, and keep legacy.", rightRuby, "legacy"},
		"not to go":       {"a.rb", oldRuby, "Fix add. Don't remove legacy.", rightRuby, "legacy"},
		"no outline":      {"a.lua", lua, "add clamp", luaClamp, "90 lines"},
		"a part":          {"a.lua", lua, "add clamp", numbered("function step%d(x) return x end", 75) + luaClamp, "15 lines"},
		"broken":          {"a.py", numbered("def step%d(x:", 9), "add clamp", clamp, "9 lines"},
		"statements":      {"a.py", numbered("run(step%d)", 9), "add clamp", clamp, "9 lines"},
		"a body":          {"a.py", "def main():\n" + numbered("    step%d()", 9), "add clamp", "def main():\n    pass\n" + clamp, "9 lines"},
		"prose":           {"a.md", "# Notes\n" + numbered("Point %d.", 9), "add a line", "# Notes\nOne more Point.\n", "9 lines"},
		"added":           {"a.lua", lua, "add clamp", lua + luaClamp, ""},
		"removed":         {"a.rb", oldRuby, "Fix add; remove `legacy`.", rightRuby, ""},
		"renamed":         {"a.py", store, "Rename Store to Shelf.", strings.ReplaceAll(store, "Store", "Shelf"), ""},
		"removed in part": {"a.lua", lua, "Delete the last 15 steps.", numbered("function step%d(x) return x end", 75), ""},
		"a named body":    {"a.py", "def clamp(x):\n" + numbered("    step%d()", 9), "Simplify clamp.", clamp, ""},
		"reformatted":     {"a.json", "{\n\"a\": [\n1,\n2\n],\n\"b\": 2\n}\n", "Compact it.", `{"a": [1, 2], "b": 2}` + "\n", ""},
		"afresh":          {"a.lua", lua, "Replace the whole file with clamp.", luaClamp, ""},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDrafter(t, replies(c.after))
			d.Write(c.file, c.before)
			result := d.call(draftTool, args{"target_file": c.file, "spec": c.spec})
			if c.lost == "" {
				has(t, result.Text, "Updated "+c.file)
				return
			}
			has(t, result.Text, "decision_required: true", c.lost, "replace the whole file")
			if same(t, d.Read(c.file), c.before); !t.Failed() {
				has(t, d.model.Chats()[1].User, c.lost, "!replace the whole file")
			}
		})
	}
}

func TestWhatADraftReplacedCanBeRestored(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	if err := os.Chmod(d.Write("lib/add.rb", oldRuby), 0o750); err != nil {
		t.Fatal(err)
	}
	before := d.tree()
	receipt := d.call(draftTool, args{"target_file": "lib/add.rb", "spec": "Add.", "contract": args{"forbidden_symbols": []string{"legacy"}}}).Text
	id := regexp.MustCompile(`To undo: .* --restore (\S+)`).FindStringSubmatch(receipt)
	if id == nil {
		t.Fatalf("no way back in:\n%s", receipt)
	}
	restore := func() string {
		r := d.Run("", testbed.Build(t, "cmd/spillway-mcp"), "--restore", id[1])
		return r.Stdout + r.Stderr
	}
	d.Write("lib/add.rb", "# later work\n")
	has(t, restore(), "left alone")
	d.Write("lib/add.rb", rightRuby)
	has(t, restore(), "lib/add.rb")
	same(t, d.tree(), before)
}

func TestNothingIsReplacedIfNoCopyCanBeKept(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	d.Write("add.rb", wrongRuby)
	d.Write(d.Home+"/.local/state/spillway/cloud/edits", "not a folder")
	has(t, d.call(draftTool, addTask("add.rb")).Text, "add.rb is unchanged")
	same(t, d.Read("add.rb"), wrongRuby)
}
