package proc

import (
	"encoding/binary"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

// Args returns the command line of a running process. The error is fs.ErrNotExist if there is none.
func Args(pid int) ([]string, error) {
	// A count of 4 bytes, the program's path, padding, the arguments, and then the environment.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil, fs.ErrNotExist
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(raw)))], nil
}
