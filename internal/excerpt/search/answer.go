package search

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// DefaultTokens bounds an answer unless the caller says otherwise.
	DefaultTokens = 300
	// NotFound starts the line for a symbol that none of the files holds.
	NotFound = "NOT_FOUND_ON_DISK: "

	weakNote   = excerpt.Header + " Even the best match is weak; try other words, or name a symbol."
	quoteChars = 160
)

// An Answer cites the places that match a question, best first.
type Answer struct {
	Text      string
	Citations []Citation
	Sure      bool // the search alone settles it: the query names symbols, or one place holds most of its words
	ByModel   bool // the Picker chose something
}

// Answer writes the result in about maxTokens, though what is missing, the notes and the best place
// are never left out. The picks of a model, which may be nil, are added to the places that the rules cite.
func (r *Result) Answer(ctx context.Context, maxTokens int, model excerpt.Picker) Answer {
	const charsPerTenTokens = 21 // the fewest measured, so that the bound holds
	const moreChars = 60
	var missing []string
	for _, symbol := range r.missing {
		missing = append(missing, NotFound+txt.OneLine(symbol, 120))
	}
	notes, worth := r.notes, r.worthCiting()
	if len(worth) > 0 && r.weak() {
		notes = append([]string{weakNote}, notes...)
	}
	room := min(maxTokens, 1<<20)*charsPerTenTokens/10 - len(strings.Join(slices.Concat(missing, notes), "\n")) - moreChars
	picked := r.picks(ctx, model)
	cited, texts := r.fit(worth, picked, room)

	a := Answer{Sure: r.sure(), ByModel: len(picked) > 0}
	more := max(len(worth), r.holders)
	for _, i := range cited {
		if a.Citations = append(a.Citations, r.places[i].Citation); slices.Contains(worth, i) {
			more--
		}
	}
	if r.partial {
		texts = append(texts, excerpt.Header+" Many more places; narrow the query.")
	} else if more > 0 {
		texts = append(texts, excerpt.Header+" "+txt.Plural(more, "more place")+"; narrow the query.")
	}
	a.Text = strings.Join(slices.Concat(missing, texts, notes), "\n") + "\n"
	return a
}

// worthCiting lists the places that hold a symbol that was looked up, or else those not far below the best.
func (r *Result) worthCiting() (worth []int) {
	const share = 0.4
	for i, p := range r.places {
		if p.score >= holdsSymbol || p.score > share*r.places[0].score {
			worth = append(worth, i)
		}
	}
	return worth
}

// fit cites the rules' places while there is room, and then the picks. Those can take the room of
// the second lines of citations, and of places beyond the first few, but nothing else.
func (r *Result) fit(worth, picked []int, room int) (cited []int, texts []string) {
	add := func(i int, text string) bool {
		if len(cited) > 0 && len(text) >= room {
			return false
		}
		cited, texts, room = append(cited, i), append(texts, text), room-len(text)-1
		return true
	}
	addWhileRoom := func(places []int) {
		for _, i := range places {
			if !slices.Contains(cited, i) && !add(i, r.places[i].citation()) {
				return
			}
		}
	}
	addWhileRoom(worth[:min(len(worth), firmPlaces)])
	for _, i := range picked {
		text, _, _ := strings.Cut(r.places[i].citation(), "\n")
		for j := len(texts) - 1; !slices.Contains(cited, i) && !add(i, text) && j > 0; j-- {
			first, _, _ := strings.Cut(texts[j], "\n")
			texts[j], room = first, room+len(texts[j])-len(first)
		}
	}
	addWhileRoom(worth)
	return cited, texts
}

func (r *Result) sure() bool {
	return len(r.symbols) > 0 || len(r.places) > 0 && 3*r.places[0].holds.count() >= 2*min(r.size(), max(len(r.plain), 1))
}

// weak reports whether the best place lacks most of the question, counting rare words for more.
func (r *Result) weak() bool {
	const share = 0.3
	best := r.places[0]
	oneOfSeveral := best.holds.count() == 1 && len(r.plain) > 2
	return best.score < holdsSymbol && (oneOfSeveral || r.sum(best.holds) < share*r.sum(1<<r.size()-1))
}

// lines are those that a citation quotes: the signature, and the matching line if that is another.
func (p *place) lines() []line {
	if p.head.number == 0 || p.best.number == 0 || p.declares {
		return []line{cmp.Or(p.head, p.best)}
	}
	if p.best.number == p.head.number {
		return []line{{p.head.number, p.head.text, cmp.Or(p.best.match, p.head.match)}}
	}
	return []line{p.head, p.best}
}

func (p *place) citation() string {
	lines := p.lines()
	text := txt.OneLine(p.Path, 300) + ":L" + strconv.Itoa(p.Span.First) + "-L" + strconv.Itoa(p.Span.Last) + " " + lines[0].quote()
	for _, l := range lines[1:] {
		text += "\n  L" + strconv.Itoa(l.number) + " " + l.quote()
	}
	return text
}

// quote is the line or, if that is long, its start or the part around the match.
func (l line) quote() string {
	const markChars = 16
	text, skipped := strings.TrimSpace(l.text), ""
	if at := strings.Index(text, l.match); at > quoteChars {
		start := txt.Prefix(text, at-quoteChars/4)
		text, skipped = text[len(start):], excerpt.Cut(utf8.RuneCountInString(start))
	}
	if len(text) > quoteChars+markChars {
		text = excerpt.Clip(text, quoteChars)
	}
	return skipped + txt.Printable(text)
}
