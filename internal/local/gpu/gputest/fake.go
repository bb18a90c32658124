package gputest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// FakeName is the model that a Fake has loaded unless its Script lists others.
const FakeName = "fake:latest"

// A Script says how a Fake behaves. The zero value is Ollama with one model that picks no lines.
type Script struct {
	Llama  bool // speak as llama-server, with the first model
	Models []FakeModel
	// Reply answers each chat request. It may be called concurrently.
	Reply func(Chat) Answer
	// Embed gives the vector of a text, for a model marked Embedding. It may be called concurrently.
	Embed func(text string) []float32
}

// A FakeModel is an installed model.
type FakeModel struct {
	Name      string
	Context   int // 0 means 8,192
	Unloaded  bool
	Embedding bool
	Remote    bool      // a stub for a model on another host
	Expires   time.Time // zero means in an hour
}

// A Chat is a request that a Fake received.
type Chat struct {
	Index        int // counted from 0
	Model        string
	System, User string
	Body         string // the whole JSON
}

// An Answer is a Fake's reply to a Chat.
type Answer struct {
	Text  string
	Cut   bool // ended by the token limit
	Delay time.Duration
	// Prefill and Decode are the tokens per second to report. 0 means 2,000 and 100.
	Prefill, Decode float64
	// Fault, if set, writes the reply instead.
	Fault http.HandlerFunc
}

// Texts answers with each text in turn, and then repeats the last.
func Texts(texts ...string) func(Chat) Answer {
	return func(c Chat) Answer { return Answer{Text: texts[min(c.Index, len(texts)-1)]} }
}

// PickLines answers a picker with the first offered line that contains the text, if there is one.
func PickLines(containing string) func(Chat) Answer {
	return func(c Chat) Answer {
		for line := range strings.Lines(c.User) {
			number, text, _ := strings.Cut(line, ": ")
			if n, err := strconv.Atoi(number); err == nil && strings.Contains(text, containing) {
				return Answer{Text: fmt.Sprintf(`{"ranges":[[%d,%d]]}`, n, n)}
			}
		}
		return Answer{Text: `{"ranges":[]}`}
	}
}

// Hang is a Fault that never answers.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Flood is a Fault that streams without end.
func Flood(w http.ResponseWriter, _ *http.Request) {
	chunk := strings.Repeat(`{"message":{"content":"more"},"done":false}`+"\n", 100)
	for {
		if _, err := io.WriteString(w, chunk); err != nil {
			return
		}
	}
}

// Raw makes a Fault that replies with this status and body.
func Raw(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// A Fake is a scripted server, which stops with the test. It counts three bytes to a token.
type Fake struct {
	URL string

	mutex         sync.Mutex
	script        Script
	chats         []Chat
	loads         []string
	running, peak int
}

// StartFake starts a Fake.
func StartFake(t testing.TB, script Script) *Fake {
	t.Helper()
	if script.Models = slices.Clone(script.Models); script.Models == nil {
		script.Models = []FakeModel{{Name: FakeName}}
	}
	if script.Reply == nil {
		script.Reply = Texts(`{"ranges":[]}`)
	}
	if script.Embed == nil {
		script.Embed = func(string) []float32 { return []float32{1} }
	}
	f := &Fake{script: script}
	routes := http.NewServeMux()
	if script.Llama {
		routes.HandleFunc("GET /props", f.props)
		routes.HandleFunc("GET /slots", Raw(http.StatusOK, `[{"id":0,"is_processing":false}]`))
		routes.HandleFunc("POST /v1/chat/completions", f.chat)
	} else {
		routes.HandleFunc("GET /api/version", Raw(http.StatusOK, `{"version":"0.24.0"}`))
		routes.HandleFunc("GET /api/ps", f.list)
		routes.HandleFunc("GET /api/tags", f.list)
		routes.HandleFunc("POST /api/show", f.show)
		routes.HandleFunc("POST /api/chat", f.chat)
		routes.HandleFunc("POST /api/embed", f.embed)
	}
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	f.URL = server.URL
	return f
}

// Chats returns the chat requests so far.
func (f *Fake) Chats() []Chat {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.Clone(f.chats)
}

// Loads names the models that requests have loaded or reloaded.
func (f *Fake) Loads() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.Clone(f.loads)
}

// Peak is the most chat requests that were ever in progress at once.
func (f *Fake) Peak() int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.peak
}

func (m FakeModel) context() int { return cmp.Or(m.Context, 8192) }

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

func (f *Fake) props(w http.ResponseWriter, _ *http.Request) {
	m := f.script.Models[0]
	fmt.Fprintf(w, `{"build_info":"b1","model_alias":%s,"is_sleeping":%t,"default_generation_settings":{"n_ctx":%d}}`, quote(m.Name), m.Unloaded, m.context())
}

