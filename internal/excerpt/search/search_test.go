package search

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/txt"
)

const leasePy = `import time

GRACE_SECONDS = 30

class Lease:
    def renew(self, owner):
        """Extend the deadline for its holder."""
        self.deadline = time.time() + GRACE_SECONDS

    def release(self):
        raise RuntimeError("connection refused by peer")

class Pool:
    def renew(self):
        pass
# See also legacy_handover.
`

// A tree is the text of some files, by path.
type tree map[string]string

func (tr tree) files() (files []File) {
	for _, path := range slices.Sorted(maps.Keys(tr)) {
		files = append(files, File{Path: path, Read: func() ([]byte, bool) { return []byte(tr[path]), true }})
	}
	return files
}

func (tr tree) find(t testing.TB, question string) *Result {
	t.Helper()
	r, err := Find(t.Context(), question, tr.files())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (tr tree) ask(t testing.TB, question string, model excerpt.Picker) Answer {
	t.Helper()
	return tr.find(t, question).Answer(t.Context(), DefaultTokens, model)
}

// sample has 600 functions of three lines each, and leasePy.
func sample() tree {
	var store strings.Builder
	store.WriteString("package store\n")
	for i := range 600 {
		fmt.Fprintf(&store, "func step%03d(s *Store) error {\n\treturn s.flush(%d)\n}\n", i, i)
	}
	return tree{"store.go": store.String(), "py/lease.py": leasePy}
}

func TestTheBestPlaceComesFirst(t *testing.T) {
	for question, want := range map[string]string{
		"step599":                         "store.go:L1799-L1801 func step599(s *Store) error {\n",
		"where is Pool.renew defined?":    "py/lease.py:L14-L15 def renew(self):\n",
		"Lease::renew()":                  "py/lease.py:L6-L8 def renew(self, owner):\n",
		"how are deadlines extended":      "py/lease.py:L6-L8 def renew(self, owner):\n  L7 \"\"\"Extend",
		`who raises "refused by peer"?`:   "py/lease.py:L10-L11 def release(self):\n  L11 raise",
		"GRACE_SECONDS":                   "py/lease.py:L3-L3 GRACE_SECONDS = 30\n",
		"legacy_handover":                 "py/lease.py:L16-L16 # See also",
		"find release in lease.py please": "py/lease.py:L10-L11 def release(self):\n",
		"andove":                          "py/lease.py:L16-L16",
	} {
		if a := sample().ask(t, question, nil); !strings.HasPrefix(a.Text, want) || strings.Contains(a.Text, NotFound) {
			t.Errorf("%s:\n%swant %s", question, a.Text, want)
		}
	}
}

// In each case the place that should lose comes first by path and line, and so wins a tie.
func TestRulesAboutCode(t *testing.T) {
	fn := func(name, body string) string { return "package p\nfunc " + name + "() {\n\t" + body + "\n}\n" }
	closer := fn("closeIdle", "drain()")
	for name, c := range map[string]struct {
		question, want string
		tree
	}{
		"function over variables": {"where are idle ones closed?", "b.go", tree{"a.go": "package p\nvar (\n\terrCloseIdle = 1\n\terrIdleClosed = 2\n)\n", "b.go": closer}},
		"name over body":          {"where are idle ones closed?", "b.go", tree{"a.go": fn("f", "close(idle)"), "b.go": closer}},
		"whole name":              {"where are idle ones closed?", "b.go", tree{"a.go": fn("closeIdleLater", "x()"), "b.go": fn("closeIdle", "x(later)")}},
		"source over test":        {"where are idle ones closed?", "b.go", tree{"a_test.go": closer, "a/tests/x.go": closer, "b.go": closer}},
		"source over inline test": {"where are idle ones closed?", "b.rs", tree{"a.rs": "mod tests {\nfn close_idle() {\n}\n}\n", "b.rs": "fn close_idle() {\n}\n"}},
		"test when asked":         {"which test closes idle ones?", "b_test.go", tree{"a.go": fn("closeIdle", "test()"), "b_test.go": closer}},
		"test as a verb":          {"tests whether idle ones are closed", "b.go", tree{"a_test.go": closer, "b.go": closer}},
		"code over prose":         {"where are idle ones closed?", "b.go", tree{"a.md": "# Close idle\nClose idle ones.\n", "b.go": closer}},
		"file name":               {"where does the pool close idle ones?", "pool.go", tree{"a.go": closer, "pool.go": closer}},
		"package of a symbol":     {"pool.closeIdle", "pool/x.go", tree{"a.go": fn("closeIdle", "pool(closeIdle, pool)"), "pool/x.go": closer}},
		"comment above":           {"what evicts sleepers?", "b.go:L3-L5", tree{"b.go": strings.Replace(closer, "func", "// Evicts a sleeper.\nfunc", 1)}},
		"short forms":             {"initialize the message", "b.go", tree{"a.go": fn("f", "x()"), "b.go": fn("initMsg", "x()")}},
		"words in order":          {"set the read deadline", "b.go", tree{"a.go": fn("f", "deadline(read)"), "b.go": fn("f", "read(deadline)")}},
		"callers":                 {"who calls closeIdle?", "b.go", tree{"a.go": closer, "b.go": fn("f", "closeIdle()")}},
		"symbol in a sentence":    {"retry the upload timeout after closeIdle", "b.go", tree{"a.go": closer, "b.go": fn("retryUpload", "closeIdle(timeout)")}},
		"no spaces":               {"关闭连接 pool", "b.go", tree{"a.go": closer, "b.go": fn("f", `log("正在关闭连接")`)}},
		"UTF-16":                  {"closeIdle", "b.go:L2-L4 func closeIdle() {\n", tree{"b.go": testbed.UTF16(strings.ReplaceAll(closer, "\n", "\r\n"))}},
	} {
		if a := c.ask(t, c.question, nil); !strings.HasPrefix(a.Text, c.want) {
			t.Errorf("%s:\n%swant %s", name, a.Text, c.want)
		}
	}
}

func TestOnlyASymbolIsNotFound(t *testing.T) {
	for question, want := range map[string]string{
		"where is FrobnicateStore defined?": "FrobnicateStore",
		"where is Frobnicate defined?":      "Frobnicate",
		"where is frobnicate() called":      "frobnicate",
		"`Lease.revoke`":                    "Lease.revoke",
	} {
		if a := sample().ask(t, question, picking("")); !strings.HasPrefix(a.Text, NotFound+want+"\n") || len(a.Citations) > 0 || !a.Sure {
			t.Errorf("%s:\n%s", question, a.Text)
		}
	}
	for _, question := range []string{
		"where is the usage line built?", "quantum banana", "where is the frobnicate function", "how are URLs renewed on Windows, e.g. in v1.2?",
		"which cookie(s) does HTTP renew", "renew in gone.py",
	} {
		if a := sample().ask(t, question, nil); strings.Contains(a.Text, NotFound) {
			t.Errorf("%s:\n%s", question, a.Text)
		}
	}
	for question, want := range map[string]string{
		"GRACE_SECONDS and GRACE_MINUTES": NotFound + "GRACE_MINUTES\npy/lease.py:L3",
		"Grace_Seconds":                   "Nothing is spelt exactly Grace_Seconds",
		"quantum banana":                  "No word of the query",
		"?":                               "nothing to search for",
	} {
		if a := sample().ask(t, question, nil); !strings.Contains(a.Text, want) {
			t.Errorf("%s:\n%swant %s", question, a.Text, want)
		}
	}
}

func TestAWeakMatchIsCalledWeak(t *testing.T) {
	for question, weak := range map[string]bool{"where is the shader cache compiled before its deadline?": true, "how are deadlines extended": false} {
		if a := sample().ask(t, question, nil); strings.Contains(a.Text, weakNote) != weak || a.Sure == weak || len(a.Citations) == 0 {
			t.Errorf("%s:\n%s", question, a.Text)
		}
	}
}

func TestAnswerIsShort(t *testing.T) {
	a := sample().ask(t, "s.flush", nil)
	if len(a.Text) > DefaultTokens*21/10 || !strings.Contains(a.Text, fmt.Sprintf("] %d more places", 600-len(a.Citations))) {
		t.Errorf("%d characters:\n%s", len(a.Text), a.Text)
	}
}

func TestGeneratedAndBinaryFiles(t *testing.T) {
	tr := tree{"a.bin": "\x00needleName", "a.pb.go": "package p\nfunc needleName() {}\n"}
	if a := tr.ask(t, "needleName", nil); !strings.HasPrefix(a.Text, "a.pb.go:L2") {
		t.Errorf("with nothing else to search:\n%s", a.Text)
	}
	tr["b.go"] = "package p\n"
	if a := tr.ask(t, "needleName", nil); !strings.HasPrefix(a.Text, NotFound) || !strings.Contains(a.Text, "Searched 1 file.") {
		t.Errorf("in a folder:\n%s", a.Text)
	}
	files := tr.files()
	files[0].Named, files[1].Named = true, true
	r, _ := Find(t.Context(), "needleName", files)
	if a := r.Answer(t.Context(), DefaultTokens, nil); a.Text != "a.pb.go:L2-L2 func needleName() {}\n[spillway] Skipped (binary): a.bin\n" {
		t.Errorf("named:\n%s", a.Text)
	}
}

func TestMatchInALongLineIsQuotedOnce(t *testing.T) {
	a := tree{"a.js": strings.Repeat("var a=1;", 900) + "var needleHere=2;\n"}.ask(t, "needleHere", nil)
	if len(a.Citations) != 1 || !strings.Contains(a.Text, " chars]") || !strings.Contains(a.Text, "var needleHere=2;") {
		t.Errorf("answer:\n%s", a.Text)
	}
}

func TestADeclarationIsFoundAmongMoreUsesThanAreOutlined(t *testing.T) {
	tr, user := tree{"z.go": "package p\nfunc (p *Pool) closeIdle() {\n}\n"}, "package p\nfunc f() {\n\tp.closeIdle()\n}\n"+strings.Repeat("\n", outlinedBytes/8)
	for i := range 12 {
		tr[fmt.Sprint("close_idle", i, ".go")] = user
	}
	if a := tr.ask(t, "closeIdle", nil); !strings.HasPrefix(a.Text, "z.go:L2-L3") || !strings.Contains(a.Text, "Many more places") {
		t.Errorf("answer:\n%s", a.Text)
	}
}

func memory() (allocated, live int) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.TotalAlloc), int(stats.HeapAlloc)
}

