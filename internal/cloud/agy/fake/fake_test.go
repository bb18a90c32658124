package main

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/testbed"
)

var streaming = []string{"--input-format", "stream-json", "--output-format", "stream-json"}

func userLine(prompt string) string {
	return fmt.Sprintf(`{"event":"user","message":{"content":%q}}`+"\n", prompt)
}

// The fake must be as strict and as misleading as agy, including on routes that Spillway avoids.
func TestCommandLine(t *testing.T) {
	bed := testbed.New(t)
	fake := agytest.New(t, agytest.Script{Exhausted: []string{"argon"}})
	for _, c := range []struct {
		args           []string
		stdin          string
		status         int
		stdout, stderr string
	}{
		{[]string{"--version"}, "", 0, "1.5.4\n", ""},
		{[]string{"version"}, "", 2, "", "unexpected"},
		{[]string{"--nope"}, "", 2, "", "flags provided but not defined: -nope"},
		{[]string{"-p", "--model"}, "", 2, "", "unexpected"},
		{[]string{"models"}, "", 0, "gemini-3.8-flash-low\t", "Fetching"},
		{[]string{"--output-format", "json", "models"}, "", 0, `"models":[{"id":`, ""},
		{[]string{"-p", "/usage", "--output-format=json"}, "", 0, `"gemini-argon-wtu-weekly"`, ""},
		{[]string{"-p", "hi"}, "", 0, "OK\n", ""},
		{[]string{"-c", "-p", "hi", "--output-format", "json"}, "", 0, `"num_turns":2`, ""},
		{[]string{"-p", "hi", "--output-format", "json", "--conversation", "x"}, "", 0, `"SUCCESS"`, `conversation "x" not found`},
		{[]string{"-p", "hi", "--output-format", "json", "--model", "x"}, "", 1, `"conversation_id":"","status":"ERROR"`, "not recognized"},
		{[]string{"-p", "hi", "--model", "gemini-4-argon-low"}, "", 3, "", "AGY_ERROR"},
		{[]string{"-p", "hi", "--model", "gemini-4-argon-high"}, "", 3, "", "Resets in 2h26m13s"},
		{append([]string{"-p", "hi"}, streaming...), "", 2, "", "no -p"},
		{streaming, "nonsense\n", 1, `"ERROR"`, ""},
		{streaming, userLine("/help"), 2, `"ERROR"`, ""},
		{streaming, `{"event":"novel"}` + "\n" + userLine("hi"), 0, "scratch", "warning"},
	} {
		r := bed.Run(c.stdin, fake.Path, c.args...)
		if r.Status != c.status || !strings.Contains(r.Stdout, c.stdout) || !strings.Contains(r.Stderr, c.stderr) {
			t.Errorf("%q gave %+v", c.args, r)
		}
	}
}

func TestStreamLastsUntilItsInputEndsAndCutsLongPrompts(t *testing.T) {
	bed, fake := testbed.New(t), agytest.New(t, agytest.Script{})
	cmd := bed.Command(fake.Path, streaming...)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	events := bufio.NewScanner(stdout)
	for turn := int64(1); turn <= 2; turn++ {
		fmt.Fprint(stdin, userLine(strings.Repeat("x", 200_000)))
		var result gjson.Result
		for !result.Exists() && events.Scan() {
			result = gjson.Get(events.Text(), "result")
		}
		if result.Get("status").Str != "SUCCESS" || result.Get("usage.input_tokens").Int() != 13_000*turn {
			t.Errorf("turn %d gave %s", turn, result.Raw)
		}
	}
	stdin.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	if call := fake.Turns()[0]; len(call.Prompt) != 192_000 || len(call.Stdin) < 200_000 || call.Dir != bed.Project {
		t.Errorf("recorded %d of %d bytes in %s", len(call.Prompt), len(call.Stdin), call.Dir)
	}
}
