package triage

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// role weighs what the scanner found, for a line that no row fits.
func (s *scanner) role() role {
	switch {
	case s.isSource():
		return source
	case s.isFrame():
		return frame
	case s.tick && (!s.has(tickLast) || !s.complains() && !s.has(compares)):
		return passed
	case s.isTally():
		return tally
	case s.cross || s.shouted&failWord != 0:
		return title
	case s.isPass():
		return passed
	case s.label&errorWord != 0:
		return problem
	case s.label&warnWord != 0:
		return warning
	case s.label&noteWord != 0:
		return note
	case s.said > 0 && s.has(terse) && s.last&failWord != 0, s.phrase && (s.indent == 0 || s.count > s.sinceLabel):
		return problem
	case s.isFailure():
		return title
	case s.first&failWord != 0 && s.body[0] == 'F':
		return problem
	case s.senses&crashWord != 0 && (s.indent == 0 || s.count <= 4) || s.shouted&errorWord != 0:
		return problem
	case s.said > 0 && s.count-s.locatedAt >= 2 && !strings.HasPrefix(s.message(), "in "):
		return finding
	case s.isDiagnosis():
		return finding
	case s.first&progressWord != 0 && !s.has(troubled|located) && s.count > 0, s.isProgressBar():
		return progress
	}
	return plain
}

func (s *scanner) isTally() bool {
	if s.has(located) || s.senses&compareWord != 0 && s.pairs < 3 || s.label != 0 && s.first == s.label {
		return false
	}
	return s.pairs >= 2 || s.pairs == 1 && s.count <= 7 && !s.cross && s.first&progressWord == 0
}

// isPass knows a verdict by its capitals, or by its place at one end of the line.
func (s *scanner) isPass() bool {
	if s.has(compares) && s.first&compareWord != 0 || s.label != 0 && s.first == s.label || s.complains() && s.first&passWord == 0 {
		return false
	}
	if s.last&passWord != 0 && s.first&passWord == 0 && txt.IsDigit(byteAt(s.body, s.lastStart-2)) && s.level != noLevel { // "200 OK"
		return false
	}
	if s.shouted&passWord != 0 && (s.first&passWord != 0 || s.last&passWord != 0 && !txt.IsDigit(byteAt(s.body, s.lastStart-2))) {
		return true
	}
	return s.hasVerdict(passWord)
}

// complains reports whether the line began as a message of trouble, whatever it ends in.
func (s *scanner) complains() bool {
	if name, _, _ := strings.Cut(s.body, " "); strings.Contains(name, "::") && s.shouted&passWord != 0 {
		return false // the parameters in a test's name can say anything
	}
	return s.diagnoses() || s.label&errorWord != 0 || s.level == errorLevel || s.first&s.shouted&failWord != 0
}

func (s *scanner) isFailure() bool { return s.hasVerdict(failWord) }

// hasVerdict finds "name ... ok (2ms)", "(pass) name" and "Passed name [2 ms]".
func (s *scanner) hasVerdict(verdict sense) bool {
	if s.senses&verdict == 0 {
		return false
	}
	if s.first&verdict != 0 && s.said == 0 {
		return s.count == 1 || s.has(measured) && s.count <= 3 || s.body[0] == '(' || s.body[0] == '['
	}
	_, after, ok := strings.Cut(s.body, "... ")
	if !ok {
		_, after, ok = strings.Cut(s.body, "...")
	}
	word, _, _ := strings.Cut(strings.TrimLeft(after, ". ["), " ")
	return ok && s.senseOf(strings.TrimRight(word, "].,"))&verdict != 0 || s.last&verdict != 0 && s.count == 1
}

// isDiagnosis finds "file:line:column text" at the margin, whatever the text.
func (s *scanner) isDiagnosis() bool {
	return s.indent == 0 && s.said > 0 && matchStart(":%", s.body[s.locationEnd:]) > 0 && len(s.message()) > 10
}

// isProgressBar finds "[ 50%] ...", "[3/80] ..." and rows of dots.
func (s *scanner) isProgressBar() bool {
	b := s.body
	if b[0] == '[' {
		b = strings.TrimLeft(b[1:], " ")
		return !s.has(troubled) && (matchStart("%/%]", b) > 0 || strings.HasPrefix(strings.TrimLeft(b, "0123456789"), "%]"))
	}
	return strings.HasSuffix(b, "%]") || len(b) > 10 && strings.HasPrefix(b, ".....") || strings.Contains(b, "%|")
}

// isSource finds quoted code by its gutter, "12 | code" or "> 12 | code", and the marks under it.
func (s *scanner) isSource() bool {
	b := strings.TrimLeft(s.body, "> 0123456789")
	if s.first&s.shouted&(errorWord|warnWord) != 0 { // a table of findings
		return false
	}
	if strings.HasPrefix(b, "|") || strings.HasPrefix(b, "│") || strings.HasPrefix(b, "┃") {
		return true
	}
	return s.has(wordless) && strings.Contains(b, "^")
}

func (s *scanner) isFrame() bool {
	b := s.body
	switch {
	case strings.HasPrefix(b, "at ") || strings.HasPrefix(b, "from ") && s.has(located):
		return s.indent > 0 || s.has(located)
	case b[0] == '#':
		return matchStart("#% ", b) > 0 && (s.has(located) || strings.Contains(b, " 0x"))
	}
	return s.has(located) && s.label == 0 && !s.isDiagnosis() && (s.count == 0 || s.said > 0 && s.count == s.locatedAt)
}
