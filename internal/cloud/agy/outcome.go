package agy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/txt"
)

const maxMessage = 400

// An Outcome is how a turn really ended.
type Outcome string

// The outcomes. Denied, TimedOut, Forgotten and Empty can all exit 0 with the status SUCCESS.
const (
	Success      Outcome = "success"
	Denied       Outcome = "denied"        // a tool was refused, which ended the turn with no answer
	TimedOut     Outcome = "timed_out"     // the text, if any, is partial
	Quota        Outcome = "quota"         // the model's whole pool is used up
	Busy         Outcome = "busy"          // Google has no capacity for this model; others may work
	UnknownModel Outcome = "unknown_model" // the account does not have it
	SignedOut    Outcome = "signed_out"
	Forgotten    Outcome = "forgotten" // agy answered in a new conversation, not the one asked for
	Interrupted  Outcome = "interrupted"
	Cancelled    Outcome = "cancelled" // by the caller
	Rejected     Outcome = "rejected"  // agy did not start, or did not accept its flags
	Empty        Outcome = "empty"
	Failed       Outcome = "failed"
)

// A Result is everything known about one turn.
type Result struct {
	Outcome      Outcome
	Message      string        // what went wrong and what to do; empty on Success
	Text         string        // the answer, which may be partial unless the outcome is Success
	Conversation string        // empty if none began
	ResetIn      time.Duration // for Quota; 0 if not stated
	Denied       []string      // the kinds of action that were refused, even on Success
	Writes       []string      // the files that agy's write tools named
	Unguarded    bool          // agy approved every tool, by a flag or by the user's settings
	Worked       bool          // a model answered or used a tool
	Resumed      bool          // the turn continued the conversation that was asked for
	Answered     bool          // it ended in a finished response, whatever its status

	// Context is the size in tokens of what the model last read, or 0 if agy did not say.
	Context int
	// Responses counts the model's steps in this turn.
	Responses int
	// These add up over the whole conversation.
	Turns, InputSoFar, TokensSoFar int
}

// An ending is what is known of a run besides its events.
type ending struct {
	status int // 0 if Spillway killed it
	stderr string
	asked  string // the conversation to resume
}

func (s *stream) result(end ending) Result {
	r := Result{
		Text:         strings.TrimSpace(s.final.Get("response").Str),
		Conversation: cmp.Or(s.final.Get("conversation_id").Str, s.conversation),
		Writes:       s.writes, Unguarded: s.permissions == "always-proceed",
		Context: s.context, Responses: s.responses, Turns: int(s.final.Get("num_turns").Int()),
		InputSoFar: inputTokens(s.final.Get("usage")), TokensSoFar: int(s.final.Get("usage.total_tokens").Int()),
	}
	if !IsName(r.Conversation) {
		r.Conversation = ""
	}
	for _, denied := range s.final.Get("denied_actions").Array() {
		if action := txt.OneLine(denied.Get("action").Str, 40); !slices.Contains(r.Denied, action) {
			r.Denied = append(r.Denied, action)
		}
	}
	r.Worked = s.worked || r.Text != ""
	r.Resumed = end.asked != "" && r.Conversation == end.asked
	r.Answered = s.answered && r.Text != "" && !outOfTime(s.final, end)
	r.Outcome, r.Message = classify(s.final, end, r)
	if r.Outcome == Quota {
		r.ResetIn = resetIn(verdict(s.final, end.stderr))
	}
	if r.Outcome != Success && r.Text == "" {
		r.Text = strings.TrimSpace(s.partial.String())
	}
	return r
}

// classify never looks at what the answer says: a good one may quote any error.
func classify(final gjson.Result, end ending, r Result) (Outcome, string) {
	status, reason := final.Get("status").Str, final.Get("finished_reason").Str
	timedOut := outOfTime(final, end)
	switch {
	case end.status != 0 || final.Exists() && status != "SUCCESS" || reason != "" || timedOut:
		return failure(final, end, timedOut)
	case !final.Exists():
		return Empty, "agy ended without a result; update it, and try it in a terminal"
	case end.asked != "" && r.Conversation != end.asked:
		return Forgotten, fmt.Sprintf("agy does not have conversation %s and silently began a new one, which knows nothing of it; "+
			"ask again with the context that it needs", end.asked)
	case r.Text != "":
		return Success, ""
	case len(r.Denied) > 0 || strings.Contains(end.stderr, "auto-denied"):
		return Denied, "agy gave no answer, because it tried something that it may not do without a prompt; " +
			"name the files it needs, so that it does not reach for the shell"
	}
	return Empty, "agy reported success but gave no answer; ask again"
}

func outOfTime(final gjson.Result, end ending) bool {
	return final.Get("finished_reason").Str == "print_timeout" || strings.Contains(end.stderr, "print timeout after")
}

func failure(final gjson.Result, end ending, timedOut bool) (Outcome, string) {
	status, reason := final.Get("status").Str, final.Get("finished_reason").Str
	said := final.Get("error").Str
	if said == "" {
		said = gjson.Get(errorLine(end.stderr), "short_error").Str
	}
	if last := lastLine(end.stderr); said == "" && last != nil {
		said = last.Error()
	}
	said, _, _ = strings.Cut(said, "\n")
	said = txt.OneLine(said, maxMessage)
	evidence := strings.ToLower(verdict(final, end.stderr))
	switch {
	case strings.Contains(evidence, "no capacity available"):
		return Busy, said
	case containsAny(evidence, "resource_exhausted", "quota reached", "quota exceeded", "exhausted your capacity",
		"credits balance is too low", `"error_code":429`):
		return Quota, said
	case timedOut:
		return TimedOut, "agy ran out of time; split the task, or raise cloud.run_timeout"
	case strings.Contains(evidence, "invalid model selection"):
		return UnknownModel, said
	case signedOut(evidence) || final.Get("conversation_id").Str == "" && signedOut(end.stderr):
		return SignedOut, ErrSignedOut.Error()
	case reason == "interrupted" || said == "interrupted" || status == "INTERRUPTED" || status == "CANCELED":
		return Interrupted, "agy was interrupted"
	case end.status == 2 && !final.Exists():
		first, _, _ := strings.Cut(strings.TrimSpace(end.stderr), "\n") // its usage text follows
		return Rejected, fmt.Sprintf("agy rejected its command line (%s); update agy and Spillway", txt.OneLine(first, maxMessage))
	}
	return Failed, fmt.Sprintf("agy failed with exit status %d: %s", end.status, cmp.Or(said, reason, status, "it gave no reason"))
}

// verdict is agy's own last word on an error. The rest of stderr is not: it also tells of errors
// that were retried.
func verdict(final gjson.Result, stderr string) string {
	return final.Get("error").Str + "\n" + errorLine(stderr)
}

func errorLine(stderr string) string {
	last := ""
	for line := range strings.Lines(stderr) {
		if object, ok := strings.CutPrefix(line, "AGY_ERROR:"); ok {
			last = strings.TrimSpace(object)
		}
	}
	return last
}

func signedOut(text string) bool {
	return containsAny(text, "authentication required", "authentication failed")
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

var resetPattern = txt.Pattern(`(?i)(?:resets? (?:in|after)|retry (?:in|after)) ((?:\d+(?:\.\d+)?(?:ms|[hms]) ?)+)`)

func resetIn(text string) time.Duration {
	match := resetPattern().FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	wait, _ := time.ParseDuration(strings.ReplaceAll(strings.ToLower(match[1]), " ", "")) // 0 on overflow
	return wait
}
