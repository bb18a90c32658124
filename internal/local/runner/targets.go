package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/txt"
)

var (
	// testName matches a path or a name of which one word says that it is a test's.
	testName = txt.Pattern(`(^|[^a-zA-Z])(?i:(unit)?test|specs?([^a-z]|$)|e2e)|[a-z](Test|Spec)`)
	// testMember matches what may follow a test module's name. unittest calls any other object.
	testMember = txt.Pattern(`^([A-Z]\w*\.test\w*|test\w*|\w*(Test|Case)\w*|)$`)
)

// testFiles is the aim of a tool that runs any file it is given, so each must be a test's. The
// flags name files that are not run, and the endings are those that the tool adds to a name.
func testFiles(flags string, endings ...string) aim {
	return func(r Runner, dir string, argv []string) error {
		_, args := row{}.cut(argv[1:], flags)
		for _, arg := range args {
			if namesOther(dir, arg, r.isTest, endings...) {
				return notATest(argv[0], arg)
			}
		}
		return nil
	}
}

func (r Runner) isTest(path string) bool { return testName().MatchString(r.Workspace.Name(path)) }

func notATest(tool, name string) error {
	return fmt.Errorf("%s would run %s, which is not named as a test is; name a test, or use Bash", tool, name)
}

// namesOther reports whether any part of an argument names or matches an existing file that is not
// among those wanted.
func namesOther(dir, arg string, wanted func(path string) bool, endings ...string) bool {
	var patterns []string
	withoutID, _, _ := strings.Cut(arg, "[") // as in a_spec.rb[1:2]
	for _, name := range append(possiblePaths(arg), withoutID) {
		if path, err := disk.Resolve(dir, name); err == nil && name != "" {
			patterns = append(patterns, path)
			for _, ending := range endings {
				patterns = append(patterns, path+ending)
			}
		}
	}
	return slices.ContainsFunc(matches(patterns), func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular() && !wanted(path)
	})
}

// projectFiles is the aim of a tool that runs the steps in any file it is given, so each must end
// as the tool's own project files do.
func projectFiles(endings string) aim {
	isProject := func(path string) bool {
		return slices.ContainsFunc(strings.Fields(endings), func(end string) bool { return strings.HasSuffix(path, end) })
	}
	return func(_ Runner, dir string, argv []string) error {
		for _, arg := range argv[1:] {
			// A task or a property names no file, even where one has its name.
			if !isTask(arg) && !strings.HasPrefix(arg, "-D") && namesOther(dir, arg, isProject) {
				return fmt.Errorf("%s would run the steps in %s; name a project, or use Bash", argv[0], arg)
			}
		}
		return nil
	}
}

// aimScript covers a test script, which may hand its arguments to a runner such as node or mocha.
func aimScript(r Runner, dir string, argv []string) error {
	script := 1
	if strings.HasPrefix(argv[1], "run") {
		script = 2
	}
	if argv[script] != "t" && !strings.HasPrefix(strings.ToLower(argv[script]), "test") {
		return nil
	}
	return testFiles("--findRelatedTests --collectCoverageFrom -t --grep", ".js")(r, dir, append(argv[:1:1], argv[script+1:]...))
}

// aimMake allows a default goal only in the workspace's root. There it is the build by custom; in
// another folder it is whatever that folder is for.
func aimMake(r Runner, dir string, argv []string) error {
	folders, args := makeFlags.cut(argv[1:], "-C --directory")
	isGoal := func(word string) bool {
		_, err := strconv.Atoi(word)
		return err != nil && !strings.Contains(word, "=")
	}
	if (len(folders) > 0 || dir != r.Workspace.Root) && !slices.ContainsFunc(operands(args, ""), isGoal) {
		return errors.New("outside the workspace's root, make's default goal may be anything; name a target such as all or test, or use Bash")
	}
	return nil
}

