package runner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The flags of the JavaScript tools, any of which a package's script may pass its arguments on to.
const (
	scriptRuns = "--config -c --require --import --loader --experimental-loader --preload --eval --exec --plugin --parser --rulesdir " +
		"--reporters --globalSetup --globalTeardown --setupFiles* --testRunner --runner --transform --resolver --testSequencer " +
		"--testResultsProcessor --watchPlugins --snapshotResolver --execArgv --inspect* --api --ui --init --mcp"
	scriptWrites = "--fix --fix-type --write -u --update --updateSnapshot --update-snapshots --outputFile --output -o --outDir --outFile " +
		"--coverageDirectory --coverage.reportsDirectory --coverage-dir --cacheDirectory --cache-location --cache-file " +
		"--reporter-outfile --test-reporter-destination --suppress-all --suppress-rule --prune-suppressions"
)

// rows is the allow-list.
var rows = []row{
	{
		commands: []string{"go test|vet|build"},
		runs:     "-exec -toolexec -vettool -overlay -modfile -ldflags -gcflags -asmflags -gccgoflags -compiler -pkgdir -C",
		writes: "-o -c -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace -outputdir -debug-* -mod -fix " +
			"-test.coverprofile -test.cpuprofile -test.memprofile -test.blockprofile -test.mutexprofile -test.trace " +
			"-test.outputdir -test.testlogfile -test.gocoverdir -test.fuzzcachedir",
		harmless: "-o=/dev/null -o=NUL -mod=readonly -mod=vendor",
	},
	{commands: []string{"golangci-lint run"}, writes: "--fix --output* --cpu-profile-path --mem-profile-path --trace-path"},
	{commands: []string{"staticcheck"}, writes: "-debug*"},
	{
		commands: []string{"cargo check|test|clippy|build", "cargo nextest run"},
		runs:     "--config --config-file --tool-config-file -Z -C --codegen --debugger --tracer --extern --sysroot",
		writes:   "--fix --target-dir --out-dir --artifact-dir --lockfile-path --logfile --emit -o",
		valued:   "pjFZCEDWAPo", flagFiles: true,
	},
	{commands: []string{"cargo fmt"}, writes: "--emit --print-config", check: needs("--check")},
	{
		commands: []string{"pytest"}, launchers: "python",
		runs: "-p -o --override-ini --pdb --pdbcls --trace --tx --px --pyargs --pastebin",
		writes: "--basetemp --junitxml --resultlog --report-log --log-file --debug --html --json-report-file --cov-report " +
			"--snapshot-update --inline-snapshot",
		harmless: "-p=no:* --cov-report=term --cov-report=term-missing --cov-report=term:skip-covered --cov-report=term-missing:skip-covered",
		valued:   "kmcprWon", flagFiles: true,
	},
	{commands: []string{"unittest"}, launchers: "python"},
	{
		commands: []string{"ruff"}, launchers: "python",
		runs:   "--config",
		writes: "--fix --fix-only --add-noqa --output-file -o --cache-dir",
		valued: "o", flagFiles: true, check: checkRuff,
	},
	{commands: []string{"flake8"}, launchers: "python", writes: "--output-file", abbreviates: true},
	{
		commands: []string{"mypy"}, launchers: "python",
		runs: "--python-executable --install-types --pdb",
		writes: "--junit-xml --cache-dir --any-exprs-report --cobertura-xml-report --html-report --linecount-report --linecoverage-report " +
			"--lineprecision-report --txt-report --xml-report --xslt-html-report --xslt-txt-report --timing-stats --line-checking-stats",
		abbreviates: true, flagFiles: true,
	},
	{commands: []string{"pyright"}, launchers: "python", runs: "--pythonpath", writes: "--createstub"},
	{
		commands: []string{"npm test|t|run|run-script", "pnpm|yarn test|run|lint|typecheck|build|check", "bun run"},
		runs: scriptRuns + " --script-shell --shell --shell-mode --node-options --userconfig --globalconfig --use-yarnrc --call " +
			"--prefix --dir --cwd -C -g --global --location --use-node-version",
		writes: scriptWrites + " --logs-dir",
		valued: "wFCcot", check: checkScript,
	},
	{commands: []string{"bun test"}, runs: scriptRuns + " -r -e --cwd", writes: scriptWrites, valued: "rect"},
	{commands: []string{"node --test"}, runs: scriptRuns + " -r -e -p --print --run --env-file* --test-global-setup",
		writes: scriptWrites + " --test-update-snapshots --redirect-warnings", valued: "repC", check: checkReporters},
	{
		commands: []string{"jest", "vitest", "eslint", "playwright test"}, launchers: "node",
		runs: scriptRuns, writes: scriptWrites, valued: "tcofgj", check: checkReporters,
	},
	{
		commands: []string{"tsc"}, launchers: "node",
		writes:    "--outDir --outFile --out --declarationDir --tsBuildInfoFile --generateTrace --generateCpuProfile --init",
		flagFiles: true,
	},
	{commands: []string{"prettier"}, launchers: "node", runs: "--config --plugin", writes: "--write -w --cache-location", valued: "=", check: needs("--check")},
	{
		commands:  []string{"dotnet test|build"},
		runs:      "-p --property -t --target --test-adapter-path -a -e --environment",
		writes:    "-o --output --results-directory --artifacts-path -d --diag -bl --binaryLogger -flp* --fileLoggerParameters* -pp --preprocess",
		flagFiles: true, check: checkDotnet,
	},
	{
		commands: []string{"mvn|./mvnw"},
		runs:     "-s --settings -gs --global-settings -t --toolchains -gt --global-toolchains --define", writes: "-l --log-file",
		flagFiles: true, check: checkMaven,
	},
	{
		commands:  []string{"gradle|./gradlew"},
		runs:      "-I* --init-script -b --build-file -c --settings-file -g --gradle-user-home -D* --system-prop --include-build --scan",
		writes:    "--project-cache-dir --write-locks --update-locks --write-verification-metadata -M",
		flagFiles: true, check: checkGradle,
	},
	{
		commands: []string{"make"},
		runs:     "-f --file --makefile -E --eval -e --environment-overrides -I --include-dir", writes: "-t --touch",
		valued: "fEICjlOoW", abbreviates: true, check: checkMake,
	},
	{commands: []string{"cmake --build"}, check: checkCMake},
	{
		commands: []string{"ctest"},
		runs:     "-S* --script* -D* --dashboard -M -T --test-action --build-* --test-command --extra-submit",
		writes:   "-O* --output-log --output-junit",
	},
	{commands: []string{"swift test|build"}, runs: "-X* --toolchain --toolset --disable-sandbox", writes: "--scratch-path --build-path --xunit-output"},
	{commands: []string{"rspec"}, launchers: "ruby", runs: "-r --require -O --options", writes: "-o --out --deprecation-out --init", valued: "rOoIfeEtP", abbreviates: true},
	{commands: []string{"git status|diff|log"}, check: checkGit},
}

