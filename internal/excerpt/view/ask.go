package view

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/secrets"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// DefaultTokens bounds an answer unless the question says otherwise.
	DefaultTokens = 300
	// NotFound starts the line for a symbol that none of the files holds.
	NotFound = "NOT_FOUND_ON_DISK: "
)

// A File is one of the files that a question is about.
type File struct {
	Path   string // as it is to be cited
	Source []byte
	Secret bool // the caller knows that it is secret, though its name does not say so
}

// A Question asks where something is in some files.
type Question struct {
	Query     string
	Files     []File
	MaxTokens int            // 0 means DefaultTokens
	Picker    excerpt.Picker // may be nil
}

// A Citation is a declaration, or some lines outside any.
type Citation struct {
	Path string
	Span excerpt.Span
}

// An Answer cites the places that match a question, best first.
type Answer struct {
	Text      string
	Citations []Citation
	Missing   []string // the symbols that a search of the full text did not find
	Found     bool     // there is a citation
	Sure      bool     // the search alone settles it: the query names symbols, or one place holds most of its words
	ByModel   bool     // the Picker's choice was used
}

// Ask searches the whole of each file. A model may reorder the places and add to them, but only
// the search says that something is missing. Secret and binary files are skipped with a note.
// The only error is that of ctx.
func Ask(ctx context.Context, q Question) (Answer, error) {
	s, notes := newSearch(ctx, q.Files)
	var a Answer
	var places []*finding
	var dropped int
	if wanted := parseQuery(q.Query); len(wanted.symbols)+len(wanted.words) == 0 {
		notes = append(notes, excerpt.Header+" The query has nothing to search for; name a symbol or describe the code.")
	} else if len(s.files) == 0 {
		notes = append(notes, excerpt.Header+" No file was searched.")
	} else {
		var present query
		present, a.Missing = s.check(ctx, wanted)
		// Only a model can answer a question that shares no word with the files.
		if len(present.symbols)+len(present.words) > 0 || len(wanted.symbols) == 0 && q.Picker != nil {
			places, dropped = s.find(ctx, present)
			a.ByModel = consultAbout(ctx, q, places)
		}
		a.Sure = len(wanted.symbols) > 0 || len(places) > 0 && 3*len(places[0].terms) >= 2*len(wanted.words)
		places = worthCiting(places)
		notes = append(notes, s.inexact(ctx, present.symbols)...)
	}
	if err := ctx.Err(); err != nil {
		return Answer{}, err
	}
	const charsPerTenTokens = 21 // the fewest measured, so that the bound holds
	a.write(places, dropped, notes, cmp.Or(max(q.MaxTokens, 0), DefaultTokens)*charsPerTenTokens/10)
	return a, nil
}

func newSearch(ctx context.Context, files []File) (s search, notes []string) {
	var secret, binary []string
	for _, f := range files {
		switch {
		case ctx.Err() != nil:
		case f.Secret || secrets.IsSecretFile(f.Path):
			secret = append(secret, f.Path)
		case outline.Classify(f.Path, f.Source) == outline.Binary:
			binary = append(binary, f.Path)
		default:
			d := readDocument(f.Path, f.Source)
			s.files = append(s.files, searched{d, strings.ToLower(d.text)})
		}
	}
	return s, slices.Concat(skipped(secret, "may hold secrets"), skipped(binary, "binary"))
}

func skipped(paths []string, why string) []string {
	const named = 3
	if len(paths) == 0 {
		return nil
	}
	list := txt.OneLine(strings.Join(paths[:min(len(paths), named)], ", "), 150)
	if len(paths) > named {
		list += " and " + txt.Count(len(paths)-named) + " more"
	}
	return []string{excerpt.Header + " Skipped (" + why + "): " + list}
}

// write fills in the text. What is missing, the notes and the best place are never left out.
func (a *Answer) write(places []*finding, dropped int, notes []string, room int) {
	const moreChars = 60
	var out page
	for _, symbol := range a.Missing {
		out.say(NotFound + txt.OneLine(symbol, 120))
	}
	room -= len(strings.Join(notes, "\n")) + moreChars
	for i, p := range places {
		text := p.citation()
		if i > 0 && out.Len()+len(text) >= room {
			out.say(excerpt.Header + " " + txt.Plural(len(places)+dropped-i, "more place") + "; narrow the query.")
			break
		}
		out.say(text)
		a.Citations = append(a.Citations, Citation{p.doc.path, p.span})
	}
	for _, note := range notes {
		out.say(note)
	}
	a.Text, a.Found = out.String(), len(a.Citations) > 0
}

// consultAbout offers a model the best places, and after them the declarations that share no word
// with the question, and marks those that it picks. Places are numbered by rank, since line numbers
// repeat between files.
func consultAbout(ctx context.Context, q Question, places []*finding) (used bool) {
	if q.Picker == nil || len(places) < 2 {
		return false
	}
	question := excerpt.Question{
		Task:     "Each line is one place in the code. Pick the places that answer this question: " + txt.OneLine(q.Query, 600),
		MaxSpans: maxPicks,
	}
	places = places[:min(len(places), maxCandidates)]
	redacted := map[Citation]string{}
	for i, p := range places {
		if ctx.Err() != nil {
			return false
		}
		question.Candidates = append(question.Candidates, []excerpt.Line{{Number: i + 1, Text: p.summary(redacted)}})
	}
	picks, err := q.Picker.Pick(ctx, question)
	if err != nil {
		return false
	}
	for _, s := range picks[:min(len(picks), maxPicks)] {
		for n := max(s.First, 1); n <= min(s.Last, s.First+maxPicks-1, len(places)); n++ {
			places[n-1].picked, used = true, true
		}
	}
	return used
}

// worthCiting puts declarations of the symbols first, then a model's picks, and drops weak matches.
func worthCiting(places []*finding) []*finding {
	if len(places) == 0 {
		return nil
	}
	weak := places[0].score * 0.4
	places = slices.DeleteFunc(places, func(p *finding) bool { return !p.picked && !p.literal && p.score <= weak })
	slices.SortStableFunc(places, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(oneIf(b.declares), oneIf(a.declares)), cmp.Compare(oneIf(b.picked), oneIf(a.picked)))
	})
	cited := map[Citation]bool{} // declarations can share a line, and a file can be named twice
	return slices.DeleteFunc(places, func(p *finding) bool {
		c := Citation{p.doc.path, p.span}
		repeat := cited[c]
		cited[c] = true
		return repeat
	})
}
