package secrets

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A shape is a kind of token: a literal prefix, then at least so many token characters. The
// prefixes are the issuers' own, as collected by the gitleaks project.
type shape struct {
	prefix string
	least  int
	extra  string // characters allowed beside letters and digits
}

var shapes = []shape{
	{"AKIA", 16, ""}, {"ASIA", 16, ""}, {"AIza", 35, "_-"}, {"ya29.", 20, "_-."}, {"GOCSPX-", 20, "_-"},
	{"ghp_", 30, ""}, {"gho_", 30, ""}, {"ghu_", 30, ""}, {"ghs_", 30, "_.-"}, {"ghr_", 30, ""}, {"github_pat_", 30, "_"},
	{"glpat-", 20, "_-"}, {"glrt-", 20, "_-"}, {"glsa_", 32, "_"},
	{"sk-ant-", 20, "_-"}, {"sk-proj-", 20, "_-"}, {"sk-svcacct-", 20, "_-"}, {"sk-", 32, ""},
	{"sk_live_", 16, ""}, {"sk_test_", 16, ""}, {"rk_live_", 16, ""}, {"whsec_", 24, ""},
	{"xoxb-", 10, "-"}, {"xoxp-", 10, "-"}, {"xoxa-", 10, "-"}, {"xoxs-", 10, "-"}, {"xapp-", 20, "-"},
	{"hooks.slack.com/services/", 20, "/"},
	{"npm_", 36, ""}, {"pypi-AgE", 40, "_-"}, {"rubygems_", 48, ""}, {"hf_", 30, ""}, {"dckr_pat_", 20, "_-"},
	{"SG.", 60, "_-."}, {"shpat_", 32, ""}, {"dop_v1_", 64, ""}, {"hvs.", 24, "_-"}, {"lin_api_", 32, ""},
	{"AGE-SECRET-KEY-1", 50, ""}, {"eyJ", 40, "_-."},
}

// initials are the first letters of the shapes, by which most words are passed over.
const initials = "AGSdeghlnprswxy"

// labels are the ends of names, in lower case, whose value is a secret if it looks random.
var labels = []string{
	"password", "passwd", "secret", "token", "api_key", "api-key", "apikey", "access_key", "secret_key", "private_key", "accountkey",
}

// Redact replaces every secret, certain or guessed, with a mark. It is for text that leaves the
// machine. Every newline stays, so line numbers hold.
func Redact(text string) string { return RedactLog(text, nil) }

// RedactLog is Redact, but makes no guesses in the lines that the host would have shown.
func RedactLog(text string, shown []excerpt.Span) string {
	var m Marks
	m.Reserve(text)
	return m.Redact(text, 1, shown)
}

