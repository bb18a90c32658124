package mirror

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
)

// conceals reports whether a value of git's filter attribute may stand for content that is kept from
// those who can read the repository, as with git-crypt. LFS and annex only store it elsewhere.
func conceals(filter string) bool {
	return !slices.Contains([]string{"unspecified", "unset", "lfs", "annex"}, filter)
}

// FirstFiltered returns a file of the source that is under a concealing git filter, whether git
// ignores it or not, or "" if there is none. It copies nothing.
func (m *Mirror) FirstFiltered(ctx context.Context) (string, error) {
	listed, err := m.listSource(ctx)
	onDisk, walkErr := m.names(ctx, m.Source, false)
	if found := m.withholdFiltered(ctx, slices.Concat(listed, onDisk)); len(found) > 0 {
		return m.inSource(found[0]), nil
	}
	return "", cmp.Or(err, walkErr, ctx.Err())
}

// withholdFiltered keeps out the names that are under a concealing filter, each by the rules of the
// nearest repository above it. It returns those that are new, sorted.
func (m *Mirror) withholdFiltered(ctx context.Context, names []string) []string {
	byRepo, repos := map[string][]string{}, map[string]string{}
	for _, name := range names {
		dir := parent(name)
		if _, known := repos[dir]; !known {
			repos[dir] = git.Top(m.inSource(dir))
		}
		if repo := repos[dir]; repo != "" && !m.filtered[name] {
			byRepo[repo] = append(byRepo[repo], name)
		}
	}
	var found []string
	for repo, names := range byRepo {
		found = append(found, m.filteredIn(ctx, repo, names)...)
	}
	for _, name := range found {
		m.filtered[name] = true
	}
	slices.Sort(found)
	return found
}

func (m *Mirror) filteredIn(ctx context.Context, repo string, names []string) (found []string) {
	var input strings.Builder
	top := strings.TrimSuffix(repo, string(filepath.Separator))
	for _, name := range names {
		input.WriteString("." + filepath.ToSlash(m.inSource(name)[len(top):]) + "\x00")
	}
	out, err := m.git(ctx, repo, input.String(), "check-attr", "-z", "--stdin", "filter")
	answers, declared := fields(out), map[string]bool{}
	answered := err == nil && len(answers) == 3*len(names)
	for i, name := range names {
		if answered && conceals(answers[3*i+2]) || !answered && declaresFilter(repo, m.inSource(parent(name)), declared) {
			found = append(found, name)
		}
	}
	return found
}

// declaresFilter stands in for a git that is missing or refuses the repository. It takes a concealing
// filter to cover all that lies below the file that names it.
func declaresFilter(repo, dir string, known map[string]bool) bool {
	names := func(file string) bool {
		text, _ := disk.Read(join(dir, file), maxFileBytes) // no file, no filter
		return slices.ContainsFunc(strings.Fields(string(text)), func(word string) bool {
			filter, ok := strings.CutPrefix(word, "filter=")
			return ok && conceals(filter)
		})
	}
	if _, seen := known[dir]; !seen {
		known[dir] = names(".gitattributes") || names(".git/info/attributes") || len(dir) > len(repo) && declaresFilter(repo, filepath.Dir(dir), known)
	}
	return known[dir]
}
