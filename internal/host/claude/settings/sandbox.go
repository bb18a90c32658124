package settings

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/jsonfile"
)

// SandboxPaths are what the sandbox opens and closes. Paths are absolute and may hold globs. As in
// the host, they include those of Read and Edit deny rules that have no wildcard. What the host
// would mask or ask about counts as denied.
type SandboxPaths struct {
	AllowWrite, DenyWrite, DenyRead []string
	// DenyEnv names the variables that a command must not get.
	DenyEnv []string
	// Unknown lists, as "key in file", the settings that may narrow the sandbox in a way that the
	// lists above do not tell. While there is one, no other sandbox can stand in for the host's.
	Unknown []string

	// What is left when an organisation's lock discounts the project's files.
	enabledBy    string
	lockedWrites []string
}

// sandboxKeys gives the known keys of each object. A key that this file does not read only widens
// the sandbox, tunes the host's own machinery, or limits a network that Spillway's sandbox lacks.
var sandboxKeys = map[string]string{
	"sandbox": "enabled filesystem credentials network enabledPlatforms failIfUnavailable autoAllowBashIfSandboxed " +
		"allowUnsandboxedCommands ignoreViolations enableWeakerNestedSandbox enableWeakerNetworkIsolation allowNestedUserNamespaces " +
		"allowNewRepositories allowAppleEvents limits excludedCommands allowManagedExcludedCommandsOnly ripgrep bwrapPath socatPath",
	"sandbox.network": "covers allowedDomains deniedDomains allow ask deny trustGitOverSsh strictAllowlist allowManagedDomainsOnly " +
		"allowUnixSockets allowAllUnixSockets allowLocalBinding allowLocalPorts allowMachLookup httpProxyPort socksProxyPort tlsTerminate",
	"sandbox.filesystem":          "allow allowWrite allowRead allowManagedReadPathsOnly ask deny denyWrite denyRead disabled",
	"sandbox.filesystem.allow":    "path",
	"sandbox.filesystem.ask":      "path access reason yesLasts",
	"sandbox.filesystem.deny":     "path access",
	"sandbox.credentials":         "preset files envVars allowPlaintextInject awsPairs sigv4",
	"sandbox.credentials.files":   "path mode extract onExtractNoMatch decode maskClaims maskDuplicates injectHosts",
	"sandbox.credentials.envVars": "name mode extract onExtractNoMatch decode maskClaims injectHosts",
}

// addSandboxLimits takes from a file what narrows the sandbox.
func (s *Settings) addSandboxLimits(d *jsonfile.Document, from source) error {
	sandbox, box := d.Get("sandbox"), &s.SandboxPaths
	enabled := sandbox.Get("enabled")
	if enabled.Type != gjson.Null && !enabled.IsBool() {
		return fmt.Errorf(`%s: "sandbox.enabled" is neither true nor false`, d.Path)
	}
	s.Sandbox = s.Sandbox || enabled.Bool() || runtime.GOOS == "darwin" && sandbox.Get("network.covers").Str == "everything"
	locks := sandbox.Get("allowUnsandboxedCommands").Type == gjson.False || sandbox.Get("network.allowManagedDomainsOnly").Bool()
	if locks && from.scope != User && !inProject(from) {
		s.Sandbox, box.AllowWrite = s.Sandbox || box.enabledBy != "", slices.Clone(box.lockedWrites)
	}
	unknown := slices.Concat(unknownKeys("sandbox", sandbox), s.addSandboxDenials(sandbox, from))
	if preset := sandbox.Get("credentials.preset").String(); !slices.Contains([]string{"", "standard", "none"}, preset) {
		unknown = append(unknown, "sandbox.credentials.preset")
	}
	if d.Get("permissions", "blockReadsOutsideWorkingDirectories").Bool() {
		unknown = append(unknown, "permissions.blockReadsOutsideWorkingDirectories")
	}
	for _, key := range slices.Compact(unknown) {
		box.Unknown = append(box.Unknown, key+" in "+d.Path)
	}
	return nil
}

// addSandboxDenials reads the lists that close something, and returns the keys of those with an
// entry of another shape than the known ones.
func (s *Settings) addSandboxDenials(sandbox gjson.Result, from source) (unknown []string) {
	box := &s.SandboxPaths
	for _, list := range []struct{ key, field string }{
		{"filesystem.denyWrite", ""}, {"filesystem.denyRead", ""}, {"filesystem.deny", "path"}, {"filesystem.ask", "path"},
		{"credentials.files", "path"}, {"credentials.envVars", "name"},
	} {
		for _, entry := range sandbox.Get(list.key).Array() {
			names, paths := namesIn(entry, list.field), &box.DenyRead
			switch {
			case !names.Exists() || slices.ContainsFunc(names.Array(), func(name gjson.Result) bool { return name.Type != gjson.String }):
				unknown = append(unknown, "sandbox."+list.key)
			case list.field == "name":
				box.DenyEnv = append(box.DenyEnv, names.Str)
				continue
			case list.key == "filesystem.denyWrite" || entry.Get("access").Str == "write":
				paths = &box.DenyWrite
			}
			for _, root := range from.roots {
				s.addPaths(paths, names, root)
			}
		}
	}
	return unknown
}

// namesIn returns what an entry names: itself, or a field of it.
func namesIn(entry gjson.Result, field string) gjson.Result {
	if entry.IsObject() {
		return entry.Get(field)
	}
	return entry
}

// unknownKeys lists the keys, in a value and below it, that sandboxKeys lacks.
func unknownKeys(key string, value gjson.Result) (unknown []string) {
	known, ok := sandboxKeys[key]
	isList := strings.Count(key, ".") == 2
	switch {
	case !ok || value.Type == gjson.Null:
		return nil
	case !isList && !value.IsObject():
		return []string{key}
	}
	for _, entry := range value.Array() {
		for name, inner := range entry.Map() {
			if !slices.Contains(strings.Fields(known), name) {
				unknown = append(unknown, key+"."+name)
			}
			unknown = append(unknown, unknownKeys(key+"."+name, inner)...)
		}
	}
	slices.Sort(unknown)
	return unknown
}

// addSandboxGrants takes from a file what widens the sandbox or turns it off.
func (s *Settings) addSandboxGrants(d *jsonfile.Document, from source) {
	sandbox, box := d.Get("sandbox"), &s.SandboxPaths
	enabled := sandbox.Get("enabled")
	if enabled.Type == gjson.False {
		s.Sandbox = false
	}
	var writes []string
	for _, entry := range slices.Concat(sandbox.Get("filesystem.allowWrite").Array(), sandbox.Get("filesystem.allow").Array()) {
		s.addPaths(&writes, namesIn(entry, "path"), from.roots[0])
	}
	box.AllowWrite = append(box.AllowWrite, writes...)
	if inProject(from) {
		return
	}
	box.lockedWrites = append(box.lockedWrites, writes...)
	if enabled.Bool() {
		box.enabledBy = d.Path
	} else if enabled.IsBool() {
		box.enabledBy = ""
	}
}

func inProject(from source) bool { return from.scope == Project || from.scope == Local }
