//go:build unix

package main

import (
	"testing"
)

func TestCodeFix(t *testing.T) {
	d := newDrafter(t, replies(rightRuby))
	d.Write("add.rb", wrongRuby)
	task := args{"target_file": "add.rb", "test_command": "check add.rb"}
	has(t, d.call("code_fix", task).Text, "Updated add.rb", "(+1 -1)", "Attempts: 1")
	has(t, d.model.Chats()[0].User, wrongRuby, "FAIL: add(2, 1) is not 3")
	has(t, d.call("code_fix", task).Text, "Nothing to fix", "check add.rb")
	has(t, d.call("code_fix", args{"target_file": "gone.rb"}).Text, "gone.rb does not exist")
	if same(t, d.Read("add.rb"), rightRuby); len(d.model.Chats()) != 1 {
		t.Errorf("%d requests", len(d.model.Chats()))
	}
}

func TestCodeFixStaysLocal(t *testing.T) {
	d := newDrafter(t, replies(wrongRuby))
	cloud := d.allowCloud(rightRuby)
	d.Write("add.rb", oldRuby)
	has(t, d.call("code_fix", addTask("add.rb")).Text, "decision_required: true", "add.rb is unchanged")
	if same(t, d.Read("add.rb"), oldRuby); len(cloud.Turns()) > 0 {
		t.Error("the cloud was used")
	}
}

func TestCodeContractCheck(t *testing.T) {
	d := newDrafter(t, nil)
	d.Write("add.rb", oldRuby)
	d.Write(".env", "legacy=1\n")
	d.Write("contract.json", `{"required_symbols":["add"],"forbidden_symbols":["legacy"]}`)
	check := func(file string, contract any) string {
		return d.call("code_contract_check", args{"file_paths": []string{file}, "contract": contract}).Text
	}
	has(t, check("add.rb", "contract.json"), "is broken", "add.rb:5: forbidden symbol legacy")
	has(t, check("add.rb", `{"required_symbols":["add"]}`), "The contract holds")
	has(t, check("add.rb", args{}), "asks nothing")
	has(t, check(".env", "contract.json"), "secret", "!forbidden symbol")
}

func TestCodeSchema(t *testing.T) {
	d := newDrafter(t, nil)
	d.Write("a.go", "package a\n\ntype Point struct {\n\t// X is across.\n\tX int\n}\n\nfunc Near(\n\tp Point,\n) bool {\n\treturn hidden()\n}\n\nfunc hidden() bool { return true }\n")
	d.Write("b.py", "class Box:\n    size: int\n\n    def grow(self, by):\n        self._step(by)\n\n    def _step(self, by):\n        pass\n")
	d.Write("c.bin", "some words\n")
	has(t, d.call("code_schema", args{"file_paths": []string{"a.go", "b.py", "c.bin"}}).Text,
		"[spillway] a.go\n3\ttype Point struct {\n5\t\tX int\n6\t}\n8\tfunc Near(\n9\t\tp Point,\n10\t) bool {\n"+
			"[spillway] b.py\n1\tclass Box:\n2\t    size: int\n4\t    def grow(self, by):\n[spillway] c.bin has no outline")
	d.check(`echo "{\"asked\": \"$*\"}"`)
	has(t, d.call("code_schema", args{"command": "check api"}).Text, `{"asked": "api --schema"}`)
	has(t, d.call("code_schema", args{"command": "cat a.go"}).Text, "refused")
	has(t, d.call("code_schema", args{}).Text, "either file_paths or command")
}

func TestCodeBuild(t *testing.T) {
	d := newDrafter(t, nil)
	has(t, d.call("code_build", args{}).Text, "no build was recognised")
	d.link("make")
	d.Write("Makefile", "all:\n\t@seq 500; echo 'a.c:3:1: error: unknown type name'; seq 500; exit 1\n")
	d.Write("src/a.c", "")
	has(t, d.call("code_build", args{"cwd": "src"}).Text, "Exit code 2", "a.c:3:1: error", "!\n250\n")
	has(t, d.call("code_build", args{"command": "sh build.sh"}).Text, "refused")
}
