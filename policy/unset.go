package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
)

// Unset removes a key from the policy file at path, and reports whether it was there. Comments
// stay. A misspelt key can be removed too.
func Unset(path, key string) (bool, error) {
	file, err := disk.Read(path, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	_, errUnknown := blankValue(key)
	found := false
	file, err = rewrite(file, key, false, func(text, newline string) string {
		for _, s := range slices.Backward(split(text)) {
			if s.key == key && (errUnknown == nil || s.key != s.table) || errUnknown == nil && strings.HasPrefix(s.key, key+".") {
				above, last := comments(text[s.start:s.end], newline)
				if last != "" {
					above += strings.TrimSpace(last) + newline
				}
				text, found = text[:s.start]+above+text[s.end:], true
			}
		}
		return text
	})
	switch {
	case errUnknown != nil && !found && (err == nil || errors.Is(err, errInline)):
		return false, errUnknown
	case err != nil:
		return false, fmt.Errorf("%s: %w", path, err)
	case !found:
		return false, nil
	}
	return true, disk.Replace(path, file, 0o600)
}
