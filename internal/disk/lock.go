package disk

import (
	"os"

	"github.com/gofrs/flock"
)

// Held reports whether a live process has locked the file at path, which it does not create.
func Held(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}
