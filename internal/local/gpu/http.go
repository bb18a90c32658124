package gpu

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	maxReplyBytes   = 2 << 20
	maxHeaderBytes  = 64 << 10
	maxMessageRunes = 200
)

// errNoListener means that nothing accepted the connection.
var errNoListener = errors.New("nothing is listening")

// A refusal is a reply with any status but 200.
type refusal struct {
	status  int
	kind    string // llama-server's error type
	message string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the server answered %d: %s", r.status, r.message), ": ")
}

// refused returns the refusal inside err, or one with status 0.
func refused(err error) refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return *r
	}
	return refusal{}
}

// overflowed reports whether err refuses a prompt for its length, which each server words its own way.
func overflowed(err error) bool {
	r := refused(err)
	return r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusBadRequest && strings.Contains(strings.ToLower(r.kind+r.message), "context")
}

// A link exchanges JSON with one address and no other: it uses no proxy and follows no redirect.
type link struct {
	address address
	key     string
}

func (l link) get(ctx context.Context, path string, reply any) error {
	return l.exchange(ctx, http.MethodGet, path, nil, reply)
}

func (l link) post(ctx context.Context, path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return l.exchange(ctx, http.MethodPost, path, body, reply)
}

func (l link) exchange(ctx context.Context, method, path string, body []byte, reply any) error {
	status, data, err := l.send(ctx, method, path, body)
	switch {
	case err != nil && ctx.Err() != nil:
		return interruption(ctx)
	case err != nil:
		return err
	case status != http.StatusOK:
		field := func(path string) string { return gjson.GetBytes(data[:min(len(data), maxHeaderBytes)], path).Str }
		message := cmp.Or(field("error"), field("error.message"), field("message"), field("detail"))
		return &refusal{status, field("error.type"), txt.OneLine(message, maxMessageRunes)}
	case len(data) > maxReplyBytes:
		return fmt.Errorf("%w: the reply does not end", ErrNonsense)
	case json.Unmarshal(data, reply) != nil:
		return fmt.Errorf("%w: the reply is not the JSON that was asked for", ErrNonsense)
	}
	return nil
}

func (l link) send(ctx context.Context, method, path string, body []byte) (status int, data []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, l.address.String()+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("User-Agent", "spillway")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if user := l.address.url.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if l.key != "" {
		request.Header.Set("Authorization", "Bearer "+l.key)
	}
	transport := http.Transport{
		DialContext: l.dial, DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: maxHeaderBytes,
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	return response.StatusCode, data, err
}

func (l link) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	// The name localhost could resolve to anything, so the check is on the address dialled.
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		if host, _, _ := net.SplitHostPort(resolved); !l.address.named && !isLoopback(host) {
			return errors.New("not a loopback address")
		}
		return nil
	}}
	conn, err := dialer.DialContext(ctx, network, hostPort)
	if err != nil {
		return nil, errNoListener
	}
	return conn, nil
}

// interruption says why a finished context ended.
func interruption(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ErrTimeout
	}
	return ctx.Err()
}
