package draft

import (
	"bytes"
	"context"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A checker is one language's own gate.
type checker struct {
	extensions string
	check      func(*gates, context.Context) error
	// ignoresTimes is set where builds never take an older file for an unchanged one.
	ignoresTimes bool
}

func checkerOf(name string) checker {
	for _, c := range []checker{
		{".go", (*gates).checkGo, true},
		{".py .pyi", (*gates).checkPython, true},
		{".js .mjs .cjs", (*gates).checkJavaScript, true},
		{".ts .tsx .mts .cts", (*gates).checkTypeScript, true},
		{".rs", (*gates).checkRust, false},
		{".c .h .cc .cpp .cxx .hh .hpp .hxx", (*gates).checkC, false},
		{".json", (*gates).checkJSON, true},
		{".toml", (*gates).checkTOML, true},
	} {
		if slices.Contains(strings.Fields(c.extensions), strings.ToLower(filepath.Ext(name))) {
			return c
		}
	}
	return checker{}
}

// place returns the nearest folder above the target that exists, and the target's name from there.
// The name starts with a dot, so that no program takes it for a flag.
func (j *Job) place() (dir, name string) {
	dir = filepath.Dir(j.task.Target)
	if missing := missingFolders(j.task.Target); len(missing) > 0 {
		dir = filepath.Dir(missing[len(missing)-1])
	}
	return dir, relative(dir, j.task.Target)
}

func relative(dir, path string) string {
	name, _ := filepath.Rel(dir, path) // both are absolute, and on one volume
	return "./" + filepath.ToSlash(name)
}

// above returns the nearest folder of the workspace that is above the target and holds a file, or "".
func (j *Job) above(file string) string {
	open := func(dir string) bool {
		return slices.ContainsFunc(j.config.Runner.Workspace.Folders(), func(top string) bool { return disk.Within(top, dir) })
	}
	for dir := filepath.Dir(j.task.Target); open(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, file)) {
			return dir
		}
	}
	return ""
}

// parsed settles a check that needs no program.
func (g *gates) parsed(check string, err error) {
	if err == nil {
		g.Passed = append(g.Passed, check)
		return
	}
	var detail strings.Builder
	scanner.PrintError(&detail, err) // one line for each of a Go parser's errors, and any other as it is
	g.fail(check, detail.String())
}

func (g *gates) checkJSON(context.Context) error {
	_, err := hujson.Parse([]byte(g.code))
	g.parsed("JSON syntax", err)
	return nil
}

func (g *gates) checkTOML(context.Context) error {
	g.parsed("TOML syntax", toml.Unmarshal([]byte(g.code), &struct{}{}))
	return nil
}

// goSiblings lists the other Go files of the target's folder, leaving out tests unless it is one.
func (j *Job) goSiblings() []string {
	var paths []string
	entries, _ := os.ReadDir(filepath.Dir(j.task.Target))
	for _, entry := range entries {
		path := filepath.Join(filepath.Dir(j.task.Target), entry.Name())
		if strings.HasSuffix(path, ".go") && path != j.task.Target && (!strings.HasSuffix(path, "_test.go") || strings.HasSuffix(j.name, "_test.go")) {
			paths = append(paths, path)
		}
	}
	return paths
}

// packageHint gives the package clause for a new Go file, which a model could not know.
func (j *Job) packageHint() string {
	if filepath.Ext(j.name) != ".go" || j.target.text != "" {
		return ""
	}
	w := j.config.Runner.Workspace
	for _, sibling := range j.goSiblings() {
		if path, err := w.Readable(w.Root, sibling); err == nil {
			text, _ := ReadText(path)
			if file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.PackageClauseOnly); err == nil && !strings.Contains(text, "//go:build") {
				return "package " + file.Name.Name
			}
		}
	}
	return ""
}

func (g *gates) checkGo(ctx context.Context) error {
	_, err := parser.ParseFile(token.NewFileSet(), g.name, g.code, parser.SkipObjectResolution)
	if g.parsed("Go syntax", err); g.Failure != nil {
		return nil
	}
	dir, name := g.place()
	a, err := g.start(ctx, dir, "go", nil, "vet", relative(dir, filepath.Dir(g.task.Target)))
	if output := string(a.Output); strings.Contains(output, "go.mod file not found") || strings.Contains(output, "cannot find main module") {
		args := []string{"vet", name}
		for _, sibling := range g.goSiblings() {
			args = append(args, relative(dir, sibling))
		}
		a, err = g.start(ctx, dir, "go", nil, args...)
	}
	if strings.Contains(string(a.Output), "build constraints exclude all Go files in "+filepath.Dir(g.task.Target)) {
		g.caveat("go vet skipped it, as it is not built on this system")
		return nil
	}
	return g.conclude(ctx, "go vet", a, err)
}

func (g *gates) checkPython(ctx context.Context) error {
	// This is py_compile without its cache file. Nothing of the draft is run.
	const program = "import sys; sys.tracebacklimit = 0; compile(sys.stdin.buffer.read(), sys.argv[1], 'exec')"
	dir, name := g.place()
	a, err := g.start(ctx, dir, "python3 python", []byte(g.code), "-I", "-S", "-c", program, name)
	return g.conclude(ctx, "Python syntax", a, err)
}

var (
	moduleSyntax = txt.Pattern(`(?m)^\s*(import[\s{*"']|export[\s{*])|\bimport\.meta\b|^(\S.*\b)?await `)
	jsxSyntax    = txt.Pattern(`</[A-Za-z>]|<[A-Za-z][^<>]*/>`)
)

// checkJavaScript names the kind of module, since node 20 passes any file in which it detects one.
func (g *gates) checkJavaScript(ctx context.Context) error {
	blanked, kind := outline.Blank(g.name, []byte(g.code)), "commonjs"
	if ext := filepath.Ext(g.name); ext == ".mjs" || ext != ".cjs" && moduleSyntax().Match(blanked) {
		kind = "module"
	}
	dir, _ := g.place()
	a, err := g.start(ctx, dir, "node", []byte(g.code), "--check", "--input-type="+kind)
	if strings.Contains(string(a.Output), "Unexpected token '<'") && jsxSyntax().MatchString(g.code) {
		g.caveat("node cannot check JSX")
		return nil
	}
	a.Output, _, _ = bytes.Cut(a.Output, []byte("\n    at ")) // node's own stack
	return g.conclude(ctx, "node --check", a, err)
}

// checkTypeScript uses the project's settings if they cover the target, and else modern ones.
func (g *gates) checkTypeScript(ctx context.Context) error {
	dir, name := g.place()
	args := []string{"--skipLibCheck", "--target", "esnext", "--module", "esnext", "--moduleResolution", "bundler", "--jsx", "preserve", name}
	if project := g.above("tsconfig.json"); project != "" {
		configs, _ := filepath.Glob(filepath.Join(project, "tsconfig.*.json"))
		for _, config := range append([]string{filepath.Join(project, "tsconfig.json")}, configs...) {
			listed, err := g.start(ctx, project, "tsc", nil, "--listFilesOnly", "-p", config)
			if err != nil {
				return g.conclude(ctx, "tsc", listed, err)
			}
			if strings.Contains(string(listed.Output), filepath.ToSlash(g.task.Target)) {
				dir, args = project, []string{"--incremental", "false", "--composite", "false", "-p", config}
				break
			}
		}
	}
	a, err := g.start(ctx, dir, "tsc", nil, append([]string{"--noEmit", "--pretty", "false"}, args...)...)
	return g.conclude(ctx, "tsc", a, err)
}
