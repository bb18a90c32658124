package disk

import "io/fs"

const nonblocking = 0

// NoFollow is the flag that makes opening a symlink fail, where there is one.
const NoFollow = 0

// owned is always true: on Windows the temp folder is the user's own.
func owned(fs.FileInfo) bool { return true }
