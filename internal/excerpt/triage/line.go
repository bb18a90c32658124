package triage

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A line is one line of the output, and what it says on its own.
type line struct {
	number int
	text   string // once analysed, as a terminal would show it
	body   string // without prefixes and indentation; of a JSON event, its message
	// origin names the line's CI job and step, and is shown before the first line that has it.
	origin string
	indent int32
	// said is the offset in body of the message that follows a leading location.
	said int32
	// shape is a hash of the line's template: its plain words, without names and numbers.
	// lead is a hash of the template's first two words.
	shape, lead uint32
	traits      trait
	role        role
	level       level
}

// A role is the part that a line plays in a log.
type role uint8

const (
	plain role = iota
	blank
	// Routine.
	passed   // one test passed or was skipped
	progress // a step of work that is under way or done
	started  // a test begins, and its name follows
	aside    // introduces what a test printed, in the lines indented below it
	advice   // the same hint after every failure
	// Structure.
	tally      // the tool's own summary
	subtotal   // a passing suite's or package's summary
	step       // a command of a CI job begins
	stepPassed // and ends well
	stepFailed // or badly
	exited     // a wrapper says that what it ran failed
	figure     // a measurement
	// Failures and their parts.
	title   // names a failing test
	problem // an error's message
	warning
	finding // a message at a location, with no stated severity
	note    // says more of the message before it
	frame   // of a stack
	source  // a quoted line of code, or the marks under it
)

func (r role) routine() bool { return r >= passed && r <= advice }

// A level is the severity that a logger put before a line.
type level uint8

const (
	noLevel level = iota
	infoLevel
	warnLevel
	errorLevel
)

// A trait is something that a line has, whatever its role.
type trait uint32

const (
	located      trait = 1 << iota // names a file and a line
	library                        // in code that is not the project's
	troubled                       // has a word such as "failed" or "cannot"
	compares                       // gives an expected or an actual value
	coloured                       // is red
	stamped                        // begins with the time
	numeric                        // holds a number
	measured                       // holds a percentage or a duration
	heading                        // has a word that introduces a table of figures
	failing                        // is a tally that counts a failure
	wordless                       // is only punctuation
	condensed                      // was too long to keep whole
	muted                          // was printed by a test or a step that passed
	secret                         // is part of a private key
	serious                        // is a warning of a real defect
	event                          // is a JSON event
	listed                         // is one of a long list of unmarked lines, such as the names of tests
	fileHeading                    // is the name of a file, above its messages
	underHeading                   // is one of those messages
	known                          // has a row
	terse                          // leaves its message to the lines below
	opening                        // is a title that only announced its test
	elsewhere                      // is outside the failing steps of a CI job
	printed                        // was written by the code under test, not by its runner
	fatal                          // has a level or a label above error
	tickLast                       // has a tick after some of its text
)

func (l *line) has(t trait) bool { return l.traits&t != 0 }

// inProject reports whether the line points into the project's own code.
func (l *line) inProject() bool { return l.traits&(located|library) == located }

// changed reports whether the line is one side of a diff.
func (l *line) changed() bool {
	b := l.body
	return len(b) > 1 && (b[0] == '-' || b[0] == '+') && b[1] != b[0] && (!l.has(wordless) || len(b) < 12)
}

// legend reports whether the line only says which side of a diff is which: "- Expected", "+ actual".
func (l *line) legend() bool {
	return l.changed() && l.has(compares) && !strings.ContainsAny(l.body, ":=\"'(") && len(l.body) < 24
}

// ruled reports whether the line is a title set in a rule, as pytest's are. All up to the next is under it.
func (l *line) ruled() bool { return l.role == title && strings.HasPrefix(l.body, "_") }

// isValue reports whether the line gives one side of a comparison: "Expected: 5", "left: 4", "got 3".
func (l *line) isValue() bool {
	word, rest, _ := strings.Cut(l.message(), " ")
	return l.has(compares) && loadVocabulary().senseOf(strings.TrimSuffix(word, ":"))&compareWord != 0 && !strings.HasPrefix(rest, "= ")
}

// diagnoses reports whether the line starts with a location as compilers write it, "a.c:12: ", and
// not as loggers name their caller, "a.py:12 ".
func (l *line) diagnoses() bool { return l.said > 0 && !txt.IsDigit(byteAt(l.body, int(l.said)-2)) }

// message is what the line says, without its leading location.
func (l *line) message() string { return l.body[l.said:] }

// analyse fills in what the line says on its own.
func (l *line) analyse(v *vocabulary) {
	var red bool
	if l.text, red = clean(unspell(l.text)); red {
		l.traits |= coloured
	}
	l.stripPrefixes(v)
	if strings.HasPrefix(l.body, `{"`) || strings.HasPrefix(l.body, `{ "`) {
		l.unwrapEvent(v)
	}
	if l.body == "" {
		l.role = max(l.role, blank)
		return
	}
	s := scanner{line: l, vocabulary: v}
	s.scan()
	if l.role == plain {
		if row := v.match(l.body); row != nil {
			l.role = row.role
			l.traits |= known
		} else {
			l.role = s.role()
		}
	}
	if len(l.body) > 2000 && !l.has(event) && l.role < tally && findTrouble(l.body) >= 0 {
		l.role = problem
	}
	if (l.role == frame || l.has(located)) && isLibrary(l.body, s.locationEnd) {
		l.traits |= library
	}
}

const (
	hashSeed  = 2166136261
	hashPrime = 16777619
)

func mix(h, x uint32) uint32 { return (h ^ x) * hashPrime }

func hashText(s string) uint32 {
	h := uint32(hashSeed)
	for i := range len(s) {
		h = mix(h, uint32(s[i]))
	}
	return h
}

// byteAt is s[i], or a space outside s.
func byteAt(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return ' '
}
