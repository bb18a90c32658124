package gputest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// TinyName is what Ollama calls the tiny model.
const TinyName = "tiny:latest"

const startTimeout = 2 * time.Minute

// A Real is a running Ollama or llama-server, which stops with the test.
type Real struct {
	URL string

	t   testing.TB
	env []string
}

// StartOllama starts Ollama from PATH, with the tiny model installed but not loaded. env holds
// further NAME=value settings.
func StartOllama(t testing.TB, env ...string) *Real {
	t.Helper()
	r := startOllama(t, env)
	r.Install("tiny", TinyModel(t))
	return r
}

func startOllama(t testing.TB, env []string) *Real {
	t.Helper()
	host := FreeAddress(t)
	r := &Real{URL: "http://" + host, t: t, env: append([]string{"OLLAMA_HOST=" + host, "OLLAMA_NO_CLOUD=1"}, env...)}
	r.start("/api/version", "ollama", "serve")
	return r
}

// Install imports a GGUF file into Ollama. One thread keeps it quick on a busy machine.
func (r *Real) Install(name, gguf string) {
	r.t.Helper()
	modelfile := filepath.Join(r.t.TempDir(), "Modelfile")
	if err := os.WriteFile(modelfile, fmt.Appendf(nil, "FROM %s\nPARAMETER num_thread 1\n", gguf), 0o644); err != nil {
		r.t.Fatal(err)
	}
	create := exec.Command("ollama", "create", name, "-f", modelfile)
	create.Env = r.env
	if output, err := create.CombinedOutput(); err != nil {
		r.t.Fatalf("ollama create: %v\n%s", err, output)
	}
}

// Load has Ollama load the tiny model, as another program would. keepAlive is a duration like "5m".
func (r *Real) Load(contextTokens int, keepAlive string) {
	r.t.Helper()
	r.Call("/api/chat", fmt.Sprintf(`{"model":%q,"messages":[],"keep_alive":%q,"options":{"num_ctx":%d}}`, TinyName, keepAlive, contextTokens))
}

// A Running is a model that Ollama has loaded.
type Running struct {
	Name    string    `json:"name"`
	Context int       `json:"context_length"`
	Expires time.Time `json:"expires_at"`
}

// Running asks Ollama what it has loaded.
func (r *Real) Running() []Running {
	r.t.Helper()
	var reply struct {
		Models []Running `json:"models"`
	}
	if err := json.Unmarshal(r.Call("/api/ps", ""), &reply); err != nil {
		r.t.Fatal(err)
	}
	return reply.Models
}

// StartLlama starts llama-server from PATH with the tiny model loaded and a context of 4,096
// tokens. Later arguments win over those.
func StartLlama(t testing.TB, args ...string) *Real {
	t.Helper()
	return startLlama(t, append([]string{"-m", TinyModel(t)}, args...))
}

// StartLlamaRouter starts llama-server as a router with one model, "tiny", which is not loaded.
func StartLlamaRouter(t testing.TB, args ...string) *Real {
	t.Helper()
	return startLlama(t, append([]string{"--models-dir", filepath.Dir(TinyModel(t))}, args...))
}

func startLlama(t testing.TB, args []string) *Real {
	t.Helper()
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	r := &Real{URL: "http://" + address, t: t}
	r.start("/health", "llama-server", append([]string{"--host", host, "--port", port, "-c", "4096", "-t", "1", "--offline"}, args...)...)
	return r
}

// EachReal runs a subtest against each real server, with the tiny model loaded at 4,096 tokens.
func EachReal(t *testing.T, test func(t *testing.T, server *Real)) {
	t.Run("ollama", func(t *testing.T) {
		server := StartOllama(t)
		server.Load(4096, "1h")
		test(t, server)
	})
	t.Run("llama-server", func(t *testing.T) { test(t, StartLlama(t)) })
}

// FreeAddress returns a loopback host and port on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func (r *Real) start(readyPath, program string, args ...string) {
	t := r.t
	t.Helper()
	home := t.TempDir()
	r.env = append(r.env, "HOME="+home, "PATH="+os.Getenv("PATH"))
	var log bytes.Buffer
	server := exec.Command(program, args...)
	server.Env, server.Stdout, server.Stderr, server.WaitDelay = r.env, &log, &log, time.Second
	if err := server.Start(); err != nil {
		t.Fatalf(`%v; run eval "$(.ci/tools)" first`, err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt) // lets it stop the processes that hold its models
		select {
		case <-exited:
		case <-time.After(10 * time.Second):
			_ = server.Process.Kill()
			<-exited
		}
	})
	for timeout := time.After(startTimeout); ; {
		if _, err := r.call(readyPath, ""); err == nil {
			return
		}
		select {
		case <-exited:
			t.Fatalf("%s exited:\n%s", program, &log)
		case <-timeout:
			t.Fatalf("%s did not start", program)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Call posts a JSON body, or gets the path when body is empty, and requires success.
func (r *Real) Call(path, body string) []byte {
	r.t.Helper()
	data, err := r.call(path, body)
	if err != nil {
		r.t.Fatal(err)
	}
	return data
}

func (r *Real) call(path, body string) ([]byte, error) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequest(method, r.URL+path, bytes.NewBufferString(body))
	if err != nil {
		return nil, err
	}
	client := http.Client{Timeout: startTimeout, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s: %s", path, response.Status, data)
	}
	return data, err
}

// OnlyOpenAI returns an address at which the server has /v1 and none of its own endpoints.
func (r *Real) OnlyOpenAI() string {
	target, err := url.Parse(r.URL)
	if err != nil {
		r.t.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("/v1/", httputil.NewSingleHostReverseProxy(target))
	front := httptest.NewServer(routes)
	r.t.Cleanup(front.Close)
	return front.URL + "/v1"
}
