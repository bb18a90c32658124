package disk

import "io/fs"

const nonblocking = 0

// owned is always true: on Windows the temp folder is the user's own.
func owned(fs.FileInfo) bool { return true }
