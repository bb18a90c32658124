package proc

import (
	"os"
	"strconv"
	"strings"
)

// Args returns the command line of a running process. The error is fs.ErrNotExist if there is none.
func Args(pid int) ([]string, error) {
	line, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00"), err
}