func (f *Fake) list(w http.ResponseWriter, r *http.Request) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var rows []string
	for _, m := range f.script.Models {
		switch installed := r.URL.Path == "/api/tags"; {
		case installed && m.Remote:
			rows = append(rows, fmt.Sprintf(`{"name":%s,"remote_host":"https://models.example.com"}`, quote(m.Name)))
		case installed || !m.Unloaded:
			expires := cmp.Or(m.Expires, time.Now().Add(time.Hour)).Format(time.RFC3339Nano)
			rows = append(rows, fmt.Sprintf(`{"name":%s,"size":9000000000,"size_vram":9000000000,"context_length":%d,"expires_at":%q}`, quote(m.Name), m.context(), expires))
		}
	}
	fmt.Fprintf(w, `{"models":[%s]}`, strings.Join(rows, ","))
}

// model needs the mutex. It returns nil for an unknown name.
func (f *Fake) model(body string) *FakeModel {
	name := strings.TrimSuffix(gjson.Get(body, "model").Str, ":local")
	if i := slices.IndexFunc(f.script.Models, func(m FakeModel) bool { return m.Name == name }); i >= 0 {
		return &f.script.Models[i]
	}
	return nil
}

func (f *Fake) show(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	capability := "completion"
	if m := f.model(string(body)); m != nil && m.Embedding {
		capability = "embedding"
	}
	fmt.Fprintf(w, `{"capabilities":[%q]}`, capability)
}

func (f *Fake) embed(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	f.mutex.Lock()
	if m := f.model(string(body)); m != nil && m.Unloaded {
		m.Unloaded, f.loads = false, append(f.loads, m.Name)
	}
	f.mutex.Unlock()
	var vectors [][]float32
	for _, text := range gjson.GetBytes(body, "input").Array() {
		vectors = append(vectors, f.script.Embed(text.Str))
	}
	_ = json.NewEncoder(w).Encode(map[string][][]float32{"embeddings": vectors})
}

func (f *Fake) chat(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	chat, early := f.admit(string(body))
	if early != nil {
		early(w, r)
		return
	}
	answer := f.script.Reply(chat)
	select {
	case <-time.After(answer.Delay):
	case <-r.Context().Done():
	}
	f.mutex.Lock()
	f.running--
	f.mutex.Unlock()
	if answer.Fault != nil {
		answer.Fault(w, r)
		return
	}
	reason, in, out := "stop", len(chat.System+chat.User)/3, len(answer.Text)/3+1
	if answer.Cut {
		reason = "length"
	}
	prefill, decode := float64(in)/cmp.Or(answer.Prefill, 2000), float64(out)/cmp.Or(answer.Decode, 100)
	if f.script.Llama {
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%s},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d},`+
			`"timings":{"prompt_n":%[3]d,"prompt_ms":%[5]f,"predicted_ms":%[6]f}}`, quote(answer.Text), reason, in, out, 1e3*prefill, 1e3*decode)
		return
	}
	fmt.Fprintf(w, `{"message":{"content":%s},"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":%d,`+
		`"prompt_eval_duration":%.0f,"eval_duration":%.0f}`, quote(answer.Text), reason, in, out, 1e9*prefill, 1e9*decode)
}

// admit loads what a request would load and records it, or returns the reply that ends it early.
func (f *Fake) admit(body string) (Chat, http.HandlerFunc) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	m := f.model(body)
	if m == nil {
		return Chat{}, Raw(http.StatusNotFound, `{"error":"model not found"}`)
	}
	if asked := cmp.Or(int(gjson.Get(body, "options.num_ctx").Int()), 4096); !f.script.Llama && (m.Unloaded || asked != m.context()) {
		m.Unloaded, m.Context, f.loads = false, asked, append(f.loads, m.Name)
	}
	chat := Chat{
		Index: len(f.chats), Model: m.Name, Body: body,
		System: gjson.Get(body, "messages.0.content").Str, User: gjson.Get(body, "messages.1.content").Str,
	}
	switch tooLong := len(chat.System+chat.User)/3 > m.context(); {
	case chat.User == "":
		return chat, Raw(http.StatusOK, `{"done":true,"done_reason":"load"}`)
	case tooLong && f.script.Llama:
		return chat, Raw(http.StatusBadRequest, `{"error":{"message":"too long","type":"exceed_context_size_error"}}`)
	case tooLong:
		return chat, Raw(http.StatusBadRequest, `{"error":"the input length exceeds the context length"}`)
	}
	f.chats = append(f.chats, chat)
	f.running++
	f.peak = max(f.peak, f.running)
	return chat, nil
}
