package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/git"
)

// The copy's .git is built, never cloned. It has the user's recent commits under their real ids,
// their index, and every version of every visible file. It has no remote, hook, stash or reflog,
// and a stub in place of each version of a hidden file.

// A repo is the user's repository. git is only ever asked to read it.
type repo struct {
	top, gitDir, commonDir string
	prefix                 string // the name of Source with a slash after it, or ""
	format                 string // of object ids
}

func (m *Mirror) runner() git.Runner { return git.Runner{Path: m.Git, Env: m.Env, Ceiling: m.home} }

func (m *Mirror) git(ctx context.Context, dir, input string, args ...string) (string, error) {
	return m.runner().Output(ctx, dir, input, args...)
}

func (m *Mirror) findRepo(ctx context.Context) (*repo, error) {
	if m.Git == "" {
		return nil, errors.New("git is not installed")
	}
	out, err := m.git(ctx, m.Source, "", "rev-parse", "--show-cdup", "--absolute-git-dir", "--git-common-dir", "--show-object-format")
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) != 5 {
		return nil, cmp.Or(err, errors.New("it is not in a work tree"))
	}
	r := &repo{top: filepath.Join(m.Source, lines[0]), gitDir: lines[1], commonDir: lines[2], format: lines[3]}
	if !filepath.IsAbs(r.commonDir) {
		r.commonDir = filepath.Join(m.Source, r.commonDir)
	}
	if r.top != m.Source {
		name, ok := disk.Below(r.top, m.Source)
		if !ok {
			return nil, errors.New("its work tree is elsewhere")
		}
		r.prefix = name + "/"
	}
	return r, nil
}

// A tip is where HEAD points. Either part can be empty: a detached HEAD, or no commit yet.
type tip struct{ branch, commit string }

func (m *Mirror) tip(ctx context.Context) tip {
	out, err := m.git(ctx, m.top, "", "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	if words := strings.Fields(out); err == nil && len(words) >= 2 {
		return tip{branch: strings.TrimPrefix(words[1], "HEAD"), commit: words[0]}
	}
	branch, _ := m.git(ctx, m.top, "", "symbolic-ref", "HEAD")
	return tip{branch: cmp.Or(strings.TrimSpace(branch), "refs/heads/main")}
}

// syncGit rebuilds .git if anything that it was made from has changed. Research is still of use
// without history, so a repository that git cannot read only earns a note.
func (m *Mirror) syncGit(ctx context.Context, candidates []candidate) error {
	if m.repo == nil {
		return m.dropGit()
	}
	head, omitted := m.tip(ctx), map[string]bool{}
	key := sha256.New()
	index, _ := lstat(filepath.Join(m.repo.gitDir, "index")) // a new repository has none
	fmt.Fprintln(key, head, index.stamp())
	for _, c := range candidates {
		if c.fate == leftOut || c.fate == tooLarge {
			omitted[c.name] = true
			fmt.Fprintln(key, c.name)
		}
	}
	past := m.notCopied(m.manifest.gitNames)
	if m.withholdFiltered(ctx, past); slices.ContainsFunc(past, m.hidden) {
		if err := m.dropGit(); err != nil {
			return err
		}
	}
	sum := fmt.Sprintf("%x", key.Sum(nil))
	if sum == m.manifest.gitKey {
		return nil
	}
	if err := m.buildGit(ctx, head, omitted); err != nil {
		m.note("agy's copy has no git history: %v", err)
		return cmp.Or(m.dropGit(), ctx.Err())
	}
	var mu sync.Mutex
	m.manifest.gitKey, m.manifest.gitFiles, m.manifest.unsaved = sum, map[string]stamp{}, true
	return walk(m.copy, ".git", func(found []candidate) {
		mu.Lock()
		defer mu.Unlock()
		for _, c := range found {
			m.manifest.gitFiles[c.name] = c.stat.stamp()
		}
	})
}

func (m *Mirror) notCopied(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, copied := m.manifest.files[name]; return copied })
}

func (m *Mirror) dropGit() error {
	m.manifest.unsaved = m.manifest.unsaved || m.manifest.gitKey != ""
	m.manifest.gitKey, m.manifest.gitNames, m.manifest.gitFiles = "", nil, map[string]stamp{}
	return wipe(m.inCopy(".git"))
}

