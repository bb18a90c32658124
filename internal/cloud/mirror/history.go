package mirror

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxCommits is comfortably more than the read-only git commands look at.
	maxCommits = 50
	// maxPackFiles is how many files syncs may add to the object store before it is built anew.
	maxPackFiles = 96
	gitlinkMode  = "160000"
)

// A history sorts the objects of the recent commits and the index into those that the copy may
// hold and those that it may not.
type history struct {
	structure []string        // commits and trees
	stored    map[string]bool // what the user's repository holds of them all; a partial clone lacks some
	oldest    []string        // the commits at which the copy's history ends
	// Each version of a file is marked by where it was seen.
	visible, hidden, current map[string]bool
	// names are the visible paths, and unwatched the paths in the index that the copy will lack.
	names, unwatched []string
}

// allows keeps out a version that was ever at a hidden path, whatever else it was called, unless a
// visible file holds the same bytes now.
func (h *history) allows(id string) bool { return h.current[id] || h.visible[id] && !h.hidden[id] }

func (h *history) wanted() []string {
	versions := slices.DeleteFunc(slices.Sorted(maps.Keys(h.visible)), func(id string) bool { return !h.allows(id) || !h.stored[id] })
	return slices.Concat(h.structure, versions)
}

func (h *history) withheld() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.hidden)), h.allows)
}

func (h *history) forbidsAny(have map[string]bool) bool {
	return slices.ContainsFunc(h.withheld(), func(id string) bool { return have[id] })
}

// A sorter fills a history, from the present backwards.
type sorter struct {
	*history
	mirror   *Mirror
	verdicts map[string]bool // whether a path is hidden
}

func (s *sorter) isHidden(name string) bool {
	verdict, known := s.verdicts[name]
	if !known {
		verdict = s.mirror.hidden(name)
		if s.verdicts[name] = verdict; !verdict {
			s.names = append(s.names, name)
		}
	}
	return verdict
}

func (s *sorter) see(mode, id, name string) {
	switch {
	case mode == gitlinkMode || strings.Trim(id, "0") == "":
	case s.isHidden(name):
		s.hidden[id] = true
	default:
		s.visible[id] = true
	}
}

func (m *Mirror) readHistory(ctx context.Context, head string, omitted map[string]bool) (*history, error) {
	h := &history{visible: map[string]bool{}, hidden: map[string]bool{}, current: map[string]bool{}}
	s := &sorter{history: h, mirror: m, verdicts: map[string]bool{}}
	var commits []string
	err := s.readIndex(ctx, omitted)
	if err == nil && head != "" {
		commits, err = s.readCommits(ctx, head)
		// Every version in these commits is in the index or on one side of a change.
		err = cmp.Or(err, s.readChanges(ctx, "", "diff-index", "--cached", head),
			s.readChanges(ctx, lines(commits), "diff-tree", "--stdin", "--no-commit-id", "-r", "-m"))
	}
	objects := func(option string) string {
		out, listErr := m.git(ctx, m.top, lines(commits), "rev-list", "--objects", "--no-object-names", "--missing=allow-any", option, "--no-walk", "--stdin")
		err = cmp.Or(err, listErr)
		return out
	}
	h.structure, h.stored = strings.Fields(objects("--filter=blob:none")), idSet(objects("--indexed-objects"))
	return h, err
}

func idSet(out string) map[string]bool {
	ids := map[string]bool{}
	for id := range strings.FieldsSeq(out) {
		ids[id] = true
	}
	return ids
}

func (s *sorter) readIndex(ctx context.Context, omitted map[string]bool) error {
	out, err := s.mirror.git(ctx, s.mirror.top, "", "ls-files", "--stage", "-z")
	for _, line := range fields(out) {
		about, name, _ := strings.Cut(line, "\t")
		words := strings.Fields(about)
		if len(words) != 3 {
			return fmt.Errorf("git ls-files printed %q", line)
		}
		mode, id, merged := words[0], words[1], words[2] == "0"
		s.see(mode, id, name)
		if _, copied := s.mirror.manifest.files[name]; copied && mode != gitlinkMode {
			s.current[id] = true
		}
		if merged && (omitted[name] || mode == gitlinkMode || s.isHidden(name)) {
			s.unwatched = append(s.unwatched, name)
		}
	}
	return err
}

// readCommits lists the recent commits, newest first.
func (s *sorter) readCommits(ctx context.Context, head string) ([]string, error) {
	out, err := s.mirror.git(ctx, s.mirror.top, "", "rev-list", "--parents", "--max-count="+strconv.Itoa(maxCommits), head, "--")
	var commits []string
	for line := range strings.Lines(out) {
		commits = append(commits, strings.Fields(line)[0])
	}
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		// One with no parents may be the end of a shallow clone.
		if len(ids) == 1 || slices.ContainsFunc(ids[1:], func(id string) bool { return !slices.Contains(commits, id) }) {
			s.oldest = append(s.oldest, ids[0])
		}
	}
	return commits, err
}

// readChanges takes in a raw diff. A file that was renamed to a hidden name is hidden under its
// old one from there back.
func (s *sorter) readChanges(ctx context.Context, input, command string, args ...string) error {
	diff := func(renames string) (string, error) {
		return s.mirror.git(ctx, s.mirror.top, input, append([]string{command, "--raw", "-z", "--no-abbrev", renames}, args...)...)
	}
	out, err := diff("-M")
	if err != nil { // a partial clone lacks the content to compare
		out, err = diff("-M100%")
	}
	for rest := fields(out); len(rest) > 0; {
		words, paths := strings.Fields(strings.TrimPrefix(rest[0], ":")), 1
		if len(words) == 5 && words[4][0] == 'R' {
			paths = 2
		}
		if len(words) != 5 || len(rest) <= paths {
			return fmt.Errorf("git %s printed %q", command, rest[0])
		}
		from, to := rest[1], rest[paths]
		if s.isHidden(to) {
			s.verdicts[from] = true
		}
		s.see(words[0], words[2], from)
		s.see(words[1], words[3], to)
		rest = rest[1+paths:]
	}
	return err
}

// objectsInCopy returns nil if the copy has no sound repository.
func (m *Mirror) objectsInCopy(ctx context.Context) map[string]bool {
	if m.manifest.gitKey == "" {
		return nil
	}
	out, err := m.git(ctx, m.copy, "", "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
	if err != nil {
		return nil
	}
	return idSet(out)
}

// transfer copies exactly these objects.
func (m *Mirror) transfer(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	pack := m.runner().Command(ctx, m.top, "pack-objects", "--quiet", "--stdout", "--window=0", "--compression=1")
	unpack := m.runner().Command(ctx, m.copy, "index-pack", "--stdin")
	pack.Stdin = strings.NewReader(lines(ids))
	pipe, err := pack.StdoutPipe()
	if err = cmp.Or(err, pack.Start()); err != nil {
		return err
	}
	unpack.Stdin = pipe
	unpackErr := unpack.Run()
	_ = pipe.Close() // so that the sender ends if the receiver has
	if err := cmp.Or(pack.Wait(), unpackErr); err != nil {
		return fmt.Errorf("copying git's objects: %w", err)
	}
	return nil
}
