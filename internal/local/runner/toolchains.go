package runner

import (
	"io/fs"
	"os"
	"strings"
)

// A Toolchain is a build system that a folder uses.
type Toolchain struct {
	Name    string // of its program
	Marker  string // the file that shows it
	Program string // in full, or "" when it is not installed
}

// markers gives the files that show each program. Of the programs in one group only the first that
// is shown counts, as a pnpm project has a package.json too.
var markers = [][]struct{ program, files string }{
	{{"go", "go.mod go.work"}},
	{{"cargo", "Cargo.toml"}},
	{{"pnpm", "pnpm-lock.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock bun.lockb"}, {"npm", "package.json"}},
	{{"tsc", "tsconfig.json"}},
	{{"python", "pyproject.toml setup.py setup.cfg requirements*.txt Pipfile .venv venv"}},
	{{"mvn", "pom.xml"}},
	{{"gradle", "build.gradle* settings.gradle*"}},
	{{"dotnet", "*.sln *.slnx *.csproj *.fsproj"}},
	{{"swift", "Package.swift"}},
	{{"bundle", "Gemfile"}},
	{{"cmake", "CMakeLists.txt"}},
	{{"make", "Makefile GNUmakefile makefile"}},
}

// Toolchains tells from the names of its files what dir is built with. It runs nothing.
func (r Runner) Toolchains(dir string) []Toolchain {
	var found []Toolchain
	for _, group := range markers {
		for _, m := range group {
			if marker := firstMatch(dir, m.files); marker != "" {
				found = append(found, Toolchain{Name: m.program, Marker: marker, Program: r.Find(dir, m.program)})
				break
			}
		}
	}
	return found
}

func firstMatch(dir, patterns string) string {
	for pattern := range strings.FieldsSeq(patterns) {
		if names, _ := fs.Glob(os.DirFS(dir), pattern); len(names) > 0 {
			return names[0]
		}
	}
	return ""
}
