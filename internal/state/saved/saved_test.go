package saved

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestPruneByAgeThenSize(t *testing.T) {
	root, now := t.TempDir(), time.Now()
	save := func(project, session string, age time.Duration) string {
		path, err := Folder{root, project, session}.Save(strings.NewReader("0123456789"))
		if err = errors.Join(err, os.Chtimes(path, now, now.Add(-age))); err != nil {
			t.Fatal(err)
		}
		return path
	}
	fresh, recent, older, expired := save("a", "s", time.Second), save("b", "", time.Hour), save("a", "s", 2*time.Hour), save("b", "t", 99*time.Hour)
	foreign := filepath.Join(filepath.Dir(expired), "notes.log")
	if err := os.WriteFile(foreign, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		limits Limits
		gone   string
	}{
		{Limits{Age: 72 * time.Hour, Bytes: 100}, expired},
		{Limits{Age: 72 * time.Hour, Bytes: 25}, older},
		{Limits{Age: 72 * time.Hour, Bytes: 1, Grace: time.Minute}, recent},
		{Limits{}, fresh},
	} {
		removed, err := Prune(root, c.limits, now)
		if _, errGone := os.Stat(c.gone); err != nil || errGone == nil || removed != (Usage{1, 10}) {
			t.Errorf("%+v: removed %+v, %v", c.limits, removed, err)
		}
	}
	if _, err := os.Stat(foreign); err != nil {
		t.Error(err)
	}
}

func TestAFailedSaveLeavesNoFile(t *testing.T) {
	s := Folder{t.TempDir(), "p", "s"}
	path, err := s.Save(iotest.TimeoutReader(strings.NewReader("part")))
	if left, _ := filepath.Glob(filepath.Join(s.Root, "*", "*", "*", "*")); err == nil || path != "" || len(left) > 0 {
		t.Errorf("%q, %v, %v", path, err, left)
	}
	if _, err := (Folder{s.Root, "p", "../x"}).NewPath(); err == nil {
		t.Error("a session name can leave the folder")
	}
}

func TestFindRefusesALink(t *testing.T) {
	s := Folder{t.TempDir(), "p", "s"}
	path, err := s.Save(strings.NewReader("x"))
	if err != nil {
		t.Fatal(err)
	}
	if found, err := s.Find(Mentioned("sed -n 3p '" + path + "'")); found != path || err != nil {
		t.Errorf("%q, %v", found, err)
	}
	if err := os.Symlink(path, filepath.Join(filepath.Dir(path), "00000000.log")); err != nil {
		t.Skip(err)
	}
	if _, err := s.Find("00000000.log"); err == nil {
		t.Error("a link passes for a copy")
	}
}
