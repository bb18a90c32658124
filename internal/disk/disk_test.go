//go:build unix

package disk

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestReadRefusesWhatCouldHangOrFlood(t *testing.T) {
	dir := t.TempDir()
	fifo, big := filepath.Join(dir, "fifo"), filepath.Join(dir, "big")
	must(t, syscall.Mkfifo(fifo, 0o600), os.WriteFile(big, []byte("12345"), 0o600))
	for path, want := range map[string]error{fifo: ErrNotRegular, "/dev/zero": ErrNotRegular, dir: ErrNotRegular, big: ErrTooLarge} {
		if _, err := Read(path, 4); !errors.Is(err, want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestReplaceKeepsTheLinkAndTheMode(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.WriteFile(target, nil, 0o600), os.Chmod(target, 0o640), os.Symlink("target", link), Replace(link, []byte("new"), 0o644))
	data, errRead := os.ReadFile(target)
	info, errStat := os.Stat(target)
	_, errLink := os.Readlink(link)
	left, errList := os.ReadDir(dir)
	must(t, errRead, errStat, errLink, errList)
	if string(data) != "new" || info.Mode().Perm() != 0o640 || len(left) != 2 {
		t.Errorf("%q, %v, %v", data, info.Mode(), left)
	}
}

func TestMakePrivate(t *testing.T) {
	root := filepath.Join(t.TempDir(), "root")
	dir, err := MakePrivate(root, "a", "b")
	info, errStat := os.Stat(dir)
	must(t, err, errStat, os.Symlink(dir, filepath.Join(root, "link")))
	if info.Mode().Perm() != 0o700 {
		t.Error(info.Mode())
	}
	for name, want := range map[string]string{"link": "symbolic link", "..": "not a folder name", "a/b": "not a folder name"} {
		if _, err := MakePrivate(root, name, "c"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
