package view

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// commandSource is a long struct and many short methods, of which every twelfth uses an alias.
func commandSource() string {
	var src strings.Builder
	src.WriteString("package cli\n\nimport \"os\"\n\n\n// Command is one command.\ntype Command struct {\n")
	for i := range 100 {
		fmt.Fprintf(&src, "\t// field%s is one of the things that a command holds.\n\tfield%[1]s string\n", letters(i))
	}
	src.WriteString("}\n\n")
	for i := range 180 {
		name, body := "Set"+letters(i), strings.Repeat("\tc.record(os.Args, \"the value of a setting was changed\")\n", 4)
		if i%12 == 0 {
			body += "\tc.useAlias(value)\n"
		}
		if i == 100 {
			name = "Find"
		}
		fmt.Fprintf(&src, "func (c *Command) %s(value string, options ...Option) {\n%s}\n\n", name, body)
	}
	return src.String()
}

// linesWith lists the lines of source that hold text.
func linesWith(source, text string) (lines []excerpt.Span) {
	for i, line := range splitLines(source) {
		if strings.Contains(line, text) {
			lines = append(lines, excerpt.Span{First: i + 1, Last: i + 1})
		}
	}
	return lines
}

func TestHitsNamesAndTheWholeOutlineAreShown(t *testing.T) {
	const path = "/src/app/command.go"
	source := commandSource()
	hits, numbered := linesWith(source, "Alias"), ""
	for _, hit := range hits {
		numbered += fmt.Sprintf("command.go:%d:\tc.useAlias(value)\n", hit.First)
	}
	find := linesWith(source, ") Find(")[0].First
	ask := func() *testbed.Conversation { return talk().Prompt("Add a Hidden field on Command") }
	for name, c := range map[string]*testbed.Conversation{
		"numbered":      ask().Bash("grep -rn Alias .", numbered),
		"list of files": ask().Call("Grep", testbed.Args{"pattern": "Al[i]as"}, "Found 1 file\ncommand.go", nil),
		"no numbers":    ask().Bash(`grep -ri -A 1 'nothing\|usealias(' .`, "./command.go:\tc.useAlias(value)"),
		"then a glob":   ask().Bash("grep -rn Alias .", numbered).Call("Glob", testbed.Args{"pattern": "**/*.go"}, "command.go", nil),
		"then a miss":   ask().Bash("grep -rn Alias .", numbered).Bash("grep -rn Hidden .", "main.go:3:Hidden"),
	} {
		req := request(path, source, c.Say("Let me see how Find uses them."))
		r := checkedView(t, req)
		if want := append([]excerpt.Span{{First: 7, Last: 208}, {First: find, Last: find + 5}}, hits...); !r.shows(want) || Decide(req).Head == 0 {
			t.Errorf("%s: shown = %v, want %v", name, r.Shown, want)
		}
		for i := range 180 {
			if i != 100 && !strings.Contains(r.String(), "Set"+letters(i)) {
				t.Fatalf("%s: method %d is not listed:\n%s", name, i, r)
			}
		}
	}
}

func TestViewThatCannotHoldWhatIsWantedIsNotMade(t *testing.T) {
	long := goSource(15) + "func migrate() {\n" + strings.Repeat("\tstep(queue, worker, 12345)\n", 400) + "}\n"
	for name, req := range map[string]Request{
		"hits": request(storePath, goSource(60), talk().Call("Grep", testbed.Args{"pattern": "slot"}, "lease/store.go", nil)),
		"name": request(storePath, long, talk().Prompt("migrate is slow")),
	} {
		if plan := Decide(req); plan.Reason != TooMuch {
			t.Errorf("%s: %+v", name, plan)
		}
	}
}

func TestOutlineComesBeforeGuesses(t *testing.T) {
	r := checkedView(t, request(storePath, goSource(400), talk().Prompt("tidy store.go")))
	for i := range 400 {
		if !strings.Contains(r.String(), stepName(i)) {
			t.Fatalf("function %d is not listed:\n%s", i, r)
		}
	}
	if strings.Contains(r.Text, " chars]") {
		t.Errorf("a signature is cut:\n%s", r)
	}
}

func TestMarkIsShorterThanWhatItHides(t *testing.T) {
	source := strings.ReplaceAll(goSource(150), "errors.Join(s.flush())", "done()")
	r := checkedView(t, request(storePath, source, talk().Call("Grep", testbed.Args{"pattern": "done"}, "store.go", nil)))
	if !strings.Contains(r.String(), "\n1185\t\treturn done()\n1186\t}\n") {
		t.Errorf("view:\n%s", r)
	}
}

