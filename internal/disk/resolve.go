package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const maxLinks = 40

// Resolve returns the file that the system would reach by opening path from dir, which must hold
// no symlink. Unlike [filepath.EvalSymlinks], it accepts a path whose end does not exist, and
// follows dangling links and Windows junctions.
func Resolve(dir, path string) (string, error) {
	if strings.ContainsRune(path, 0) {
		return "", fmt.Errorf("%q holds a NUL character", path)
	}
	current, pending := begin(dir, path)
	for links := 0; len(pending) > 0; {
		next := filepath.Join(current, pending[0])
		pending = pending[1:]
		target, err := os.Readlink(next)
		if err != nil {
			current = trueName(next)
			continue
		}
		if links++; links > maxLinks {
			return "", fmt.Errorf("%s: too many levels of symbolic links", path)
		}
		var names []string
		current, names = begin(filepath.Dir(next), target)
		pending = append(names, pending...)
	}
	return current, nil
}

// begin splits path into the folder from which it starts and the names that follow.
func begin(dir, path string) (string, []string) {
	volume := filepath.VolumeName(path)
	rest := filepath.ToSlash(path[len(volume):])
	switch {
	case volume != "":
		dir = volume + string(filepath.Separator)
	case strings.HasPrefix(rest, "/"):
		dir = filepath.VolumeName(dir) + string(filepath.Separator)
	}
	return dir, strings.FieldsFunc(rest, func(r rune) bool { return r == '/' })
}

// trueName undoes the other spellings that Windows accepts, such as ENV~1 for ".env".
func trueName(path string) string {
	if runtime.GOOS == "windows" {
		if name, err := filepath.EvalSymlinks(path); err == nil {
			return name
		}
	}
	return path
}

// Resolved is Resolve for an absolute path, which it returns unchanged if it cannot be followed.
func Resolved(path string) string {
	if resolved, err := Resolve("", path); err == nil {
		return resolved
	}
	return path
}
