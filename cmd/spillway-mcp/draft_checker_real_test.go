//go:build real && unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// toolchains gives the user this machine's compilers, past any version manager's shims.
func (d *drafter) toolchains(programs ...string) {
	ask := func(program string, args ...string) string {
		out, err := exec.Command(testbed.Need(d.T, program), args...).Output()
		if err != nil {
			d.T.Fatalf("%s: %v", program, err)
		}
		return strings.TrimSpace(string(out))
	}
	for _, program := range programs {
		dir := ""
		switch program {
		case "go":
			dir = filepath.Join(ask("go", "env", "GOROOT"), "bin")
			d.Setenv("GOCACHE", ask("go", "env", "GOCACHE"))
			d.Setenv("GOPROXY", "off")
			d.Setenv("CGO_ENABLED", "0")
		case "rustc":
			dir = filepath.Join(ask("rustc", "--print", "sysroot"), "bin")
		case "python3":
			if err := os.Symlink(ask("python3", "-c", "import sys; print(sys.executable)"), filepath.Join(d.bin, "python3")); err != nil {
				d.T.Fatal(err)
			}
		default:
			d.link(program)
		}
		if dir != "" {
			d.Setenv("PATH", d.Getenv("PATH")+":"+dir)
		}
	}
}

const (
	goModule   = "module example.com/app\n\ngo 1.22\n"
	cargoCrate = "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
)

type files = map[string]string

func TestRealCheckers(t *testing.T) {
	for name, test := range map[string]struct {
		programs, target string
		files            files
		bad, complaint   string
		good, passed     string
	}{
		"Go in a module": {
			"go", "calc/add.go", files{"go.mod": goModule, "calc/num.go": "package calc\n\ntype Num int\n"},
			"package calc\n\nfunc Add(a, b Num) string { return a + b }\n", "cannot use a + b",
			"package calc\n\nfunc Add(a, b Num) Num { return a + b }\n", "Go syntax, go vet",
		},
		"Go in a new folder": {
			"go", "new/calc/add.go", files{"go.mod": goModule},
			"package calc\n\nfunc Add(a, b int) int { return a + }\n", "expected operand",
			"package calc\n\nfunc Add(a, b int) int { return a + b }\n", "Go syntax, go vet",
		},
		"Go with no module": {
			"go", "add.go", files{"num.go": "package calc\n\ntype Num int\n"},
			"package calc\n\nfunc Add(a, b Num) Num { return c }\n", "undefined: c",
			"package calc\n\nfunc Add(a, b Num) Num { return a + b }\n", "Go syntax, go vet",
		},
		"Go that breaks its caller": {
			"go", "add.go", files{"go.mod": goModule, "add.go": "package calc\n\nfunc Add() {}\n", "use.go": "package calc\n\nfunc Use() { Add() }\n"},
			"package calc\n\nfunc Sum() {}\n", "undefined: Add", "package calc\n\nfunc Add() { Use() }\n", "go vet",
		},
		"Go beside a broken file": {
			"go", "add.go", files{"go.mod": goModule, "broken.go": "package calc\n\nvar _ = missing\n"},
			"package calc\n\nvar Sum int = \"\"\n", "add.go", "package calc\n\nvar Sum int = 1\n", "go vet could not judge",
		},
		"Python": {
			"python3", "add.py", nil, "def add(a, b):\n    pass\nreturn a + b\n", "'return' outside function",
			"open('ran', 'w')\ndef add(a, b):\n    return a + b\n", "Python syntax",
		},
		"JavaScript module": {
			"node", "add.js", nil, "export const add = (a, a) => a;\n", "Duplicate parameter",
			"import './x.js';\nexport const add = (a, b) => a + b;\n", "node --check",
		},
		"CommonJS": {"node", "add.cjs", nil, "export const add = (a, b) => a + b;\n", "export", "exports.add = (a, b) => a + b;\n", "node --check"},
		"TypeScript in a project": {
			"node tsc", "src/add.ts",
			files{"tsconfig.json": `{"files":[]}`, "tsconfig.app.json": `{"compilerOptions":{"strict":true,"lib":["es5"]},"include":["src"]}`, "src/n.ts": "export type N = number;\n"},
			"export const add = (a, b) => a + b;\n", "TS7006", "import { N } from './n';\nexport const add = (a: N, b: N) => a + b;\n", "tsc",
		},
		"TypeScript alone": {"node tsc", "add.ts", nil, "export const n: number = 'one';\n", "TS2322", "export const n: number = 1;\n", "tsc"},
		"Rust alone": {
			"rustc", "add.rs", nil, "pub fn add(a: i32) -> u8 { a }\n", "E0308", "pub fn add(a: i32) -> i32 { a }\n", "rustc",
		},
		"Rust in a crate": {
			"rustc", "src/add.rs", files{"Cargo.toml": cargoCrate, "src/lib.rs": "pub mod add;\npub type N = i32;\n"},
			"pub fn add(a: crate::N) -> u8 { a }\n", "E0308", "pub fn add(a: crate::N) -> i32 { a }\n", "cargo check",
		},
		"Rust not yet in its crate": {
			"rustc", "src/add.rs", files{"Cargo.toml": cargoCrate, "src/lib.rs": "pub type N = i32;\n"},
			"use crate::N;\npub fn add(a: N) -> N { a + }\n", "expected expression", "use crate::N;\npub fn add(a: N) -> N { a }\n", "Rust syntax",
		},
		"C": {
			"gcc", "src/add.c", files{"src/n.h": "typedef int n;\n"}, "#include \"invented.h\"\nint add(int a) { return a; }\n", "invented.h",
			"#include \"n.h\"\nn add(n a) { return a; }\n", "the C compiler",
		},
		"C++ header": {
			"gcc g++", "add.h", nil, "template <class T> T add(T a) { return b; }\n", "not declared",
			"template <class T> T add(T a) { return a; }\n", "the C++ compiler",
		},
		"JSON":        {"", "a.json", nil, "{\"name\": \"app\" \"n\": 1}\n", "line 1", "{\"name\": \"app\", \"n\": 1}\n", "JSON syntax"},
		"TOML":        {"", "a.toml", nil, "name = \"app\"\nname = 1\n", "line 2", "name = \"app\"\nn = 1\n", "TOML syntax"},
		"no compiler": {"", "add.c", nil, "int add(int a) { return a;\n", "not closed", "int add(int a) { return a; }\n", "cc is not installed"},
	} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, replies(test.bad, test.good), func(t *testing.T, d *drafter, _ bool) {
				d.toolchains(strings.Fields(test.programs)...)
				for path, content := range test.files {
					d.Write(path, content)
				}
				result := d.call(draftTool, args{"target_file": test.target, "spec": "Add."})
				has(t, result.Text, "Attempts: 2", test.passed)
				if chats := d.model.Chats(); len(chats) == 2 {
					has(t, chats[1].User, test.complaint)
				}
				has(t, d.tree(), "/"+test.target+" -rw-r--r--\n"+test.good, "!/ran ", "!__pycache__")
			})
		})
	}
}

