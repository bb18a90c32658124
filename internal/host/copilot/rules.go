package copilot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/shell"
	"github.com/spillway-hook/spillway/internal/txt"
)

// Started reports whether the host, or something that it runs, started this process.
func Started(getenv func(string) string) bool { return getenv("COPILOT_AGENT_SESSION_ID") != "" }

// Rules returns the rules of the host that started this process. They are on its command line.
func Rules(getenv func(string) string, project string) (host.Rules, error) {
	args, _ := proc.Args(os.Getppid())
	if !slices.ContainsFunc(args[:min(2, len(args))], func(arg string) bool { return strings.Contains(arg, Name) }) {
		return nil, errors.New("its rules cannot be seen, as it did not start this server directly")
	}
	for _, file := range slices.Concat(settingsFiles(getenv, project), find(managedFolder, "managed-settings.json")) {
		d, err := jsonfile.Open(file)
		if err != nil {
			return nil, err
		}
		if d.Get("sandbox", "enabled").Bool() || d.Get("permissions", "deny").Exists() || d.Get("permissions", "ask").Exists() {
			return nil, fmt.Errorf("%s has a sandbox or rules that Spillway cannot apply", file)
		}
	}
	return rulesIn(args)
}

func rulesIn(args []string) (host.Rules, error) {
	if slices.Contains(args, "--sandbox") {
		return nil, errors.New("it runs with --sandbox, whose rules Spillway cannot apply")
	}
	denied, excluded, available := valuesOf(args, "--deny-tool"), valuesOf(args, "--excluded-tools"), valuesOf(args, "--available-tools")
	return func(kind host.Kind, subject string) error {
		tools := toolsOf(kind)
		if txt.AnyListed(strings.Join(tools, " "), excluded) || available != nil && !slices.Contains(available, tools[0]) {
			return fmt.Errorf("its tool %s is turned off", tools[0])
		}
		for _, rule := range denied {
			if denies(rule, kind, subject) {
				return fmt.Errorf("--deny-tool %s", rule)
			}
		}
		return nil
	}, nil
}

var listItem = txt.Pattern(`[^,(\s]+(?:\((?:[^()]|\([^()]*\))*\))?`)

// valuesOf gathers what follows each use of a flag that takes lists. It is nil if the flag is not used.
func valuesOf(args []string, flag string) (values []string) {
	inside := false
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			var name string
			name, arg, _ = strings.Cut(arg, "=")
			inside = name == flag
		}
		if inside {
			values = append(append([]string{}, values...), listItem().FindAllString(arg, -1)...)
		}
	}
	return values
}

// denies errs towards yes: a command is matched by its first words, and a path in any folder.
func denies(rule string, kind host.Kind, subject string) bool {
	name, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	switch {
	case name != map[host.Kind]string{host.Run: "shell", host.Read: "read", host.Write: "write"}[kind]:
		return false
	case pattern == "":
		return true
	case kind == host.Run:
		return shell.Matches(subject, []string{strings.TrimSuffix(pattern, ":*")})
	}
	pattern = strings.TrimPrefix(strings.ReplaceAll(filepath.ToSlash(filepath.Clean(pattern)), "**/", "*"), "~")
	return txt.Joins(strings.Split(strings.ToLower("*/"+strings.TrimPrefix(pattern, "/")+"/*"), "*"), strings.ToLower(filepath.ToSlash(subject))+"/")
}
