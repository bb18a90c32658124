package gpu

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/policy"
)

// watch serves fixed replies by path, "" being for any other, and keeps what it was sent.
func watch(t *testing.T, routes map[string]http.HandlerFunc) (url string, heard func() string) {
	var mutex sync.Mutex
	var log strings.Builder
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mutex.Lock()
		fmt.Fprintln(&log, r.Method, r.URL, r.Header.Get("Authorization"), string(body))
		mutex.Unlock()
		if route, ok := routes[r.URL.Path]; ok {
			route(w, r)
		} else if route, ok := routes[""]; ok {
			route(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func() string {
		mutex.Lock()
		defer mutex.Unlock()
		return log.String()
	}
}

func TestOtherServersGetNoText(t *testing.T) {
	elsewhere, heardElsewhere := watch(t, nil)
	for name, routes := range map[string]map[string]http.HandlerFunc{
		"a web page":      {"": gputest.Raw(200, "<html>")},
		"any JSON":        {"": gputest.Raw(200, `{"status":"ok","data":[{"id":"m"}]}`)},
		"only a version":  {"/api/version": gputest.Raw(200, `{"version":"1.2.3"}`)},
		"an endless page": {"": gputest.Flood},
		"a redirect":      {"": http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP},
	} {
		url, heard := watch(t, routes)
		c := newClient(t, url)
		_, hookErr := c.HookPicker().Pick(t.Context(), question(9))
		_, toolErr := c.Generate(t.Context(), Request{Prompt: "private", MaxTokens: 9})
		if !errors.Is(hookErr, ErrUnavailable) || !errors.Is(toolErr, ErrUnavailable) || strings.Contains(heard(), "POST") {
			t.Errorf("%s: got %v and %v, and it heard:\n%s", name, hookErr, toolErr, heard())
		}
	}
	if heardElsewhere() != "" {
		t.Errorf("a redirect was followed: %s", heardElsewhere())
	}
}

func TestKeyGoesOnlyToLlamaServer(t *testing.T) {
	for body, wantKey := range map[string]bool{
		`{"error":"log in"}`: false,
		`{"error":{"message":"Invalid API Key","type":"authentication_error"}}`: true,
	} {
		url, heard := watch(t, map[string]http.HandlerFunc{"": gputest.Raw(401, body)})
		u, _ := parseBaseURL(url)
		if _, err := recognise(t.Context(), address{url: u}, policy.Local{APIKey: "the-key"}); err == nil || strings.Contains(heard(), "the-key") != wantKey {
			t.Errorf("%s: got %v, and it heard:\n%s", body, err, heard())
		}
	}
}

func TestSecondAddressServesWhenTheFirstHasNoModel(t *testing.T) {
	var places []address
	for _, url := range []string{
		"http://" + gputest.FreeAddress(t),
		gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{{Name: "cold", Unloaded: true}}}).URL,
		gputest.StartFake(t, gputest.Script{Llama: true}).URL,
	} {
		u, _ := parseBaseURL(url)
		places = append(places, address{url: u})
	}
	if e, ok := newClient(t, "").look(t.Context(), places, "").best(""); !ok || e.backend.describe().Kind != LlamaServer {
		t.Errorf("found %+v", e)
	}
}

func TestHooksUseOnlyLoadedLocalChatModels(t *testing.T) {
	for name, m := range map[string]gputest.FakeModel{
		"not loaded":       {Name: "m:1", Unloaded: true},
		"embedding":        {Name: "m:1", Embedding: true},
		"stub":             {Name: "m:1", Remote: true},
		"cloud tag":        {Name: "m:CLOUD"},
		"cloud suffix":     {Name: "m:120b-cloud"},
		"about to expire":  {Name: "m:1", Expires: time.Now().Add(time.Second)},
		"escapes its name": {Name: "m\x1b[2J"},
	} {
		fake := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{m}})
		c := newClient(t, fake.URL)
		c.config.Policy.Model = m.Name
		if _, err := c.HookPicker().Pick(t.Context(), question(9)); err == nil || len(fake.Chats())+len(fake.Loads()) > 0 {
			t.Errorf("%s: got %v after %d chats and loading %v", name, err, len(fake.Chats()), fake.Loads())
		}
	}
}

