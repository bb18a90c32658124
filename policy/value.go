package policy

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"
)

// A value is a field of a Policy. A call that fails leaves the field as it was.
type value interface {
	// decode takes the value from a file.
	decode(md *toml.MetaData, raw toml.Primitive) error
	// parse takes it from a variable or a command line.
	parse(s string) error
	// literal writes it as TOML.
	literal() string
}

type boolean struct{ field *bool }

func (v boolean) decode(md *toml.MetaData, raw toml.Primitive) error {
	if md.PrimitiveDecode(raw, v.field) != nil {
		return errors.New("must be true or false, without quotes")
	}
	return nil
}

func (v boolean) parse(s string) error {
	switch strings.ToLower(s) {
	case "true", "1", "on", "yes":
		*v.field = true
	case "false", "0", "off", "no":
		*v.field = false
	default:
		return errors.New("must be true or false")
	}
	return nil
}

func (v boolean) literal() string { return strconv.FormatBool(*v.field) }

type integer struct {
	field       *int
	least, most int
}

func (v integer) decode(md *toml.MetaData, raw toml.Primitive) error {
	var n int
	if md.PrimitiveDecode(raw, &n) != nil {
		return errors.New("must be a whole number, without quotes")
	}
	return v.parse(strconv.Itoa(n))
}

func (v integer) parse(s string) error {
	n, err := strconv.Atoi(strings.ReplaceAll(s, "_", ""))
	if err != nil || n < v.least || n > v.most {
		return fmt.Errorf("must be a whole number from %d to %d", v.least, v.most)
	}
	*v.field = n
	return nil
}

func (v integer) literal() string { return strconv.Itoa(*v.field) }

type price struct{ field *float64 }

func (v price) decode(md *toml.MetaData, raw toml.Primitive) error {
	var f float64
	if md.PrimitiveDecode(raw, &f) != nil {
		return errors.New("must be a number, without quotes")
	}
	return v.parse(price{&f}.literal())
}

func (v price) parse(s string) error {
	f, err := strconv.ParseFloat(s, 64)
	if valid := err == nil && f >= 0 && f <= 100; !valid {
		return errors.New("must be a multiple of the price of input, from 0 to 100, such as 0.1")
	}
	*v.field = f
	return nil
}

func (v price) literal() string { return strconv.FormatFloat(*v.field, 'f', -1, 64) }

type duration struct {
	field       *time.Duration
	least, most time.Duration // a most of 0 is no bound
}

func (v duration) decode(md *toml.MetaData, raw toml.Primitive) error {
	var s string
	var n int
	if md.PrimitiveDecode(raw, &s) != nil && md.PrimitiveDecode(raw, &n) == nil {
		s = strconv.Itoa(n)
	}
	return v.parse(s)
}

func (v duration) parse(s string) error {
	d, err := time.ParseDuration(s)
	switch {
	case err != nil:
		return errors.New(`must be a time with its unit, such as "3s", "30m" or "72h"`)
	case d < v.least:
		return fmt.Errorf("must be at least %s", shortDuration(v.least))
	case v.most > 0 && d > v.most:
		return fmt.Errorf("must be at most %s", shortDuration(v.most))
	}
	*v.field = d
	return nil
}

func (v duration) literal() string { return quote(shortDuration(*v.field)) }

func shortDuration(d time.Duration) string {
	switch {
	case d > 0 && d%time.Hour == 0:
		return strconv.Itoa(int(d/time.Hour)) + "h"
	case d > 0 && d%time.Minute == 0:
		return strconv.Itoa(int(d/time.Minute)) + "m"
	case d%time.Second == 0:
		return strconv.Itoa(int(d/time.Second)) + "s"
	}
	return d.String()
}

type text struct {
	field *string
	check func(string) error // may be nil
}

func (v text) decode(md *toml.MetaData, raw toml.Primitive) error {
	var s string
	if md.PrimitiveDecode(raw, &s) != nil {
		return errors.New("must be text in quotes")
	}
	return v.parse(s)
}

