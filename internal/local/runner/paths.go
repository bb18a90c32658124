package runner

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// checkPaths refuses an argument that names a file closed to the tools, wherever in the argument
// the name stands.
func (r Runner) checkPaths(dir string, args []string) error {
	for _, arg := range args {
		for _, name := range possiblePaths(arg) {
			if name == "" || name == os.DevNull {
				continue
			}
			if _, err := r.Workspace.Readable(dir, name); err != nil && isPath(dir, name, err) {
				return err
			}
		}
	}
	return nil
}

// possiblePaths lists an argument and the parts of it that a program might open: those of
// --flag=a,b and -Ipath and @file and file.py::test.
func possiblePaths(arg string) []string {
	names := []string{arg}
	if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
		names = append(names, arg[2:])
		if i := strings.IndexAny(arg, `/\.~=`); i > 2 && arg[i] != '=' {
			names = append(names, arg[i:])
		}
	}
	for part := range strings.FieldsFuncSeq(arg, func(c rune) bool { return strings.ContainsRune("=,;@ ", c) }) {
		names = append(names, part)
		if filepath.VolumeName(part) == "" {
			names = append(names, strings.Split(part, ":")...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isPath tells a refused path from a test's name or a pattern that only looks like one, such as
// /api/users or cache.key.
func isPath(dir, name string, refusal error) bool {
	if !errors.Is(refusal, workspace.ErrOutside) {
		path, _ := disk.Resolve(dir, name)
		_, err := os.Lstat(path)
		return err == nil || strings.HasPrefix(name, "~/")
	}
	rest, rooted := strings.CutPrefix(filepath.ToSlash(name), "/")
	if !rooted {
		return true
	}
	top, _, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
	_, err := os.Lstat(filepath.Join(filepath.VolumeName(dir)+"/", top))
	return err == nil || strings.Contains(rest, "..")
}
