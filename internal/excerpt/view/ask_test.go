package view

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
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

func answer(t testing.TB, q Question) Answer {
	t.Helper()
	a, err := Ask(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func ask(t *testing.T, query string, picker excerpt.Picker) Answer {
	return answer(t, Question{Query: query, Picker: picker, Files: []File{
		{Path: "store.go", Source: []byte(goSource(600))}, {Path: "py/lease.py", Source: []byte(leasePy)},
	}})
}

func TestAskCitesTheBestPlaceFirst(t *testing.T) {
	last := stepSpan(599)
	for query, want := range map[string]string{
		stepName(599):                     fmt.Sprintf("store.go:L%d-L%d func %s(s *Store, count int) error {\n", last.First, last.Last, stepName(599)),
		"where is Pool.renew defined?":    "py/lease.py:L14-L15 def renew(self):\n",
		"Lease::renew()":                  "py/lease.py:L6-L8 def renew(self, owner):\n",
		"how are deadlines extended":      "py/lease.py:L6-L8 def renew(self, owner):\n  L7 \"\"\"Extend",
		`who raises "refused by peer"?`:   "py/lease.py:L10-L11 def release(self):\n  L11 raise",
		"GRACE_SECONDS":                   "py/lease.py:L3-L3 GRACE_SECONDS = 30\n",
		"legacy_handover":                 "py/lease.py:L16-L16 # See also",
		"find release in lease.py please": "py/lease.py:L10-L11 def release(self):\n",
		"andove":                          "py/lease.py:L16-L16",
	} {
		if a := ask(t, query, nil); !strings.HasPrefix(a.Text, want) || !a.Found || len(a.Missing) > 0 {
			t.Errorf("%s:\n%swant %s", query, a.Text, want)
		}
	}
}

func TestAFunctionOutranksVariablesThatRepeatItsWords(t *testing.T) {
	const src = "package pool\n\nvar (\n\terrCloseIdle = 1\n\terrIdleClosed = 2\n\terrCloseIdleTwice = 3\n)\n\nfunc CloseIdle() {\n\tdrain()\n}\n"
	a := answer(t, Question{Query: "where are idle ones closed?", Files: []File{{Path: "pool.go", Source: []byte(src)}}})
	if !strings.HasPrefix(a.Text, "pool.go:L9-L11 func CloseIdle() {") {
		t.Error(a.Text)
	}
}

func TestOnlyTheSearchSaysNotFound(t *testing.T) {
	for query, want := range map[string]string{
		"where is FrobnicateStore defined?": "FrobnicateStore",
		"where is the frobnicate function":  "frobnicate",
		"`Lease.revoke`":                    "Lease.revoke",
	} {
		if a := ask(t, query, picking("")); a.Text != NotFound+want+"\n" || a.Found || !a.Sure {
			t.Errorf("%s:\n%s", query, a.Text)
		}
	}
	if a := ask(t, "quantum banana", picking(stepName(2))); !strings.HasPrefix(a.Text, NotFound+"quantum banana\nstore.go:L49-L66 ") || a.Sure {
		t.Errorf("words that only a model can place:\n%s", a.Text)
	}
	if a := ask(t, "legacy_handover", picking("nothing")); !a.Found || strings.Contains(a.Text, NotFound) {
		t.Errorf("a model that picks nothing hid a match:\n%s", a.Text)
	}
	if a := ask(t, "GRACE_SECONDS and GRACE_MINUTES", nil); !slices.Equal(a.Missing, []string{"GRACE_MINUTES"}) || !a.Found {
		t.Errorf("one of two symbols:\n%s", a.Text)
	}
	if a := ask(t, "Grace_Seconds", nil); !a.Found || !strings.Contains(a.Text, "Nothing is spelt exactly Grace_Seconds") {
		t.Errorf("another case:\n%s", a.Text)
	}
}

func TestAnswerIsShort(t *testing.T) {
	a := ask(t, "s.flush", nil)
	if len(a.Text) > DefaultTokens*21/10 || !strings.Contains(a.Text, fmt.Sprintf("%d more places", 600-len(a.Citations))) {
		t.Errorf("%d characters:\n%s", len(a.Text), a.Text)
	}
}

func TestModelSeesCandidatesAndLeads(t *testing.T) {
	a := ask(t, "where is a deadline given up", pickerFunc(func(q excerpt.Question) ([]excerpt.Span, error) {
		if len(q.Candidates) > maxCandidates || !strings.Contains(q.Task, "given up") {
			t.Errorf("%d candidates for %q", len(q.Candidates), q.Task)
		}
		return picking("def release")(q)
	}))
	if !a.ByModel || !strings.HasPrefix(a.Text, "py/lease.py:L10-L11 def release(self):\n") || !strings.Contains(a.Text, "def renew") {
		t.Errorf("answer:\n%s", a.Text)
	}
}

func TestAskSkipsSecretAndBinaryFiles(t *testing.T) {
	a := answer(t, Question{Query: "API_KEY", Files: []File{
		{Path: ".env", Source: []byte("API_KEY=hunter2\n")},
		{Path: "link.txt", Source: []byte("API_KEY=hunter2\n"), Secret: true},
		{Path: "a.bin", Source: []byte("\x00API_KEY=hunter2\n")},
	}})
	want := "[spillway] Skipped (may hold secrets): .env, link.txt\n[spillway] Skipped (binary): a.bin\n[spillway] No file was searched.\n"
	if a.Text != want {
		t.Errorf("answer:\n%s", a.Text)
	}
}

func TestMatchInALongLineIsQuotedOnce(t *testing.T) {
	file := File{Path: "a.js", Source: []byte(strings.Repeat("var a=1;", 900) + "var needleHere=2;\n")}
	a := answer(t, Question{Query: "needleHere", Files: []File{file, file}})
	if len(a.Citations) != 1 || !strings.Contains(a.Text, " chars]") || !strings.Contains(a.Text, "var needleHere=2;") {
		t.Errorf("answer:\n%s", a.Text)
	}
}

func TestQuotesAreTheFilesOwnTextButAModelSeesNoToken(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	line := `SAMPLE_TOKEN = "` + token + `"`
	cut := "SAMPLE_TOKEN_2 = f(" + strings.Repeat("0, ", 40) + `"` + token + `", ` + strings.Repeat("0, ", 40) + ")"
	offered := ""
	a := answer(t, Question{
		Query: "SAMPLE_TOKEN", Files: []File{{Path: "a.py", Source: []byte(line + "\n" + cut + "\n")}},
		Picker: pickerFunc(func(q excerpt.Question) ([]excerpt.Span, error) {
			offered = fmt.Sprint(q.Candidates)
			return nil, nil
		}),
	})
	if !strings.HasPrefix(a.Text, "a.py:L1-L1 "+line+"\n") {
		t.Errorf("answer:\n%s", a.Text)
	}
	if !strings.Contains(offered, "SAMPLE_TOKEN_2") || strings.Contains(offered, "aB3dE6gH9") {
		t.Errorf("offered %s", offered)
	}
}
