package draft

import (
	"fmt"
	"path"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

const instructions = "You write one source file. Reply with the whole file in a single fenced code block, and nothing else. " +
	"Leave nothing out, and add no examples or tests unless they are asked for. " +
	"Only if the task leaves open a choice that you cannot make, reply instead with one line: QUESTION: and your question."

// These keep errors, and the original beside a later attempt, from filling a small context.
const maxFeedbackBytes, maxSecondCopyBytes = 3000, 1500

// prompt starts with what stays the same from one attempt to the next, which a server caches.
func (j *Job) prompt(rejected *Failure) Prompt {
	var user strings.Builder
	for _, r := range j.task.References {
		fmt.Fprintf(&user, "For reference, %s:\n%s\n", r.Name, fenced(r.Name, r.Text))
	}
	superseded := j.lastFault != nil && j.lastDraft != j.target.text
	if j.target.text != "" && (!superseded || len(j.target.text) <= maxSecondCopyBytes) {
		fmt.Fprintf(&user, "%s is now:\n%s\n", j.name, fenced(j.name, j.target.text))
	}
	if j.task.Spec != "" {
		fmt.Fprintf(&user, "Task for %s:\n%s\n", j.name, strings.TrimSpace(j.task.Spec))
	}
	if hint := j.packageHint(); hint != "" {
		fmt.Fprintf(&user, "The file starts with: %s\n", hint)
	}
	user.WriteString(j.task.Contract.terms())
	if j.lastFault != nil {
		if superseded {
			fmt.Fprintf(&user, "\nYour last attempt was:\n%s", fenced(j.name, j.lastDraft))
		}
		fmt.Fprintf(&user, "\nIt fails %s:\n%s\nCorrect that.\n", j.lastFault.Check, ends(j.lastFault.Detail, maxFeedbackBytes))
	}
	if rejected != nil {
		fmt.Fprintf(&user, "\nYour last reply was thrown away: %s.\n", rejected.Detail)
	}
	fmt.Fprintf(&user, "\nWrite the whole of %s.", j.name)
	return Prompt{System: instructions, User: user.String(), ExpectedBytes: len(j.target.text), Repair: rejected != nil || j.lastFault != nil}
}

// fenced uses a fence longer than any in the text.
func fenced(name, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + strings.TrimPrefix(path.Ext(name), ".") + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}

// ends keeps about limit bytes of text, from its start and its end.
func ends(text string, limit int) string {
	text = strings.TrimSpace(text)
	if len(text) <= limit {
		return text
	}
	return txt.Prefix(text, limit*2/3) + "\n[…]\n" + text[len(txt.Prefix(text, len(text)-limit/3)):]
}
