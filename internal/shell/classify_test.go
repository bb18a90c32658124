package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/txt"
)

var linesByKind = map[Kind][]string{
	Log: {
		"go test ./...", "cd api && go test -v ./... 2>&1 | tail -50", "CI=1 FORCE_COLOR=1 npm test || true",
		"npx --yes jest@29 --ci", "uv run --with rich pytest -x", "poetry run python -m pytest", "python3.12 -m pip install -r r.txt",
		"make", "make -j8 -C src test", "make test |& tee out.log", "timeout 60 cargo +nightly test", "env -u X cargo build",
		"(cd a; go vet ./...) && echo done", `go test; echo "exit: $?"`, "for d in a b; do echo $d; (cd $d && go test); done",
		"./gradlew :app:testDebugUnitTest", "mvn -pl core -DskipTests clean package", "bundle exec rspec", "vendor/bin/phpunit",
		"pnpm --filter web run test:unit", "yarn", "yarn eslint src", "bash -lc 'go build ./...'", `script -qec "npm test" /dev/null`,
		"go test ./... >/tmp/out 2>&1; tail -n 200 /tmp/out", "go test -v | grep -v '^=== RUN'", "./configure && make",
		`javac -d out $(find src -name "*.java")`, "docker compose exec -T web pytest", "docker build .", "time dotnet test",
		"cat > t.go <<'EOF'\npackage t\nEOF\ngo test", "sed -i s/a/b/ x.go && go test", "source .venv/bin/activate && pytest",
		"sudo apt-get install -y jq", "git add -A && pre-commit run", "find . -name '*.sh' | xargs shellcheck", "python -m unittest",
		"if go build; then go test; fi", "python manage.py test && ruff check",
	},
	Data: {
		"cat main.go", "git diff", "git -C x log -5", "grep -rn error .", "jq . a.json", "sed -n 1,50p x", "go help testflag",
		"pytest --help | head", "pytest --collect-only -q", "go test -list .", "go test ./... | grep FAIL", "go test -json | jq .Action",
		"pytest | sort | uniq -c", "npm ls", "pip list", "uv pip list", "cargo tree", "mvn dependency:tree", "gradle tasks", "make -n",
		"make help", "env", "go test >log 2>&1; cat other.txt", "docker logs web | grep x", "gh run view 1", "terraform plan",
		"gcc -E x.c", "jest --listTests", "unknown-tool --help", "kubectl get pods", "coverage report", "go tool cover -func=c.out",
		"python x.py | sort", "ruff check --diff", "eslint -f json .", "ruff check --output-format=json", "cmake --help-command if",
		"rails routes", "bundle exec rake -T",
	},
	Mixed: {
		"go test ./... && cat out.txt", "git diff; pytest", "pytest; python scripts/report.py", `make && echo "$(cat x)"`,
		"npm test; grep -n TODO *.js", "cargo build && ./target/debug/app", "cat a | tail -3; make test", "make && git status",
		"./check.sh && go test",
	},
	Fetched: {
		"gh run view 1 --log-failed", "gh api repos/a/b/actions/jobs/1/logs", "docker logs web 2>&1 | tail -900", "docker compose logs",
		"kubectl -n shop logs web", "sudo journalctl -u web", "gh run view 1 --log >log; cat log",
	},
	Unknown: {
		"", "./ci.sh", "python scripts/eval.py", "go run .", "cargo run", "npm start", "npm run migrate", "make run", "node -e 'x'",
		"echo 'unclosed", "python - <<EOF\nprint(1)\nEOF", "cd x", "$RUNNER test", "git add -A && git commit -m x", "for i in 1 2; do echo $i; done",
	},
}

func TestClassify(t *testing.T) {
	for want, lines := range linesByKind {
		for _, line := range lines {
			if got := Classify(line).Kind; got != want {
				t.Errorf("Classify(%q) = %v, want %v", line, got, want)
			}
		}
	}
}

func TestFamilyHoldsNoArgument(t *testing.T) {
	for line, want := range map[string]string{
		"cd secret && go test ./secret | tail": "go test", "npm run secret": "npm run", "make secret": "make", "./secret.sh": "other",
		"git secret": "git", "uv run pytest secret": "pytest", "cat secret": "cat", "python secret.py": "python", "": "other",
		"go test | grep secret": "go test", "go mod tidy": "go mod tidy",
	} {
		if got := Classify(line).Family; got != want {
			t.Errorf("Classify(%q).Family = %q, want %q", line, got, want)
		}
	}
}

func TestRequests(t *testing.T) {
	for line, want := range map[string]Class{
		"SPILLWAY=off go test": {Off: true}, "cd x && SPILLWAY='off' make": {Off: true}, "env SPILLWAY=off make": {Off: true},
		"export SPILLWAY=off; make": {Off: true}, "SPILLWAY=off echo 'unclosed": {Off: true}, "echo SPILLWAY=off; make": {},
		"go test -bench=. ./...": {Measures: true}, "cargo bench": {Measures: true}, "pytest --benchmark-skip": {},
		"pytest --cov=app": {Tables: true}, "pytest --durations 10": {Tables: true}, "go test ./cover/...": {},
		"pytest -xvs": {Prints: true}, "cargo test one -- --nocapture": {Prints: true}, "npx mocha": {Uncaptured: true}, "make -s -k": {},
		"pytest -v": {Prints: true}, "pytest tests/test_a.py": {Prints: true}, "npx jest -t cart": {Prints: true, Uncaptured: true}, "pytest tests": {},
		"make | head -n 60": {Bounded: true}, "make >log; tail log": {Bounded: true}, "make | tail -n +2": {}, "make | tee log": {},
	} {
		got := Classify(line)
		if got.Kind, got.Family = Unknown, ""; got != want {
			t.Errorf("Classify(%q) = %+v, want %+v", line, got, want)
		}
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		line, pattern string
		want          bool
	}{
		{"go test ./...", "go test", true}, {"go testify", "go test", false}, {"cd x && A=1 go  test | tail", "go test", true},
		{"uv run pytest -x", "pytest", true}, {"uv run pytest -x", "uv run", true}, {"echo pytest", "pytest", false},
		{"./scripts/ci.sh all", "./scripts/*.sh", true}, {"./scripts/ci.sh", "ci.sh", true}, {"make docs-html", "make docs*", true},
		{"make", "make *", true}, {"sh -c 'make docs'", "make docs", true}, {"make", "", false}, {"make 'x", "make", true},
		{"anything", "*", true},
	} {
		if got := Matches(c.line, []string{c.pattern}); got != c.want {
			t.Errorf("Matches(%q, %q) = %v", c.line, c.pattern, got)
		}
	}
}

func TestNoProgramHasTwoRows(t *testing.T) {
	for i, row := range tools {
		for name := range strings.FieldsSeq(row.names) {
			if slices.ContainsFunc(tools[:i], func(earlier tool) bool { return txt.Listed(earlier.names, name) }) {
				t.Errorf("%s has an earlier row", name)
			}
		}
	}
}

func FuzzClassify(f *testing.F) {
	for _, lines := range linesByKind {
		for _, line := range lines {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		Matches(line, []string{line, "a*b"})
		for word := range strings.FieldsSeq(Classify(line).Family) {
			known := func(t tool) bool {
				return txt.Listed(strings.ReplaceAll(t.names+" "+t.logs+" "+t.data+" "+t.quiet+" "+t.hooked+" "+t.runs, "_", " "), word)
			}
			if word != "other" && word != "echo" && !slices.ContainsFunc(tools, known) {
				t.Errorf("the family of %q holds %q, which is in no row", line, word)
			}
		}
	})
}