// Redact is [RedactLog] for a part of a longer text, which begins on the given line.
func (m *Marks) Redact(text string, line int, shown []excerpt.Span) string {
	var out strings.Builder
	copied := 0
	guess := guesses(line, shown)
	for i := 0; i < len(text); {
		if !alphanumeric(text[i]) {
			if text[i] == '\n' {
				line++
				guess = guesses(line, shown)
			}
			i++
			continue
		}
		word := i + run(text[i:], "")
		start, end := secretAt(text, i, word, guess)
		if end == 0 {
			i = word
			continue
		}
		out.WriteString(text[copied:start])
		out.WriteString(m.For(text[start:end]))
		line += strings.Count(text[i:end], "\n")
		copied, i, guess = end, end, guesses(line, shown)
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func guesses(line int, shown []excerpt.Span) bool {
	return !slices.ContainsFunc(shown, func(s excerpt.Span) bool { return s.First <= line && line <= s.Last })
}

// secretAt returns the secret that the word text[i:word] begins or introduces. The end is 0 for none.
// Only a known prefix or a private key is certain; the rest are guesses.
func secretAt(text string, i, word int, guess bool) (start, end int) {
	if n := tokenLen(text[i:]); n > 0 {
		return i, i + n
	}
	rest := text[word:]
	var skip, n int
	switch name := text[i:word]; {
	case name == "BEGIN":
		skip, n = keyBody(rest)
	case !guess:
	case strings.HasPrefix(rest, "://"):
		skip, n = urlPassword(rest)
	case name == "Bearer" || name == "bearer" || name == "Basic":
		if strings.HasPrefix(rest, " ") {
			skip, n = 1, randomLen(rest[1:])
		}
	case rest != "" && strings.IndexByte(`=:"' `, rest[0]) >= 0 && labelled(text[:word]):
		skip = len(rest) - len(strings.TrimLeft(rest, `=:"' >`))
		if strings.ContainsAny(rest[:skip], "=:") {
			n = randomLen(rest[skip:])
		}
	}
	if n == 0 {
		return 0, 0
	}
	return word + skip, word + skip + n
}

func tokenLen(s string) int {
	if strings.IndexByte(initials, s[0]) < 0 {
		return 0
	}
	for _, shape := range shapes {
		if s[0] != shape.prefix[0] || !strings.HasPrefix(s, shape.prefix) {
			continue
		}
		body := s[len(shape.prefix):]
		body = strings.TrimRight(body[:run(body, shape.extra)], ".")
		if len(body) >= shape.least && (shape.prefix != "eyJ" || strings.Contains(body, ".")) {
			return len(shape.prefix) + len(body)
		}
	}
	return 0
}

func labelled(before string) bool {
	return slices.ContainsFunc(labels, func(label string) bool {
		return len(before) >= len(label) && strings.EqualFold(before[len(before)-len(label):], label)
	})
}

// randomLen measures a value that looks generated, which a word, a name in code or a path does not.
func randomLen(s string) int {
	const least, leastChanges = 16, 4
	value := strings.TrimRight(s[:run(s, "+/=_-.~")], ".")
	if len(value) < least || value[0] == '/' || strings.HasPrefix(s[len(value):], "(") {
		return 0
	}
	changes := 0 // between digits and other characters
	for i := 1; i < len(value); i++ {
		if txt.IsDigit(value[i]) != txt.IsDigit(value[i-1]) {
			changes++
		}
	}
	if changes >= leastChanges || strings.HasSuffix(value, "=") || changes > 0 && manyCapitals(value) {
		return len(value)
	}
	return 0
}

// manyCapitals reports whether both cases are about as common as in random text.
func manyCapitals(s string) bool {
	upper, lower := 0, 0
	for _, c := range s {
		switch {
		case c >= 'A' && c <= 'Z':
			upper++
		case c >= 'a' && c <= 'z':
			lower++
		}
	}
	return 3*upper >= lower && 3*lower >= upper
}

// urlPassword finds the password in "://user:password@host".
func urlPassword(s string) (skip, n int) {
	authority := s[len("://"):]
	if end := strings.IndexAny(authority, "/ \t\r\n\"'<>?#"); end >= 0 {
		authority = authority[:end]
	}
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at < colon || strings.IndexByte("$*{[", authority[colon+1]) >= 0 || authority[colon+1:at] == "%s" {
		return 0, 0
	}
	return len("://") + colon + 1, at - colon - 1
}

// keyBody finds the encoded lines that follow "BEGIN ... PRIVATE KEY-----".
func keyBody(s string) (skip, n int) {
	const longestTitle, longestKey, leastLine = 48, 16 << 10, 16
	title, _, ok := strings.Cut(s[:min(len(s), longestTitle)], "-----")
	if !ok || !strings.Contains(title, "PRIVATE KEY") {
		return 0, 0
	}
	skip = len(s) - len(strings.TrimLeft(s[len(title):], "- \t\r\n"))
	body := s[skip:min(len(s), skip+longestKey)]
	if end := strings.Index(body, "-----END"); end >= 0 {
		return skip, len(strings.TrimRight(body[:end], " \t\r\n"))
	}
	for at := 0; ; {
		line := run(body[at:], `+/=\`)
		if line < leastLine {
			return skip, n
		}
		n = at + line
		at = len(body) - len(strings.TrimLeft(body[n:], " \t\r\n"))
	}
}

// run counts the letters, digits and extra characters at the start of s.
func run(s, extra string) int {
	for i := range len(s) {
		if !alphanumeric(s[i]) && strings.IndexByte(extra, s[i]) < 0 {
			return i
		}
	}
	return len(s)
}

func alphanumeric(c byte) bool { return txt.IsDigit(c) || txt.IsLetter(c) }
