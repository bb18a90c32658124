package mirror

import (
	"io/fs"
	"time"
)

// A stat is what one system call tells of a file, without following a symlink.
type stat struct {
	mode              fs.FileMode
	size              int64
	modified, changed int64 // in nanoseconds
	inode             uint64
}

// A stamp differs whenever a file's content may have. Zero matches no file.
type stamp uint64

func (s stat) stamp() stamp {
	sum := s.inode
	for _, field := range [...]int64{int64(s.mode), s.size, s.modified, s.changed} {
		sum = (sum ^ sum>>31 ^ uint64(field)) * 0x9e3779b97f4a7c15
	}
	return stamp(sum | 1)
}

// settled reports whether a further write would be sure to change the file's times. File systems
// count time in ticks, some of them two seconds long.
func (s stat) settled(now time.Time) bool {
	tick := 50 * time.Millisecond
	if s.changed%int64(time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return now.UnixNano()-s.changed > int64(tick)
}