func TestMembersAreInTheOutline(t *testing.T) {
	java, yaml := "class Pool {\n", ""
	for i := range 120 {
		java += fmt.Sprintf("  private final Map<String, Worker> field%s = new HashMap<>();\n\n  @Override\n  public void run%[1]s() {\n%s  }\n\n",
			letters(i), strings.Repeat("    dispatch(queue, worker);\n", 8))
		if i < 70 {
			yaml += fmt.Sprintf("---\napiVersion: v1\nkind: Job\nmetadata:\n  name: job-%s\nspec:\n%s", letters(i), strings.Repeat("  image: registry.example.com/a:1\n", 12))
		}
	}
	for _, tc := range []struct {
		path, source, prefix string
		count                int
	}{{"/Pool.java", java + "}\n", "field", 120}, {"/Pool.java", java + "}\n", "run", 120}, {"/jobs.yaml", yaml, "name: job-", 70}} {
		r := checkedView(t, request(tc.path, tc.source, talk()))
		for i := range tc.count {
			if !strings.Contains(r.String(), tc.prefix+letters(i)) {
				t.Fatalf("%s%s is not listed:\n%s", tc.prefix, letters(i), r)
			}
		}
	}
	r := checkedView(t, request("/jobs.yaml", yaml, talk().Prompt("raise the limit of job-"+letters(50))))
	if want := (excerpt.Span{First: 50*18 + 2, Last: 51 * 18}); !excerpt.Covers(r.Shown, want) {
		t.Errorf("shown = %v, want %v", r.Shown, want)
	}
}

// longFunctions has 30 of 120 lines, a line apart, from line 7.
func longFunctions() string {
	source := "package lease\n\n\n\n\n\n"
	for i := range 30 {
		source += "func " + stepName(i) + "() {\n" + strings.Repeat("\tqueue.advance(worker, deadline, mark"+letters(i)+")\n", 118) + "}\n\n"
	}
	return source
}

func TestDeclarationArrivesInOnePiece(t *testing.T) {
	r := checkedView(t, request(storePath, longFunctions(), talk().Prompt("see store.go:1220, store.go:1330, store.go:250, store.go:365, store.go:2430 and store.go:2540")))
	if !r.Replace {
		t.Fatalf("the view has no slice:\n%s", r)
	}
	for i := range 30 {
		decl := excerpt.Span{First: 7 + 121*i, Last: 126 + 121*i}
		runs := slices.DeleteFunc(slices.Clone(r.Shown), func(s excerpt.Span) bool { return overlap(s, decl) == 0 })
		if inSlice := overlap(decl, r.Slice); len(runs) > 1 || inSlice > 0 && inSlice < decl.Len() {
			t.Errorf("lines %v arrive as %v, with %v in the Read result", decl, runs, r.Slice)
		}
	}
}

func TestCommentWithNoStarsComesWithItsDeclaration(t *testing.T) {
	source := "class Pool {\n"
	for i := range 200 {
		source += "  /**\n" + strings.Repeat("   More about what it does.\n", 6) + "   */\n  void run" + letters(i) + "() {\n    a();\n    b();\n    c();\n  }\n\n"
	}
	d := readDocument("/Pool.java", []byte(source+"}\n"))
	if d.parse(0); d.tops[101] != 1402 {
		t.Errorf("the comment of the method at line %d starts at %d", d.decls[101].Line, d.tops[101])
	}
}

func TestPicksOnlyAdd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	picker := pickerFunc(func(q excerpt.Question) (picks []excerpt.Span, _ error) {
		for range q.MaxSpans {
			n := q.Candidates[random.IntN(len(q.Candidates))][0].Number
			picks = append(picks, excerpt.Span{First: n, Last: n + random.IntN(100)})
		}
		return picks, nil
	})
	for range 20 {
		functions := 30 + random.IntN(150)
		req := request(storePath, goSource(functions), talk().Prompt(fmt.Sprintf("store.go:%d is slow", random.IntN(functions*stepLines))))
		rules := checkedView(t, req)
		req.Picker = picker
		if r := checkedView(t, req); !r.shows(rules.Shown) || !r.Model {
			t.Errorf("%d functions: shown = %v with picks and %v without", functions, r.Shown, rules.Shown)
		}
	}
}

func TestWhatAModelIsAsked(t *testing.T) {
	var asked []excerpt.Question
	ask := func(prompt string) {
		req := request(storePath, longFunctions(), talk().Prompt(prompt).Say("Shall I?").Prompt("yes"))
		req.Picker = pickerFunc(func(q excerpt.Question) ([]excerpt.Span, error) { asked = append(asked, q); return nil, nil })
		checkedView(t, req)
	}
	if ask("fix " + stepName(7)); len(asked) > 0 {
		t.Fatal("a model was asked though the request names its function")
	}
	prompt := strings.Repeat("Make it quicker. ", 100) + "Keep the order."
	if ask(prompt); len(asked) != 1 || !strings.Contains(asked[0].Task, prompt) {
		t.Fatalf("the request is not whole in %+v", asked)
	}
	for _, lines := range asked[0].Candidates {
		if len(lines) != 2 || !strings.HasPrefix(lines[0].Text, "func step") || !strings.HasPrefix(lines[1].Text, "queue.advance") {
			t.Fatalf("a part is offered as %v", lines)
		}
	}
}

func TestRequestInAnotherLanguage(t *testing.T) {
	for prompt, want := range map[string]Reason{
		"请审查 store.go": Unread,
		"Проверь этот файл на ошибки":             Unread,
		"Revisa el archivo store.go por favor":    Unread,
		"Bitte erkläre mir, was hier passiert":    Unread,
		"请修改" + stepName(41) + "函数":               "",
		"Corrige el error de store.go:835":        "",
		"¿Por que falla mark" + letters(41) + "?": "",
		"fix flaky lease renewal":                 "",
		"change the label to Größe":               "",
	} {
		if got := Decide(request(storePath, goSource(60), talk().Prompt(prompt))).Reason; got != want {
			t.Errorf("%s: reason %q, want %q", prompt, got, want)
		}
	}
}
