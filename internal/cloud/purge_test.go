package cloud

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestPurgeSparesUndoRecordsAndWhatIsInUse(t *testing.T) {
	bed := testbed.New(t)
	kept := map[string]bool{"copies/0/a.go": true, "copies/1/a.go": false, "jobs/old/job.json": false, "reports/r/a.html": false, "edits/e/before": true}
	for name := range kept {
		bed.Write(filepath.Join("cloud", name), "text")
	}
	slot := flock.New(bed.Write("cloud/queue/slot-0", ""))
	if err := slot.Lock(); err != nil {
		t.Fatal(err)
	}
	defer slot.Close()
	if err := Purge(bed.Project); err != nil {
		t.Fatal(err)
	}
	for name, want := range kept {
		if _, err := os.Stat(bed.Path(filepath.Join("cloud", name))); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
