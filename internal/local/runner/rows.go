package runner

import "strings"

// The flags of the JavaScript tools, any of which a package's script may pass its arguments on to.
const (
	scriptRuns = "--config -c --require --import --loader --experimental-loader --preload --eval --exec --plugin --parser --rulesdir " +
		"--reporters --globalSetup --globalTeardown --setupFiles* --testRunner --runner --transform --resolver --testSequencer " +
		"--testResultsProcessor --watchPlugins --snapshotResolver --execArgv --inspect* --api --ui --init --mcp " +
		"--testMatch --testRegex --preset --projects --moduleNameMapper --snapshotSerializers --dependencyExtractor --prettierPath " +
		"--haste --coverage.customProviderModule --typecheck.checker"
	scriptWrites = "--fix --fix-type --write -u --update --updateSnapshot --update-snapshots --outputFile --output -o --outDir --outFile " +
		"--coverageDirectory --coverage.reportsDirectory --coverage-dir --cacheDirectory --cache-location --cache-file " +
		"--reporter-outfile --test-reporter-destination --suppress-all --suppress-rule --prune-suppressions"
)

// The flags that take a value, where more than one check must know them.
const (
	pytestValued = "kmcprWon"
	mavenValued  = "-pl --projects -P --activate-profiles -T --threads -f --file -rf"
	gradleValued = "--tests -x --exclude-task -p --project-dir --console --max-workers --warning-mode"
)

