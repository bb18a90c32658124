package gpu

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
)

const (
	listedModels = `{"object":"list","data":[{"id":"text-embedding-small"},{"id":"team/coder","max_model_len":9000},{"id":"big:cloud"}]}`
	fencedPick   = "{\"choices\":[{\"message\":{\"content\":\"```json\\n{\\\"ranges\\\":[[7,7]]}\\n```\"},\"finish_reason\":\"stop\"}]}"
)

func TestOpenAIServerServesOnlyTheNamedModel(t *testing.T) {
	// Any other path answers 200, as LM Studio's do, and with a version.
	url, heard := watch(t, map[string]http.HandlerFunc{
		"": gputest.Raw(200, `{"version":"1.0"}`), "/v1/models": gputest.Raw(200, listedModels), "/v1/chat/completions": gputest.Raw(200, fencedPick),
	})
	c := newClient(t, url+"/v1")
	for _, name := range []string{"", "auto", "other", "text-embedding-small", "big:cloud"} {
		c.config.Policy.Model = name
		_, err := c.Generate(t.Context(), Request{Prompt: "private", MaxTokens: 9})
		if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "one of team/coder)") || strings.Contains(heard(), "POST") {
			t.Errorf("%q: got %v, and it heard:\n%s", name, err, heard())
		}
	}
	c.config.Policy.Model, c.config.Policy.APIKey = "team/coder", "the-key"
	spans, err := c.HookPicker().Pick(t.Context(), question(9))
	if err != nil || fmt.Sprint(spans) != "[7]" || c.Status(t.Context()).Model.Context != 9000 || !strings.Contains(heard(), "completions Bearer the-key") {
		t.Errorf("got %v, %v, and it heard:\n%s", spans, err, heard())
	}
	u, _ := parseBaseURL(url)
	if _, err := recognise(t.Context(), address{url: u}, c.config.Policy); !errors.Is(err, errWrongServer) {
		t.Errorf("at an address that the user did not name: %v", err)
	}
}

func TestOpenAIServerThatRefusesExtrasIsAskedPlainly(t *testing.T) {
	for _, unknown := range []string{"reasoning_effort", "response_format"} {
		var heard func() string
		last := func() string { return heard()[strings.LastIndex(heard(), "POST"):] }
		url, heard := watch(t, map[string]http.HandlerFunc{"/v1/models": gputest.Raw(200, listedModels), "/v1/chat/completions": func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(last(), unknown) {
				gputest.Raw(400, `{"message":"unknown field"}`)(w, r)
			} else {
				gputest.Raw(200, fencedPick)(w, r)
			}
		}})
		c := newClient(t, url)
		c.config.Policy.Model = "team/coder"
		if _, err := c.HookPicker().Pick(t.Context(), question(9)); err != nil || strings.Contains(last(), "json_schema") == (unknown == "response_format") {
			t.Errorf("without %s: %v, after %s", unknown, err, last())
		}
	}
}
