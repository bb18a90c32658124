package state

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func mark(t *testing.T, s Session, path string) {
	t.Helper()
	if err := s.Update("", func(a *Agent) { a.Marks[path] = Mark{Use: "u"} }); err != nil {
		t.Fatal(err)
	}
}

func TestATornWriteKeepsTheEarlierMarks(t *testing.T) {
	s := Open(t.TempDir(), "s")
	for i := range 200 { // enough to pass maxRecordBytes several times
		mark(t, s, strconv.Itoa(i))
		if err := s.Store.Extend(agentKey(""), []byte("\n"+`{"Marks":{"torn":`)); err != nil {
			t.Fatal(err)
		}
	}
	if marks := s.Agent("").Marks; len(marks) != 200 || len(s.Store.Get(agentKey(""))) > 2*maxRecordBytes {
		t.Errorf("%d marks in %d bytes", len(marks), len(s.Store.Get(agentKey(""))))
	}
}

func TestPruneKeepsAConversationThatIsStillActive(t *testing.T) {
	root, old := t.TempDir(), time.Now().Add(-48*time.Hour)
	for _, id := range []string{"idle", "active"} {
		mark(t, Open(root, id), "f")
	}
	dirs, _ := filepath.Glob(filepath.Join(root, folderName, "*", "*"))
	for _, dir := range append(dirs, filepath.Join(root, folderName, "idle"), filepath.Join(root, folderName, "active")) {
		if err := os.Chtimes(dir, old, old); err != nil {
			t.Fatal(err)
		}
	}
	if first, err := Open(root, "active").Claim("step"); !first || err != nil {
		t.Fatal(first, err)
	}
	if err := Prune(root, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	if len(Open(root, "idle").Agent("").Marks) != 0 || len(Open(root, "active").Agent("").Marks) != 1 {
		t.Error("the wrong conversation was forgotten")
	}
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte("{\"Marks\":null}\n{\"Polls\":{\"a\":{}}}\n{"))
	f.Fuzz(func(t *testing.T, record []byte) {
		if a := latest(record); a.Marks == nil || a.Polls == nil || a.Tallies == nil {
			t.Errorf("%+v", a)
		}
	})
}
