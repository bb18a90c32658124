package gpu

import (
	"fmt"
	"strings"
	"testing"
)

func TestOllamaHostIsReadAsOllamaReadsIt(t *testing.T) {
	for value, want := range map[string]string{
		"":                          "http://127.0.0.1:11434",
		`" 127.0.0.2 "`:             "http://127.0.0.2:11434",
		"::1":                       "http://[::1]:11434",
		"[::1]":                     "http://[::1]:11434",
		"[::]:99":                   "http://[::1]:99",
		"0.0.0.0":                   "http://127.0.0.1:11434",
		":1234":                     "http://127.0.0.1:1234",
		"localhost:1234":            "http://localhost:1234",
		"localhost:99999":           "http://localhost:11434",
		"http://localhost":          "http://localhost:80",
		"https://localhost/prefix/": "https://localhost:443/prefix",
		"http://127.0.0.1:5/v1":     "http://127.0.0.1:5",
	} {
		places, ignored := addresses("", value)
		if got := fmt.Sprint(places); ignored != nil || got != "["+want+" http://127.0.0.1:8080]" {
			t.Errorf("%q gives %s, %v; want %s", value, got, ignored, want)
		}
	}
}

func TestOllamaHostOnAnotherMachineIsNotLocal(t *testing.T) {
	for _, value := range []string{
		"ollama.com", "192.0.2.7", "https://gpu.example.com", "localhost.example.com", "127.0.0.1.example.com",
		"http://127.0.0.1@example.com", "ftp://127.0.0.1",
	} {
		places, ignored := addresses("", value)
		if fmt.Sprint(places) != "[http://127.0.0.1:11434 http://127.0.0.1:8080]" || ignored == nil {
			t.Errorf("%q gives %v, %v", value, places, ignored)
		}
	}
}

func TestBaseURLIsTheOnlyAddress(t *testing.T) {
	for value, want := range map[string]string{
		"http://gpu.example.com:8080/v1/":    "[http://gpu.example.com:8080]",
		"127.0.0.1:9":                        "[http://127.0.0.1:9]",
		"https://me:secret@example.com/a?b=": "[https://example.com/a]",
		"https://OLLAMA.com./v1":             "[]",
		"file:///etc/hosts":                  "[]",
		"http://":                            "[]",
	} {
		places, err := addresses(value, "127.0.0.1:1")
		if got := fmt.Sprint(places); got != want || (err != nil) != (want == "[]") {
			t.Errorf("%q gives %s, %v; want %s", value, got, err, want)
		}
	}
}

func FuzzAddresses(f *testing.F) {
	for _, seed := range []string{"", "[::]:1", "https://localhost/x", "a@b:1", "'0.0.0.0'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		_, _ = addresses(value, "")
		places, _ := addresses("", value)
		for _, place := range places {
			if !isLoopback(place.url.Hostname()) || !strings.HasPrefix(place.String(), "http") {
				t.Errorf("%q gives %s", value, place)
			}
		}
	})
}
