// Package toolstest drives a built spillway-mcp over stdio, as an MCP client does.
package toolstest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Args are the arguments of a call. Tests need to send wrong ones too, so they are not typed.
type Args = map[string]any

// A Result is what a tool returned. A JSON-RPC error counts as an error result.
type Result struct {
	Text    string
	IsError bool
}

// A Client talks to one server. Its methods are safe for concurrent use.
type Client struct {
	// Hello is the server's reply to initialize.
	Hello gjson.Result

	t     testing.TB
	cmd   *exec.Cmd
	stdin io.WriteCloser
	ended chan struct{}

	mu       sync.Mutex
	lastID   int64
	waiting  map[int64]chan gjson.Result
	received []gjson.Result
}

// Start runs cmd, which names the server with its folder and environment, and shakes hands. The
// server is stopped when the test ends.
func Start(t testing.TB, cmd *exec.Cmd) *Client {
	t.Helper()
	c := &Client{t: t, cmd: cmd, ended: make(chan struct{}), waiting: map[int64]chan gjson.Result{}}
	if cmd.Stderr == nil {
		cmd.Stderr = t.Output()
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		c.stdin, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatalf("start the server: %v", err)
	}
	go c.read(stdout)
	t.Cleanup(c.Close)
	c.Hello = c.Request("initialize", Args{
		"protocolVersion": "2025-11-25", "capabilities": Args{}, "clientInfo": Args{"name": "toolstest", "version": "1"},
	}).Get("result")
	c.send(Args{"method": "notifications/initialized"})
	return c
}

func (c *Client) read(stdout io.Reader) {
	defer close(c.ended)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		message := gjson.Parse(lines.Text())
		if !gjson.Valid(lines.Text()) {
			c.t.Errorf("the server wrote something other than JSON: %s", lines.Text())
		}
		c.mu.Lock()
		c.received = append(c.received, message)
		if reply, ok := c.waiting[message.Get("id").Int()]; ok {
			reply <- message
		}
		c.mu.Unlock()
	}
	_ = c.cmd.Wait()
}

func (c *Client) send(message Args) {
	message["jsonrpc"] = "2.0"
	line, err := json.Marshal(message)
	if err != nil {
		c.t.Errorf("encode %v: %v", message, err)
	}
	_, _ = fmt.Fprintf(c.stdin, "%s\n", line) // Wait reports a server that has gone
}

// A Pending is a request that has been sent.
type Pending struct {
	client *Client
	id     int64
	reply  chan gjson.Result
}

func (c *Client) begin(method string, params Args) Pending {
	c.mu.Lock()
	c.lastID++
	p := Pending{client: c, id: c.lastID, reply: make(chan gjson.Result, 1)}
	c.waiting[p.id] = p.reply
	c.mu.Unlock()
	c.send(Args{"id": p.id, "method": method, "params": params})
	return p
}

func (p Pending) message() gjson.Result {
	select {
	case message := <-p.reply:
		return message
	case <-p.client.ended:
		if len(p.reply) > 0 {
			return <-p.reply
		}
		return gjson.Parse(`{"error":{"message":"the server ended without a reply"}}`)
	}
}

// Wait returns the result of a call.
func (p Pending) Wait() Result {
	message := p.message()
	if fault := message.Get("error.message"); fault.Exists() {
		return Result{Text: fault.String(), IsError: true}
	}
	return Result{Text: message.Get("result.content.0.text").String(), IsError: message.Get("result.isError").Bool()}
}

// Cancel tells the server that the client no longer wants the result. It still sends one.
func (p Pending) Cancel() {
	p.client.send(Args{"method": "notifications/cancelled", "params": Args{"requestId": p.id}})
}

// Request sends any request and returns the whole reply.
func (c *Client) Request(method string, params Args) gjson.Result {
	if params == nil {
		params = Args{}
	}
	return c.begin(method, params).message()
}

// Begin calls a tool without waiting.
func (c *Client) Begin(tool string, args Args) Pending {
	return c.BeginWithMeta(tool, args, Args{})
}

// BeginWithMeta is Begin with the call's _meta, which holds a progress token or a tool use id.
func (c *Client) BeginWithMeta(tool string, args, meta Args) Pending {
	if args == nil {
		args = Args{}
	}
	return c.begin("tools/call", Args{"name": tool, "arguments": args, "_meta": meta})
}

// Call calls a tool and waits.
func (c *Client) Call(tool string, args Args) Result { return c.Begin(tool, args).Wait() }

// Tools lists the names of the tools on offer.
func (c *Client) Tools() []string {
	var names []string
	for _, name := range c.Request("tools/list", nil).Get("result.tools.#.name").Array() {
		names = append(names, name.String())
	}
	return names
}

// Received returns every message from the server so far, in order.
func (c *Client) Received() []gjson.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]gjson.Result(nil), c.received...)
}

// Close ends the server's input and waits for it to exit.
func (c *Client) Close() {
	_ = c.stdin.Close()
	<-c.ended
}

// Kill ends the server as kill -9 does.
func (c *Client) Kill() {
	_ = c.cmd.Process.Kill()
	<-c.ended
}