// isTask reports whether a script's or a target's name says that it tests, builds or lints, as
// test:unit and compileJava do and lint:fix does not.
func isTask(name string) bool {
	name = strings.ToLower(name)
	starts := func(word string) bool { return strings.HasPrefix(name, word) }
	holds := func(word string) bool { return strings.Contains(name, word) }
	return slices.ContainsFunc(strings.Fields("test lint typecheck type-check build check compile verify vet assemble"), starts) &&
		!slices.ContainsFunc(strings.Fields("fix write update deploy publish release push install checkout / \\ ."), holds)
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

func checkScript(argv []string) error {
	if strings.HasPrefix(argv[1], "run") && (len(argv) < 3 || !isTask(argv[2])) {
		return notListed(strings.Join(argv[:min(len(argv), 3)], " "))
	}
	// npm takes any start of a flag's name for the flag, but only before the script's own arguments.
	own := row{runs: "--script-shell --node-options --userconfig --globalconfig --prefix", abbreviates: true}
	if end := slices.Index(argv, "--"); end >= 0 {
		return errors.Join(own.checkFlags(argv[0], argv[:end]), checkReporters(argv))
	}
	return errors.Join(own.checkFlags(argv[0], argv), checkReporters(argv))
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
	for _, goal := range operands(argv[1:], "-pl --projects -P --activate-profiles -T --threads -f --file -rf") {
		if !slices.Contains(strings.Fields("clean validate compile test-compile test package verify"), goal) {
			return notListed(argv[0] + " " + goal)
		}
	}
	return nil
}

func checkGradle(argv []string) error {
	for _, task := range operands(argv[1:], "--tests -x --exclude-task -p --project-dir --console --max-workers --warning-mode") {
		name := task[strings.LastIndexByte(task, ':')+1:]
		if name != "clean" && name != "classes" && !isTask(name) {
			return notListed(argv[0] + " " + task)
		}
	}
	return nil
}

func checkMake(argv []string) error {
	for _, target := range operands(argv[1:], "-C --directory") {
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
	return nil
}

func checkCMake(argv []string) error {
	targets := false
	for _, arg := range argv[2:] {
		flag, target, attached := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return errors.New("what follows -- goes unchecked to the build tool; leave it out, or use Bash")
		case strings.HasPrefix(arg, "-"):
			targets = flag == "--target" || strings.HasPrefix(flag, "-t")
			if !attached {
				target = strings.TrimPrefix(arg, "-t")
			}
		default:
			target = arg
		}
		if targets && strings.Contains(strings.ToLower(target), "install") {
			return notListed("cmake --build --target " + target)
		}
	}
	return nil
}
