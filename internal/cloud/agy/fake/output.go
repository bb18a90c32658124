package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

type usage struct {
	Input     int `json:"input_tokens"`
	Output    int `json:"output_tokens"`
	Thinking  int `json:"thinking_tokens"`
	CacheRead int `json:"cache_read_tokens"`
	Total     int `json:"total_tokens"`
}

type result struct {
	Conversation string          `json:"conversation_id"`
	Status       string          `json:"status"`
	Response     string          `json:"response"`
	Seconds      float64         `json:"duration_seconds"`
	Turns        int             `json:"num_turns"`
	Usage        usage           `json:"usage"`
	Error        string          `json:"error,omitempty"`
	Reason       string          `json:"finished_reason,omitempty"`
	Denied       json.RawMessage `json:"denied_actions,omitempty"`
	Command      json.RawMessage `json:"command,omitempty"`
}

func encode[T any](value T) string {
	data, err := json.Marshal(value)
	check(err)
	return string(data)
}

func (f *fake) event(format string, args ...any) {
	if f.output == "stream-json" {
		fmt.Printf(format+"\n", args...)
	}
}

func (f *fake) finish(r result) {
	switch f.output {
	case "stream-json":
		f.event(`{"event":"result","result":%s}`, encode(r))
	case "json":
		fmt.Println(encode(r))
	default:
		fmt.Print(r.Response)
	}
}

// refuse is an early failure: a result with no conversation, and no event before it.
func (f *fake) refuse(status int, reason string) int {
	f.finish(result{Status: "ERROR", Error: reason})
	return status
}

func (f *fake) models() int {
	fmt.Fprintln(os.Stderr, "Fetching available models...")
	var text string
	var objects []string
	for _, slug := range f.script.Models {
		label := strings.ReplaceAll(slug, "-", " ")
		text += slug + "\t" + label + "\n"
		objects = append(objects, fmt.Sprintf(`{"id":%q,"label":%q}`, slug, label))
	}
	command := `{"name":"models","data":{"models":[` + strings.Join(objects, ",") + `]}}`
	f.finish(result{Status: "SUCCESS", Response: text, Command: json.RawMessage(command)})
	return 0
}

func (f *fake) usage() int {
	bucket := func(id, window string, resetIn time.Duration) string {
		left, set := f.script.Left[id]
		if !set {
			left = 1
		}
		return fmt.Sprintf(`{"id":%q,"name":"Limit Remaining","window":%q,"remaining_fraction":%v,"reset_time":%q}`,
			id, window, left, time.Now().Add(resetIn).UTC().Format(time.RFC3339))
	}
	group := func(name string, buckets ...string) string {
		return fmt.Sprintf(`{"name":%q,"buckets":[%s]}`, name, strings.Join(buckets, ","))
	}
	groups := []string{
		group("Gemini Models", bucket("gemini-weekly", "weekly", 100*time.Hour), bucket("gemini-5h", "5h", 3*time.Hour)),
		group("Claude and GPT models", bucket("3p-weekly", "weekly", 100*time.Hour), bucket("3p-5h", "5h", 3*time.Hour)),
	}
	if slices.Contains(f.script.Models, "gemini-4-argon-high") {
		groups = append(groups, group("Gemini 4 Argon", bucket("gemini-argon-wtu-weekly", "weekly", 100*time.Hour)))
	}
	if f.script.APIKey {
		groups = nil
	}
	command := `{"name":"usage","data":{"groups":[` + strings.Join(groups, ",") + `]}}`
	f.finish(result{Status: "SUCCESS", Response: "Usage\n", Command: json.RawMessage(command)})
	return 0
}
