//go:build unix

package disk

import (
	"io/fs"
	"os"
	"syscall"
)

const nonblocking = syscall.O_NONBLOCK

// NoFollow is the flag that makes opening a symlink fail.
const NoFollow = syscall.O_NOFOLLOW

func owned(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
