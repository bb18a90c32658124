//go:build real && linux

package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spillway-hook/spillway/internal/host/claude/environ"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// under runs doctor with some of the fixture's folders mounted over.
func (p fixture) under(mounts ...string) testbed.Result {
	args := slices.Concat([]string{"--dev-bind", "/", "/"}, mounts, []string{testbed.Build(p.T, "cmd/spillway-hook"), "doctor"})
	return p.Run("", testbed.Need(p.T, "bwrap"), args...)
}

func TestFullDisk(t *testing.T) {
	p := newFixture(t)
	expect(t, p.under("--size", "4096", "--tmpfs", p.Temp), "FAIL +folders +cannot write saved output.*the disk is full")
	expect(t, p.under("--size", "4096", "--tmpfs", filepath.Join(p.Home, ".local")), "FAIL +folders +cannot write the ledger.*the disk is full")
}

func TestReadOnlyHome(t *testing.T) {
	p := newFixture(t)
	expect(t, p.under("--ro-bind", p.Home, p.Home), "FAIL +folders .*home folder.*read-only")
}

func TestSomeoneElsesTempFolder(t *testing.T) {
	p := newFixture(t)
	theirs := "/usr"
	if os.Getuid() == 0 {
		theirs = t.TempDir()
		p.must(os.Chown(theirs, 1, 1))
	}
	expect(t, p.under("--ro-bind", theirs, environ.TempRoot(p.Getenv)), "FAIL +folders .*belongs to another user")
}

func TestRealModelServers(t *testing.T) {
	gputest.EachReal(t, func(t *testing.T, server *gputest.Real) {
		p := newFixture(t)
		p.useModel(server.URL)
		p.Setenv("SPILLWAY_LOCAL_DEADLINE", "20s")
		expect(t, p.Hook("", "doctor"), "ok +GPU +server: .*tiny")
	})
}
