package view

import (
	"path"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// openingChars is the start of a prompt, where it says what it is for.
const openingChars = 400

// Words that stand for a whole class of words in a sentence.
const (
	ourFile    = "<this>"
	otherCode  = "<other>"
	otherText  = "<document>"
	codeSymbol = "<symbol>"
	comma      = ","
)

// The words by which a request is recognised. They are English only.
const (
	reviewVerbs  = "review re-review audit critique proofread"
	explainVerbs = "explain summarize summarise describe understand analyze analyse study"
	rewriteVerbs = "rewrite re-write reimplement refactor restructure reorganize reorganise split port translate convert reformat"
	// leadIns come before a verb that is an order, and not a noun or part of a story.
	leadIns = comma + " : please pls you u and then let's lets now also first just me us should must can could ok okay so " +
		"carefully thoroughly fully completely critically quickly briefly kindly"
	// nounFollowers come after "review" where it is a noun.
	nounFollowers = "comment comments feedback finding findings found said says suggested flagged command flag mode log logs trail " +
		"is was has rule rules process status result results bot agent prompt page button step output of from"
	fillers      = "the this that these those my our a an all of whole entire following file files source code in me to through up"
	pronouns     = "it them this these those following each everything"
	bodiesOfCode = "code codebase changes change diff pr prs pull branch commit commits repo repository project package module " +
		"implementation file files source architecture"
	smallParts = codeSymbol + " function method line lines why plan comments comment feedback logs output message failure"
	manyParts  = "functions methods classes types structs fields constants variables lines places calls callers uses usages cases " +
		"errors exceptions tests handlers routes endpoints queries options flags keys settings todos"
	negations = "not don't dont never without no avoid skip needn't shouldn't won't instead rather"
)

// A sentence is lower-case words, in which names of files and of code are replaced by their class.
type sentence struct {
	words   []string
	opening bool
}

// A wording is the prose of a prompt, as it bears on one file.
type wording struct {
	sentences []sentence
	// concerns is false when the prompt names other code, but not this file.
	concerns bool
}

func newWording(file target, text string) wording {
	text = text[:min(len(text), passageChars)]
	file.strict = file.namedInFull(text)
	var w wording
	ours, others, fenced, at := false, false, false, 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(trimIndent(line), "```") {
			fenced = !fenced
		} else if !fenced {
			for _, words := range splitSentences(file, line) {
				w.sentences = append(w.sentences, sentence{words, at < openingChars})
				ours = ours || slices.Contains(words, ourFile)
				others = others || slices.Contains(words, otherCode)
			}
		}
		at += len(line)
	}
	w.concerns = ours || !others
	return w
}

func splitSentences(file target, line string) (sentences [][]string) {
	var words []string
	quoted := false
	for field := range strings.FieldsSeq(strings.ReplaceAll(line, "’", "'")) {
		word := strings.Trim(field, "`*_#>-•\"'()[].,:;?!")
		switch name := classOfName(file, field); {
		case name != "":
			words = append(words, name)
			if strings.Contains(word, file.base+":") || strings.Contains(word, file.base+"#L") {
				words = append(words, "line")
			}
		case strings.Contains(word, "/") && strings.Contains(file.path, "/"+strings.Trim(word, "@./")+"/"):
			words = append(words, "package") // a folder that holds the file
		case !quoted && strings.Contains(word, "/"): // "branch/PR", or an address
			words = append(words, strings.ToLower(word[:strings.IndexByte(word, '/')]))
		case quoted || strings.Contains(field, "`") || speltLikeCode(word):
			words = append(words, codeSymbol)
		case word != "" && (len(words) > 0 || !startsWithDigit(word)):
			words = append(words, strings.ToLower(word))
		}
		quoted = quoted != (strings.Count(field, "`")%2 == 1)
		switch end := strings.TrimRight(field, "`*\"')"); {
		case end == "" || len(words) == 0:
		case strings.IndexByte(".;?!", end[len(end)-1]) >= 0:
			sentences, words = append(sentences, words), nil
		case strings.IndexByte(",:", end[len(end)-1]) >= 0:
			words = append(words, end[len(end)-1:])
		}
	}
	return append(sentences, words)
}

func speltLikeCode(word string) bool {
	return word != strings.ToUpper(word) && !txt.Listed("e.g i.e PRs", word) &&
		(strings.ContainsAny(word, "_.$#") || strings.Contains(word, "::") || slices.ContainsFunc([]byte(word[1:]), txt.IsUpper))
}

