package draft

import (
	"strings"
	"testing"
)

const addPy = "def add(a, b):\n    return a + b\n"

// ticks lets a test write fences inside raw strings.
func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

func TestGuardsReject(t *testing.T) {
	for name, test := range map[string]struct{ file, reply, why string }{
		"empty":               {"a.py", " \n", "too short"},
		"tiny":                {"a.py", "´´´\nx = 1\n´´´", "too short"},
		"only comments":       {"a.py", "´´´py\n# The function adds two numbers\n´´´", "too short"},
		"chat":                {"a.py", "Sure! The function is:\n" + addPy, "conversation"},
		"chat in a fence":     {"a.py", "´´´\nHere is the file\n" + addPy + "´´´", "conversation"},
		"a refusal":           {"a.rb", "I'm sorry, but that is not something I can do", "conversation"},
		"an explanation":      {"a.rb", "The function below adds its two arguments.\ndef add(a, b) = a + b", "conversation"},
		"a farewell":          {"a.py", addPy + "\nLet me know if you need more", "conversation"},
		"a closing remark":    {"a.rb", "def add(a, b) = a + b\n\nThis method adds two numbers.", "conversation"},
		"chat for a document": {"a.md", "Certainly, here it is.\n\n# Title\n\nText.", "conversation"},
		"open fence":          {"a.py", "´´´python\n" + addPy, "never closed"},
		"second fence open":   {"a.py", "´´´python\n" + addPy + "´´´\nand\n´´´python\nadd(1,", "never closed"},
		"open inner fence":    {"a.md", "# Title\n\n´´´sh\nmake install\n", "never closed"},
		"open thought":        {"a.py", "<think>maybe\n´´´py\n" + addPy + "´´´", "<think>"},
		"split in two":        {"a.py", "´´´py\n" + addPy + "´´´\nand\n´´´py\ndef sub(a, b): return a-b\n´´´", "several blocks"},
		"binary":              {"a.py", addPy + "\x00", "not text"},
	} {
		if r := read(test.file, "", Reply{Text: ticks(test.reply)}); r.rejection == nil || !strings.Contains(r.rejection.Detail, test.why) {
			t.Errorf("%s: got %+v, want a rejection with %q", name, r, test.why)
		}
	}
	if r := read("a.py", "", Reply{Text: addPy, Cut: true}); r.rejection == nil {
		t.Errorf("a reply that was cut off gave %+v", r)
	}
}

func TestElidedCodeIsRejected(t *testing.T) {
	for _, line := range []string{
		"// ...", "// ... rest of code", "// ... rest of the file remains the same ...", "/* ... existing code ... */", "// …",
		"// Rest of the implementation", "// (rest of the code unchanged)", "// existing methods remain the same", "// other functions...",
		"// your code here", "// TODO: add implementation here", "// Implementation goes here", "// error handling omitted for brevity",
		"call(); // ... and so on", "... rest of the code", "// same as before", "...", "// TODO: implement", "{/* ... other props */}", "// ... (keep the helpers as they are)",
	} {
		code := "function add(a, b) {\n  " + line + "\n}\n"
		if r := read("a.js", "", Reply{Text: code}); r.rejection == nil || !strings.Contains(r.rejection.Detail, "leaves code out") {
			t.Errorf("%s: got %+v", line, r)
		}
		if r := read("a.js", code, Reply{Text: code + "add(1, 2);\n"}); r.rejection != nil {
			t.Errorf("%s was in the file before, and gave %+v", line, r.rejection)
		}
	}
	for file, code := range map[string]string{"a.py": addPy + "# ... rest of code\n", "a.html": "<body>\n<!-- ... existing code ... -->\n</body>\n"} {
		if r := read(file, "", Reply{Text: code}); r.rejection == nil {
			t.Errorf("%s: got %+v", file, r)
		}
	}
}

