package runner

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/proc"
	"github.com/spillway-hook/spillway/internal/workspace"
)

// getenv looks a variable up in the server's environment.
func (r Runner) getenv(name string) string {
	for _, pair := range slices.Backward(r.Environ) {
		if key, value, _ := strings.Cut(pair, "="); sameVariable(key, name) {
			return value
		}
	}
	return ""
}

func sameVariable(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}

// projectBins lists the folders of the project's own programs that lead PATH in dir, the nearest
// first: those of virtual environments and node_modules/.bin.
func (r Runner) projectBins(dir string) []string {
	scripts := "bin"
	if runtime.GOOS == "windows" {
		scripts = "Scripts"
	}
	var bins []string
	for at := dir; ; at = filepath.Dir(at) {
		for _, name := range []string{".venv", "venv", "env"} {
			// "env" is too common a name to trust without the mark of a virtual environment.
			if bin := filepath.Join(at, name, scripts); disk.Exists(bin) && (name != "env" || disk.Exists(filepath.Join(at, name, "pyvenv.cfg"))) {
				bins = append(bins, bin)
			}
		}
		if bin := filepath.Join(at, "node_modules", ".bin"); disk.Exists(bin) {
			bins = append(bins, bin)
		}
		parent := filepath.Dir(at)
		if parent == at || !slices.ContainsFunc(r.Workspace.Folders(), func(top string) bool { return disk.Within(top, parent) }) {
			return bins
		}
	}
}

// inRoot makes a stored path absolute. A relative one follows the agent to a worktree.
func (r Runner) inRoot(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Workspace.Root, path)
}

func (r Runner) searchPath(dir string) string {
	var dirs []string
	stored := r.Workspace.Stored
	if stored.Python != "" {
		// Only a virtual environment's folder: /usr/bin in front would hide the project's tools.
		if bin := filepath.Dir(r.inRoot(stored.Python)); disk.Exists(filepath.Join(bin, "..", "pyvenv.cfg")) {
			dirs = append(dirs, bin)
		}
	}
	dirs = append(dirs, r.projectBins(dir)...)
	for _, entry := range stored.Path {
		dirs = append(dirs, r.inRoot(entry))
	}
	dirs = append(dirs, filepath.SplitList(r.getenv("PATH"))...)
	return strings.Join(slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) }), string(os.PathListSeparator))
}

// Find returns the program that a bare name stands for in dir, or "".
func (r Runner) Find(dir, name string) string {
	if python := r.Workspace.Stored.Python; python != "" && (name == "python" || name == "python3") {
		return r.inRoot(python)
	}
	program := proc.Find(name, r.searchPath(dir))
	if program == "" && name == "python" {
		return proc.Find("python3", r.searchPath(dir))
	}
	return program
}

// plainName turns .venv/bin/pytest into pytest, if that is the program which the name finds anyway.
func (r Runner) plainName(dir, program string) string {
	name := filepath.Base(program)
	if runtime.GOOS == "windows" {
		name = strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))
	}
	if filepath.Base(program) == program {
		return name
	}
	full := program
	if !filepath.IsAbs(program) {
		full = filepath.Join(dir, program)
	}
	if filepath.Dir(r.Find(dir, name)) == filepath.Dir(full) {
		return name
	}
	return filepath.ToSlash(program)
}

// find locates a command's program, and applies the deny rules to its real name too, so that a
// link called pytest cannot stand in for a program that is denied.
func (r Runner) find(dir string, argv []string) (Command, error) {
	c := Command{Dir: dir, Args: argv[1:]}
	if err := r.checkRules(argv); err != nil {
		return c, err
	}
	switch name := argv[0]; {
	case filepath.Base(name) == name:
		c.Program = r.Find(dir, name)
		unconfigured := *r.Workspace
		unconfigured.Stored = workspace.Stored{}
		c.Configured = c.Program != Runner{Workspace: &unconfigured, Environ: r.Environ}.Find(dir, name)
	case filepath.IsAbs(name):
		c.Program, _ = exec.LookPath(name)
	default:
		c.Program, _ = exec.LookPath(filepath.Join(dir, name))
	}
	if c.Program == "" {
		return c, fmt.Errorf("%s is %w, or not on PATH; install it, or store its folder with extra_path_entries in agy_configure_workspace", argv[0], ErrNotFound)
	}
	if slices.Contains(filepath.SplitList(r.getenv("PATH")), filepath.Dir(c.Program)) {
		return c, nil // the user's own links are what they say, as cargo is though it leads to rustup
	}
	target, err := disk.Resolve(dir, c.Program)
	if err != nil {
		return c, err
	}
	return c, r.checkRules(append([]string{target}, c.Args...))
}

// Environment is the environment of a command in dir. Of two entries for one name, the later counts.
func (r Runner) Environment(dir string) []string {
	withheld := []string{"SPILLWAY_LOCAL_API_KEY"}
	if host := r.Workspace.Host; host.Sandbox {
		withheld = append(withheld, host.SandboxPaths.DenyEnv...)
	}
	env := slices.DeleteFunc(slices.Clone(r.Environ), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(withheld, func(name string) bool { return sameVariable(key, name) })
	})
	// Unbuffered, what Python printed before a timeout is not lost with it.
	env = append(env, "NO_COLOR=1", "PYTHONUNBUFFERED=1", "GIT_OPTIONAL_LOCKS=0")
	stored := r.Workspace.Stored.Env
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		if CheckVariable(name) == nil {
			env = append(env, name+"="+stored[name])
		}
	}
	return append(env, "PWD="+dir, "PATH="+r.searchPath(dir))
}
