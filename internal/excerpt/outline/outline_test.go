package outline

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/spillway-hook/spillway/internal/testbed"
)

var update = flag.Bool("update", false, "rewrite the .want files")

type sample struct {
	name string
	src  []byte
}

func samples(t testing.TB) []sample {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	var all []sample
	for _, path := range paths {
		if filepath.Ext(path) == ".want" {
			continue
		}
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, sample{path, bytes.ReplaceAll(src, []byte("\r\n"), []byte("\n"))})
	}
	return all
}

// describe prints all that is known of each declaration.
func describe(name string, src []byte) string {
	o, members := WithMembers(name, src)
	var b strings.Builder
	fmt.Fprintf(&b, "%s, balanced: %t\n", o.Language, o.Balanced)
	for _, d := range o.Decls {
		fmt.Fprintf(&b, "%s%s %s %s; name %d; signature %s", strings.Repeat("  ", d.Depth), d.Span, d.Kind, d.Name, d.Line, d.Signature)
		if d.Public {
			b.WriteString("; public")
		}
		if d.Owner != "" {
			b.WriteString("; of " + d.Owner)
		}
		if d.IsType() || d.Kind == KindTable {
			if fields := Fields(name, src, d.Name); fields != nil {
				fmt.Fprintf(&b, "; fields %v", fields)
			}
		}
		b.WriteByte('\n')
	}
	for _, m := range members {
		if m.Kind != KindField {
			fmt.Fprintf(&b, "%s %s %q\n", m.Span, m.Kind, m.Name)
		}
	}
	return b.String()
}

func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		got := describe(s.name, s.src)
		if *update {
			if err := os.WriteFile(s.name+".want", []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(s.name + ".want")
		if err != nil {
			t.Fatal(err)
		}
		if diff := udiff.Unified("want", "got", strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
			t.Errorf("%s:\n%s", s.name, diff)
		}
	}
}

