package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/environ"
)

const (
	// Extension ends the name of a transcript.
	Extension = ".jsonl"
	// Latest stands for the conversation that was written to last.
	Latest = "latest"
	// slugChars is how much of a project's slug survives in the name of its folder.
	slugChars = 200
)

// A Conversation is a transcript that the host has filed under a project.
type Conversation struct {
	ID, Path string
	Modified time.Time
}

// Root is the folder under which the host keeps all transcripts, or "" with no home.
func Root(getenv func(string) string) string {
	if dir := environ.ConfigDir(getenv); dir != "" {
		return filepath.Join(dir, "projects")
	}
	return ""
}

// List returns the conversations that began in project or in one of the host's worktrees of it,
// newest first. Links are not followed.
func List(root, project string) []Conversation {
	if resolved, err := filepath.EvalSymlinks(project); err == nil {
		project = resolved
	}
	slug := environ.ProjectSlug(project)
	folders, _ := os.ReadDir(root)
	var found []Conversation
	for _, folder := range folders {
		if !folder.IsDir() || !strings.HasPrefix(folder.Name(), slug[:min(len(slug), slugChars)]) {
			continue
		}
		for _, c := range conversationsIn(filepath.Join(root, folder.Name())) {
			if belongs(startFolder(c.Path), folder.Name(), project) {
				found = append(found, c)
			}
		}
	}
	slices.SortFunc(found, func(a, b Conversation) int { return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(a.ID, b.ID)) })
	return found
}

// belongs needs the folder in which a conversation began, because /a/b-c and /a/b/c share a slug.
func belongs(start, filedUnder, project string) bool {
	worktrees := filepath.Join(project, ".claude", "worktrees") + string(filepath.Separator)
	if start == project || strings.HasPrefix(start, worktrees) {
		return true
	}
	return filedUnder == environ.ProjectSlug(project) && environ.ProjectSlug(start) != filedUnder
}

func conversationsIn(dir string) []Conversation {
	files, _ := os.ReadDir(dir)
	var found []Conversation
	for _, file := range files {
		id, ok := strings.CutSuffix(file.Name(), Extension)
		if info, err := file.Info(); ok && err == nil && info.Mode().IsRegular() {
			found = append(found, Conversation{ID: id, Path: filepath.Join(dir, file.Name()), Modified: info.ModTime()})
		}
	}
	return found
}

func startFolder(path string) (cwd string) {
	f, _, err := disk.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	_ = Each(f, func(s *Step) bool {
		cwd = s.Cwd
		return false
	})
	return cwd
}

// Find returns the path of one of the conversations, or of one of their subagents. The name is
// an id, the start of just one id, a path, or [Latest]. Nothing outside the list is ever returned.
func Find(list []Conversation, name string) (string, error) {
	if len(list) == 0 {
		return "", errors.New("this project has no conversations yet")
	}
	if name == "" || name == Latest {
		return list[0].Path, nil
	}
	named, _ := os.Stat(name)
	var matches []string
	for _, main := range list {
		for _, c := range append(conversationsIn(filepath.Join(strings.TrimSuffix(main.Path, Extension), "subagents")), main) {
			if c.ID == name || c.ID == "agent-"+name || named != nil && isFile(c.Path, named) {
				return c.Path, nil
			}
			if strings.HasPrefix(c.ID, name) {
				matches = append(matches, c.Path)
			}
		}
	}
	switch len(matches) {
	case 0:
		var newest []string
		for _, c := range list[:min(len(list), 5)] {
			newest = append(newest, fmt.Sprintf("%q", c.ID))
		}
		return "", fmt.Errorf("%q is not one of this project's conversations; the newest are %s", name, strings.Join(newest, ", "))
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%d conversations start with %q; give more of the id", len(matches), name)
}

func isFile(path string, other os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}
