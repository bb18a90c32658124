package testbed

import (
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

var built sync.Map // package to func() (string, error)

// Root is the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Build compiles a main package of this module, such as "cmd/spillway-hook", without cgo, and
// returns the program's path. All programs land in one folder, which test processes share: do not
// change or remove them.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	once, _ := built.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func build(pkg string) (string, error) {
	checkout := fnv.New32a()
	checkout.Write([]byte(Root()))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("spillway-test-%d-%x", os.Getuid(), checkout.Sum32()))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(dir, filepath.Base(pkg))
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := goTool("build", "-o", path, "./"+pkg); err != nil {
		return "", err
	}
	// "go test" reuses a result unless a file that the test itself looked at has changed.
	dirs, err := goTool("list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "./"+pkg)
	for dir := range strings.Lines(dirs) {
		_, _ = os.ReadDir(strings.TrimSpace(dir))
	}
	return path, err
}

func goTool(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), nil
}

// EmptyProgram builds a Go program that does nothing, as the unit of start-up cost.
func (b *Bed) EmptyProgram() string {
	b.T.Helper()
	path := filepath.Join(b.Home, "empty.exe")
	if _, err := goTool("build", "-o", path, b.Write(filepath.Join(b.Home, "empty.go"), "package main\n\nfunc main() {}\n")); err != nil {
		b.T.Fatal(err)
	}
	return path
}