var makeFlags = row{valued: "fEICjlOoW", abbreviates: true}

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
	{
		commands: []string{"golangci-lint run"},
		runs:     "-c --config", writes: "--fix --output* --cpu-profile-path --mem-profile-path --trace-path",
		harmless: usual("-c --config", ".golangci.yml .golangci.yaml .golangci.toml .golangci.json"), valued: "cDEj",
	},
	{commands: []string{"staticcheck"}, writes: "-debug*"},
	{
		commands: []string{"cargo check|test|clippy|build", "cargo nextest run"},
		runs: "--config --config-file --tool-config-file -Z -C --codegen --debugger --tracer --extern --sysroot " +
			"--archive-file --binaries-metadata --cargo-metadata",
		writes: "--fix --target-dir --out-dir --artifact-dir --lockfile-path --logfile --emit -o",
		valued: "pjFZCEDWAPo", flagFiles: true,
	},
	{commands: []string{"cargo fmt"}, writes: "--emit --print-config", form: needs("--check")},
	{
		commands: []string{"pytest"}, launchers: "python",
		runs: "-p -o --override-ini --pdb --pdbcls --trace --tx --px --pyargs --pastebin -c --config-file --cov-config --ds " +
			"--doctest-modules --doctest-glob",
		writes: "--basetemp --junitxml --resultlog --report-log --log-file --debug --html --json-report-file --cov-report " +
			"--snapshot-update --inline-snapshot",
		harmless: "-p=no:* --cov-report=term --cov-report=term-missing --cov-report=term:skip-covered --cov-report=term-missing:skip-covered " +
			usual("-c --config-file --cov-config", pythonConfigs),
		valued: pytestValued, flagFiles: true, check: checkPytest,
		aim: testFiles("-k -m -c --config-file --cov --cov-config --ignore --ignore-glob --deselect"),
	},
	{commands: []string{"unittest"}, launchers: "python", aim: aimUnittest},
	{
		commands: []string{"ruff"}, launchers: "python",
		runs:   "--config",
		writes: "--fix --fix-only --add-noqa --output-file -o --cache-dir",
		valued: "o", flagFiles: true, form: checkRuff,
	},
	{
		commands: []string{"flake8"}, launchers: "python",
		runs: "--config --append-config", writes: "--output-file", harmless: usual("--config", pythonConfigs), abbreviates: true,
	},
	{
		commands: []string{"mypy"}, launchers: "python",
		runs: "--python-executable --install-types --pdb --config-file", harmless: usual("--config-file", pythonConfigs),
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
		valued: "wFCcot", form: checkScriptName, check: checkScript, aim: aimScript,
	},
	{commands: []string{"bun test"}, runs: scriptRuns + " -r -e --cwd", writes: scriptWrites, valued: "rect", aim: testFiles("-t --test-name-pattern")},
	{commands: []string{"node --test"}, runs: scriptRuns + " -r -e -p --print --run --env-file* --test-global-setup",
		writes: scriptWrites + " --test-update-snapshots --redirect-warnings", valued: "repC", check: checkReporters,
		aim: testFiles("--test-name-pattern --test-skip-pattern --test-coverage-*", ".js", "/index.js", "/package.json")},
	{
		commands: []string{"jest", "vitest", "eslint", "playwright test"}, launchers: "node",
		runs: scriptRuns + " --filter", writes: scriptWrites, valued: "tcofgj", check: checkReporters,
	},
	{
		commands: []string{"tsc"}, launchers: "node",
		writes:    "--outDir --outFile --out --declarationDir --tsBuildInfoFile --generateTrace --generateCpuProfile --init",
		flagFiles: true,
	},
	{commands: []string{"prettier"}, launchers: "node", runs: "--config --plugin", writes: "--write -w --cache-location", valued: "=", form: needs("--check")},
	{
		commands:  []string{"dotnet test|build"},
		runs:      "-p --property -t --target --test-adapter-path -a -e --environment -getTargetResult -rp --restoreProperty --test-modules",
		writes:    "-o --output --results-directory --artifacts-path -d --diag -bl --binaryLogger -flp* --fileLoggerParameters* -pp --preprocess",
		flagFiles: true, check: checkDotnet, aim: projectFiles(".sln .slnx .slnf .csproj .fsproj .vbproj .runsettings Tests.dll"),
	},
	{
		commands: []string{"mvn|./mvnw"},
		runs:     "-s --settings -gs --global-settings -t --toolchains -gt --global-toolchains --define", writes: "-l --log-file",
		flagFiles: true, form: needsTask(mavenValued), check: checkMaven, aim: projectFiles("pom.xml"),
	},
	{
		commands:  []string{"gradle|./gradlew"},
		runs:      "-I* --init-script -b --build-file -c --settings-file -g --gradle-user-home -D* --system-prop --include-build --scan",
		writes:    "--project-cache-dir --write-locks --update-locks --write-verification-metadata -M",
		flagFiles: true, form: needsTask(gradleValued), check: checkGradle,
	},
	{
		commands: []string{"make"},
		runs: "-f --file --makefile -E --eval -e --environment-overrides -I --include-dir " +
			"-o --old-file --assume-old -W --what-if --new-file --assume-new",
		writes: "-t --touch", valued: makeFlags.valued, abbreviates: true, check: checkMake, aim: aimMake,
	},
	{commands: []string{"cmake --build"}, check: refuseDashes, aim: aimCMake},
	{
		commands: []string{"ctest"},
		runs:     "-S* --script* -D* --dashboard -M -T --test-action --build-* --test-command --extra-submit",
		writes:   "-O* --output-log --output-junit",
	},
	{commands: []string{"swift test|build"}, runs: "-X* --toolchain --toolset --disable-sandbox", writes: "--scratch-path --build-path --xunit-output"},
	{
		commands: []string{"rspec"}, launchers: "ruby",
		runs: "-r --require -O --options -I -P --pattern", writes: "-o --out --deprecation-out --init",
		harmless: "-I=lib -I=spec", valued: "rOoIfeEtP", abbreviates: true, aim: testFiles("-e --example --exclude-pattern"),
	},
	{commands: []string{"git status|diff|log"}, check: checkGit},
}

const pythonConfigs = "pyproject.toml setup.cfg tox.ini pytest.ini mypy.ini .mypy.ini .flake8 .coveragerc"

// usual excuses flags that name a tool's usual settings files. Any other file could load plugins
// that the project does not.
func usual(flags, files string) (harmless string) {
	for flag := range strings.FieldsSeq(flags) {
		harmless += flag + "=" + strings.ReplaceAll(files, " ", " "+flag+"=") + " "
	}
	return harmless
}
