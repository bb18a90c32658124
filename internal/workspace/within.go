package workspace

import (
	"os"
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