func TestRealMakeRebuildsAfterAFailedDraft(t *testing.T) {
	eachWay(t, replies("echo the draft was built\n"), func(t *testing.T, d *drafter, _ bool) {
		d.link("make")
		d.Write("app.in", "echo the original\n")
		d.Write("Makefile", "test: app\n\t@exit 1\napp: app.in\n\tcat app.in > app; sleep 0.05\n")
		d.check("make test")
		has(t, d.call(draftTool, args{"target_file": "app.in", "spec": "Greet.", "test_command": "check"}).Text, "decision_required: true")
		has(t, d.Read("app"), "the draft")
		d.Run("", "make", "app")
		has(t, d.Read("app"), "the original")
	})
}

func TestRealGoBuildLeavesNoProgramBehind(t *testing.T) {
	d := newDrafter(t, nil)
	d.toolchains("go")
	d.Write("go.mod", goModule)
	d.Write("main.go", "package main\n\nfunc main() {}\n")
	before := d.tree()
	has(t, d.call("code_build", args{}).Text, "Exit code 0")
	same(t, d.tree(), before)
}

// The tiny model writes letters until its context is full.
func TestRealServersDraft(t *testing.T) {
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		bed := testbed.New(t)
		bed.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
		bed.Setenv("SPILLWAY_LOCAL_BASE_URL", server.URL)
		bed.Setenv("SPILLWAY_LOCAL_REQUEST_TIMEOUT", "5m")
		bed.Setenv("SPILLWAY_MCP_MAX_REPAIRS", "1")
		bed.Write("add.rb", oldRuby)
		d := &drafter{Bed: bed}
		has(t, d.call(draftTool, args{"target_file": "add.rb", "spec": "Add."}).Text, "decision_required: true", "attempts: 2", "cut off", "engine: tiny")
		same(t, bed.Read("add.rb"), oldRuby)
	})
}
