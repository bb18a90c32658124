package runner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// isTask reports whether a script's or a target's name says that it tests, builds or lints, as
// test:unit and compileJava do and lint:fix does not.
func isTask(name string) bool {
	name = strings.ToLower(name)
	starts := func(word string) bool { return strings.HasPrefix(name, word) }
	return slices.ContainsFunc(strings.Fields("test lint typecheck type-check build check compile verify vet assemble"), starts) && !isChore(name)
}

// isChore reports whether a name says that it changes or ships something, or is a path or a list.
func isChore(name string) bool {
	holds := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
	return slices.ContainsFunc(strings.Fields(`fix write update deploy publish release push install checkout / \ . ;`), holds)
}

// needsTask refuses to leave the choice of a task to the build file. The flags take a value.
func needsTask(flags string) func([]string) error {
	return func(argv []string) error {
		if len(operands(argv[1:], flags)) == 0 {
			return fmt.Errorf("%s's default task may be anything; name one such as test, or use Bash", argv[0])
		}
		return nil
	}
}

func needs(flag string) func([]string) error {
	return func(argv []string) error {
		if !slices.Contains(argv, flag) {
			return fmt.Errorf("without %s, %s rewrites sources; add it, or use Bash", flag, argv[0])
		}
		return nil
	}
}

// operands returns the arguments that are neither flags nor the values of the flags named.
func operands(args []string, valued string) []string {
	var found []string
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !slices.Contains(strings.Fields(valued), args[i-1])) {
			found = append(found, arg)
		}
	}
	return found
}

func checkRuff(argv []string) error {
	for _, arg := range argv[1:] {
		switch {
		case arg == "format" && !slices.Contains(argv, "--diff"):
			return needs("--check")(argv)
		case arg == "clean" || arg == "server":
			return notListed("ruff " + arg)
		}
	}
	return nil
}

func checkScriptName(argv []string) error {
	if strings.HasPrefix(argv[1], "run") && (len(argv) < 3 || !isTask(argv[2])) {
		return notListed(strings.Join(argv[:min(len(argv), 3)], " "))
	}
	return nil
}

func checkScript(argv []string) error {
	// npm takes any start of a flag's name for the flag, but only before the script's own arguments.
	own := row{runs: "--script-shell --node-options --userconfig --globalconfig --prefix", abbreviates: true}
	end := slices.Index(argv, "--")
	if end < 0 {
		end = len(argv)
	}
	return errors.Join(own.checkFlags(argv[0], argv[:end]), checkReporters(argv))
}

// checkReporters lets a reporter or an environment be one that is built in, but not a module.
func checkReporters(argv []string) error {
	flags := row{runs: "--reporter --test-reporter --format -f --env --environment --testEnvironment --pool"}
	for i, arg := range argv {
		_, value, attached := strings.Cut(arg, "=")
		if !attached && i+1 < len(argv) {
			value = argv[i+1]
		}
		if flag := flags.match(flags.runs, arg); flag != "" && arg[0] == '-' && strings.ContainsAny(value, `./\:`) {
			return fmt.Errorf("%s %s makes %s load other code; name one that is built in, or use Bash", flag, value, argv[0])
		}
	}
	return nil
}

// checkDotnet covers MSBuild's other way to write a flag, as in /p:PreBuildEvent=x.
func checkDotnet(argv []string) error {
	for _, arg := range argv {
		name, _, _ := strings.Cut(arg, ":")
		switch {
		case strings.HasPrefix(arg, "/") && strings.Count(name, "/") == 1:
			return fmt.Errorf("%s passes a switch to MSBuild; leave it out, or use Bash", arg)
		case strings.Contains(strings.ToLower(arg), ".dll") && !strings.HasSuffix(arg, "Tests.dll"):
			return fmt.Errorf("%s makes dotnet load other code; name a project, or use Bash", arg)
		}
	}
	return nil
}

func checkMaven(argv []string) error {
	properties := strings.Fields("test it.test groups excludedGroups skipTests skipITs maven.test.skip failIfNoTests surefire.failIfNoSpecifiedTests trimStackTrace")
	for _, arg := range argv {
		definition, ok := strings.CutPrefix(arg, "-D")
		if name, _, _ := strings.Cut(definition, "="); ok && !slices.Contains(properties, name) {
			return fmt.Errorf("-D%s can make Maven run something else; only %s may be set", name, strings.Join(properties, ", "))
		}
	}
	for _, goal := range operands(argv[1:], mavenValued) {
		if !slices.Contains(strings.Fields("clean validate compile test-compile test package verify"), goal) {
			return notListed(argv[0] + " " + goal)
		}
	}
	return nil
}

func checkGradle(argv []string) error {
	for _, task := range operands(argv[1:], gradleValued) {
		name := task[strings.LastIndexByte(task, ':')+1:]
		if name != "clean" && name != "classes" && !isTask(name) {
			return notListed(argv[0] + " " + task)
		}
	}
	return nil
}

func checkMake(argv []string) error {
	_, args := makeFlags.cut(argv[1:], "-C --directory")
	for _, target := range operands(args, "") {
		name, value, assigns := strings.Cut(target, "=")
		if !assigns {
			value = target
		}
		_, err := strconv.Atoi(value) // a count of jobs, or a switch such as V=1
		switch {
		case assigns && (err != nil || !isName(name)):
			return fmt.Errorf("%s can make a recipe run something else; only a number may be assigned", target)
		case err != nil && target != "all" && !isTask(target):
			return notListed("make " + target)
		}
	}
	return refuseDashes(argv)
}

func refuseDashes(argv []string) error {
	if slices.Contains(argv, "--") {
		return errors.New("what follows -- goes unchecked to the build tool; leave it out, or use Bash")
	}
	return nil
}

// warningClass matches a warning filter whose category Python finds by importing a module.
var warningClass = txt.Pattern(`^[^:]*:[^:]*:[^:]*\.`)

func checkPytest(argv []string) error {
	filters, _ := row{valued: pytestValued}.cut(argv[1:], "-W --pythonwarnings")
	if i := slices.IndexFunc(filters, warningClass().MatchString); i >= 0 {
		return fmt.Errorf("-W %s makes pytest load other code; name a built-in category, or use Bash", filters[i])
	}
	return nil
}