func classOfName(file target, field string) string {
	for m := range file.mentions(field) {
		switch {
		case m.ours:
			return ourFile
		case txt.Listed(".md .txt .json .yaml .yml .toml", path.Ext(field[m.first:m.end])):
			return otherText
		default:
			return otherCode
		}
	}
	return ""
}

// asksForWork finds an order to review, audit, explain or rewrite the file.
func (w wording) asksForWork() bool {
	for _, s := range w.sentences {
		for i := range s.words {
			if verb := s.order(i); verb != "" && !s.negated(i) && w.covers(s, verb, i) {
				return true
			}
		}
	}
	return false
}

// at is word i, or "" outside the sentence.
func (s sentence) at(i int) string {
	if i < 0 || i >= len(s.words) {
		return ""
	}
	return s.words[i]
}

// before is the n words that come before word i.
func (s sentence) before(i, n int) []string { return s.words[max(0, i-n):i] }

func (s sentence) negated(i int) bool {
	words := s.before(i, 5)
	return txt.AnyListed(negations, words[slices.Index(words, comma)+1:])
}

// order returns the list of verbs to which word i belongs, if that word gives an order.
func (s sentence) order(i int) string {
	word, next := s.at(i), s.at(i+1)
	ordered := func() bool {
		switch lead := s.at(i - 1); lead {
		case "to":
			return i == 1 || txt.Listed("you want need needs like is have time it "+ourFile, s.at(i-2))
		case "code", "security":
			return i == 1 || txt.Listed(leadIns, s.at(i-2))
		case comma, ":", "and":
			return next == "" || txt.Listed(fillers+" "+pronouns+" what how "+ourFile+" "+otherCode, next) || txt.AnyListed(ourFile, s.words[i:])
		default:
			return i == 0 || txt.Listed(leadIns, lead)
		}
	}
	requested := func() bool {
		return txt.AnyListed("do perform conduct run give need needs want provide", s.before(i, 6)) && txt.AnyListed("a an another", s.before(i, 5)) ||
			i == 1 && txt.Listed("code security full thorough quick", s.at(0))
	}
	switch {
	case txt.Listed(reviewVerbs, word):
		if ordered() && !txt.Listed(nounFollowers, next) || requested() && (next == "of" || !txt.Listed(nounFollowers, next)) {
			return reviewVerbs
		}
	case txt.Listed("reviewer auditor reviewing auditing", word):
		if s.at(0) == "you're" || s.at(0) == "you" && s.at(1) == "are" || s.at(0) == "act" {
			return reviewVerbs
		}
	case txt.Listed("check scan inspect go look read", word) && (txt.Listed("over through", next) || slices.Contains(s.words[i:], "for") && txt.AnyListed("bugs issues problems vulnerabilities mistakes", s.words[i:])):
		if ordered() && slices.Contains(s.words[i:], ourFile) {
			return reviewVerbs
		}
	case txt.Listed(explainVerbs, word) && ordered(), word == "walk" && txt.Listed("me us through", next),
		txt.Listed("overview explanation summary walkthrough", word) && next == "of" && requested(),
		txt.Listed("what how", word) && txt.Listed("does is", next) && s.at(i+2) == ourFile && txt.Listed("do doing work for structured organized organised", s.at(i+3)):
		return explainVerbs
	case txt.Listed(rewriteVerbs, word) && ordered(), word == "rewrite" && requested():
		return rewriteVerbs
	}
	return ""
}

