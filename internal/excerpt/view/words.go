package view

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// questionWords are the words of a question that say nothing about where its answer is.
const questionWords = " a about all an and any are as at be been by call called caller callers calls can class code constant declaration " +
	"declared def define defined defines definition do does done exist exists file files find for from func function functions happen happens " +
	"has have how i if implement implementation implemented implements in into is it its line lines list locate located logic me method methods " +
	"my named of on or our please show signature struct symbol tell that the their there these this to type usage usages use used uses " +
	"variable was we what when where which who why with work works you "

func isQuestionWord(word string) bool {
	return strings.Contains(questionWords, " "+strings.ToLower(word)+" ")
}

func looksLikeCode(word string) bool {
	if strings.ContainsAny(word, "_.$#") || strings.Contains(word, "::") {
		return word != "e.g" && word != "i.e"
	}
	for i := 1; i < len(word); i++ {
		if txt.IsUpper(word[i]) {
			return true
		}
	}
	return false
}
