package hooks

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
)

// A Decision is the answer to one event. The zero value changes nothing.
type Decision struct {
	// Limit is the number of lines to which a Read is limited.
	Limit int
	// Permission is "deny" or "ask", with its Reason. It is never "allow".
	Permission, Reason string
	// Output replaces a command's output or, from StartLine on, a Read's lines.
	Output    *string
	StartLine int
	Context   string // further text for the model
	Notice    string // text for the user

	// Shown is the lines of the source that an excerpt holds in full.
	Shown []excerpt.Span
	// Entries are for the ledger. The caller adds the time and the names.
	Entries []ledger.Entry
}

func (d *Decision) saved(s ledger.Saving) { d.Entries = append(d.Entries, ledger.Entry{Saving: &s}) }

func (d *Decision) fetched(f ledger.Fetch) { d.Entries = append(d.Entries, ledger.Entry{Fetch: &f}) }

func chars(text string) int { return utf8.RuneCountInString(text) }

type reply struct {
	Notice   string   `json:"systemMessage,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event      string          `json:"hookEventName"`
	Permission string          `json:"permissionDecision,omitempty"`
	Reason     string          `json:"permissionDecisionReason,omitempty"`
	Input      json.RawMessage `json:"updatedInput,omitempty"`
	Output     json.RawMessage `json:"updatedToolOutput,omitempty"`
	Context    string          `json:"additionalContext,omitempty"`
}

// Reply is d as the JSON that the host expects for e, or nil when there is nothing to say. Inputs
// and results are edited, not rebuilt, so that fields unknown to Spillway survive.
func (d Decision) Reply(e Event) ([]byte, error) {
	r := reply{Notice: d.Notice}
	if d.Limit > 0 || d.Permission != "" || d.Output != nil || d.Context != "" {
		r.Specific = specific{Event: e.Name, Permission: d.Permission, Reason: d.Reason, Context: d.Context}
	} else if d.Notice == "" {
		return nil, nil
	}
	var err error
	switch {
	case d.Limit > 0:
		r.Specific.Input, err = sjson.SetBytes([]byte(e.Input.Raw), "limit", d.Limit)
	case d.Output != nil && e.Tool == "Bash":
		r.Specific.Output, err = withStdout([]byte(e.Response.Raw), *d.Output)
	case d.Output != nil:
		r.Specific.Output, err = withLines([]byte(e.Response.Raw), *d.Output, d.StartLine)
	}
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(r)
	return out.Bytes(), err
}

func withStdout(response []byte, stdout string) ([]byte, error) {
	response, err := sjson.SetBytes(response, "stdout", stdout)
	// While these remain, the host wraps the digest as the preview of a saved file.
	response, errPath := sjson.DeleteBytes(response, "persistedOutputPath")
	response, errSize := sjson.DeleteBytes(response, "persistedOutputSize")
	return response, errors.Join(err, errPath, errSize)
}

func withLines(response []byte, content string, start int) ([]byte, error) {
	response, err := sjson.SetBytes(response, "file.content", content)
	response, errStart := sjson.SetBytes(response, "file.startLine", start)
	response, errCount := sjson.SetBytes(response, "file.numLines", strings.Count(content, "\n")+1)
	return response, errors.Join(err, errStart, errCount)
}
