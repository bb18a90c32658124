//go:build unix && !linux && !darwin

package proc

// With no process table, a tree is its first group only.
func processes() []process { return nil }

func zombie(int) bool { return false }