// covers reports whether the object of the verb at word i takes in the whole file.
func (w wording) covers(s sentence, verb string, i int) bool {
	object := s.words[i+1:]
	if end := slices.IndexFunc(object, func(word string) bool { return txt.Listed("then but", word) }); end >= 0 {
		object = object[:end]
	}
	// The head of the object is its first word that says something.
	head := max(0, slices.IndexFunc(append(slices.Clip(object), ""), func(word string) bool { return !txt.Listed(fillers+" : what how does", word) }))
	lead := object[:min(len(object), head+1)]
	named := slices.Index(object, ourFile)
	switch {
	case slices.Contains(lead, ourFile):
		return !txt.Listed("line lines "+codeSymbol, s.at(i+named+2)) || verb == reviewVerbs
	case txt.AnyListed(smallParts, object[:min(len(object), head+2)]) && !txt.AnyListed(bodiesOfCode+" "+pronouns, lead),
		txt.AnyListed(smallParts, object[head:min(len(object), head+1)]):
		return false
	case verb == rewriteVerbs:
		return named > 0 && slices.Contains(lead, otherCode) && txt.Listed("and ,", object[named-1]) ||
			w.concerns && !txt.AnyListed(otherCode+" "+otherText, lead) && (s.opening || slices.Contains(s.words, ourFile)) &&
				(txt.AnyListed("it them file files module", lead) || head == len(object))
	case named >= 0:
		return true
	case txt.AnyListed(otherCode+" "+otherText, lead), slices.Contains(object, otherCode) && !txt.AnyListed("pr branch diff codebase", object):
		return false
	case txt.AnyListed("it them these those following each files file", lead) || len(object) == 0:
		return w.concerns && (s.opening || len(object) > 0 && verb == reviewVerbs) || slices.Contains(s.words, ourFile)
	case verb == reviewVerbs:
		return s.opening || txt.AnyListed(bodiesOfCode, object[:min(len(object), head+3)])
	}
	return s.opening && w.concerns && (head == len(object) || txt.AnyListed(bodiesOfCode, object[:min(len(object), head+2)]))
}

// asksForAll finds words such as "the whole file", "in full" and "which methods" that are not about another file.
func (w wording) asksForAll() bool {
	for _, s := range w.sentences {
		ours := slices.Contains(s.words, ourFile)
		if !ours && (!w.concerns || txt.AnyListed(otherCode+" "+otherText, s.words)) {
			continue
		}
		for i := range s.words {
			if (s.saysAll(i, ours) || s.opening && s.asksForList(i)) && !s.negated(i) {
				return true
			}
		}
	}
	return false
}

func (s sentence) saysAll(i int, namesFile bool) bool {
	word, next := s.at(i), s.at(i+1)
	if txt.Listed("of the", next) {
		next = s.at(i + 2)
	}
	reading := func() bool {
		return txt.AnyListed("read reading re-read reread show print see view look open load return go check", s.words)
	}
	switch {
	case txt.Listed("whole entire full complete entirety all rest", word) && next == ourFile:
		return true
	case txt.Listed("whole entire full complete", word) && txt.Listed("file files thing contents content source", next):
		return reading() || namesFile
	case txt.Listed("every each all", word) && txt.Listed("line lines function functions method methods class classes", next):
		return namesFile || slices.Contains(s.words[i:], "file") || next == "line" && reading()
	case word == "all" && s.at(i+1) == "of" && txt.Listed("it this", next),
		word == "in" && (next == "full" || s.at(i+2) == "entirety"),
		txt.Listed("line top start beginning end cover", word) && txt.Listed("by to", next) && txt.Listed("line bottom finish end cover", s.at(i+2)) && !startsWithDigit(s.at(i+3)),
		txt.Listed("line-by-line completely entirely fully thoroughly", word) && txt.AnyListed("read re-read reread", s.words[max(0, i-5):min(len(s.words), i+2)]):
		return reading()
	}
	return false
}

// asksForList reports whether word i starts a question that only all of a file can answer.
func (s sentence) asksForList(i int) bool {
	word, next := s.at(i), s.at(i+1)
	after := s.words[i+1 : min(len(s.words), i+5)]
	opens := i == 0 || txt.Listed(leadIns+" in out know see check "+ourFile, s.at(i-1))
	switch {
	case txt.Listed("complete full exhaustive comprehensive", word):
		return txt.Listed("list inventory enumeration", next)
	case txt.Listed("list enumerate count find identify show name tell give", word):
		return opens && (txt.AnyListed("all every each everything everywhere", after) || txt.Listed("list enumerate count", word) && txt.AnyListed(manyParts, after))
	case txt.Listed("which what", word):
		return opens && !txt.Listed("do does did is happens", next) && txt.AnyListed(manyParts, after)
	case word == "how" && next == "many", txt.Listed("are is", word) && next == "there" && s.at(i+2) == "any",
		txt.Listed("do does can", word) && txt.Listed("any anything", next), word == "where" && (next == "else" || txt.AnyListed("all", after)):
		return opens && (txt.AnyListed(manyParts+" "+ourFile+" function method here file", s.words[i:]) || word == "where")
	case txt.Listed("anywhere everywhere", word):
		return next == "in" && (s.at(i+2) == ourFile || s.at(i+3) == "file")
	}
	return false
}
