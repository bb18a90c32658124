//go:build unix

package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

// TestScripts puts events recorded from Claude Code, in testdata/events, through the built programs.
// A script starts in the project, $WORK/app, and has three commands of its own:
//
//	hook EVENT [PATH=TEXT | PATH:=JSON | PATH=@FILE]...   send an event with these changes; print the reply
//	fail STATUS FILE    end the last event's command so, in bash, after printing FILE; print what the host reads
//	testlog TESTS FILE  write the output of so many tests, of which one fails
func TestScripts(t *testing.T) {
	testbed.Need(t, "bash")
	testbed.Build(t, "cmd/spillway-mcp")
	bin := filepath.Dir(testbed.Build(t, "cmd/spillway-hook"))
	data, _ := filepath.Abs("testdata")
	model := gputest.StartFake(t, gputest.Script{})
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Cd = filepath.Join(env.WorkDir, "app")
			env.Vars = append(env.Vars, "PATH="+bin+":"+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+env.WorkDir+"/tmp", "DATA="+data, "MODEL="+model.URL,
				"UID="+strconv.Itoa(os.Getuid()), "CLAUDE_PROJECT_DIR="+env.Cd, "CLAUDE_ENV_FILE="+home+"/env.sh", "SPILLWAY_LOCAL_ENABLED=false")
			for _, dir := range []string{env.Cd, home, env.Getenv("TMPDIR")} {
				if err := os.MkdirAll(dir, 0o700); err != nil {
					return err
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"hook": sendEvent, "fail": failCommand, "testlog": writeTestLog},
	})
}

func sendEvent(ts *testscript.TestScript, _ bool, args []string) {
	event := os.Expand(ts.ReadFile(ts.Getenv("DATA")+"/events/"+args[0]+".json"), ts.Getenv)
	for _, change := range args[1:] {
		path, value, _ := strings.Cut(change, "=")
		if file, ok := strings.CutPrefix(value, "@"); ok {
			value = ts.ReadFile(file)
		}
		var err error
		if path, raw := strings.CutSuffix(path, ":"); raw {
			event, err = sjson.SetRaw(event, path, value)
		} else {
			event, err = sjson.Set(event, path, value)
		}
		ts.Check(err)
	}
	ts.Setenv("COMMAND", gjson.Get(event, "tool_input.command").Str)
	ts.Check(os.WriteFile(ts.Getenv("HOME")+"/event", []byte(event), 0o600))
	ts.Check(ts.Exec("sh", "-c", `spillway-hook <"$HOME/event" 2>&1`))
	reply := gjson.Parse(ts.ReadFile("stdout"))
	printStable(ts, leaves("", reply.Get("hookSpecificOutput"))+leaves("systemMessage", reply.Get("systemMessage")))
}

// leaves gives a line to each value in a reply.
func leaves(path string, value gjson.Result) (text string) {
	if value.Exists() && !value.IsObject() {
		return path + ": " + strings.TrimSuffix(value.String(), "\n") + "\n"
	}
	for key, inner := range value.ForEach {
		text += leaves(strings.TrimPrefix(path+"."+key.Str, "."), inner)
	}
	return text
}

func failCommand(ts *testscript.TestScript, _ bool, args []string) {
	capture := os.Expand("$TMPDIR/claude-$UID/app/talk/tasks/b1.output", ts.Getenv)
	ts.Check(os.MkdirAll(filepath.Dir(capture), 0o700))
	ts.Check(os.WriteFile(capture, nil, 0o600))
	program, _, _ := strings.Cut(ts.Getenv("COMMAND"), " ")
	standIn := program + "() { command cat " + args[1] + "; return " + args[0] + "; }\n"
	_ = ts.Exec("sh", "-c", `bash -c "$1" >>"$2" 2>&1`, "sh", script(ts.ReadFile(ts.Getenv("CLAUDE_ENV_FILE"))+standIn, ts.Getenv("COMMAND")), capture)
	ts.Check(os.WriteFile(ts.MkAbs("shown"), []byte(ts.ReadFile(capture)), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("error"), []byte("Exit code "+args[0]+"\n"+ts.ReadFile(capture)), 0o600))
	printStable(ts, ts.ReadFile(capture))
}

// printStable prints text without what differs between runs, and leaves a saved copy's path in $COPY.
func printStable(ts *testscript.TestScript, text string) {
	if path := savedCopy(text); path != "" {
		ts.Setenv("COPY", path)
		text = strings.ReplaceAll(text, path, "COPY")
	}
	text = regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.ReplaceAll(text, ts.Getenv("WORK"), "WORK"), "")
	_, _ = ts.Stdout().Write([]byte(text))
}

func writeTestLog(ts *testscript.TestScript, _ bool, args []string) {
	tests, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(testLog(tests)), 0o600))
}
