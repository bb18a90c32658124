package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
)

// AgyFolders hold the hooks, MCP servers, plugins and agents that agy loads from a project.
var AgyFolders = []string{".agents", ".agent", "_agents", "_agent", ".gemini"}

// protectedNames are files and folders whose content git, an agent, an editor, a shell or
// Spillway obeys without being asked to.
var protectedNames = []string{
	".git", ".gitattributes", ".gitconfig", ".gitmodules", ".husky", ".claude", ".claude.json", ".mcp.json",
	".copilot", ".opencode", "opencode.json", "opencode.jsonc",
	".vscode", ".idea", "spillway.toml", ".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile", ".profile",
}

func (w *Workspace) protected(path string) bool {
	below := strings.ToLower(filepath.ToSlash(path[len(w.folderOf(path)):]))
	below = strings.ReplaceAll(below, "/.claude/worktrees/", "/")
	for _, name := range []string{"hooks/", "copilot/", "extensions/", "agents/", "mcp.json/"} { // Copilot CLI's
		if strings.Contains(below+"/", "/.github/"+name) {
			return true
		}
	}
	for name := range strings.SplitSeq(below, "/") {
		if name = strings.TrimRight(name, ". "); slices.Contains(protectedNames, name) || slices.Contains(AgyFolders, name) {
			return true
		}
	}
	return disk.Within(w.stateDir, path)
}
