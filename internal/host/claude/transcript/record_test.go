package transcript

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestParseReadsEveryField(t *testing.T) {
	r, ok := Parse([]byte(`{"isSidechain": true, "cwd": "C:\\src\\", "message": {"id": "m1", "model": "opus", "content": [
		{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "a \"b\" }"}, {"text": "\u00e9", "type": "text"},
		{"type": "tool_use", "id": "t1", "name": "Edit", "input": {"file_path": "/a.go", "n": [1, {}]}}],
		"usage": {"input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 4, "output_tokens": 8}},
		"type": "assistant", "timestamp": "2026-03-04T15:29:48.657Z"}` + "\r\n"))
	if !ok || r.Role != Assistant || !r.Sidechain || r.Cwd != `C:\src\` || r.MessageID != "m1" || r.Model != "opus" ||
		r.Text != "a \"b\" }\né" || r.Thinking != "hm" || r.Usage() != (Usage{1, 2, 4, 8}) || r.Time().Second() != 48 ||
		len(r.Uses) != 1 || r.Uses[0].ID != "t1" || r.Uses[0].EditedPath() != "/a.go" {
		t.Errorf("record = %+v", r)
	}
	r, _ = Parse([]byte(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","is_error":true,` +
		`"content":[{"type":"image"},{"type":"text","text":"x\ny"}]}]},"toolUseResult":{"stdout":"z"}}`))
	if len(r.Results) != 1 || r.Results[0].UseID != "t1" || !r.Results[0].IsError || r.Results[0].Text() != "x\ny" || r.Detail.Get("stdout").Str != "z" {
		t.Errorf("record = %+v", r)
	}
}

func promptLine(text string) string {
	return fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%q}}`+"\n", text)
}

func TestParseSkipsWhatItDoesNotKnow(t *testing.T) {
	lines := []string{"null", "[]", `{"type":"progress"}`, `{"type":7}`, "words"}
	for whole, n := promptLine(`say "}"`), 0; n < len(whole)-1; n++ {
		lines = append(lines, whole[:n])
	}
	for _, line := range lines {
		if r, ok := Parse([]byte(line)); ok {
			t.Errorf("%s gave %+v", line, r)
		}
	}
}

func TestIsPrompt(t *testing.T) {
	for line, want := range map[string]bool{
		promptLine("fix it"): true,
		`{"type":"attachment","attachment":{"type":"queued_command","prompt":"and this"}}`: true,
		promptLine("<task-notification>done"):                                              false,
		promptLine("[Request interrupted by user]"):                                        false,
		`{"type":"user","isMeta":true,"message":{"content":"x"}}`:                          false,
		`{"type":"user","isCompactSummary":true,"message":{"content":"x"}}`:                false,
	} {
		if r, ok := Parse([]byte(line)); !ok || r.IsPrompt() != want {
			t.Errorf("%s: parsed %v, prompt %v", line, ok, r.IsPrompt())
		}
	}
}

func TestTailKeepsPromptsAndEditsFromFurtherBack(t *testing.T) {
	const (
		edit     = `{"message":{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"Edit","input":{"file_path":"/a.go"}}]},"type":"assistant"}` + "\n"
		boundary = `{"type":"system","subtype":"compact_boundary"}` + "\n"
	)
	result := func(size int) string {
		return `{"type":"user","message":{"role":"user","content":[{"tool_use_id":"t","type":"tool_result","content":"` + strings.Repeat("x", size) + "\"}]}}\n"
	}
	work := strings.Repeat(result(9000), 100)
	for name, tc := range map[string]struct {
		text string
		want []string
	}{
		"empty":           {"", nil},
		"half written":    {promptLine("a") + promptLine("b")[:30], []string{"a"}},
		"long turn":       {promptLine("a") + work + edit + work + promptLine("b"), []string{"a", "/a.go", "b"}},
		"enormous result": {promptLine("a") + result(2*TailBytes), []string{"a"}},
		"out of reach":    {promptLine("a") + strings.Repeat(work, 5) + promptLine("b"), []string{"b"}},
		"compaction":      {promptLine("a") + edit + boundary + promptLine("b"), []string{"b"}},
		"old compaction":  {edit + boundary + promptLine("b") + work, []string{"b"}},
	} {
		path := filepath.Join(t.TempDir(), "t.jsonl")
		if err := os.WriteFile(path, []byte(tc.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if recent := Recent(path); slices.ContainsFunc(recent, func(r Record) bool { return r.IsPrompt() }) != (tc.want != nil) {
			t.Errorf("%s: Recent gave %d records and no prompt", name, len(recent))
		}
		var got []string
		for _, r := range Tail(path) {
			if r.IsPrompt() {
				got = append(got, r.Text)
			}
			for _, use := range r.Uses {
				got = append(got, use.EditedPath())
			}
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
	if records := Tail(t.TempDir()); records != nil {
		t.Errorf("a folder has records %v", records)
	}
}

// FuzzParse checks the splitting of objects against encoding/json.
func FuzzParse(f *testing.F) {
	f.Add(promptLine(`a\"`))
	f.Add(`{ "a" : [1, {"b": "]"}] , "c":null }`)
	f.Fuzz(func(t *testing.T, line string) {
		Parse([]byte(line))
		var want map[string]json.RawMessage
		if json.Unmarshal([]byte(line), &want) != nil || want == nil {
			return
		}
		var got []string
		if !JSON(line).members(func(_ string, value JSON) { got = append(got, string(value)) }) {
			t.Fatal("a valid object was refused")
		}
		for key, value := range want {
			if !slices.Contains(got, string(value)) {
				t.Fatalf("%q is %s, which is not in %q", key, value, got)
			}
		}
	})
}
