package shell

// Lists in this file are words separated by single spaces. In a list of verbs, "a_b" is the two
// words "a b".

// A tool says what some programs print. The first row that names a program holds.
type tool struct {
	names string
	bare  source // with no verb
	other source // with a verb that is in no list
	// The verbs that print a log, data and nothing of note, and those that a task's name follows.
	logs, data, quiet, runs string
	hooked                  string // verbs that run the project's own scripts, such as a pre-commit hook
	tasks                   bool   // any other verb is the name of a task
	execs                   bool   // or of an installed tool
	dataFlags               string // flags that make it print data
}

var tools = []tool{
	{names: "cd pushd popd export unset set source . true false : exit return test [ sleep wait mkdir rmdir rm cp mv ln touch " +
		"chmod chown kill pkill trap umask ulimit shift read break continue clear sync hash shopt setopt deactivate nvm"},
	{names: "cat tac head tail less more bat nl grep egrep fgrep zgrep zcat rg ag ack find fd ls tree stat file du df wc sort uniq " +
		"cut tr paste join comm column fold rev tee sed awk gawk jq yq xmllint diff cmp xxd od hexdump strings base64 seq ps top lsof " +
		"ss netstat printenv man which type sqlite3 psql mysql redis-cli mongosh duckdb curl wget http dig gh glab aws gcloud az " +
		"kubectl oc journalctl dmesg systemctl nm objdump readelf ldd javap sha256sum md5sum cloc tokei pdftotext openssl history",
		bare: fromData, other: fromData},
	{names: "git hg svn jj", bare: fromData, other: fromData, quiet: "add checkout switch restore reset init fetch mv rm apply",
		logs: "clone submodule_update", hooked: "commit push"},

	{names: "go", bare: fromData, other: fromData, runs: "run", dataFlags: "-list -n -gcflags",
		logs: "test build vet install get generate mod_tidy mod_download mod_verify mod_vendor"},
	{names: "cargo cross", bare: fromData, other: fromScript, runs: "run r", data: "tree metadata search expand info help nextest_list",
		logs: "test t build b check c clippy bench doc install fetch update nextest fmt llvm-cov tarpaulin miri publish audit deny"},
	{names: "npm pnpm yarn bun lerna nx turbo", bare: fromLog, other: fromScript, tasks: true, execs: true, runs: "run run-script",
		logs: "test t install i ci add update upgrade rebuild build run-many affected",
		data: "ls list view info why explain outdated audit config search query pkg help"},
	{names: "deno", bare: fromScript, other: fromScript, logs: "test lint check install cache compile bench", runs: "run task", data: "info doc"},
	{names: "pip pipx uv poetry pipenv pdm conda mamba micromamba pixi hatch", bare: fromData, other: fromData, runs: "run",
		logs: "install sync add lock build wheel download update upgrade create test pip_install pip_sync env_create env_update"},
	{names: "apt apt-get dnf yum apk brew zypper gem cpan cpanm luarocks opam vcpkg conan pod carthage", bare: fromData, other: fromData,
		logs: "install reinstall add update upgrade build build-dep create make"},
	{names: "bundle composer", bare: fromLog, other: fromScript, tasks: true, runs: "run run-script",
		logs: "install update require add", data: "show list info outdated why"},
	{names: "make gmake ninja", bare: fromLog, other: fromScript, tasks: true, dataFlags: "-n -p -t --just-print"},
	{names: "just task rake rails mage invoke", bare: fromScript, other: fromScript, tasks: true, dataFlags: "-T -l --tasks"},
	{names: "mvn mvnw mvnd gradle gradlew ant sbt mill lein rebar3 mix scons xcodebuild msbuild gulp grunt fastlane",
		bare: fromLog, other: fromLog, tasks: true, dataFlags: "-list -showBuildSettings -projecthelp"},
	{names: "dotnet swift zig dart flutter stack cabal dune bazel bazelisk buck2 meson nimble crystal gleam forge fpm alr ng next vite " +
		"nuxt astro hugo jekyll mkdocs playwright cypress nix R dbt packer",
		bare: fromScript, other: fromScript, runs: "run exec",
		logs: "test runtest spec build compile restore publish pack install setup analyze lint check format coverage bench pub_get CMD",
		data: "list query cquery info help describe introspect"},
	{names: "docker podman docker-compose buildah", bare: fromData, other: fromData, runs: "run exec compose",
		logs: "build pull push up buildx_build compose_build compose_up compose_pull", data: "compose_logs compose_ps compose_config"},
	// A plan is read line by line before it is applied, so it is data.
	{names: "terraform tofu terragrunt pulumi helm", bare: fromData, other: fromData, logs: "init validate test apply destroy up lint"},
	{names: "coverage", bare: fromData, other: fromData, runs: "run"},

	{names: "pytest py.test", bare: fromLog, other: fromLog, dataFlags: "--co --collectonly --fixtures --markers --setup-plan"},
	{names: "tox nox ctest busted", bare: fromLog, other: fromLog, dataFlags: "-l -N --show-only"},
	{names: "gcc g++ cc c++ clang clang++ gfortran nvcc", bare: fromLog, other: fromLog, dataFlags: "-E -M -MM -S -###"},
	{names: "cmake", bare: fromLog, other: fromLog, dataFlags: "-L -LA -LH -LAH -E -P"},
	{names: "ruff biome buf", bare: fromLog, other: fromLog, data: "rule config linter explain"},
	{names: "gofmt goimports prettier clang-format shfmt", bare: fromData, other: fromData},
	{names: "unittest nose2 nosetests behave robot jest vitest mocha ava tap tape jasmine karma qunit uvu rspec cucumber cucumber-js " +
		"phpunit pest paratest behat codecept prove bats shellspec gotestsum ginkgo kaocha " +
		"tsc vue-tsc tsup webpack rollup parcel javac kotlinc scalac rustc swiftc ghc ocamlopt elixirc erlc mcs csc gnatmake fpc ld " +
		"configure autoreconf pdflatex xelatex lualatex latexmk tectonic sphinx-build doxygen maturin node-gyp wasm-pack " +
		"eslint oxlint stylelint standard xo markdownlint markdownlint-cli2 mypy pyright basedpyright pylint flake8 pyflakes pycodestyle " +
		"pydocstyle bandit black isort pre-commit golangci-lint staticcheck revive govulncheck gosec rubocop standardrb brakeman " +
		"phpstan psalm phpcs shellcheck hadolint yamllint actionlint tflint luacheck hlint perlcritic swiftlint ktlint detekt checkstyle " +
		"clang-tidy cppcheck cpplint sqlfluff codespell ansible-lint ansible-playbook molecule",
		bare: fromLog, other: fromLog},

	{names: "python pypy py node tsx ts-node ruby perl php lua luajit Rscript julia java elixir sh bash zsh dash pwsh",
		bare: fromScript, other: fromScript},
}

