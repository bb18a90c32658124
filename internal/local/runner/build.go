package runner

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
)

// Build returns the command that builds the project in dir, or the nearest above it in the workspace.
func (r Runner) Build(dir string) (Command, error) {
	open := func(top string) bool { return disk.Within(top, dir) }
	for ; slices.ContainsFunc(r.Workspace.Folders(), open) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, t := range r.Toolchains(dir) {
			if args, ok := buildArguments(t.Name, dir); ok {
				if err := aimMake(r, dir, []string{t.Name}); err != nil && t.Name == "make" {
					return Command{}, refusal(err)
				}
				return r.Trusted(dir, append([]string{t.Name}, args...)...)
			}
		}
	}
	return Command{}, errors.New("no build was recognised here; name the project's folder in cwd, or its build in command")
}

// buildArguments asks each program for short diagnostics, and for no tests.
func buildArguments(program, dir string) ([]string, bool) {
	switch program {
	case "go":
		return []string{"build", "-o", os.DevNull, "./..."}, true // without -o, a lone program is left in dir
	case "cargo":
		return []string{"build", "--quiet", "--message-format", "short"}, true
	case "npm", "pnpm", "yarn", "bun":
		manifest, _ := disk.Read(filepath.Join(dir, "package.json"), 1<<20)
		return []string{"run", "build"}, gjson.GetBytes(manifest, "scripts.build").Exists()
	case "tsc":
		return []string{"--noEmit", "--pretty", "false"}, true
	case "mvn":
		return []string{"--batch-mode", "--quiet", "compile"}, true
	case "gradle":
		return []string{"--quiet", "--console=plain", "assemble"}, true
	case "dotnet":
		return []string{"build", "--nologo", "--verbosity", "quiet"}, true
	case "swift":
		return []string{"build"}, true
	case "cmake":
		_, err := os.Stat(filepath.Join(dir, "build", "CMakeCache.txt"))
		return []string{"--build", "build"}, err == nil
	default:
		return nil, program == "make"
	}
}
