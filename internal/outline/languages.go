package outline

import (
	"bytes"
	"path"
	"strings"
)

// A language is one row of the table. Lists are separated by spaces.
type language struct {
	name         string
	class        Class
	files        string // extensions with their dot, and whole base names, in lower case
	interpreters string // as named on a "#!" line, without a version

	// For the lexer, which runs only for a row that has quotes.
	comment        string // starts a comment that runs to the end of the line
	blockComments  bool
	nestedComments bool
	quotes         []quote           // longest opener first
	wordBytes      string            // bytes that names may hold besides letters, digits and "_"
	special        string            // further bytes at which literal is called
	literal        func(*lexer) bool // reads what quotes cannot describe; false leaves the byte to them
	begin          func(*lexer)      // runs before the first token

	// For the finder.
	find           func(*scanner)
	infixWords     string // words that join a line to the one before or after it
	valueArguments bool   // type arguments may hold operators
}

var (
	plainQuotes  = []quote{{open: `"`, close: `"`}, {open: `'`, close: `'`}}
	scriptQuotes = []quote{{open: `"`, close: `"`}, {open: `'`, close: `'`}, {open: "`", close: "`", hole: "${", multiline: true}}
)

const scriptInfix = "as satisfies instanceof in extends keyof"

var languages = []language{
	{
		name: "Go", class: Code, files: ".go",
		comment: "//", blockComments: true,
		quotes: []quote{{open: `"`, close: `"`}, {open: `'`, close: `'`}, {open: "`", close: "`", raw: true, multiline: true}},
		find:   findGo,
	},
	{
		name: "Python", class: Code, files: ".py .pyi .pyw .bzl sconstruct sconscript", interpreters: "python pypy uv",
		comment: "#", quotes: pythonQuotes, literal: pythonLiteral,
		find: findPython,
	},
	{
		name: "TypeScript", class: Code, files: ".ts .mts .cts", interpreters: "deno ts-node tsx",
		comment: "//", blockComments: true, quotes: scriptQuotes, wordBytes: "$#", literal: scriptLiteral,
		find: findScript, infixWords: scriptInfix,
	},
	{
		name: "TSX", class: Code, files: ".tsx",
		comment: "//", blockComments: true, quotes: scriptQuotes, wordBytes: "$#", special: "<", literal: scriptLiteral,
		find: findScript, infixWords: scriptInfix,
	},
	{
		name: "JavaScript", class: Code, files: ".js .jsx .mjs .cjs", interpreters: "node nodejs bun",
		comment: "//", blockComments: true, quotes: scriptQuotes, wordBytes: "$#", special: "<", literal: scriptLiteral,
		find: findScript, infixWords: scriptInfix,
	},
}

// Languages names the languages and formats that have outlines.
func Languages() []string {
	names := make([]string, len(languages))
	for i := range languages {
		names[i] = languages[i].name
	}
	return names
}

// baseName returns the last element of a Unix or Windows path in lower case, and its extension.
func baseName(name string) (base, ext string) {
	base = strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
	return base, path.Ext(base)
}

func languageOf(name string, head []byte) *language {
	base, ext := baseName(name)
	for i := range languages {
		if lang := &languages[i]; has(lang.files, ext) || has(lang.files, base) {
			return lang
		}
	}
	program := interpreter(head)
	for i := range languages {
		if lang := &languages[i]; has(lang.interpreters, program) {
			return lang
		}
	}
	return nil
}

// interpreter returns the program that a "#!" line names, without folder or version.
func interpreter(head []byte) string {
	line, ok := bytes.CutPrefix(head[:min(len(head), 200)], []byte("#!"))
	if !ok {
		return ""
	}
	line, _, _ = bytes.Cut(line, []byte("\n"))
	for word := range strings.FieldsSeq(string(line)) {
		if word = path.Base(word); word != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return strings.TrimRight(word, "0123456789.")
		}
	}
	return ""
}
