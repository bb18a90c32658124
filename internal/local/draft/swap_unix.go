//go:build unix

package draft

import "syscall"

// detached keeps a process clear of signals sent to its parent's group or terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