func TestGuardsLetRealFilesThrough(t *testing.T) {
	const document = "# Title\n\nRun this:\n\n´´´sh\nmake\n´´´\n\nIt prints:\n\n´´´\ndone\n´´´\n"
	const docstring = "HELP = \"\"\"\n´´´\nadd(1, 2)\n´´´\n\"\"\"\n"
	for name, test := range map[string]struct{ file, reply, want string }{
		"bare":                  {"a.py", addPy, addPy},
		"talk around a fence":   {"a.py", "Sure! Here:\n´´´python\n" + addPy + "´´´\nAnything else?", addPy},
		"an apostrophe":         {"a.rb", "Here's the file:\n´´´ruby\nputs 1 + 2 + 3 + 4\n´´´", "puts 1 + 2 + 3 + 4\n"},
		"CRLF and tildes":       {"a.py", strings.ReplaceAll("~~~\n"+addPy+"~~~", "\n", "\r\n"), addPy},
		"after a thought":       {"a.py", "<think>´´´py\nno</think>\n´´´py\n" + addPy + "´´´", addPy},
		"an indented fence":     {"a.py", "The file:\n  ´´´py\n  def add(a, b):\n      return a + b\n  ´´´", addPy},
		"a longer shell block":  {"a.py", "´´´sh\npython -m pip install --upgrade pip setuptools wheel\n´´´\n´´´py\n" + addPy + "´´´", addPy},
		"a longer example":      {"a.py", "´´´py\n" + addPy + "´´´\nUse:\n´´´py\nprint(add(1, 2))\nprint(add(3, 4))\nprint(add(5, 6))\n´´´", addPy},
		"fences in a string":    {"a.py", "´´´python\n" + docstring + "´´´", docstring},
		"bare, fences inside":   {"a.py", docstring, docstring},
		"a bare document":       {"a.md", document, document},
		"a wrapped document":    {"a.md", "´´´markdown\n" + document + "´´´", document},
		"a longer fence":        {"a.md", "Here is the file:\n´´´´md\n" + document + "´´´´\nEnjoy.", document},
		"a document that asks":  {"faq.md", "# Why?\n\nBecause it is fast.\n", ""},
		"dots in Python":        {"a.pyi", "def add(a: int) -> int:\n    ...\n", ""},
		"a protocol":            {"a.py", "class Adder(Protocol):\n    def add(self):\n        ...\n", ""},
		"dots in a string":      {"a.js", "const hint = '// ... rest of code';\nconst { a, ...rest } = hint;\n", ""},
		"dots in a long string": {"a.py", "PROMPT = '''\n# ... rest of code\n'''\n", ""},
		"an honest comment":     {"a.js", "// the rest of the line is ignored\n// Other callers wait here for the lock\nlet a = 1;\n", ""},
		"a Ruby predicate":      {"a.rb", "def blank?(text) = text.strip.empty?\n", ""},
		"a field named so":      {"a.yaml", "question: What is it?\nanswer: This.\n", ""},
	} {
		want := ticks(test.want)
		if want == "" {
			want = test.reply
		}
		if r := read(test.file, "", Reply{Text: ticks(test.reply)}); r.code != want {
			t.Errorf("%s: got %q, %q, %+v", name, r.code, r.question, r.rejection)
		}
	}
}

func TestQuestions(t *testing.T) {
	for reply, want := range map[string]string{
		"QUESTION: Round half up, or to even?":                     "Round half up, or to even?",
		"**Question:** round up or down":                           "round up or down",
		"´´´python\n# QUESTION: Which encoding?\n´´´":              "Which encoding?",
		"QUESTION: Like this?\n´´´py\n" + addPy + "´´´":            "Like this?",
		"Should an empty list raise, or give 0?":                   "Should an empty list raise, or give 0?",
		"The spec names no unit. Seconds or minutes?\n- s\n- min":  "The spec names no unit. Seconds or minutes?\n- s\n- min",
		"I need to know more. Which format? Then I will write it.": "I need to know more. Which format? Then I will write it.",
	} {
		if r := read("a.py", "", Reply{Text: ticks(reply)}); r.question != want {
			t.Errorf("%q gives %+v, %+v", reply, r, r.rejection)
		}
	}
}

func TestRedactionMarksNeverReachTheFile(t *testing.T) {
	reply := Reply{Text: "TOKEN = \"[redacted]\"\n"}
	for name, test := range map[string]struct {
		original, spec string
		written        bool
	}{
		"a new mark":                {spec: "Define TOKEN."},
		"one that was in the file":  {original: "MASK = \"[redacted]\"\n", written: true},
		"one that the spec names":   {spec: "Set TOKEN to [redacted].", written: true},
		"named, but beside a token": {spec: "Mask as [redacted]. Use ghp_" + strings.Repeat("aB3dE6", 6)},
	} {
		j := &Job{name: "a.py", task: Task{Spec: test.spec}, target: snapshot{text: test.original}}
		if r := j.read(reply, j.prompt(nil)); (r.code != "") != test.written {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestNumberedMarksNeverReachTheFile(t *testing.T) {
	for code, written := range map[string]bool{`TOKEN = "[redacted 2]"`: false, `TOKEN = "[REDACTED 12]"`: false, "TOKEN = rows[redacted_at]": true} {
		j := &Job{name: "a.py", task: Task{Spec: "Define TOKEN."}}
		if r := j.read(Reply{Text: code + "\n"}, j.prompt(nil)); (r.code != "") != written {
			t.Errorf("%s: got %+v", code, r)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{addPy, "´´´py\n" + addPy + "´´´", "<think></think>~~~\n~~~", "QUESTION: a?", "~~~\nQUESTION: \u00a0\n~~~", "´´´md\n´´´sh\n´´´\n´´´"} {
		f.Add(ticks(seed))
	}
	f.Fuzz(func(t *testing.T, reply string) {
		for _, name := range []string{"a.py", "a.md", "a"} {
			r, kinds := read(name, "", Reply{Text: reply}), 0
			for _, set := range []bool{r.code != "", r.question != "", r.rejection != nil} {
				if set {
					kinds++
				}
			}
			if kinds != 1 {
				t.Errorf("%s: %+v", name, r)
			}
		}
	})
}
