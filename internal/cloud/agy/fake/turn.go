package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
)

const (
	maxMessage  = 192_000
	timeoutLine = "[agy] print timeout after 2s with turn in progress; returning partial output"
)

// turn plays one reply and returns the exit status that it calls for.
func (f *fake) turn(prompt, stdin string) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	busy := flock.New(filepath.Join(f.home, "turn.lock"))
	alone, err := busy.TryLock()
	check(err)
	defer busy.Close()

	prompt = prompt[:min(len(prompt), maxMessage)]
	reply := f.reply(prompt)
	call := agytest.Call{Stdin: stdin, Prompt: prompt, Model: f.model, Conversation: f.conversation, Overlapped: !alone}
	if reply.Child {
		call.Child = leaveChild()
	}
	if reply.Ending == agytest.Silent {
		f.record(call)
		return 0
	}
	r, dir := f.resume(), f.workFolder()
	f.event(`{"event":"init","conversation_id":%q,"init":{"cwd":%s,"tools":["view_file"],"permission_mode":%q,"model":%q}}`,
		r.Conversation, encode(dir), f.permissionMode(), f.model)
	f.step(`"state":"DONE","step_type":"user_input"`)
	r.Response = strings.NewReplacer("{dir}", dir, "{prompt}", prompt).Replace(reply.Text) + f.act(reply, dir)
	f.record(call)
	if !wait(reply, signals) {
		r.Status, r.Error, r.Response = "ERROR", "interrupted", ""
		f.finish(r)
		return 1
	}
	if r.Response == "" && slices.Contains([]agytest.Ending{agytest.Success, agytest.Hang, agytest.Retried}, reply.Ending) {
		r.Response = "OK\n"
	}
	if r.Response != "" {
		f.respond(&r, cmp.Or(reply.Context, 13_000))
	}
	check(os.WriteFile(f.conversationFile(r.Conversation), []byte(encode(r)), 0o600))
	check(os.WriteFile(f.conversationFile("latest"), []byte(encode(r)), 0o600))
	return f.end(r, reply)
}

func (f *fake) reply(prompt string) agytest.Reply {
	if slices.ContainsFunc(f.script.Exhausted, func(family string) bool { return strings.Contains(f.model, family) }) {
		return agytest.Reply{Ending: agytest.Quota}
	}
	var ordered []agytest.Reply
	for _, reply := range f.script.Replies {
		if reply.When == "" {
			ordered = append(ordered, reply)
		} else if strings.Contains(prompt, reply.When) {
			return reply
		}
	}
	for i, reply := range ordered {
		// Making a folder claims a reply, even against another process.
		if i == len(ordered)-1 || os.Mkdir(filepath.Join(f.home, agytest.UsedFolder, strconv.Itoa(i)), 0o700) == nil {
			return reply
		}
	}
	return agytest.Reply{}
}

func (f *fake) conversationFile(id string) string {
	return filepath.Join(f.home, "conversation-"+filepath.Base(id)+".json")
}

// resume returns the counters so far, under a new id if the conversation is not known.
func (f *fake) resume() result {
	if f.latest && f.conversation == "" {
		f.conversation = "latest"
	}
	var past result
	if data, err := os.ReadFile(f.conversationFile(f.conversation)); err == nil {
		check(json.Unmarshal(data, &past))
	} else if f.conversation != "" {
		fmt.Fprintf(os.Stderr, "warning: conversation %q not found\n", f.conversation)
	}
	id := make([]byte, 16)
	_, _ = rand.Read(id) // it never fails
	f.conversation = cmp.Or(past.Conversation, fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
	return result{Conversation: f.conversation, Status: "SUCCESS", Turns: past.Turns + 1, Seconds: past.Seconds + 2.6, Usage: past.Usage}
}

// workFolder is a scratch folder unless --add-dir is given, as in some versions of agy.
func (f *fake) workFolder() string {
	if len(f.folders) == 0 {
		return filepath.Join(f.home, "scratch")
	}
	dir, err := os.Getwd()
	check(err)
	return dir
}

func (f *fake) permissionMode() string {
	if slices.Contains(os.Args, "--dangerously-skip-permissions") {
		return "always-proceed"
	}
	return "request-review"
}

func (f *fake) step(fields string) {
	f.event(`{"event":"step_update","step_update":{"conversation_id":%q,"step_index":0,%s}}`, f.conversation, fields)
}

func (f *fake) tool(name, parameter, value string) {
	f.step(fmt.Sprintf(`"state":"DONE","step_type":"tool","tool_name":%q,"tool_info":{"name":%q,"parameters":{%q:%s}}`,
		name, name, parameter, encode(value)))
}

// act uses the reply's tools and returns what they showed.
func (f *fake) act(reply agytest.Reply, dir string) string {
	locate := func(path string) string {
		if path = strings.ReplaceAll(path, "{dir}", dir); filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	var seen strings.Builder
	for _, path := range reply.Read {
		data, err := os.ReadFile(locate(path))
		if err != nil {
			data = []byte("cannot read " + path + "\n")
		}
		seen.Write(data)
		f.tool("view_file", "AbsolutePath", locate(path))
	}
	for _, path := range slices.Sorted(maps.Keys(reply.Write)) {
		check(os.MkdirAll(filepath.Dir(locate(path)), 0o755))
		check(os.WriteFile(locate(path), []byte(reply.Write[path]), 0o644))
		f.tool("write_to_file", "TargetFile", locate(path))
	}
	for _, path := range reply.Erase {
		check(os.RemoveAll(locate(path)))
	}
	for _, words := range reply.Run {
		out, _ := exec.Command(words[0], words[1:]...).CombinedOutput() // a failure shows in the output
		seen.Write(out)
		f.tool("run_command", "CommandLine", strings.Join(words, " "))
	}
	return seen.String()
}

func leaveChild() int {
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), childVariable+"=1")
	check(child.Start())
	return child.Process.Pid
}

