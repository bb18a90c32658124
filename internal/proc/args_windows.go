package proc

import (
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Args returns the command line of a running process. The error is fs.ErrNotExist if there is none.
func Args(pid int) ([]string, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return nil, fs.ErrNotExist
	}
	defer windows.CloseHandle(process)
	var info struct {
		line windows.NTUnicodeString
		_    [1 << 15]uint16 // the longest command line
	}
	err = windows.NtQueryInformationProcess(process, windows.ProcessCommandLineInformation, unsafe.Pointer(&info), uint32(unsafe.Sizeof(info)), nil)
	if err != nil {
		return nil, err
	}
	return windows.DecomposeCommandLine(info.line.String())
}
