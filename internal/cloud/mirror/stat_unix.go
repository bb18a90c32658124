//go:build unix

package mirror

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// A folder looks up the files in it without walking its path again for each.
type folder struct{ fd int }

func openFolder(path string) (folder, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return folder{fd}, err
}

func (f folder) close() { _ = unix.Close(f.fd) }

func lstat(path string) (stat, error) { return folder{unix.AT_FDCWD}.lstat(path) }

func (f folder) lstat(name string) (stat, error) {
	var raw unix.Stat_t
	err := unix.Fstatat(f.fd, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(f.fd, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	}
	mode := fs.FileMode(raw.Mode) & fs.ModePerm
	switch raw.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return stat{mode: mode, size: raw.Size, modified: raw.Mtim.Nano(), changed: raw.Ctim.Nano(), inode: raw.Ino}, err
}

func (f folder) names() (names []string, err error) {
	var buffer [8 << 10]byte
	for {
		switch n, err := unix.ReadDirent(f.fd, buffer[:]); {
		case errors.Is(err, unix.EINTR):
		case n <= 0:
			return names, err
		default:
			_, _, names = unix.ParseDirent(buffer[:n], -1, names)
		}
	}
}
