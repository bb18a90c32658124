package claude

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const trapExists = true

// pathOf asks with F_GETPATH, as opening /dev/fd/1 would only duplicate a write-only descriptor.
func pathOf(f *os.File) (string, error) {
	path := make([]byte, unix.PathMax)
	var pin runtime.Pinner // the address travels as an integer, so the buffer must not move
	pin.Pin(&path[0])
	defer pin.Unpin()
	_, err := unix.FcntlInt(f.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(&path[0]))))
	return unix.ByteSliceToString(path), err
}
