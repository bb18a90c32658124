package transcript

import (
	"cmp"
	"strings"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/txt"
)

// The host files much under the user's name that tools, hooks and other agents wrote. This file
// tells a person's words from the rest.

var (
	// hostText matches how the host starts a text of its own. Its tags have a hyphen, but for an editor's.
	hostText = txt.Pattern(`^\s*(<([a-z]+-[a-z-]+|ide_\w+)[ >]|\w+ hook (feedback|blocking error|additional context)|Operation stopped by hook|Caveat: The messages below|Tool loaded\.$)`)
	// reminders runs to the last closing tag, since what a reminder quotes may hold one.
	reminders = txt.Pattern(`(?s)<system-reminder>.*</system-reminder>`)
	refusal   = txt.Pattern(`(?s)^The user doesn't want to proceed(?:.*?the user said:\n(.*?)(?:\n\nNote: |\n*<system-reminder>|$))?`)
)

// texts returns the text blocks apart, because the host adds blocks to a person's message.
func (r *Record) texts() []string {
	texts := []string{r.content.text()}
	r.content.elements(func(raw JSON) {
		if b := readBlock(raw); b.kind == "text" {
			texts = append(texts, b.text.text())
		}
	})
	return texts
}

// fromPerson reports whether nothing but its text says that a user record is someone else's. Text
// beside a result is what a person typed as they allowed the call.
func (r *Record) fromPerson() bool {
	marks := cmp.Or(r.queued, r.Raw)
	return !r.Meta && !marks.Get("isMeta").Bool() &&
		cmp.Or(marks.Get("origin.kind").Str, "human") == "human" && cmp.Or(r.queued.Get("commandMode").Str, "prompt") == "prompt"
}

// speech makes a step of one text in the user's name.
func speech(text string, fromPerson bool) conversation.Step {
	if strings.HasPrefix(text, "[Request interrupted") {
		return conversation.Step{Kind: conversation.Interruption}
	}
	words := text
	if fromPerson && strings.Contains(text, "<system-reminder>") {
		words = reminders().ReplaceAllString(text, "")
	}
	switch words = strings.TrimSpace(words); {
	case !fromPerson:
	case txt.HasAnyPrefix(words, commandTag, "<command-message>"):
		return conversation.Step{Kind: conversation.Prompt, Name: element(words, "command-name"), Text: element(words, "command-args")}
	case strings.HasPrefix(words, "<bash-input>"):
		return conversation.Step{Kind: conversation.Prompt, Name: "!", Text: element(words, "bash-input")}
	case words != "" && !hostText().MatchString(words):
		return conversation.Step{Kind: conversation.Prompt, Text: words}
	}
	return conversation.Step{Kind: conversation.Notice, Text: text}
}

// element returns what the first tag of this name holds.
func element(text, name string) string {
	_, text, _ = strings.Cut(text, "<"+name+">")
	text, _, _ = strings.Cut(text, "</"+name+">")
	return text
}

// readRefusal notes whether a person stopped a call, and why. An MCP server chooses the whole text of
// its errors, so there the reason is left in the result.
func readRefusal(call *conversation.Step) {
	if !call.Failed {
		return
	}
	if found := refusal().FindStringSubmatch(call.Result); found != nil {
		call.Refused = true
		if !strings.HasPrefix(call.Tool, "mcp__") {
			call.Reason = found[1]
		}
	}
}

// answers returns what a person answered to the model's questions, as far as the model was shown it.
func answers(call conversation.Step, detail JSON) (steps []conversation.Step) {
	if call.Tool != "AskUserQuestion" {
		return nil
	}
	notes := detail.Get("annotations").Map()
	for question, answer := range detail.Get("answers").ForEach {
		for _, words := range []string{answer.String(), notes[question.Str].Get("notes").Str} {
			if words != "" && strings.Contains(call.Result, words) {
				steps = append(steps, conversation.Step{Kind: conversation.Answer, Name: question.Str, Text: words})
			}
		}
	}
	return steps
}