func TestHookRequestChangesNothingOnOllama(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{{Name: "embed:1", Embedding: true}, {Name: "cloudy:7b", Context: 5000}}})
	if _, err := newClient(t, fake.URL).HookPicker().Pick(t.Context(), question(9)); err != nil {
		t.Fatal(err)
	}
	got := gjson.Get(fake.Chats()[0].Body, "[model,stream,think,truncate,keep_alive,options.num_ctx,messages.#]").Raw
	if want := `["cloudy:7b:local",false,false,false,5000,2]`; got != want || len(fake.Loads()) > 0 {
		t.Errorf("sent %s, want %s; loaded %v", got, want, fake.Loads())
	}
}

func TestLocalSuffixNeedsARecentOllama(t *testing.T) {
	for version, want := range map[string]string{"0.17.9": "m", "0.18.0": "m:local", "1.0.0-rc1": "m:local", "dev": "m"} {
		if got := (&ollama{version: version}).pinned("m"); got != want {
			t.Errorf("%s: got %s", version, got)
		}
	}
}

func TestHookLeavesABusyLlamaServerAlone(t *testing.T) {
	url, heard := watch(t, map[string]http.HandlerFunc{
		"/props": gputest.Raw(200, `{"build_info":"b1","default_generation_settings":{"n_ctx":4096}}`),
		"/slots": gputest.Raw(200, `[{"is_processing":false},{"is_processing":true}]`),
	})
	if _, err := newClient(t, url).HookPicker().Pick(t.Context(), question(9)); !errors.Is(err, ErrBusy) || strings.Contains(heard(), "chat") {
		t.Errorf("got %v, and it heard:\n%s", err, heard())
	}
}

func TestToolsChooseAndLoadModels(t *testing.T) {
	cold := func(name string) gputest.FakeModel { return gputest.FakeModel{Name: name, Unloaded: true} }
	type models = []gputest.FakeModel
	const preset = "qwen2.5-coder:14b"
	for name, test := range map[string]struct {
		models           models
		model, loadModel string
		mayNotLoad       bool
		want             string // the model, or part of the error
	}{
		"any loaded":                  {models: models{cold(preset), {Name: "b:1"}}, model: "auto", want: "b:1"},
		"preferred among loaded":      {models: models{{Name: "a:1"}, {Name: "b:latest"}}, model: "B", want: "b:latest"},
		"preferred beats loaded":      {models: models{{Name: "a:1"}, cold("b:1")}, model: "b:1", want: "b:1"},
		"preferred is not installed":  {models: models{{Name: "a:1"}}, model: "b:1", want: "a:1"},
		"preferred may not be loaded": {models: models{{Name: "a:1"}, cold("b:1")}, model: "b:1", mayNotLoad: true, want: "a:1"},
		"the preset's":                {models: models{cold("a:1"), cold(preset)}, want: preset},
		"load_model":                  {models: models{cold(preset), cold("a:1")}, loadModel: "a:1", want: "a:1"},
		"nothing may be loaded":       {models: models{cold(preset)}, mayNotLoad: true, want: "run spillway-hook warm"},
		"nothing configured is there": {models: models{cold("a:1")}, want: "run ollama pull " + preset + ", or set local.model to one of a:1"},
		"a cloud name":                {models: models{cold("a:cloud")}, model: "a:cloud", want: "runs in Ollama's cloud"},
		"a stub":                      {models: models{{Name: "a:1", Unloaded: true, Remote: true}}, model: "a:1", want: "not installed as a local"},
	} {
		fake := gputest.StartFake(t, gputest.Script{Models: test.models})
		c := newClient(t, fake.URL)
		c.config.Policy.Model, c.config.Policy.LoadModel, c.config.Policy.AllowLoad = test.model, test.loadModel, !test.mayNotLoad
		reply, err := c.Generate(t.Context(), Request{Prompt: "Hello.", MaxTokens: 9})
		if reply.Model != test.want && (!errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), test.want) || len(fake.Loads()) > 0) {
			t.Errorf("%s: got %q, %v; want %s", name, reply.Model, err, test.want)
		}
		if err == nil && gjson.Get(fake.Chats()[0].Body, "keep_alive").Str != "30m0s" {
			t.Errorf("%s: sent %s", name, fake.Chats()[0].Body)
		}
	}
}

func TestGenerateNeverShortensAPrompt(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{{Name: "m:1", Context: 1000}}})
	for _, size := range []int{3200, 3900, 100_000} {
		_, err := newClient(t, fake.URL).Generate(t.Context(), Request{Prompt: strings.Repeat("x", size), MinTokens: 100, MaxTokens: 500})
		if !errors.Is(err, ErrTooLarge) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}
