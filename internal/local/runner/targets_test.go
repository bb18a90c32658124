//go:build unix

package runner

import (
	"errors"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// withScripts is a project that has both tests and things that are not to be run unasked.
func withScripts(t *testing.T) (*testbed.Bed, Runner) {
	t.Helper()
	bed := testbed.New(t)
	for name := range strings.FieldsSeq("Makefile build ops/Makefile ops/deploy.proj ops/deploy.xml ops/pom.xml pyproject.toml setup.py latest.py " +
		"scripts/deploy.py scripts/deploy.js scripts/index.js scripts/deploy.rb bin/deploy src/a.ts src/a.test.ts src/App.csproj " +
		"tests/__init__.py tests/test_a.py app/tests.py app/b_test.py test/a.js spec/a_spec.rb b/src/CMakeFiles/app.dir/link.txt b/CMakeFiles/ship.dir/build.make") {
		bed.Write(name, "")
	}
	bed.Write("n/build.ninja", "# Link build statements for STATIC_LIBRARY target core\n# Utility command for ship\n")
	return bed, runnerIn(t, bed)
}

func TestAToolCannotBeAimedAtSomethingElse(t *testing.T) {
	_, r := withScripts(t)
	wantRefused(t, r, "Bash",
		"make -C ops", "make -Cops", "make --directory=ops -j 4 V=1", "make --dir test", "make -kC test", "make -o -C deploy", "make -k -- -C deploy",
		"cmake --build b --target deploy", "cmake --build b -t all ship", "cmake --build n -tship", "cmake --build b --target=deploy-tests",
		"cmake --build b -t 'test;ship'", "cmake --build b -t '*'", "cmake --build --preset ship",
		"python3 -m unittest scripts.deploy.main", "python3 -m unittest scripts.deploy", "python3 -m unittest scripts/deploy.py",
		"python3 -m unittest scripts.deploy.test_x", "python3 -m unittest os.abort", "python3 -m unittest tests.test_a.os.abort",
		"python3 -m unittest tests.test_a.main", "python3 -m unittest tests.test_a.Deployer", "python3 -m unittest -k discover scripts.deploy",
		"python3 -m unittest discover -s scripts -p '*.py'", "python3 -m unittest discover scripts deploy.py",
		"python3 -m unittest discover -vpdeploy.py", "python3 -m unittest discover --pat=deploy.py", "python3 -m unittest discover -s scripts.deploy",
		"pytest scripts/deploy.py", "pytest scripts/deploy.py::main", "pytest tests/../latest.py", "pytest --doctest-modules scripts",
		"pytest -c ops/x.ini", "pytest --ds=scripts.deploy", "pytest -W error::scripts.deploy.X",
		"mypy --config-file ops/x.ini", "flake8 --append-config=ops/x.ini", "golangci-lint run -c ops/x.yml", "cargo nextest run --archive-file x.tar.zst",
		"node --test scripts/deploy.js", "node --test 'scripts/*'", "node --test '{test,scripts}/*.js'", "node --test scripts", "bun test ./scripts/deploy.js",
		"npm test scripts/deploy.js", "npm run test:unit -- -r ./scripts/deploy", "yarn test --spec=scripts/deploy.js",
		"jest --testMatch '**/deploy.js'", "npm test -- --testRegex deploy", "jest --filter ./x.js", "jest --preset ./ops", "jest --projects x.js",
		"rspec scripts/deploy.rb", "rspec bin/deploy", "rspec 'bin/deploy[1:1]'", "rspec -P '**/*.rb'", "rspec -I scripts -f Deploy",
		"dotnet build ops/deploy.proj", "dotnet build -getTargetResult:Ship", "mvn -f ops/deploy.xml test", "mvn -f ops/pom.xml", "gradle -p ops")
}

func TestAToolCanBeAimedAtATestOrABuild(t *testing.T) {
	bed, r := withScripts(t)
	wantAllowed(t, r, everyday...)
	wantAllowed(t, r, "make -j 4", "make -Cops test", "make -kC ops all", "make --directory ops lint",
		"cmake --build b", "cmake --build b --target app unit_tests --config Release", "cmake --build n -t core", "cmake --build --preset dev -t all",
		"python3 -m unittest", "python3 -m unittest -v tests", "python3 -m unittest tests/test_a.py app.b_test -k parse",
		"python3 -m unittest tests.test_a.ParserTest app.tests.It.test_b", "python3 -m unittest discover app '*_test.py' .", "python3 -m unittest discover -v",
		"pytest app/tests.py scripts --ignore setup.py --ignore=latest.py", "pytest "+bed.Path("tests/test_a.py"), "pytest -W error::DeprecationWarning",
		"mypy --config-file pyproject.toml scripts/deploy.py", "golangci-lint run --config=.golangci.yml",
		"node --test test/a.js 'src/**/*.test.ts'", "node --test src", "bun test src/a.test.ts", "npm test -- src", "npm run lint -- src/a.ts",
		"npm test -- --findRelatedTests src/a.ts", "pnpm test --filter web", "rspec spec", "dotnet build src/App.csproj", "mvn -f ops/pom.xml test '-Dtest=*'", "gradle -p ops build")
}

func TestAnotherFoldersDefaultGoalIsRefusedHoweverItIsReached(t *testing.T) {
	bed, r := withScripts(t)
	if _, err := r.Allow(bed.Path("ops"), "make"); !errors.Is(err, ErrRefused) {
		t.Errorf("make in ops: %v", err)
	}
	bed.Write("infra/Makefile", "")
	if _, err := r.Build(bed.Path("infra")); !errors.Is(err, ErrRefused) {
		t.Errorf("the build of infra: %v", err)
	}
	if _, err := r.Allow(bed.Path("ops"), "make test"); errors.Is(err, ErrRefused) {
		t.Error(err)
	}
}
