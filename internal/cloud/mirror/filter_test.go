package mirror

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestFilteredFilesStayOut(t *testing.T) {
	s := newRepo(t, "a.go", "a", "big.bin", "b", "vault/now.txt", "PLAIN-1", "vault/gone.txt", "PLAIN-2", ".gitignore", "vault/ignored.txt\n")
	s.in(s.Project, "rm -q vault/gone.txt")
	s.commit("second")
	s.must(s.sync().Reset())

	s.Write(".git/info/attributes", "vault/** filter=crypt\n*.bin filter=lfs\n")
	s.Write("vault/new.txt", "PLAIN-3")
	s.in(s.Project, "init -q lib")
	s.Write("lib/.gitattributes", "*.txt filter=crypt\n")
	s.Write("lib/deep/x.txt", "PLAIN-4")
	m := s.sync(s.Write("vault/ignored.txt", "PLAIN-5"))
	s.expect(m.Root, "a.go", "a", "big.bin", "b", ".gitignore", "vault/ignored.txt\n", "lib/.gitattributes", "*.txt filter=crypt\n")
	s.lacks(m, "PLAIN")
}

func TestFilteredFilesStayOutWhereGitListsNothing(t *testing.T) {
	s := newFixture(t, "a.go", "a", "lib/.git/HEAD", "broken", "lib/big.bin", "b", "lib/.gitattributes", "*.bin filter=lfs\n",
		"lib/vault/.gitattributes", "* filter=crypt\n", "lib/vault/x.txt", "PLAIN")
	s.expect(s.sync().Root, "a.go", "a", "lib/big.bin", "b", "lib/.gitattributes", "*.bin filter=lfs\n")
}

func TestALinkedAgyFolderStaysOut(t *testing.T) {
	s := newRepo(t, "a.go", "a", "conf/hooks.json", "RUNS", "sub/p/hooks.json", "RUNS", ".gitignore", "_agent\n")
	s.link("conf", ".agents")
	s.Write("sub/_agent/plugins.json", `{"entries": [{"path": "p"}]}`)
	s.lacks(s.sync(), "RUNS")
}

func TestAPanicInAWorkerIsAnError(t *testing.T) {
	s := newFixture(t, "a.go", "a")
	m := New(Config{Store: filepath.Join(s.Home, "store"), Source: s.source, Hidden: func(string) bool { panic("a bug") }})
	if err := m.Sync(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "a bug in Spillway") {
		t.Errorf("got %v", err)
	}
}