// aimCMake allows a target that is named for testing or building, or that only compiles and links.
func aimCMake(r Runner, dir string, argv []string) error {
	targets := cmakeTargets(argv)
	if len(targets) == 0 && slices.ContainsFunc(argv, func(arg string) bool { return strings.HasPrefix(arg, "--preset") }) {
		return errors.New("a preset may name any target; add --target all, or use Bash")
	}
	build, err := r.Workspace.Readable(dir, argv[min(2, len(argv)-1)])
	if err != nil {
		return err
	}
	for _, target := range targets {
		if target != "all" && !isTask(target) && (isChore(target) || !testName().MatchString(target) && !isLinked(build, target)) {
			return notListed("cmake --build --target " + target)
		}
	}
	return nil
}

func cmakeTargets(argv []string) (targets []string) {
	inList := false
	for _, arg := range argv[1:] {
		if strings.HasPrefix(arg, "-") {
			inList = strings.HasPrefix(arg, "--target") || strings.HasPrefix(arg, "-t")
			arg = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(arg, "--target"), "-t"), "=")
		}
		if inList && arg != "" {
			targets = append(targets, arg)
		}
	}
	return targets
}

// isLinked reports whether the files that CMake made for Ninja or make show a target to be a
// program or a library.
func isLinked(build, target string) bool {
	ninja, _ := disk.Read(filepath.Join(build, "build.ninja"), 256<<20)
	found, _ := regexp.Match(`(?m)^# Link build statements for \w+ target `+regexp.QuoteMeta(target)+`\r?$`, ninja)
	_ = filepath.WalkDir(build, func(path string, entry fs.DirEntry, err error) error {
		if found || err != nil || entry.Name() != "CMakeFiles" {
			return nil //nolint:nilerr // a folder that cannot be listed shows nothing
		}
		found = disk.Exists(filepath.Join(path, target+".dir", "link.txt"))
		return fs.SkipDir
	})
	return found
}

// aimUnittest keeps unittest, which imports and calls whatever it is given, to tests.
func aimUnittest(r Runner, dir string, argv []string) error {
	flags := row{valued: "kspt", abbreviates: true}
	_, args := flags.cut(argv[1:], "-k -t --top-level-directory --durations")
	patterns, args := flags.cut(args, "-p --pattern")
	starts, args := flags.cut(args, "-s --start-directory")
	names := operands(args, "")
	if len(argv) > 1 && argv[1] == "discover" {
		// Its operands are the start, the pattern and the top folder.
		starts, patterns = append(starts, names[1:min(2, len(names))]...), append(patterns, names[min(2, len(names)):min(3, len(names))]...)
		names = nil
	}
	inTests := len(starts) > 0
	for _, start := range starts {
		path, _ := disk.Resolve(dir, start)
		if inTests = inTests && r.isTest(path); !disk.Exists(path) {
			names = append(names, start) // a start that is no folder is imported
		}
	}
	for _, pattern := range patterns {
		if !inTests && (!testName().MatchString(pattern) || strings.Contains(pattern, "[")) {
			return notATest(argv[0], pattern)
		}
	}
	for _, name := range names {
		if module, member := pythonModule(dir, name); !r.isTest(module) || !testMember().MatchString(member) {
			return notATest(argv[0], name)
		}
	}
	return nil
}

// pythonModule cuts a dotted name after the longest module that lies in dir, or after its first word.
func pythonModule(dir, name string) (path, member string) {
	if path, _ := disk.Resolve(dir, name); strings.HasSuffix(name, ".py") && disk.Exists(path) {
		return path, ""
	}
	words := strings.Split(name, ".")
	for n := len(words); n > 0; n-- {
		if path = filepath.Join(dir, filepath.Join(words[:n]...)); disk.Exists(path) || disk.Exists(path+".py") {
			return path, strings.Join(words[n:], ".")
		}
	}
	return words[0], strings.Join(words[1:], ".")
}
