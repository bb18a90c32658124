package outline

import (
	"bytes"
	"path"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A language is one row of the table. Lists are separated by spaces.
type language struct {
	name         string
	class        Class
	files        string // extensions with their dot, and whole base names, in lower case
	interpreters string // as named on a "#!" line, without a version
	inMarkup     bool   // its code is what lies in script tags

	// For the lexer, which runs only for a row that has quotes.
	comment        string // starts a comment that runs to the end of the line
	blockComments  bool
	nestedComments bool
	quotes         []quote           // longest opener first
	wordBytes      string            // bytes that names may hold besides letters, digits and "_"
	special        string            // further bytes at which literal is called
	literal        func(*lexer) bool // reads what quotes cannot describe; false leaves the byte to them
	begin          func(*lexer)      // runs before the first token

	afterWord func(*lexer) // runs after each word

	// For the finder.
	keywords   []keyword
	modifiers  string // words that may precede a declaration's keyword
	public     string // a declaration is public only with one of these modifiers
	private    string // or, where there are none, unless it has one of these
	find       func(*scanner)
	infixWords string // words that join a line to the one before or after it
	isC        bool   // type arguments may hold operators, and directives may hold comments and be continued

	// For Fields.
	isField func(s *scanner, i int) bool // is token i, directly in a type's body, the name of a field?
	self    string                       // what methods assign fields through
	bare    bool                         // a type's body has no brackets
}

// codeOf is src, with spaces in place of any markup.
func (lang *language) codeOf(src []byte) string {
	if lang.inMarkup {
		src = scriptsOnly(src)
	}
	return string(src)
}

// A keyword opens a declaration of a kind.
type keyword struct{ word, kind string }

// kindOf returns the kind of declaration that word opens, or "".
func (lang *language) kindOf(word string) string {
	for _, k := range lang.keywords {
		if k.word == word {
			return k.kind
		}
	}
	return ""
}

var (
	cKeywords = []keyword{
		{"struct", KindStruct}, {"union", KindStruct}, {"enum", KindEnum}, {"class", KindClass}, {"namespace", KindModule},
	}
	plainQuotes  = []quote{{open: `"`, close: `"`}, {open: `'`, close: `'`}}
	scriptQuotes = []quote{{open: `"`, close: `"`}, {open: `'`, close: `'`}, {open: "`", close: "`", hole: "${", multiline: true}}
)

const (
	scriptInfix = "as satisfies instanceof in extends keyof"
	cModifiers  = "typedef using static const"
)

var languages = []language{
	{
		name: "Go", class: Code, files: ".go",
		comment: "//", blockComments: true,
		quotes: []quote{{open: `"`, close: `"`}, {open: `'`, close: `'`}, {open: "`", close: "`", raw: true, multiline: true}},
		find:   findGo, isField: isGoField,
	},
	{
		name: "Python", class: Code, files: ".py .pyi .pyw .bzl sconstruct sconscript", interpreters: "python pypy uv",
		comment: "#", quotes: pythonQuotes, literal: pythonLiteral,
		find: findPython, isField: isPythonField, self: "self", bare: true,
	},
	{
		name: "TypeScript", class: Code, files: ".ts .mts .cts", interpreters: "deno ts-node tsx",
		comment: "//", blockComments: true, quotes: scriptQuotes, wordBytes: "$#", literal: scriptLiteral,
		find: findScript, isField: isScriptField, self: "this", infixWords: scriptInfix,
	},
	{
		name: "TSX", class: Code, files: ".tsx",
		comment: "//", blockComments: true, quotes: scriptQuotes, wordBytes: "$#", special: "<", literal: scriptLiteral,
		find: findScript, isField: isScriptField, self: "this", infixWords: scriptInfix,
	},
	{
		name: "JavaScript", class: Code, files: ".js .jsx .mjs .cjs", interpreters: "node nodejs bun",
		comment: "//", blockComments: true, quotes: scriptQuotes, wordBytes: "$#", special: "<", literal: scriptLiteral,
		find: findScript, isField: isScriptField, self: "this", infixWords: scriptInfix,
	},
	{
		name: "Vue", class: Code, files: ".vue", inMarkup: true,
		comment: "//", blockComments: true, quotes: scriptQuotes, wordBytes: "$#", literal: scriptLiteral,
		find: findScript, isField: isScriptField, self: "this", infixWords: scriptInfix,
	},
	{
		name: "Svelte", class: Code, files: ".svelte", inMarkup: true,
		comment: "//", blockComments: true, quotes: scriptQuotes, wordBytes: "$#", literal: scriptLiteral,
		find: findScript, isField: isScriptField, self: "this", infixWords: scriptInfix,
	},
	{
		name: "Rust", class: Code, files: ".rs",
		comment: "//", blockComments: true, nestedComments: true, special: "'#", literal: rustLiteral,
		quotes: []quote{{open: `"`, close: `"`, multiline: true}},
		find:   findRust, isField: isRustField, public: "pub", modifiers: "pub async unsafe safe const default extern auto",
		keywords: []keyword{
			{"fn", KindFunction}, {"struct", KindStruct}, {"union", KindStruct}, {"enum", KindEnum}, {"trait", KindInterface},
			{"type", KindType}, {"impl", KindImpl}, {"mod", KindModule}, {"macro_rules", KindMacro},
			{"const", KindVariable}, {"static", KindVariable},
		},
	},
	{
		name: "Java", class: Code, files: ".java",
		comment: "//", blockComments: true, wordBytes: "$",
		quotes: []quote{{open: `"""`, close: `"""`, multiline: true}, {open: `"`, close: `"`}, {open: `'`, close: `'`}},
		find:   findJava, isField: isTypedField, private: "private", modifiers: "final abstract static",
		keywords: []keyword{{"class", KindClass}, {"record", KindClass}, {"interface", KindInterface}, {"enum", KindEnum}},
	},
	{
		name: "Kotlin", class: Code, files: ".kt .kts",
		comment: "//", blockComments: true, nestedComments: true, special: "`", literal: kotlinLiteral,
		quotes: []quote{
			{open: `"""`, close: `"""`, hole: "${", raw: true, multiline: true}, {open: `"`, close: `"`, hole: "${"}, {open: `'`, close: `'`},
		},
		find: findKotlin, isField: isKeywordField, private: "private", infixWords: "as in is else catch finally where by to and or",
		modifiers: "public private protected internal open abstract final override sealed data enum annotation inner value " +
			"inline suspend operator infix tailrec external expect actual const lateinit companion fun",
		keywords: []keyword{
			{"fun", KindFunction}, {"constructor", KindMethod}, {"init", KindMethod}, {"class", KindClass}, {"object", KindClass},
			{"interface", KindInterface}, {"typealias", KindType}, {"val", KindVariable}, {"var", KindVariable},
		},
	},
	{
		name: "C", class: Code, files: ".c .h",
		comment: "//", blockComments: true, quotes: plainQuotes, wordBytes: "$", special: "#", literal: cLiteral,
		find: findC, isField: isTypedField, keywords: cKeywords, modifiers: cModifiers, isC: true,
	},
	{
		name: "C++", class: Code, files: ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ipp .tpp .tcc .inl .cppm .ixx .cu .cuh .ino",
		comment: "//", blockComments: true, quotes: plainQuotes, wordBytes: "$", special: "#", literal: cLiteral,
		find: findC, isField: isTypedField, keywords: cKeywords, modifiers: cModifiers, isC: true,
	},
	{
		name: "C#", class: Code, files: ".cs .csx",
		comment: "//", blockComments: true, quotes: plainQuotes, special: "#$@", literal: csharpLiteral,
		find: findCSharp, isField: isTypedField, public: "public protected internal",
		modifiers: "public private protected internal static virtual override abstract sealed async unsafe extern " +
			"partial readonly new ref delegate",
		keywords: []keyword{
			{"class", KindClass}, {"record", KindClass}, {"struct", KindStruct}, {"interface", KindInterface},
			{"enum", KindEnum}, {"namespace", KindModule},
		},
	},
	{
		name: "Swift", class: Code, files: ".swift", interpreters: "swift",
		comment: "//", blockComments: true, nestedComments: true, wordBytes: "$", special: "#`", literal: swiftLiteral,
		quotes: []quote{{open: `"""`, close: `"""`, hole: `\(`, multiline: true}, {open: `"`, close: `"`, hole: `\(`}},
		find:   findSwift, isField: isKeywordField, private: "private fileprivate", infixWords: "as is where",
		modifiers: "public private fileprivate internal package open final static class override required convenience " +
			"mutating nonmutating indirect dynamic optional lazy weak unowned nonisolated isolated distributed " +
			"prefix postfix infix consuming borrowing __consuming",
		keywords: []keyword{
			{"func", KindFunction}, {"init", KindMethod}, {"deinit", KindMethod}, {"subscript", KindMethod},
			{"class", KindClass}, {"actor", KindClass}, {"struct", KindStruct}, {"enum", KindEnum}, {"protocol", KindInterface},
			{"extension", KindImpl}, {"typealias", KindType}, {"associatedtype", KindType}, {"var", KindVariable}, {"let", KindVariable},
		},
	},
	{
		name: "Ruby", class: Code, interpreters: "ruby jruby",
		files:   ".rb .rake .gemspec .ru .rbi .podspec gemfile rakefile guardfile vagrantfile podfile fastfile brewfile",
		comment: "#", wordBytes: "@", special: "/%<?!:$=", literal: rubyLiteral, begin: rubyData,
		quotes: []quote{
			{open: `"`, close: `"`, hole: "#{", multiline: true}, {open: `'`, close: `'`, multiline: true},
			{open: "`", close: "`", hole: "#{", multiline: true},
		},
		find: findRuby, isField: isRubyField, self: "@", bare: true, infixWords: "and or",
	},
	{
		name: "PHP", class: Code, files: ".php .phtml", interpreters: "php",
		blockComments: true, wordBytes: "$", special: "#<?", literal: phpLiteral, begin: phpMarkup,
		quotes: []quote{
			{open: `"`, close: `"`, hole: "{$", multiline: true}, {open: `'`, close: `'`, multiline: true},
			{open: "`", close: "`", multiline: true},
		},
		find: findPHP, isField: isPHPField, private: "private", modifiers: "public private protected static abstract final readonly",
		keywords: []keyword{
			{"function", KindFunction}, {"class", KindClass}, {"interface", KindInterface}, {"trait", KindClass},
			{"enum", KindEnum}, {"namespace", KindModule},
		},
	},
	{
		name: "Shell", class: Code, interpreters: "sh bash dash ash ksh mksh zsh bats",
		files:     ".sh .bash .zsh .ksh .bats .bashrc .bash_profile .bash_aliases .zshrc .profile .envrc pkgbuild",
		wordBytes: "[]-+.:/@%,=*?!~^", special: "#\"`$<\\){}", literal: shellLiteral, afterWord: shellWord,
		quotes: []quote{{open: `'`, close: `'`, raw: true, multiline: true}},
		find:   findShell,
	},
	{
		name: "SQL", class: Code, files: ".sql .ddl .psql .pgsql .pks .pkb",
		comment: "--", blockComments: true, nestedComments: true, special: "$#\\;[", literal: sqlLiteral, begin: sqlDialect,
		quotes: []quote{
			{open: `'`, close: `'`, raw: true, doubled: true, multiline: true},
			{open: `"`, close: `"`, raw: true, doubled: true, multiline: true}, {open: "`", close: "`", raw: true},
		},
		find: findSQL, isField: isColumn,
	},
	{name: "Markdown", class: Prose, files: ".md .markdown .mdx .mdc", find: findMarkdown},
	{
		name: "JSON", class: Data, files: ".json .jsonc .json5 .geojson .webmanifest",
		comment: "//", blockComments: true, quotes: plainQuotes, find: findJSON,
	},
	{name: "YAML", class: Data, files: ".yaml .yml", find: findYAML},
	{
		name: "TOML", class: Data, files: ".toml pipfile", comment: "#", wordBytes: "-",
		quotes: []quote{
			{open: `"""`, close: `"""`, multiline: true}, {open: `'''`, close: `'''`, raw: true, multiline: true},
			{open: `"`, close: `"`}, {open: `'`, close: `'`, raw: true},
		},
		literal: tomlLiteral, find: findTOML,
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
	if ext == ".ts" && bytes.HasPrefix(head, []byte("<?xml")) { // a Qt translation
		return nil
	}
	for i := range languages {
		if lang := &languages[i]; txt.Listed(lang.files, ext) || txt.Listed(lang.files, base) {
			return lang
		}
	}
	program := interpreter(head)
	for i := range languages {
		if lang := &languages[i]; txt.Listed(lang.interpreters, program) {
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
