//go:build real

package e2e

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

// inAClone runs a script in a fresh clone of the last commit, tagged v0.9.9, and then deletes the
// clone. The script is to leave the programs in $GOBIN, which is the user's empty Bin. It gets the
// developer's own environment, for Go's caches.
func inAClone(c *Claude, script string) {
	c.T.Helper()
	testbed.Need(c.T, "git")
	const frame = `rm "$GOBIN"/*; git clone -q "file://$1" clone; cd clone; git tag v0.9.9; eval "$2"; cd ..; rm -r clone`
	cmd := exec.CommandContext(c.T.Context(), "bash", "-euo", "pipefail", "-c", frame, "bash", testbed.Root(), script)
	cmd.Dir, cmd.Env = c.T.TempDir(), append(os.Environ(), "GOBIN="+c.Bin)
	if out, err := cmd.CombinedOutput(); err != nil {
		c.T.Fatalf("%v\n%s", err, out)
	}
	has(c.T, c.Spillway("version").Stdout, "0.9.9")
	has(c.T, c.Run("", filepath.Join(c.Bin, "spillway-mcp"), "--version").Stdout, "0.9.9")
}

func TestFromGoInstall(t *testing.T) {
	c := newcomer(t)
	// Stamping the version is Go's default, which a build machine's GOFLAGS may have turned off.
	inAClone(c, "CGO_ENABLED=0 go install -buildvcs=true ./cmd/...")
	c.Install()
	doesItsJobOnce(c, "spillway")
}

// TestFromAnArchive builds only this machine's target, since all six take minutes.
func TestFromAnArchive(t *testing.T) {
	testbed.Need(t, "goreleaser")
	c := newcomer(t)
	inAClone(c, strings.NewReplacer("OS", runtime.GOOS, "ARCH", runtime.GOARCH).Replace(`
		goreleaser check
		sed 's/goos: \[.*/goos: [OS]/; s/goarch: \[.*/goarch: [ARCH]/' .goreleaser.yaml >../one.yaml
		goreleaser release --snapshot --config ../one.yaml
		(cd dist && sha256sum --check checksums.txt)
		tar -xzf dist/spillway_0.9.9*_OS_ARCH.tar.gz -C "$GOBIN"`))
	has(t, c.Read(filepath.Join(c.Bin, "LICENSE")), "Apache")
	for _, program := range []string{"spillway-hook", "spillway-mcp"} {
		for _, shell := range []string{"bash", "zsh", "fish", "ps1"} {
			has(t, c.Read(filepath.Join(c.Bin, "completions", program+"."+shell)), "for "+program+" ")
		}
		if f, err := elf.Open(filepath.Join(c.Bin, program)); err == nil {
			if libraries, _ := f.ImportedLibraries(); len(libraries) > 0 {
				t.Errorf("%s is not static: it needs %v", program, libraries)
			}
			_ = f.Close()
		}
	}
	c.Install()
	doesItsJobOnce(c, "spillway")
}