// wait returns false if a signal came first.
func wait(reply agytest.Reply, signals <-chan os.Signal) bool {
	for start := time.Now(); time.Since(start) < lifetime; {
		if _, err := os.Stat(reply.Await); (reply.Await == "" || err == nil) && time.Since(start) >= reply.Sleep {
			break
		}
		select {
		case <-signals:
			return false
		case <-time.After(5 * time.Millisecond):
		}
	}
	return true
}

func (f *fake) respond(r *result, context int) {
	own := usage{Input: context, Output: 40, Thinking: 30, Total: context + 40}
	f.step(`"state":"ACTIVE","step_type":"agent_response","text_delta":` + encode(r.Response))
	f.step(`"state":"DONE","step_type":"agent_response","usage":` + encode(own))
	r.Usage.Input += own.Input
	r.Usage.Output += own.Output
	r.Usage.Thinking += own.Thinking
	r.Usage.Total += own.Total
}

func (f *fake) end(r result, reply agytest.Reply) (status int) {
	fail := func(message, short, code string) {
		status, r.Status, r.Error = 3, "ERROR", message
		fmt.Fprintf(os.Stderr, "error: %s\nAGY_ERROR: {\"short_error\":%q,\"status\":%q,\"retryable\":true}\n", message, short+message, code)
	}
	quota := "Individual quota reached. Please upgrade your subscription to increase your limits. Resets in " +
		cmp.Or(reply.ResetIn, "2h26m13s") + "."
	const exhausted = "RESOURCE_EXHAUSTED (code 429): "
	switch reply.Ending {
	case agytest.Denied:
		r.Denied = json.RawMessage(`[{"action":"command","display_name":"RunCommand"}]`)
		fmt.Fprintln(os.Stderr, `jetski: no output produced — a tool required the "command" permission that headless mode cannot prompt for, so it was auto-denied.`)
	case agytest.OldTimeout:
		fmt.Fprintln(os.Stderr, timeoutLine)
	case agytest.QuietTimeout:
		r.Reason = "print_timeout"
		fmt.Fprintln(os.Stderr, timeoutLine)
	case agytest.Timeout:
		status, r.Reason = 3, "print_timeout"
		fmt.Fprintln(os.Stderr, "[agy] timed out with turn in progress\n"+`AGY_ERROR: {"short_error":"print timeout"}`)
	case agytest.Quota:
		fail(quota, exhausted, "RESOURCE_EXHAUSTED")
	case agytest.OldQuota:
		r.Status, r.Error = "ERROR", "API error (attempt 3): "+exhausted+quota
		fmt.Fprintln(os.Stderr, timeoutLine)
	case agytest.StaleQuota:
		r.Status, r.Error = "ERROR", quota
	case agytest.NoCredits:
		fail("Your AI credits balance is too low to continue.", "", "")
	case agytest.NoCapacity:
		fail("No capacity available for model "+f.model+" on the server", exhausted, "RESOURCE_EXHAUSTED")
	case agytest.ModelError:
		fail("Internal error encountered.", "INTERNAL (code 500): ", "INTERNAL")
	case agytest.Retried:
		fmt.Fprintln(os.Stderr, "API error (attempt 1): "+exhausted+"retrying")
	case agytest.Crash:
		fmt.Fprintln(os.Stderr, "panic: nil map")
		return 1
	case agytest.Hang:
		defer time.Sleep(lifetime)
	}
	f.finish(r)
	return status
}
