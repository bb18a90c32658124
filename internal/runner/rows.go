package runner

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
	{commands: []string{"cargo fmt"}, writes: "--emit --print-config", form: needs("--check")},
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
		valued: "o", flagFiles: true, form: checkRuff,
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
		valued: "wFCcot", form: checkScriptName, check: checkScript,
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
	{commands: []string{"prettier"}, launchers: "node", runs: "--config --plugin", writes: "--write -w --cache-location", valued: "=", form: needs("--check")},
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
