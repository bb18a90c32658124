package gpu

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

const (
	ollamaPort    = "11434"
	defaultOllama = "127.0.0.1:" + ollamaPort
	defaultLlama  = "127.0.0.1:8080"
)

// An address is a place where a server may be.
type address struct {
	url url.URL
	// named is true for local.base_url. Any other address must be loopback, and gets the API key
	// only once it has answered like llama-server.
	named bool
}

// String leaves out any user name and password.
func (a address) String() string {
	a.url.User = nil
	return a.url.String()
}

// addresses lists where to look, in order, and explains a setting that it passed over.
func addresses(baseURL, ollamaHost string) (places []address, ignored error) {
	if baseURL != "" {
		u, err := parseBaseURL(baseURL)
		if err != nil {
			return nil, err
		}
		return []address{{url: u, named: true}}, nil
	}
	ollama, ok := parseOllamaHost(ollamaHost)
	if !ok || !isLoopback(ollama.Hostname()) {
		ignored = errors.New("OLLAMA_HOST is not a loopback address, so it is not used; to use it anyway, set local.base_url")
		ollama = url.URL{Scheme: "http", Host: defaultOllama}
	}
	places = []address{{url: ollama}}
	if ollama.Host != defaultLlama {
		places = append(places, address{url: url.URL{Scheme: "http", Host: defaultLlama}})
	}
	return places, ignored
}

func parseBaseURL(text string) (url.URL, error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return url.URL{}, errors.New("local.base_url is not an HTTP address; write it like http://" + defaultOllama)
	}
	if host := "." + strings.ToLower(strings.TrimSuffix(u.Hostname(), ".")); strings.HasSuffix(host, ".ollama.com") {
		return url.URL{}, fmt.Errorf("local.base_url names %s, which is a cloud service; name a server of your own", u.Hostname())
	}
	return url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: apiRoot(u.Path)}, nil
}

// parseOllamaHost reads the variable as Ollama does. It is also the server's bind address, so an
// unspecified host means this machine.
func parseOllamaHost(value string) (url.URL, bool) {
	value = strings.TrimSpace(strings.Trim(strings.TrimSpace(value), `"'`))
	scheme, rest, hasScheme := strings.Cut(value, "://")
	defaultPort := ollamaPort
	switch {
	case !hasScheme:
		scheme, rest = "http", value
	case scheme == "http":
		defaultPort = "80"
	case scheme == "https":
		defaultPort = "443"
	default:
		return url.URL{}, false
	}
	hostPort, path, _ := strings.Cut(rest, "/")
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		port = defaultPort
	}
	switch host {
	case "", "0.0.0.0":
		host = "127.0.0.1"
	case "::":
		host = "::1"
	}
	return url.URL{Scheme: scheme, Host: net.JoinHostPort(host, port), Path: apiRoot("/" + path)}, true
}

// apiRoot drops the /v1 that addresses written for OpenAI clients end in.
func apiRoot(path string) string {
	return strings.TrimSuffix(strings.TrimRight(path, "/"), "/v1")
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
