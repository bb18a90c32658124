package view

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/txt"
)

// wantsWhole reports whether the request being worked on needs all of the file. That request is
// the last prompt, with the command or skill that it started, or the one before a "go ahead".
func wantsWhole(file target, steps []conversation.Step) bool {
	latest := true // the model's own "let me read the whole file" counts only for its next step
	for i := range slices.Backward(steps) {
		s := &steps[i]
		latest = latest && !s.Done
		switch {
		case isReviewCommand(s.Name):
			return true
		case s.Kind == conversation.Said:
			if latest && len(s.Text) < openingChars && newWording(file, s.Text).asksForAll() {
				return true
			}
		case s.Kind == conversation.Instructions:
			if newWording(file, txt.Prefix(s.Text, openingChars)).asksForWork() {
				return true
			}
		case s.Kind == conversation.Prompt:
			if w := newWording(file, s.Text); w.asksForWork() || w.asksForAll() {
				return true
			}
			if latest = false; s.Name != "" || !isGoAhead(s.Text) {
				return false
			}
		}
	}
	return false
}

// isReviewCommand is true of /review and /security-audit, but not of /address-review.
func isReviewCommand(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return txt.AnyListed("review audit explain", parts) && !txt.AnyListed("address fix apply receiving receive respond resolve comments feedback", parts)
}

func isGoAhead(text string) bool {
	const longest = 40
	if len(text) > longest {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" \n,.!", r) })
	return !slices.ContainsFunc(words, func(w string) bool {
		return !txt.Listed("y yes yep yeah ok okay sure please go ahead on continue proceed resume do it that keep going next try again carry now", w)
	})
}
