package replay

import (
	"slices"
	"strings"
)

// An item is one message or result in a context.
type item struct {
	number int32 // tells it from the agent's other items
	call   int32 // the first call that was given it
	chars  int32
}

// sources knows which item last held each name, and last showed each file. A compaction that drops
// that item leaves the model without it.
type sources struct {
	last  map[string]*item
	items int32
}

// add notes an item that the given call is the first to hold, and the file that it shows, if any.
// It returns the items of earlier calls that last held the same names or file.
func (s *sources) add(call int, text, path string) (earlier []item) {
	s.items++
	now := item{s.items, int32(call), int32(len(text))}
	note := func(key string) {
		last := s.last[key]
		if last == nil {
			last = new(item)
			s.last[strings.Clone(key)] = last
		} else if last.call < now.call-1 && !slices.Contains(earlier, *last) {
			earlier = append(earlier, *last)
		}
		*last = now
	}
	for name := range names(text) {
		note(name)
	}
	if path != "" {
		note(path)
	}
	return earlier
}