func (v text) parse(s string) error {
	if v.check != nil {
		if err := v.check(s); err != nil {
			return err
		}
	}
	*v.field = s
	return nil
}

func (v text) literal() string { return quote(*v.field) }

type list struct {
	field *[]string
	check func(string) error // of each item; may be nil
}

var errNotList = errors.New(`must be a list of text, such as ["a", "b"]`)

func (v list) decode(md *toml.MetaData, raw toml.Primitive) error {
	var items []string
	if md.PrimitiveDecode(raw, &items) != nil {
		return errNotList
	}
	return v.set(items)
}

func (v list) parse(s string) error {
	if strings.HasPrefix(s, "[") {
		return decodeLiteral(v, s, errNotList)
	}
	var items []string
	if more, ok := strings.CutPrefix(s, "+"); ok {
		items, s = slices.Clone(*v.field), more
	}
	for item := range strings.SplitSeq(s, ",") {
		if item = strings.TrimSpace(item); item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return v.set(items)
}

func (v list) set(items []string) error {
	for _, item := range items {
		if err := (text{new(string), v.check}).parse(item); err != nil {
			return err
		}
	}
	*v.field = nil
	if len(items) > 0 {
		*v.field = items
	}
	return nil
}

func (v list) literal() string {
	items := make([]string, len(*v.field))
	for i, item := range *v.field {
		items[i] = quote(item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// A table gives a value for each tier or model. What a layer names is added to what was there.
type table[T int | float64 | string] struct {
	field map[string]T
	cell  func(*T) value
}

var errNotTable = errors.New("must be a table, such as { name = value }")

func (v table[T]) decode(md *toml.MetaData, raw toml.Primitive) error {
	cells, ok := decodeTable(md, raw)
	if !ok {
		return errNotTable
	}
	decoded := make(map[string]T, len(cells))
	for tier, cell := range cells {
		var t T
		if err := v.cell(&t).decode(md, cell); err != nil {
			return fmt.Errorf("for %q %w", tier, err)
		}
		decoded[tier] = t
	}
	maps.Copy(v.field, decoded)
	return nil
}

func (v table[T]) parse(s string) error { return decodeLiteral(v, s, errNotTable) }

func (v table[T]) literal() string {
	var cells []string
	for _, tier := range slices.Sorted(maps.Keys(v.field)) {
		t := v.field[tier]
		cells = append(cells, toml.Key{tier}.String()+" = "+v.cell(&t).literal())
	}
	return "{ " + strings.Join(cells, ", ") + " }"
}

// tiers is a table of any kind.
type tiers interface {
	// tier returns a copy of one tier's value, which is blank if the table has none.
	tier(name string) (value, bool)
}

func (v table[T]) tier(name string) (value, bool) {
	t, ok := v.field[name]
	return v.cell(&t), ok
}

func decodeTable(md *toml.MetaData, raw toml.Primitive) (map[string]toml.Primitive, bool) {
	var cells map[string]toml.Primitive
	err := md.PrimitiveDecode(raw, &cells)
	return cells, err == nil && cells != nil
}

func decodeLiteral(v value, s string, malformed error) error {
	var doc struct{ V toml.Primitive }
	md, err := toml.Decode("v = "+s, &doc)
	if err != nil {
		return malformed
	}
	return v.decode(&md, doc.V)
}

func quote(s string) string {
	literal, _ := toml.Marshal(strings.ToValidUTF8(s, "\ufffd")) // a string always encodes
	return string(literal)
}

func checkGlob(pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("has %q, which is not a valid glob", pattern)
	}
	return nil
}

func checkURL(s string) error {
	if u, err := url.Parse(s); s != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New(`must be a URL such as "http://127.0.0.1:11434"`)
	}
	return nil
}

func checkPreset(s string) error { return oneOf(s, Preset8GB, Preset12GB, Preset24GB) }

func checkToolset(s string) error { return oneOf(s, "code", "jobs", "context") }

func oneOf(s string, choices ...string) error {
	if !slices.Contains(choices, s) {
		return fmt.Errorf("has %q; choose from %s", s, strings.Join(choices, ", "))
	}
	return nil
}
