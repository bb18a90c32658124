package runner

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// git has too many flags that read, write or run something to list, so the others are listed.
// None of them changes how a patch names its file.
const (
	gitFlags = "-- --short --branch --porcelain --untracked-files --ignored --stat --numstat --shortstat --name-only --name-status " +
		"--summary --cached --staged --merge-base --exit-code --quiet --diff-filter --unified --patch --no-patch --no-color " +
		"--no-ext-diff --no-renames --find-renames --ignore-all-space --ignore-space-change --ignore-blank-lines --function-context " +
		"--minimal --patience --histogram --oneline --graph --decorate --no-decorate --all --branches --tags --remotes --max-count " +
		"--skip --since --until --after --before --author --committer --grep --format --pretty --date --abbrev-commit --reverse " +
		"--first-parent --merges --no-merges --follow --left-right --topo-order -s -b -sb -u -uno -uall -p -w -W -M -i"
	gitValuedLetters = "0123456789nUSG"
)

func checkGit(argv []string) error {
	for _, arg := range argv[1:] {
		name, _, _ := strings.Cut(arg, "=")
		valued := len(arg) > 1 && strings.IndexByte(gitValuedLetters, arg[1]) >= 0
		if strings.HasPrefix(arg, "-") && !valued && !slices.Contains(strings.Fields(gitFlags), name) {
			return fmt.Errorf("%s is not among the flags that git may have here, as some read, write or run other files; use Bash", name)
		}
		patch := slices.Contains([]string{"-p", "-u", "--patch", "--unified"}, name) || strings.HasPrefix(arg, "-U")
		if patch && slices.Contains(argv, "--graph") {
			return errors.New("--graph cannot be combined with patches here; leave one out")
		}
	}
	return nil
}

// harden returns the arguments with which an allowed command really runs.
func harden(argv []string) []string {
	switch {
	case len(argv) > 1 && (argv[0] == "npx" || argv[0] == "bunx"):
		if _, _, listed := rowOf(argv); listed {
			return argv[1:] // they would download a tool that is not installed
		}
	case leads("git diff|log", argv) > 0:
		return slices.Concat([]string{"git", "-c", "diff.noprefix=false", "-c", "diff.relative=false", "-c", "diff.submodule=short"},
			[]string{argv[1], "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"}, argv[2:])
	}
	return argv
}

// withholdPatches removes from git's output the hunks of files that the tools may not read.
func (r Runner) withholdPatches(dir string, output []byte) []byte {
	closed := r.closedToPatches(dir)
	var kept []byte
	hidden, inHunk := false, false
	for line := range bytes.Lines(output) {
		switch {
		case bytes.HasPrefix(line, []byte("diff --")):
			hidden, inHunk = slices.ContainsFunc(patchNames(string(line)), closed), false
		case bytes.HasPrefix(line, []byte(droppedMark)):
			hidden, inHunk = true, true
		case hidden && !inHunk && bytes.HasPrefix(line, []byte("@@")):
			line, inHunk = []byte(excerpt.Header+" The changes are withheld: this file is secret, denied or outside the workspace.\n"), true
		case hidden && inHunk && strings.IndexByte("+- \\@\n", line[0]) >= 0:
			continue
		case bytes.HasPrefix(line, []byte("commit ")): // a warning, by contrast, can interrupt a hunk
			hidden, inHunk = false, false
		}
		kept = append(kept, line...)
	}
	return kept
}

// closedToPatches returns a test for a name in a patch by git in dir. A name counts from the top of
// the repository, except when git compares two folders, which it names as they were given.
func (r Runner) closedToPatches(dir string) func(name string) bool {
	top := cmp.Or(git.Top(dir), dir)
	return func(name string) bool {
		for _, path := range []string{filepath.Join(dir, name), "/" + name} {
			if _, err := r.Workspace.Readable(dir, path); errors.Is(err, workspace.ErrDenied) && disk.Exists(path) {
				return true
			}
		}
		_, err := r.Workspace.Readable(top, name)
		// A blob that is named by its hash could be any file.
		return err != nil || len(name) >= 4 && strings.Trim(name, "0123456789abcdef") == "" && !disk.Exists(filepath.Join(top, name))
	}
}

// patchNames lists every name that a patch's first line could hold. With spaces it is ambiguous.
func patchNames(header string) []string {
	_, rest, _ := strings.Cut(strings.TrimSuffix(header, "\n"), "--")
	kind, rest, _ := strings.Cut(rest, " ")
	if kind != "git" {
		return []string{unquoted(rest)}
	}
	var names []string
	for i := range rest {
		if strings.HasPrefix(rest[i:], " b/") || strings.HasPrefix(rest[i:], ` "b/`) {
			names = append(names, strings.TrimPrefix(unquoted(rest[:i]), "a/"), strings.TrimPrefix(unquoted(rest[i+1:]), "b/"))
		}
	}
	return names
}

func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil {
		return plain
	}
	return name
}
