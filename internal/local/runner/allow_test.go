//go:build unix

package runner

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/workspace"
)

func runnerIn(t *testing.T, bed *testbed.Bed) Runner {
	t.Helper()
	w, err := workspace.Open(workspace.Source{Getenv: bed.Getenv, Project: bed.Project})
	if err != nil {
		t.Fatal(err)
	}
	return Runner{Workspace: w, Environ: bed.Env}
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(target, name)); err != nil {
		t.Fatal(err)
	}
}

// wantAllowed does not need the programs to be installed.
func wantAllowed(t *testing.T, r Runner, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if _, err := r.Allow(r.Workspace.Root, line); errors.Is(err, ErrRefused) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func wantRefused(t *testing.T, r Runner, reason string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if _, err := r.Allow(r.Workspace.Root, line); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want a refusal with %q", line, err, reason)
		}
	}
}

var everyday = []string{
	"go test ./...", "go test -race -count=1 -cover -v -run 'TestA/b|TestC' -timeout 30s ./a/...", "go vet ./...", "go build -o /dev/null ./cmd/x",
	"go test -mod=vendor -bench . -benchmem -cpu 2 -coverpkg=./... -run /sub_case", "golangci-lint run ./...", "staticcheck ./...",
	"cargo test -p core --all-features -- --nocapture", "cargo clippy --all-targets -- -D warnings", "cargo check", "cargo build --release",
	"cargo nextest run", "cargo fmt --check",
	"pytest", "pytest -xvs tests/test_a.py::TestB::test_c[1]", "pytest -k 'parse and not slow' -rfp -p no:cacheprovider --tb=short",
	"pytest -kopen --cov=src --cov-report=term-missing -n auto -c pyproject.toml", "python -m pytest -q", "uv run python3 -m pytest", "poetry run mypy src",
	"python3 -m unittest discover -s tests -p 'test_*.py'", "ruff check . --output-format=concise", "ruff .", "ruff format --check", "ruff format --diff",
	"flake8 --max-line-length 100", "mypy --strict --python-version 3.12 -p app", "pyright",
	"npm test", "npm test -- --coverage -t '/api/users works'", "npm run test:unit", "npm run lint", "npm run typecheck", "npm run build -w @scope/a",
	"npm run check", "npm test -- --reporter=dot --watch=false", "pnpm test", "pnpm run lint", "yarn test", "yarn lint", "yarn typecheck", "bun test",
	"node --test", "tsc --noEmit -p tsconfig.json", "npx tsc -b", "vitest run", "npx vitest run --reporter verbose", "jest --ci -i", "npx jest src/a.test.ts",
	"pnpm exec eslint . --max-warnings 0 -f json", "npx playwright test --grep @smoke", "prettier --check .",
	"dotnet test --no-build --filter Name~Foo -c Release", "dotnet build", "mvn test", "mvn -q -B -o clean verify -pl core -Dtest=FooTest#bar", "./mvnw test",
	"gradle test --tests com.example.Foo -i", "./gradlew :app:compileJava check --offline",
	"make", "make -j 8 -k all test V=1", "make -C sub lint", "cmake --build build --target tests -j 4", "ctest --test-dir build --output-on-failure",
	"swift test", "bundle exec rspec -fd spec/a_spec.rb:12",
	"git status --short", "git diff HEAD~1 --stat -- src", "git log --oneline -20 --graph main..HEAD", "git log -p -n 1",
}

func TestEverydayCommandsAreAllowed(t *testing.T) {
	wantAllowed(t, runnerIn(t, testbed.New(t)), everyday...)
	for _, w := range rows {
		if !slices.ContainsFunc(everyday, func(line string) bool {
			found, _, _ := rowOf(strings.Fields(line))
			return slices.Equal(found.commands, w.commands)
		}) {
			t.Errorf("no case runs %s", w.commands)
		}
	}
}

func TestOtherCommandsAreRefused(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("tools/pytest", "#!/bin/sh\n")
	wantRefused(t, runnerIn(t, bed), "mcp.allow_commands",
		"ping host", "rm -rf x", "sh -c pytest", "env pytest", "pytestx", "tools/pytest", "python -c pass", "python x.py", "python -m pip install x",
		"python -m go test", "npx cowsay", "npx --package=x jest", "npx pytest", "uv run --with x pytest", "go run .", "go generate", "cargo run",
		"npm install", "npm run deploy", "npm run", "npm run lint:fix", "npm run build-and-publish", "pnpm run release", "bun run test.ts", "node x.js",
		"make install", "make test clean", "make -j4 deploy", "mvn test exec:exec", "mvn deploy", "gradle test publish", "cmake --build b -t install",
		"cmake --build b --target=install", "ruff clean", "git push", "git -c core.pager=x log", "git show", "dotnet run")
}

