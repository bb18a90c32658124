package hooks

import (
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/state/saved"
)

// keepShown keeps the head of a limited Read and the excerpt that follows it, for the user to look
// at later. It returns the path for the ledger.
func (h *handler) keepShown(f File, head host.Lines) string {
	path, err := h.Files.NewCopy()
	if err != nil {
		return ""
	}
	text := h.Note
	if head.Len() > 0 {
		text = head.Numbered() + text
	}
	h.Files.AddShown(path, saved.Shown{Text: text, File: h.File.Path, Size: f.Size(), Modified: f.Modified})
	return path
}
