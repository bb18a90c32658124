package settings

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// SandboxPaths are the lists of sandbox.filesystem, as absolute paths that may hold globs. As in
// the host, they also hold the paths of Read and Edit deny rules that have no wildcard.
type SandboxPaths struct {
	AllowWrite, DenyWrite, DenyRead []string
}

// addSandboxLimits takes from a file what narrows the sandbox.
func (s *Settings) addSandboxLimits(d *Document, from source) error {
	sandbox := d.Get("sandbox", "enabled")
	if sandbox.Type != gjson.Null && !sandbox.IsBool() {
		return fmt.Errorf(`%s: "sandbox.enabled" is neither true nor false`, d.Path)
	}
	s.Sandbox = s.Sandbox || sandbox.Bool()
	s.addPaths(&s.SandboxPaths.DenyWrite, d.Get("sandbox", "filesystem", "denyWrite"), from.roots[0])
	s.addPaths(&s.SandboxPaths.DenyRead, d.Get("sandbox", "filesystem", "denyRead"), from.roots[0])
	return nil
}

// addSandboxGrants takes from a file what widens the sandbox or turns it off.
func (s *Settings) addSandboxGrants(d *Document, from source) {
	if d.Get("sandbox", "enabled").Type == gjson.False {
		s.Sandbox = false
	}
	s.addPaths(&s.SandboxPaths.AllowWrite, d.Get("sandbox", "filesystem", "allowWrite"), from.roots[0])
}