// A fetcher prints a log that something else wrote, when given one of its words or a path that ends so.
type fetcher struct{ names, words string }

var fetchers = []fetcher{
	{"gh", "--log --log-failed /logs"}, {"glab", "trace"}, {"docker podman docker-compose kubectl oc aws az", "logs"}, {"journalctl dmesg", ""},
}

// A wrapper runs another command.
type wrapper struct {
	names      string
	verbs      string // one of these comes first, when there are any
	before     int    // operands that may stand before the verb
	skip       int    // operands of its own before the command, such as a container's name
	valueFlags string // its flags that take the next word
}

var wrappers = []wrapper{
	{names: "env time timeout gtimeout nice ionice nohup stdbuf unbuffer sudo exec builtin setsid xvfb-run caffeinate cross-env dotenv",
		valueFlags: "-u -C -s -k -f --signal"},
	{names: "npx bunx pnpx uvx c8 nyc xargs", valueFlags: "-p --package --from --with --python -I -r --reporter"},
	{names: "uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba", verbs: "run",
		valueFlags: "--with --python -p --project --directory --extra --group --package --env-file -n --name -e"},
	{names: "npm pnpm yarn bun bundle composer mise asdf opam rbenv pyenv", verbs: "exec dlx x", valueFlags: "-p --package -w"},
	{names: "python pypy py coverage", verbs: "-m", before: 1},
	{names: "docker podman docker-compose", verbs: "run exec", before: 1, skip: 1,
		valueFlags: "-v --volume -e --env -w --workdir -u --user -p --name --network --platform --env-file --mount --entrypoint"},
}

const (
	// versioned programs may carry a version in their name: python3.12, gcc-13.
	versioned = "python pypy pip gcc g++ clang clang++ gfortran clang-tidy clang-format php ruby lua ghc"
	// valueFlags take the next word, whatever the tool.
	valueFlags = "-C -f -c -e --file --directory --prefix --cwd --dir --filter -F --workspace -w --manifest-path --project --config " +
		"-pl --projects -p -cp -classpath -I -W -X -x --tests -scheme -destination -project -workspace -configuration"
	// dataFlags make any tool describe or list instead of working.
	dataFlags = "--help -help -h --version -version --list --listTests --listFiles --listFilesOnly --collect-only --dry-run --dryrun " +
		"--print --print-config --generate-rcfile --outputjson --showConfig --show-config --show-settings --show-files --explain --diff --statistics --gtest_list_tests"
	// A report asked for as one document is data. A stream of events, such as go test -json, is a log.
	formatFlags = "-f --format --formatter --output-format --out-format"
	dataFormats = "json xml csv sarif checkstyle"
	// printFlags select tests, make them verbose or let their prints through.
	printFlags = "--capture --nocapture --no-capture --show-output --log-cli-level -rP -rA -run -k -t -R --filter --tests -Dtest " +
		"--gtest_filter --grep --exact -V --verbose --verbosity --info --test_output"
	// These runners always let prints through, and these do with the verb "test".
	uncaptured       = "unittest jest vitest mocha ava jasmine tap tape rspec phpunit pest busted prove"
	uncapturedByTest = "npm pnpm yarn bun deno mix rails dart flutter swift zig"

	// Words in the names of tasks.
	dataTasks = "help list ls print show dump export report stats status info tree dependencies insight tasks properties projects " +
		"routes query env version versions logs diff describe outdated"
	logTasks = "test tests spec specs check checks build compile lint typecheck types tsc vet verify validate ci all install " +
		"e2e unit integration coverage cov bench benchmark clean fmt format package assemble dist release docs deps"
	scriptTasks = "run start serve dev exec eval demo example console"

	// Words in a command that ask for figures.
	measureWords = "bench benches benchmark benchmarks jmh"
	tableWords   = "cov cover coverage coverprofile tarpaulin durations slowest profile timings"
)
