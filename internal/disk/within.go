package disk

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Within reports whether path is dir or lies below it. Both must be clean and absolute.
func Within(dir, path string) bool {
	if dir == "" || len(path) < len(dir) {
		return false
	}
	head, rest := path[:len(dir)], path[len(dir):]
	if head != dir && (runtime.GOOS != "windows" || !strings.EqualFold(head, dir)) {
		return false
	}
	return rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1])
}

// Below returns path from dir, with forward slashes, if it is [Within] dir and names no device.
func Below(dir, path string) (name string, ok bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && Within(dir, path) && filepath.IsLocal(name)
}

// From returns path, clean and counted from dir unless it is absolute.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Exists reports whether there is anything at path, be it a dangling link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
