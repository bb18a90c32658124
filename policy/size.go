package policy

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// A size is a whole number that may be given with a unit. It is written back as the bare number.
type size struct {
	integer
	unit float64 // the bytes that 1 stands for
}

func (v size) decode(md *toml.MetaData, raw toml.Primitive) error {
	var s string
	var n int
	if md.PrimitiveDecode(raw, &n) == nil {
		s = strconv.Itoa(n)
	} else {
		_ = md.PrimitiveDecode(raw, &s) // anything else fails as empty text does
	}
	return v.parse(s)
}

func (v size) parse(s string) error {
	if bytes, ok := parseSize(s); ok {
		s = strconv.FormatFloat(math.Floor(bytes/v.unit), 'f', 0, 64)
	}
	if err := v.integer.parse(s); err != nil {
		example := "8KB"
		if v.unit > 1 {
			example = "2GB"
		}
		return fmt.Errorf("%w, or a size in that range such as %q", err, example)
	}
	return nil
}

// parseSize reads a number with a unit, such as 32KB, 32k or 1.5 MiB. Each unit is 1,024 of the last.
func parseSize(s string) (bytes float64, ok bool) {
	s = strings.TrimSpace(s)
	unit := strings.TrimLeft(s, "0123456789._")
	n, err := strconv.ParseFloat(strings.TrimSuffix(s, unit), 64)
	switch strings.ToUpper(strings.TrimSpace(unit)) {
	case "B":
	case "K", "KB", "KIB":
		n *= 1 << 10
	case "M", "MB", "MIB":
		n *= 1 << 20
	case "G", "GB", "GIB":
		n *= 1 << 30
	default:
		return 0, false
	}
	return n, err == nil
}

// hasBareSize reports whether a line gives a key a size without the quotes that TOML needs.
func hasBareSize(line string) bool {
	_, value, _ := strings.Cut(line, "=")
	value, _, _ = strings.Cut(value, "#")
	_, ok := parseSize(value)
	return ok
}
