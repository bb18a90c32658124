package draft

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// checkRust leaves a file that its crate builds to cargo. Cargo would not look at any other.
func (g *gates) checkRust(ctx context.Context) error {
	crate := g.above("Cargo.toml")
	if crate != "" && g.inCrate(crate) {
		g.built = true
		a, err := g.start(ctx, crate, "cargo", nil, "check", "--quiet", "--all-targets", "--message-format", "short")
		if err == nil {
			g.noteUnconfined("cargo check", a.Result)
		}
		return g.conclude(ctx, "cargo check", a, err)
	}
	// Inside bubblewrap this folder is not seen, and rustc makes it afresh.
	out, err := os.MkdirTemp("", "spillway-rustc-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out)
	dir, name := g.place()
	args := []string{"--edition", "2021", "--crate-type", "lib", "--crate-name", "draft", "--emit", "metadata", "--error-format", "short", "-A", "warnings"}
	a, err := g.start(ctx, dir, "rustc", nil, slices.Concat(args, []string{"--out-dir", out, name})...)
	if output := string(a.Output); crate != "" && unresolvedImport().MatchString(output) && !syntaxError().MatchString(output) {
		g.Passed = append(g.Passed, "Rust syntax")
		g.caveat("its types were not checked, as no mod declaration makes it part of the crate yet")
		return nil
	}
	return g.conclude(ctx, "rustc", a, err)
}

var (
	unresolvedImport = txt.Pattern(`error\[E043[23]\]`)
	// syntaxError is an error with no code that is not about a macro from an unresolved import.
	syntaxError = txt.Pattern(`:\d+:\d+: error: (expected|unexpected|mismatched|unknown|unterminated|this file contains)`)
)

// inCrate reports whether the target is the root of one of a crate's targets, or a declared module.
func (j *Job) inCrate(crate string) bool {
	dir, module := filepath.Dir(j.task.Target), strings.TrimSuffix(filepath.Base(j.name), ".rs")
	if module == "mod" {
		dir, module = filepath.Dir(dir), filepath.Base(dir)
	} else if slices.Contains([]string{"./src/lib.rs", "./src/main.rs", "./build.rs"}, relative(crate, j.task.Target)) ||
		slices.Contains([]string{"./src/bin", "./tests", "./examples", "./benches"}, relative(crate, dir)) {
		return true
	}
	for _, parent := range []string{dir + ".rs", filepath.Join(dir, "mod.rs"), filepath.Join(dir, "lib.rs"), filepath.Join(dir, "main.rs")} {
		text, _ := ReadText(parent)
		if len(Contract{RequiredSymbols: []string{"mod " + module}}.Check(File{parent, text})) == 0 {
			return true
		}
	}
	return false
}

var missingHeader = txt.Pattern(`fatal error: '?([^':\n]+)(?:: No such file|' file not found)`)

// checkC reads a .h file as C, and if that fails as C++.
func (g *gates) checkC(ctx context.Context) error {
	dir, name := g.place()
	root := g.config.Runner.Workspace.Root
	compile := func(programs string, args ...string) (attempt, error) {
		return g.start(ctx, dir, programs, nil, append(args,
			"-fsyntax-only", "-I", root, "-I", filepath.Join(root, "include"), "-I", filepath.Join(root, "src"), "-I", "../include", name)...)
	}
	var a attempt
	var err error
	check, ext := "the C compiler", strings.ToLower(filepath.Ext(name))
	if ext == ".c" || ext == ".h" {
		a, err = compile("cc gcc clang", "-x", "c", "-Werror=implicit-function-declaration")
	}
	if ext != ".c" && (ext != ".h" || err == nil && a.Status != 0) {
		check = "the C++ compiler"
		a, err = compile("c++ g++ clang++", "-x", "c++", "-std=gnu++2a")
	}
	// The project's include paths are not known. A header that the model was told of is no invention.
	if header := missingHeader().FindSubmatch(a.Output); header != nil && g.wasGiven(filepath.Base(string(header[1]))) {
		g.caveat("%s could not find %s", check, header[1])
		return nil
	}
	return g.conclude(ctx, check, a, err)
}

func (j *Job) wasGiven(text string) bool {
	return strings.Contains(j.task.Spec+j.target.text, text) ||
		slices.ContainsFunc(j.task.References, func(r File) bool { return strings.Contains(r.Name+r.Text, text) })
}
