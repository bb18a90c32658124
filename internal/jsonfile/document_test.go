package jsonfile

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/txt"
)

func mustParse(t *testing.T, text string) *Document {
	t.Helper()
	d, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

var setCases = []struct{ name, before, after string }{
	{"empty", "{}\n", "{\n  \"a.b\": {\n    \"c\": [\n      1\n    ]\n  }\n}\n"},
	{"tabs and CRLF", "{\r\n\t\"z\": 0\r\n}", "{\r\n\t\"z\": 0,\r\n\t\"a.b\": {\r\n\t\t\"c\": [\r\n\t\t\t1\r\n\t\t]\r\n\t}\r\n}"},
	{"minified", `{"z":0}`, `{"z":0,"a.b":{"c":[1]}}`},
	{"inline neighbour", "{\n \"a.b\": { \"z\": 0 }\n}", "{\n \"a.b\": { \"z\": 0, \"c\": [1] }\n}"},
	{"comments", "// top\n{\n \"a.b\": {\n  \"z\": 0 // why\n  // more\n }\n} // end", "// top\n{\n \"a.b\": {\n  \"z\": 0, // why\n  // more\n  \"c\": [\n   1\n  ]\n }\n} // end"},
	{"trailing comma", "{\n \"a.b\": {\n  \"z\": 0,\n },\n}", "{\n \"a.b\": {\n  \"z\": 0,\n  \"c\": [\n   1\n  ],\n },\n}"},
	{"only a comment", "{\n \"a.b\": {\n  // none\n }\n}", "{\n \"a.b\": {\n  // none\n  \"c\": [\n   1\n  ]\n }\n}"},
	{"repeated key", `{"a.b":{"c":0},"a.b":{}}`, `{"a.b":{"c":0},"a.b":{"c":[1]}}`},
}

func TestSetAndItsUndoing(t *testing.T) {
	for _, c := range setCases {
		t.Run(c.name, func(t *testing.T) {
			d := mustParse(t, c.before)
			added := []string{"a.b", "c"}
			if !d.Get("a.b").Exists() {
				added = added[:1]
			}
			if err := d.Append("1", "a.b", "c"); err != nil || d.Text() != c.after {
				t.Fatalf("got %q, %v\nwant %q", d.Text(), err, c.after)
			}
			if got := d.Get().Get(`a\.b.c.0`).Int(); got != 1 {
				t.Errorf("read back %d", got)
			}
			if err := d.Delete(added...); err != nil || d.Text() != c.before {
				t.Errorf("after Delete: %q, %v", d.Text(), err)
			}
		})
	}
}

func TestDeleteKeepsNeighbours(t *testing.T) {
	for _, c := range []struct{ before, index, after string }{
		{"[1, 2, 3]", "0", "[2, 3]"},
		{"[1, 2, 3]", "1", "[1, 3]"},
		{"[1, 2, 3]", "3", "[1, 2, 3]"},
		{"[\n 1, // one\n 2,\n 3\n]", "1", "[\n 1, // one\n 3\n]"},
		{"[\n 1, // one\n 2]", "1", "[\n 1 // one\n ]"},
		{"[\n 1,\n 2 // two\n]", "1", "[\n 1\n // two\n]"},
	} {
		d := mustParse(t, `{"a":`+c.before+"}")
		if err := d.Delete("a", c.index); err != nil || d.Text() != `{"a":`+c.after+"}" {
			t.Errorf("%q without %s: %q, %v", c.before, c.index, d.Text(), err)
		}
	}
}

func TestEditsThatWouldLoseAValueAreRefused(t *testing.T) {
	d := mustParse(t, `{"a": "text", "b": {}}`)
	for want, err := range map[string]error{
		`"a" is not an object`: d.Set("1", "a", "x"),
		`"b" is not an array`:  d.Append("1", "b"),
		"not valid JSON":       d.Set("{", "c"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if d.Changed() {
		t.Errorf("changed to %s", d.Text())
	}
}

func TestOpenNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":     "line 3, column 1",
		`{"a":1,`:                    "unexpected EOF",
		`{"a": "C:\Users"}`:          "column 7: a string has a line break or a bad escape",
		"[]":                         "not a JSON object",
		"{\x00}\x00":                 "save it as UTF-8",
		strings.Repeat("[", 200_000): "objects and arrays",
	} {
		_, err := Open(testbed.New(t).Write("f.json", text))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "f.json") {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

func TestSaveKeepsMarkModeAndLink(t *testing.T) {
	for _, mark := range []string{"", "\ufeff"} {
		m := testbed.New(t)
		if err := os.Symlink(m.Write("real.json", mark+`{"é":1}`), m.Path("link.json")); err != nil {
			t.Skip("cannot make symlinks:", err)
		}
		if err := os.Chmod(m.Path("real.json"), 0o640); err != nil {
			t.Fatal(err)
		}
		d, err := Open(m.Path("link.json"))
		if err != nil {
			t.Fatal(err)
		}
		if err := d.Set("2", "é"); err != nil {
			t.Fatal(err)
		}
		if err := d.Save(0o644); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(m.Path("real.json")); string(got) != mark+`{"é":2}` {
			t.Errorf("saved %q", got)
		}
		if info, _ := os.Stat(m.Path("real.json")); runtime.GOOS != "windows" && info.Mode().Perm() != 0o640 {
			t.Errorf("mode %v", info.Mode())
		}
	}
}

func TestSaveRefusesAFileChangedMeanwhile(t *testing.T) {
	m := testbed.New(t)
	d, err := Open(m.Path("f.json"))
	if err != nil {
		t.Fatal(err)
	}
	m.Write("f.json", `{"theirs":1}`)
	if err := d.Set("1", "ours"); err != nil {
		t.Fatal(err)
	}
	err = d.Save(0o644)
	if got, _ := os.ReadFile(m.Path("f.json")); err == nil || string(got) != `{"theirs":1}` {
		t.Errorf("saved %s, %v", got, err)
	}
}

// FuzzDocument checks that in whatever parses, a member can be added and taken away again.
func FuzzDocument(f *testing.F) {
	for _, c := range setCases {
		f.Add(c.before)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse([]byte(text))
		if err != nil || d.Get("added").Exists() {
			return
		}
		_ = d.Strict()
		before := compact(d.Get().Raw)
		err = d.Set(`{"x":[1]}`, "added")
		if !utf8.ValidString(text) && errors.Is(err, txt.ErrNotUTF8) && !d.Changed() {
			return
		}
		if err != nil || d.Get("added", "x", "0").Int() != 1 {
			t.Fatalf("Set gave %q, %v", d.Text(), err)
		}
		if err := d.Delete("added"); err != nil || compact(d.Get().Raw) != before {
			t.Fatalf("Delete gave %q, %v", d.Text(), err)
		}
		for key := range d.Get().Map() {
			if err := d.Delete(key); err != nil {
				t.Fatalf("deleting %q from %q: %v", key, d.Text(), err)
			}
		}
	})
}

func TestUTF16IsReadButNotEdited(t *testing.T) {
	d, err := Open(testbed.New(t).Write("f.json", testbed.UTF16(`{"é":1}`)))
	if err != nil || d.Get("é").Int() != 1 {
		t.Fatal(err)
	}
	if err := d.Set("2", "é"); !errors.Is(err, txt.ErrNotUTF8) || !strings.Contains(err.Error(), "f.json") || d.Changed() {
		t.Errorf("got %v", err)
	}
}
