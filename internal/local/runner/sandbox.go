package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/proc"
)

// isolation gives a command no network and a read-only system. An empty /tmp and /run hide the
// sockets there, which a read-only mount would leave usable.
const isolation = "--unshare-all --cap-drop ALL --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run " +
	"--ro-bind-try /run/current-system /run/current-system"

// The build caches, under the user's cache folder and under the home folder.
const (
	userCaches = "go-build golangci-lint staticcheck ccache sccache pip uv yarn"
	homeCaches = "go/pkg/mod .cargo/registry .cargo/git .npm .m2/repository .nuget/packages .ccache " +
		".gradle/caches .gradle/daemon .gradle/native .gradle/wrapper .gradle/.tmp"
)

// A sandbox is one invocation of bubblewrap.
type sandbox struct {
	program string
	mounts  []string
	hidden  []string
	made    string // an empty folder made only to be mounted over
}

// sandbox returns nil when the command is to run unconfined.
func (r Runner) sandbox(ctx context.Context, c Command, o Options) (*sandbox, error) {
	required := r.Workspace.Host.Sandbox && !r.Policy.AllowUnsandboxed
	if !required && !o.Confine {
		return nil, nil
	}
	if unknown := r.Workspace.Host.SandboxPaths.Unknown; required && len(unknown) > 0 {
		return nil, fmt.Errorf("%w: Claude Code's sandbox is on, and Spillway cannot apply %s; run the command with Bash, "+
			"or ask the user to check that setting or update Spillway", ErrRefused, strings.Join(unknown, ", "))
	}
	program, err := r.bubblewrap(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && required:
		return nil, fmt.Errorf("%w: Claude Code's sandbox is on, and %w; run the command with Bash, "+
			"or ask the user to install bubblewrap or set mcp.allow_unsandboxed", ErrRefused, err)
	case err != nil:
		return nil, nil //nolint:nilerr // confinement was optional, and Result.Confined tells
	}
	box := &sandbox{program: program}
	r.mountFolders(box, c.Program, required, o.Writable)
	box.overlay(o.Overlay)
	r.mountRules(box)
	return box, nil
}

// bubblewrap finds the program on the user's own PATH, and checks that this system lets it work.
func (r Runner) bubblewrap(ctx context.Context) (string, error) {
	program := proc.Find("bwrap", r.getenv("PATH"))
	if program == "" || disk.Within(r.Workspace.Root, program) {
		return "", errors.New("bubblewrap is not installed")
	}
	var output strings.Builder
	probe := exec.Command(program, append(strings.Fields(isolation), "/bin/sh", "-c", ":")...)
	probe.Dir, probe.Stderr = "/", &output
	if err := proc.Run(ctx, probe); err != nil {
		return "", fmt.Errorf("bubblewrap does not work here (%s)", cmp.Or(strings.TrimSpace(output.String()), err.Error()))
	}
	return program, nil
}

func (r Runner) mountFolders(box *sandbox, program string, required bool, extra []string) {
	w, home := r.Workspace, settings.Home(r.getenv)
	// Any of these may lie under the emptied /tmp or /run. A stored PATH entry is not among them,
	// as a model could name a folder of sockets.
	visible := slices.Concat([]string{program, home, w.Project, git.MainCheckout(w.Root)}, w.Added, filepath.SplitList(r.getenv("PATH")))
	for _, dir := range visible {
		if dir, err := filepath.EvalSymlinks(dir); err == nil && (strings.HasPrefix(dir, "/tmp/") || strings.HasPrefix(dir, "/run/")) {
			box.bind("--ro-bind", dir)
		}
	}
	added := w.Added
	if required {
		// A folder that a tool added must not widen the host's sandbox.
		added = slices.Concat(w.Host.AdditionalDirs, matches(w.Host.SandboxPaths.AllowWrite))
	}
	for _, dir := range slices.Concat(r.caches(home), added, []string{w.Root}, extra) {
		box.bind("--bind", dir)
	}
	// Settings planted here would turn the sandbox off for the next call.
	if dir := filepath.Join(w.Root, ".claude"); required && os.Mkdir(dir, 0o755) == nil {
		box.made = dir
	}
}

func (r Runner) caches(home string) []string {
	if home == "" {
		return nil
	}
	cache := cmp.Or(r.getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	goCache := cmp.Or(r.getenv("GOCACHE"), filepath.Join(cache, "go-build"))
	if filepath.IsAbs(goCache) && r.Find(r.Workspace.Root, "go") != "" {
		_ = os.MkdirAll(goCache, 0o755) // go refuses to build without it, and could not make it inside
	}
	dirs := []string{goCache, r.getenv("GOMODCACHE"), r.getenv("CARGO_TARGET_DIR")}
	for name := range strings.FieldsSeq(userCaches) {
		dirs = append(dirs, filepath.Join(cache, name))
	}
	for name := range strings.FieldsSeq(homeCaches) {
		dirs = append(dirs, filepath.Join(home, name))
	}
	return dirs
}

func (b *sandbox) bind(how, path string) {
	if path, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
		b.mounts = append(b.mounts, how, path, path)
	}
}

func (b *sandbox) hide(path string) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || slices.ContainsFunc(b.hidden, func(dir string) bool { return disk.Within(dir, path) }) {
		return
	}
	b.hidden = append(b.hidden, path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		b.mounts = append(b.mounts, "--tmpfs", path, "--remount-ro", path)
	} else {
		b.mounts = append(b.mounts, "--ro-bind", os.DevNull, path)
	}
}

func (b *sandbox) wrap(inner *exec.Cmd, dir string) *exec.Cmd {
	args := slices.Concat(strings.Fields(isolation), b.mounts, []string{"--setenv", "TMPDIR", "/tmp", "--chdir", dir, "--"}, inner.Args)
	cmd := exec.Command(b.program, args...)
	cmd.Env = inner.Env
	return cmd
}

func (b *sandbox) close() {
	if b.made != "" {
		_ = os.Remove(b.made) // fails, rightly, if the user has since put something there
	}
}
