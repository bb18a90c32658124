package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Find returns the first program called name in the folders of a PATH value, or "". Unlike
// [exec.LookPath] it does not read this process's PATH, and it skips relative folders.
func Find(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return program
		}
	}
	return ""
}

// CheckArgs refuses arguments that would not reach the program as they are. Windows runs a batch
// file, such as npm.cmd, through cmd.exe, which obeys these characters wherever they stand.
func CheckArgs(cmd *exec.Cmd) error {
	if runtime.GOOS != "windows" {
		return nil
	}
	return checkBatch(cmd.Path, cmd.Args[1:])
}

func checkBatch(program string, args []string) error {
	if ext := strings.ToLower(filepath.Ext(program)); ext != ".cmd" && ext != ".bat" {
		return nil
	}
	for _, arg := range args {
		if i := strings.IndexAny(arg, "&|<>^%!\"\r\n"); i >= 0 {
			return fmt.Errorf("%s is a batch file, to which %q cannot be passed safely; leave it out of %q", filepath.Base(program), arg[i], arg)
		}
	}
	return nil
}
