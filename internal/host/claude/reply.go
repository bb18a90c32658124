package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/internal/host"
)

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

// reply is a decision as the JSON that the host expects, or nil when there is nothing to say. Inputs
// and results are edited, not rebuilt, so that fields unknown to Spillway survive.
func (e event) reply(d host.Decision) ([]byte, error) {
	r := reply{Notice: d.Notice}
	if d.Limit > 0 || d.Replace != nil || d.Deny+d.Ask+d.Note != "" {
		r.Specific = specific{Event: e.name, Reason: cmp.Or(d.Deny, d.Ask), Context: d.Note}
	} else if d.Notice == "" {
		return nil, nil
	}
	var err error
	switch {
	case d.Deny != "":
		r.Specific.Permission = "deny"
	case d.Ask != "":
		r.Specific.Permission = "ask"
	case d.Limit > 0:
		r.Specific.Input, err = sjson.SetBytes([]byte(e.input.Raw), "limit", d.Limit)
	case d.Replace != nil && e.tool == "Read":
		r.Specific.Output, err = withLines([]byte(e.response.Raw), *d.Replace, d.FirstLine)
	case d.Replace != nil:
		r.Specific.Output, err = withStdout([]byte(e.response.Raw), *d.Replace)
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
