package outline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// The bound is on all that is allocated, of which about a third is live at once.
func TestDenseFilesTakeLittleMemory(t *testing.T) {
	const size, most = 4 << 20, 30
	for _, c := range [][3]string{
		{"a.py", "", "x=1\n"}, {"a.js", "", ";"}, {"a.ts", "", "("}, {"a.go", "package a\n", "var x=1;    "}, {"a.go", "package a\nvar x=f(", "xxxxxxxx, "},
		{"a.rb", "", "begin\n"}, {"a.rb", "", "def x;end\n"}, {"a.c", "", "#define x()\n"}, {"a.md", "", "# x\n"}, {"a.yaml", "", "x:\n"},
		{"a.toml", "", "x=1\n"}, {"a.sh", "", "x(){ :;}\n"}, {"a.rs", "", "fn x(){}"}, {"a.json", "", "[]"},
	} {
		src := []byte(c[1] + strings.Repeat(c[2], size/len(c[2])))
		if bytes := testbed.Allocated(func() { File(c[0], src) }); bytes > most*size {
			t.Errorf("%q allocates %d times the file", c, bytes/size)
		}
	}
}

func TestDeepDeclarationsAreBounded(t *testing.T) {
	for name, unit := range map[string][2]string{"a.js": {"function f(){\n", "}\n"}, "a.rb": {"def f\n", "end\n"}, "a.rs": {"mod m {\n", "}\n"}} {
		for depth, want := range map[int]int{50: 50, 5000: 0} {
			src := strings.Repeat(unit[0], depth) + strings.Repeat(unit[1], depth)
			if got := len(File(name, []byte(src)).Decls); got != want {
				t.Errorf("%s, %d deep: %d declarations", name, depth, got)
			}
		}
	}
}

func TestSurfaceScansAFileOnce(t *testing.T) {
	var src []byte
	for i := range 500 {
		src = fmt.Appendf(src, "class C%d:\n    x = 1\n    def f(self): pass\n", i)
	}
	once := testbed.Allocated(func() { File("a.py", src) })
	if bytes := testbed.Allocated(func() { Surface("a.py", src) }); bytes > 10*once {
		t.Errorf("it allocates as much as %d outlines", bytes/once)
	}
}

func TestARunOfModifiersUsesUpTheFuel(t *testing.T) {
	if s := scan(languageOf("a.ts", nil), []byte(strings.Repeat("const ", 3000))); s.fuel >= 0 {
		t.Error("each declaration went back over all the others at no cost")
	}
}