func TestFlagsThatRunSomethingElseAreRefused(t *testing.T) {
	r := runnerIn(t, testbed.New(t))
	wantRefused(t, r, "run or load",
		"go test -exec x", "go test --exec=x", "go build -toolexec x", "go vet -vettool=x", "go build -ldflags=-extld=x", "go test -overlay o.json",
		"cargo test --config target.x.runner=y", "cargo build -Zunstable-options", "cargo clippy -- -Clinker=x",
		"pytest -p evil", "pytest -xpevil", "pytest -o addopts=x", "python -m pytest --pdbcls=a:b", "mypy --python-exec x", "ruff check --config fix=true",
		"npm test --script-shell=x", "npm test --script-sh x", "npm test --node-options=x", "pnpm test --config.script-shell=x",
		"npm test -- --globalSetup x.js", "jest --global-setup=x.js", "npx jest --config '{}'", "jest --setupFilesAfterEnv x", "eslint --rulesdir x",
		"node --test -r x", "node --test --import=x", "bun test --preload x", "prettier --check --plugin x",
		"make -f x.mk", "make -kfx.mk", "make --ev=x", "gradle test -Ix.gradle", "gradle test -Dorg.gradle.jvmargs=x", "mvn test -s x.xml",
		"dotnet build -p:PreBuildEvent=x", "ctest -S x.cmake", "rspec -rx", "swift build -Xswiftc x")
	wantRefused(t, r, "other code", "jest --env ./x.js", "eslint -f ./x.js", "npm test -- --reporter=./x.js", "dotnet build -l:x.dll")
	wantRefused(t, r, "something else", "make test SHELL=x", "make 'X=$(shell id)'", "make 'X!=1'", "mvn test -DargLine=x", "mvn test -D jvm=x")
	wantRefused(t, r, "--graph", "git log --graph -p")
	wantRefused(t, r, "from a file", "pytest @args", "tsc @args", "mypy @args")
	wantRefused(t, r, "Bash", "dotnet build /p:X=y", "cmake --build b -- SHELL=x",
		"git diff --no-index a b", "git diff --output=x", "git log --output x", "git diff --ext-diff", "git diff --outp=x", "git log -L1,2:.env", "git diff --no-prefix")
}

func TestFlagsThatWriteSomethingElseAreRefused(t *testing.T) {
	r := runnerIn(t, testbed.New(t))
	wantRefused(t, r, "write files",
		"go build -o main.go", "go test -c", "go test -coverprofile=main.go", "go test -args -test.cpuprofile x", "golangci-lint run --fix",
		"golangci-lint run --output.text.path x", "cargo clippy --fix", "cargo build --target-dir x", "pytest --junit-xml=x", "pytest --basetemp src",
		"pytest --cov-report=html:src", "ruff check --fix", "ruff check -qo x", "flake8 --output-f=x", "mypy --html-report x", "eslint --fix .", "jest -u",
		"vitest --outputFile.junit=x", "npm run lint -- --fix", "tsc --outfile x", "tsc -outDir x", "dotnet build -o x", "mvn test -l x", "make -t",
		"prettier --check -w .")
	wantRefused(t, r, "rewrites", "ruff format", "ruff -q format .", "cargo fmt", "prettier .")
}

