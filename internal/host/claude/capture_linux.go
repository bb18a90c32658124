package claude

import (
	"os"
	"strconv"
)

const trapExists = true

func pathOf(f *os.File) (string, error) {
	return os.Readlink("/proc/self/fd/" + strconv.Itoa(int(f.Fd())))
}