func TestEveryLanguageHasASampleAndIsDocumented(t *testing.T) {
	doc, err := os.ReadFile("../../../docs/excerpts.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented []string
	_, table, _ := strings.Cut(string(doc), "\n| Language |")
	for line := range strings.Lines(table) {
		names, _, _ := strings.Cut(strings.TrimPrefix(line, "| "), " |")
		documented = append(documented, strings.Split(names, ", ")...)
	}
	var covered []string
	for _, s := range samples(t) {
		if o := File(s.name, s.src); len(o.Decls) > 0 {
			covered = append(covered, o.Language)
		}
	}
	for _, name := range Languages() {
		if !slices.Contains(covered, name) {
			t.Errorf("%s has no sample in testdata", name)
		}
		if !slices.Contains(documented, name) {
			t.Errorf("%s is not among the languages in docs/excerpts.md", name)
		}
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	replace := func(old, with string) func([]byte) []byte {
		return func(src []byte) []byte { return bytes.ReplaceAll(src, []byte(old), []byte(with)) }
	}
	ways := map[string]func([]byte) []byte{
		"CRLF":             replace("\n", "\r\n"),
		"BOM":              func(src []byte) []byte { return append([]byte("\ufeff"), src...) },
		"UTF-16":           func(src []byte) []byte { return []byte(testbed.UTF16(string(src))) },
		"tabs":             replace("    ", "\t"),
		"no final newline": func(src []byte) []byte { return bytes.TrimSuffix(src, []byte("\n")) },
		"Latin-1": func(src []byte) []byte {
			return []byte(strings.NewReplacer("comment", "comm\xe9nt", "hidden", "hidd\xe9n", "it's", "\xff\xfet's", "don't", "d\xf6n't",
				"é", "\xe9", "hello", "h\xe9llo", "quoted\"", "qu\xf6ted\"", "still", "st\xefll").Replace(string(src)))
		},
	}
	for _, s := range samples(t) {
		want := describe(s.name, s.src)
		for way, save := range ways {
			if way == "tabs" && strings.HasSuffix(s.name, ".yaml") { // YAML forbids them
				continue
			}
			if diff := udiff.Unified("plain", way, want, describe(s.name, save(s.src))); diff != "" {
				t.Errorf("%s:\n%s", s.name, diff)
			}
		}
	}
}

func TestUnbalancedFilesGetNoRanges(t *testing.T) {
	for _, s := range []struct{ name, src string }{
		{"open.go", "package a\nfunc a() {}\nfunc b() {\n"},
		{"syntax.go", "package a\nfunc a() {}\nfunc b(,) {}\n"},
		{"dedent.py", "def a():\n    x = 1\n  y = 2\n"},
		{"indent.py", "def a():\n    x = 1\n        y = 2\n"},
		{"empty.py", "def a():\ndef b():\n    pass\n"},
		{"string.py", "def a():\n    '''open\n"},
		{"crossed.ts", "function a() { (] }\n"},
		{"template.js", "function a() {}\nconst b = `${c\n"},
		{"extra.rs", "fn a() {}\n}\n"},
		{"comment.java", "class A {}\n/* open\n"},
		{"string.kt", "fun a() {}\nval b = \"open\n"},
		{"branch.c", "void a() {\n#if X\n{\n#else\n}\n"},
		{"open.cs", "class A { void B() {\n}\n"},
		{"open.swift", "func a() {}\nclass B {\n"},
		{"missing.rb", "class A\n  def b\n    if c\n  end\nend\n"},
		{"extra.rb", "def a\nend\nend\n"},
		{"heredoc.rb", "def a\nend\nb = <<~TEXT\n"},
		{"heredoc.php", "<?php function a() {}\n$b = <<<TEXT\n"},
		{"case.sh", "a() {\n case $1 in\n b) ;;\n}\n"},
		{"open.sql", "CREATE TRIGGER a BEGIN\nSELECT 1;\n"},
		{"cut.json", `{"a": {"b": 1}`},
		{"cut.toml", "a = [\n1,\n"},
	} {
		if o := File(s.name, []byte(s.src)); o.Language == "" || o.Balanced || len(o.Decls) > 0 {
			t.Errorf("%s: got %+v, want a known language and no ranges", s.name, o)
		}
	}
}

func TestAHalfEditedGoBodyKeepsTheOutline(t *testing.T) {
	o := File("a.go", []byte("package a\n\nfunc a() {\n\tx := := 1\n}\n"))
	if len(o.Decls) != 1 || o.Decls[0].Span.String() != "3-5" {
		t.Errorf("got %+v", o)
	}
}

func TestLanguageOf(t *testing.T) {
	for _, c := range []struct{ name, head, want string }{
		{`C:\Src\MAIN.CPP`, "", "C++"},
		{"a.b/Rakefile", "", "Ruby"},
		{"bin/tool", "#!/usr/bin/env -S A=1 python3.12 -u\r\n", "Python"},
		{"configure", "#! /bin/sh\n", "Shell"},
		{"tool", "#!/usr/bin/perl\n", ""},
		{"app_de.ts", `<?xml version="1.0"?>`, ""},
		{"Main.scala", "object Main {}", ""},
		{"", "", ""},
	} {
		if got := File(c.name, []byte(c.head)).Language; got != c.want {
			t.Errorf("%q: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestBlank(t *testing.T) {
	for _, c := range []struct{ name, src, want string }{
		{"a.go", "f(\"é\", `a\r\nb`) // c\r\n", "f(\"  \", ` \r\n `)     \r\n"},
		{"a.py", "x = f'{y}' # z", "x = f'   '    "},
		{"a.tsx", "g(<a b='c'>d{e}</a>, /f/)", "g(<a b=' '> {e}</a>,    )"},
		{"b.tsx", "let f: <T>(x: T) => T", "let f: <T>(x: T) => T"},
		{"a.rs", "&'a /* /* */ */ 'b'", "&'a             ' '"},
		{"a.c", "#include \"a.h\" // b\n", "#include \"a.h\"     \n"},
		{"a.rb", "a(<<~B)\n c\nB\nd", "a(<<~B)\n  \n \nd"},
		{"a.sh", "a \"$(b)\" c#d # e", "a \"    \" c#d    "},
		{"open.java", "a(\"b\nc /* d", "a(  \nc     "},
		{"a.lua", "-- a", "-- a"},
		{"a.json", `{"a": 1}`, `{"a": 1}`},
	} {
		src := []byte(c.src)
		if got := Blank(c.name, src); string(got) != c.want || string(src) != c.src {
			t.Errorf("%s: got %q, want %q, with the source left as it was", c.name, got, c.want)
		}
	}
}
