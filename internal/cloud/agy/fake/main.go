// Fake stands in for Google's agy in tests. It follows agy's documented and reported headless
// behaviour, faults included, and calls nothing. It reads an [agytest.Script] from the folder of
// its executable, and keeps its conversations and a record of its calls there.
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
)

// childVariable makes the fake act as a process that agy left behind.
const childVariable = "FAKE_AGY_CHILD"

// lifetime bounds every wait, so that a failed test leaves no process for long.
const lifetime = 2 * time.Minute

type fake struct {
	home   string
	script agytest.Script

	prompt, input, output, model, mode, conversation string
	folders                                          []string
	version, latest                                  bool
}

func main() {
	if os.Getenv(childVariable) != "" {
		time.Sleep(lifetime)
		return
	}
	self, err := os.Executable()
	check(err)
	f := &fake{home: filepath.Dir(self)}
	if data, err := os.ReadFile(filepath.Join(f.home, agytest.ScriptFile)); err == nil {
		check(json.Unmarshal(data, &f.script))
	}
	if f.script.Models == nil {
		f.script.Models = agytest.DefaultModels()
	}
	os.Exit(f.run(os.Args[1:]))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (f *fake) parse(args []string) (rest []string, err error) {
	flags := flag.NewFlagSet("agy", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, name := range []string{"p", "print", "prompt"} {
		flags.StringVar(&f.prompt, name, "", "")
	}
	flags.StringVar(&f.input, "input-format", "text", "")
	flags.StringVar(&f.output, "output-format", "text", "")
	flags.StringVar(&f.model, "model", f.script.Models[0], "")
	flags.StringVar(&f.mode, "mode", "", "")
	flags.StringVar(&f.conversation, "conversation", "", "")
	flags.BoolVar(&f.latest, "c", false, "")
	flags.BoolVar(&f.latest, "continue", false, "")
	flags.BoolVar(&f.version, "version", false, "")
	flags.Func("add-dir", "", func(dir string) error { f.folders = append(f.folders, dir); return nil })
	flags.Duration("print-timeout", 0, "")
	for _, name := range []string{"effort", "json-schema", "agent", "log-file"} {
		flags.String(name, "", "")
	}
	for _, name := range []string{"disable-slash-commands", "dangerously-skip-permissions", "sandbox"} {
		flags.Bool(name, false, "")
	}
	if err := flags.Parse(args); err != nil {
		return nil, fmt.Errorf("%s", strings.Replace(err.Error(), "flag provided", "flags provided", 1))
	}
	switch rest = flags.Args(); {
	case !slices.Contains([]string{"", "plan", "accept-edits", "auto"}, f.mode):
		return nil, fmt.Errorf("invalid value %q for flag -mode", f.mode)
	case f.input == "stream-json" && (f.output != "stream-json" || f.prompt != ""):
		return nil, fmt.Errorf("--input-format stream-json needs --output-format stream-json and no -p")
	case strings.HasPrefix(f.prompt, "--"), len(rest) > 0 && !slices.Equal(rest, []string{"models"}):
		return nil, fmt.Errorf("unexpected argument")
	}
	return rest, nil
}

func (f *fake) run(args []string) int {
	rest, err := f.parse(args)
	turn := false
	defer func() {
		if !turn {
			f.record(agytest.Call{})
		}
	}()
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		return 2
	case f.version:
		fmt.Println(cmp.Or(f.script.Version, "1.5.4"))
		return 0
	case f.script.SignedOut:
		fmt.Fprintln(os.Stderr, "Error: authentication required. Run 'agy' to log in, then retry.")
		return f.refuse(1, "authentication failed or timed out")
	case len(rest) > 0:
		return f.models()
	case f.prompt == "/usage":
		return f.usage()
	case !slices.Contains(f.script.Models, f.model):
		reason := fmt.Sprintf(`invalid model selection (--model %q --effort ""): model %s is not recognized as a known model or custom model in settings`, f.model, f.model)
		fmt.Fprintln(os.Stderr, "Error:", reason)
		return f.refuse(1, reason+"\nAvailable models:\n"+strings.Join(f.script.Models, "\n"))
	}
	turn = true
	if f.input != "stream-json" {
		return f.turn(f.prompt, "")
	}
	return f.serve()
}

// serve takes a turn for each line of input, and stays until the input ends.
func (f *fake) serve() int {
	for lines := bufio.NewReader(os.Stdin); ; {
		line, _ := lines.ReadString('\n')
		if line == "" {
			return 0
		}
		var event struct {
			Event   string
			Message struct{ Content string }
		}
		switch err := json.Unmarshal([]byte(line), &event); {
		case err != nil:
			return f.refuse(1, "invalid stream-json input: "+err.Error())
		case event.Event != "user":
			fmt.Fprintf(os.Stderr, "warning: ignoring unknown event %q\n", event.Event)
		case strings.HasPrefix(event.Message.Content, "/"):
			return f.refuse(2, "slash commands are not supported with stream-json input")
		default:
			if status := f.turn(event.Message.Content, line); status != 0 {
				return status
			}
		}
	}
}

func (f *fake) record(call agytest.Call) {
	call.Args, call.Env, call.Pid = os.Args[1:], os.Environ(), os.Getpid()
	call.Dir, _ = os.Getwd()
	line, err := json.Marshal(call)
	check(err)
	file, err := os.OpenFile(filepath.Join(f.home, agytest.CallsFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	check(err)
	defer file.Close()
	_, err = file.Write(append(line, '\n'))
	check(err)
}
