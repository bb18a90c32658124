package view

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/policy"
)

const storePath = "/src/app/lease/store.go"

// stepLines is the distance between the functions of goSource.
const stepLines = 20

// goSource has n functions. Function i, counted from 0, is named by stepName and lies at stepSpan.
func goSource(n int) string {
	var src strings.Builder
	src.WriteString("package lease\n\nimport (\n\t\"errors\"\n\t\"fmt\"\n)\n\n")
	for i := range n {
		fmt.Fprintf(&src, "// %s moves the store on.\nfunc %[1]s(s *Store, count int) error {\n", stepName(i))
		for k := range 5 {
			fmt.Fprintf(&src, "\tif s.slots[%d] > count+%d {\n\t\treturn fmt.Errorf(\"slot %%d of mark%s is over\", %[1]d)\n\t}\n", k, i, letters(i))
		}
		src.WriteString("\treturn errors.Join(s.flush())\n}\n\n")
	}
	return src.String()
}

func letters(i int) string {
	return string([]rune{'Q', rune('a' + i/676%26), rune('a' + i/26%26), rune('a' + i%26), 'x'})
}

func stepName(i int) string { return "step" + letters(i) }

func stepSpan(i int) excerpt.Span {
	return excerpt.Span{First: 9 + i*stepLines, Last: 26 + i*stepLines}
}

func talk() *testbed.Conversation { return &testbed.Conversation{Cwd: "/src/app"} }

func request(path, source string, c *testbed.Conversation) Request {
	var records []transcript.Record
	for line := range strings.Lines(c.String()) {
		if r, ok := transcript.Parse([]byte(line)); ok {
			records = append(records, r)
		}
	}
	return Request{Path: path, Project: "/src/app", Source: []byte(source), History: history(records), Policy: policy.Default().Read, Host: settings.DefaultProfile()}
}

func history(records []transcript.Record) func() []conversation.Step {
	return func() []conversation.Step { return transcript.History(records) }
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

var (
	quotedLine = regexp.MustCompile(`^(\d+)(?:-(\d+))?\t(.*?)(\[… \d+ chars\])?$`)
	gapLine    = regexp.MustCompile(`^\[… (\d+)(?:-(\d+))?\]$`)
)

// checkedView makes a view and checks what holds of every one: it is within its limits, each line
// is the file's own or a mark, Shown is true, and no code goes missing without a range.
func checkedView(t failer, req Request) Result {
	t.Helper()
	req.Force = true
	r := View(context.Background(), req, Decide(req))
	d := readDocument(req.Path, req.Source)
	budget := viewBudget(d.size(), req.Policy)
	if r.Model {
		budget += budget * pickPercent / 100
	}
	if len(r.Text) > req.Host.NoteChars || r.Chars > budget || r.Chars != len(r.String()) {
		t.Fatalf("text of %d and view of %d for a file of %d", len(r.Text), r.Chars, d.size())
	}
	lines := strings.Split(d.text, "\n")
	var whole, accounted []excerpt.Span
	for line := range strings.SplitSeq(strings.TrimSuffix(r.String(), "\n"), "\n") {
		if m := gapLine.FindStringSubmatch(line); m != nil {
			accounted = append(accounted, spanOf(m))
		} else if m := quotedLine.FindStringSubmatch(line); m != nil {
			s := spanOf(m)
			want := string([]rune(strings.TrimSuffix(lines[s.First-1], "\r")))
			if m[3]+m[4] == want {
				whole = append(whole, excerpt.Span{First: s.First, Last: s.First})
			} else if bare := m[2] != "" && m[4] == ""; bare && !strings.Contains(want, m[3]) || !bare && (m[4] == "" || !strings.HasPrefix(want, m[3])) {
				t.Fatalf("line %d is %q, shown as %q", s.First, want, line)
			}
			accounted = append(accounted, s)
		} else if !strings.HasPrefix(line, excerpt.Header) {
			t.Fatalf("stray line %q", line)
		}
	}
	for _, s := range r.Shown {
		if !excerpt.Covers(whole, s) {
			t.Fatalf("lines %v are said to be shown", s)
		}
	}
	for _, s := range excerpt.Gaps(accounted, d.whole()) {
		for n := s.First; n <= s.Last; n++ {
			if !d.blank(n) && !d.comment(n) && !strings.HasPrefix(trimIndent(d.line(n)), "@") {
				t.Fatalf("line %d is missing without a mark", n)
			}
		}
	}
	return r
}

func spanOf(match []string) excerpt.Span {
	first, _ := strconv.Atoi(match[1])
	last, _ := strconv.Atoi(match[2])
	return excerpt.Span{First: first, Last: max(first, last)}
}

// A pickerFunc stands in for a model.
type pickerFunc func(excerpt.Question) ([]excerpt.Span, error)

func (f pickerFunc) Pick(_ context.Context, q excerpt.Question) ([]excerpt.Span, error) { return f(q) }

// picking chooses the offered lines that hold text.
func picking(text string) pickerFunc {
	return func(q excerpt.Question) (picks []excerpt.Span, _ error) {
		for _, group := range q.Candidates {
			if strings.Contains(group[0].Text, text) {
				picks = append(picks, excerpt.Span{First: group[0].Number, Last: group[0].Number})
			}
		}
		return picks, nil
	}
}