func TestPathArgumentsAreConfined(t *testing.T) {
	bed := testbed.New(t)
	outside := bed.Write(filepath.Join(bed.Home, "deep", "test_x.py"), "")
	link(t, filepath.Dir(outside), bed.Path("away"))
	bed.Write(".env", "")
	bed.Write("private/a.py", "")
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(./private/**)"]}}`)
	r := runnerIn(t, bed)
	wantRefused(t, r, "outside the workspace",
		"pytest "+outside, "pytest "+outside+"::test_y", "pytest ../home", "pytest ~/deep", "pytest away/test_x.py", "pytest away/../x", "pytest away/*.py",
		"pytest --rootdir="+bed.Home, "pytest -m"+outside, "pytest -xm"+outside, "go test ../...", "make -C ..", "git diff "+outside+" a",
		"flake8 --exclude=a,"+outside, "cargo test --manifest-path ../x/Cargo.toml", "pytest /no-such-folder/.."+outside)
	wantRefused(t, r, "secret", "ruff check .env", "git diff HEAD:.env HEAD:a")
	wantRefused(t, r, "Read(./private/**)", "ruff check private/a.py", "pytest private", "pytest priv*")
	wantAllowed(t, r, "pytest -k cache.key", "pytest "+bed.Path("tests"))
}

func TestPatternsExpandAndAreCheckedAfterwards(t *testing.T) {
	bed := testbed.New(t)
	for _, name := range []string{"tests/a.py", "tests/b.py", "tests/.c.py", ".venv/bin/pytest", "--basetemp=src"} {
		bed.Write(name, "#!/bin/sh\n")
	}
	r := runnerIn(t, bed)
	c, err := r.Allow(bed.Project, `.venv/bin/pytest tests/*.py "tests/*.py" none/*`)
	if want := []string{"tests/a.py", "tests/b.py", "tests/*.py", "none/*"}; err != nil || !slices.Equal(c.Args, want) {
		t.Errorf("got %q, %v", c.Args, err)
	}
	wantRefused(t, r, "--basetemp", "pytest *")
}

func TestBashDenyRulesHold(t *testing.T) {
	bed := testbed.New(t)
	bed.Write(".claude/settings.json", `{"permissions": {"deny": ["Bash(go test:*)", "Bash(pytest:*)", "Bash(npx jest *)", "Bash(fetcher:*)"]}}`)
	link(t, bed.Write("tools/fetcher", "#!/bin/sh\n"), bed.Path("node_modules/.bin/eslint"))
	link(t, bed.Path("tools/fetcher"), filepath.Join(bed.Home, "bin", "cargo"))
	bed.Setenv("PATH", filepath.Join(bed.Home, "bin"))
	r := runnerIn(t, bed)
	wantRefused(t, r, "denied by Claude Code's settings", "go test ./...", `"go"  'test'`, "python -m pytest", "uv run pytest -q", "npx jest a", "eslint .")
	wantAllowed(t, r, "go vet ./...", "cargo test")
	if _, err := r.Trusted(bed.Project, "go", "test"); !errors.Is(err, ErrRefused) {
		t.Errorf("a trusted command got past a deny rule: %v", err)
	}
	r.Policy.AllowAnyCommand = true
	wantRefused(t, r, "Bash(fetcher:*)", "tools/fetcher x", "timeout 5 fetcher")
}

func TestThePolicyExtendsTheList(t *testing.T) {
	r := runnerIn(t, testbed.New(t))
	r.Policy.AllowCommands = []string{"just test", "./scripts/check-*", "make docs", "ruff check --fix", "npm run *"}
	wantAllowed(t, r, "just test unit", "./scripts/check-all -v", "make docs", "ruff check --fix .", "npm run e2e")
	wantRefused(t, r, "mcp.allow_commands", "just deploy", "make docs install", "./scripts/check-/../../x")
	wantRefused(t, r, "run or load", "make docs -f x", "npm run e2e --script-shell=x")
	wantRefused(t, r, "outside", "just test ..")

	r.Policy.AllowAnyCommand = true
	wantAllowed(t, r, "anything at all", "go test -exec x")
	wantRefused(t, r, "operator", "a; b")
}

func TestCheckVariable(t *testing.T) {
	for name := range strings.FieldsSeq("LD_PRELOAD ld_library_path DYLD_INSERT_LIBRARIES NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONSTARTUP PYTEST_ADDOPTS " +
		"BASH_ENV ENV PERL5OPT RUBYOPT GOFLAGS RUSTFLAGS RUSTC_WRAPPER JAVA_TOOL_OPTIONS _JAVA_OPTIONS CLASSPATH MAKEFLAGS CC GIT_SSH_COMMAND " +
		"GIT_EXTERNAL_DIFF npm_config_script_shell CARGO_TARGET_X_RUNNER DOTNET_STARTUP_HOOKS https_proxy HOME Path SPILLWAY_CLOUD_SPILLOVER A=B 1A A-B") {
		if CheckVariable(name) == nil {
			t.Errorf("%s may be set", name)
		}
	}
	for name := range strings.FieldsSeq("CI NODE_ENV DATABASE_URL DB_PATH FEATURE_FLAGS RUST_BACKTRACE CGO_ENABLED GOOS TZ DJANGO_SETTINGS_MODULE API_TOKEN") {
		if err := CheckVariable(name); err != nil {
			t.Error(err)
		}
	}
}