func (m *Mirror) buildGit(ctx context.Context, head tip, omitted map[string]bool) error {
	h, err := m.readHistory(ctx, head.commit, omitted)
	// A file that is gone may have been committed before its filter was set.
	if err == nil && len(m.withholdFiltered(ctx, m.notCopied(h.names))) > 0 {
		h, err = m.readHistory(ctx, head.commit, omitted)
	}
	if err != nil {
		return err
	}
	have := m.objectsInCopy(ctx)
	if packs, _ := os.ReadDir(m.inCopy(".git/objects/pack")); have == nil || len(packs) > maxPackFiles || h.forbidsAny(have) {
		if have = nil; m.dropGit() != nil {
			return errors.New("the old one cannot be removed")
		}
	}
	if err := m.writeSkeleton(ctx, head, h); err != nil {
		return err
	}
	if err := m.transfer(ctx, slices.DeleteFunc(h.wanted(), func(id string) bool { return have[id] })); err != nil {
		return err
	}
	m.manifest.gitNames = slices.Compact(slices.Sorted(slices.Values(append(m.manifest.gitNames, h.names...))))
	return cmp.Or(m.writeRefs(ctx, head, h), m.writeIndex(ctx, h.unwatched))
}

func (m *Mirror) writeSkeleton(ctx context.Context, head tip, h *history) error {
	// The copied index holds the inodes of the user's files, so git must go by size and time alone.
	config := "[core]\n\tcheckStat = minimal\n\ttrustctime = false\n\tsplitIndex = false\n"
	own, _ := m.git(ctx, m.top, "", "config", "--get-regexp", `^core\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode)$`) // fails if none is set
	for line := range strings.Lines(own) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			config += fmt.Sprintf("\t%s = %q\n", strings.TrimPrefix(key, "core."), value)
		}
	}
	if m.repo.format == "sha256" {
		config += "\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = sha256\n"
	}
	pointer := head.commit
	if head.branch != "" {
		pointer = "ref: " + head.branch
	}
	exclude, _ := disk.Read(filepath.Join(m.repo.commonDir, "info", "exclude"), maxFileBytes) // optional
	return cmp.Or(
		os.MkdirAll(m.inCopy(".git/objects/pack"), 0o700), os.MkdirAll(m.inCopy(".git/refs"), 0o700), os.MkdirAll(m.inCopy(".git/info"), 0o700),
		m.writeGitFile("config", config), m.writeGitFile("HEAD", pointer+"\n"), m.writeGitFile("info/exclude", string(exclude)),
		m.writeGitFile("shallow", lines(h.oldest)), m.writeGitFile("packed-refs", ""),
	)
}

// writeGitFile removes the file if text is empty.
func (m *Mirror) writeGitFile(name, text string) error {
	if text == "" {
		return os.RemoveAll(m.inCopy(".git/" + name))
	}
	return disk.Write(m.inCopy(".git/"+name), []byte(text), 0o600)
}

// writeRefs makes the branch, and has git show the stub wherever it looks for a withheld version.
func (m *Mirror) writeRefs(ctx context.Context, head tip, h *history) error {
	var refs []string
	if head.branch != "" && head.commit != "" {
		refs = append(refs, head.commit+" "+head.branch)
	}
	if withheld := h.withheld(); len(withheld) > 0 {
		stub, err := m.git(ctx, m.copy, "[left out by Spillway]\n", "hash-object", "-w", "--stdin")
		if stub = strings.TrimSpace(stub); err != nil {
			return err
		}
		for _, id := range slices.DeleteFunc(withheld, func(id string) bool { return id == stub }) {
			refs = append(refs, stub+" refs/replace/"+id)
		}
	}
	return m.writeGitFile("packed-refs", lines(refs))
}

// writeIndex copies the index, and tells git not to miss the files that were left out.
func (m *Mirror) writeIndex(ctx context.Context, unwatched []string) error {
	entries, err := os.ReadDir(m.repo.gitDir)
	if err = cmp.Or(err, m.writeGitFile("index", "")); err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name == "index" || strings.HasPrefix(name, "sharedindex.") {
			if err := m.writeGitFile(name, ""); err != nil {
				return err
			}
			if _, err := copyFile(filepath.Join(m.repo.gitDir, name), m.inCopy(".git/"+name)); err != nil {
				return err
			}
		}
	}
	if len(unwatched) > 0 {
		_, err = m.git(ctx, m.copy, strings.Join(unwatched, "\x00")+"\x00", "update-index", "--skip-worktree", "-z", "--stdin")
	}
	return err
}

func lines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}
