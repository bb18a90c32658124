//go:build !linux && !darwin && !windows

package proc

import "errors"

// Args fails, as this system's processes cannot be read.
func Args(int) ([]string, error) { return nil, errors.ErrUnsupported }