// The bound is on all that is allocated, of which about a third is live at once.
func TestDenseFilesTakeLittleMemory(t *testing.T) {
	const size, most = 2 << 20, 60
	for name, unit := range map[string]string{"a.py": "x=1\n", "a.txt": "x\n", "a.js": "\n", "a.md": "# x\n", "a.yaml": "x:\n"} {
		tr := tree{name: strings.Repeat(unit, size/len(unit)) + "x = needleName\n"}
		before, _ := memory()
		first, _, _ := strings.Cut(tr.ask(t, "`x` needleName", nil).Text, "\n")
		if after, _ := memory(); after-before > most*size || !strings.HasSuffix(first, " x = needleName") {
			t.Errorf("%s: allocated %d times the file to cite %s", name, (after-before)/size, first)
		}
	}
}

func TestManyDenseFilesAreNotAllKept(t *testing.T) {
	const files, lines = 20, 25_000
	tr := tree{}
	for i := range files {
		tr[fmt.Sprint(i, ".py")] = strings.Repeat("x=1\n", lines)
	}
	_, before := memory()
	r := tr.find(t, "`x`")
	if _, after := memory(); after-before > 3*files*len(tr["0.py"]) {
		t.Errorf("%d bytes are kept", after-before)
	}
	a := r.Answer(t.Context(), DefaultTokens, nil)
	if !strings.HasPrefix(a.Text, "0.py:L1-L1 x=1\n") || !strings.Contains(a.Text, txt.Plural(files*lines-len(a.Citations), "more place")) {
		t.Errorf("answer:\n%s", a.Text)
	}
}

func TestFindStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, "renew", sample().files()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzFind(f *testing.F) {
	f.Add("def a():\n  pass\n", "review a.py:1-2, `a` and \"b c\" or d.e(")
	f.Add("\xff\xff\xff\xffA!1 1 8", "\xc3 É 关 '' ..::")
	f.Add(leasePy, strings.Repeat("renew Pool.a_b ", 40))
	f.Fuzz(func(t *testing.T, source, question string) {
		tr := tree{"a.py": source, "a.js": source}
		for _, c := range tr.ask(t, question, picking("")).Citations {
			if c.Span.First < 1 || c.Span.Len() == 0 || c.Span.Last > strings.Count(source, "\n")+1 {
				t.Errorf("cited %v", c)
			}
		}
	})
}

// BenchmarkDegenerate should show about the same speed at both sizes.
func BenchmarkDegenerate(b *testing.B) {
	for name, unit := range map[string][2]string{
		"flat.py": {"x=1\n"}, "nested.js": {"function x(){\n", "}\n"}, "headings.md": {"# x\n"}, "line.js": {"function x(){};"}, "blank.go": {"\n"},
	} {
		for _, n := range []int{5_000, 50_000} {
			tr := tree{name: strings.Repeat(unit[0], n) + strings.Repeat(unit[1], n)}
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.SetBytes(int64(len(tr[name])))
				b.ReportAllocs()
				for b.Loop() {
					tr.ask(b, "`x`", picking("x"))
				}
			})
		}
	}
}
