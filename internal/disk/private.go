package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/hint"
)

// MakePrivate creates root and each of the names below it as owner-only folders, and returns the
// last. It refuses one that is a symlink or someone else's, as can happen in a shared temp folder.
func MakePrivate(root string, names ...string) (string, error) {
	return walkPrivate(root, names, true)
}

// Private is MakePrivate for folders that must already exist.
func Private(root string, names ...string) (string, error) {
	return walkPrivate(root, names, false)
}

func walkPrivate(dir string, names []string, create bool) (string, error) {
	for {
		info, err := os.Lstat(dir)
		if create && errors.Is(err, fs.ErrNotExist) {
			if err = os.MkdirAll(dir, 0o700); err == nil {
				info, err = os.Lstat(dir)
			}
		}
		switch {
		case err != nil:
			return "", err
		case info.Mode()&fs.ModeSymlink != 0:
			return "", hint.New(dir+" is a symbolic link", "remove it")
		case !info.IsDir():
			return "", hint.New(dir+" is not a folder", "remove it")
		case !owned(info):
			return "", hint.New(dir+" belongs to another user", "remove it, or set CLAUDE_CODE_TMPDIR to a folder of your own")
		case len(names) == 0:
			return dir, nil
		case !filepath.IsLocal(names[0]) || names[0] != filepath.Base(names[0]):
			return "", fmt.Errorf("%q is not a folder name", names[0])
		}
		dir, names = filepath.Join(dir, names[0]), names[1:]
	}
}
