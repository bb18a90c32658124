package scout

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/transcript"
)

// commandTag is how the host records a slash command. The next record holds its text.
const commandTag = "<command-name>"

// wantsWhole reports whether the request being worked on needs all of the file. That request is
// the last prompt, with the command or skill that it started, or the one before a "go ahead".
func wantsWhole(file target, records []transcript.Record) bool {
	latest := true // the model's own "let me read the whole file" counts only for its next step
	for i := range slices.Backward(records) {
		r := &records[i]
		for _, use := range r.Uses {
			if use.Name == "Skill" && isReviewCommand(use.Input.Get("skill").Str) {
				return true
			}
		}
		switch {
		case len(r.Results) > 0:
			latest = false
		case r.Role == transcript.Assistant:
			if latest && len(r.Text) < openingChars && newWording(file, r.Text).asksForAll() {
				return true
			}
		case r.Meta && i > 0 && strings.Contains(records[i-1].Text, commandTag):
			if newWording(file, r.Text[:min(len(r.Text), openingChars)]).asksForWork() {
				return true
			}
		case r.IsPrompt():
			if promptWantsWhole(file, r.Text) {
				return true
			}
			if latest = false; !isGoAhead(r.Text) {
				return false
			}
		}
	}
	return false
}

func promptWantsWhole(file target, text string) bool {
	if _, rest, ok := strings.Cut(text, commandTag); ok {
		name, _, _ := strings.Cut(rest, "<")
		if isReviewCommand(name) {
			return true
		}
		_, text, _ = strings.Cut(text, "<command-args>")
		text, _, _ = strings.Cut(text, "</command-args>")
	}
	w := newWording(file, text)
	return w.asksForWork() || w.asksForAll()
}

// isReviewCommand is true of /review and /security-audit, but not of /address-review.
func isReviewCommand(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return anyIn(parts, "review audit explain") && !anyIn(parts, "address fix apply receiving receive respond resolve comments feedback")
}

func isGoAhead(text string) bool {
	const longest = 40
	if len(text) > longest {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \n,.!", r) })
	return !slices.ContainsFunc(words, func(w string) bool {
		return !in(w, "y yes yep yeah ok okay sure please go ahead on continue proceed resume do it that keep going next try again carry now")
	})
}

// in reports whether word is in a list that has single spaces between its words.
func in(word, list string) bool {
	for at := 0; word != ""; at++ {
		i := strings.Index(list[at:], word)
		if i < 0 {
			break
		}
		at += i
		if end := at + len(word); (at == 0 || list[at-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
	}
	return false
}

func anyIn(words []string, list string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return in(w, list) })
}
