//go:build !linux && !darwin

package claude

import (
	"errors"
	"os"
)

// trapExists is false on Windows, where PowerShell takes only assignments from the env file.
const trapExists = false

func pathOf(*os.File) (string, error) { return "", errors.ErrUnsupported }
