package e2e

import "strings"

// Call is a step for any tool, with its input as JSON.
func Call(tool, input string) Step { return Step{Tool: tool, Input: input} }

// Bash runs a command. Each further field is JSON, such as `"timeout":500`.
func Bash(command string, fields ...string) Step {
	return Call("Bash", object(`"command":`+Quote(command), fields))
}

// Read reads a file. Each further field is JSON, such as `"offset":10`.
func Read(path string, fields ...string) Step {
	return Call("Read", object(`"file_path":`+Quote(path), fields))
}

// Edit replaces text in a file.
func Edit(path, from, to string) Step {
	return Call("Edit", object(`"file_path":`+Quote(path), []string{`"old_string":` + Quote(from), `"new_string":` + Quote(to)}))
}

// Write replaces a file.
func Write(path, content string) Step {
	return Call("Write", object(`"file_path":`+Quote(path), []string{`"content":` + Quote(content)}))
}

// Agent starts a subagent and waits for it. Its script must be among the run's.
func Agent(s *Script, fields ...string) Step {
	return Call("Agent", object(`"description":"help","subagent_type":"general-purpose","run_in_background":false,"prompt":`+Quote(s.Prompt), fields))
}

// Then is a step that depends on the results so far, or that does something first.
func Then(next func(results []Result) Step) Step { return Step{Make: next} }

func object(first string, more []string) string {
	return "{" + strings.Join(append([]string{first}, more...), ",") + "}"
}
