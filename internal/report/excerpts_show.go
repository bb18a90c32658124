package report

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/txt"
)

const whyExpired = "copies go after saved.max_age, over saved.max_megabytes, or on purge"

// Show writes what the model saw of one excerpt, and then the original.
func (all Excerpts) Show(id string) (string, error) {
	i := slices.IndexFunc(all, func(x Excerpt) bool { return x.ID != "" && x.ID == saved.ID(id) })
	if i < 0 {
		return "", fmt.Errorf("no excerpt has the id %q; spillway-hook stats --recent lists them", id)
	}
	x := all[i]
	shown, err := saved.ReadShown(x.copy)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the copy of excerpt %s has expired: %s", x.ID, whyExpired)
	case err != nil:
		return "", fmt.Errorf("the copy of excerpt %s cannot be read: %w", x.ID, err)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "Excerpt %s: %s, %s, in %s\n", x.ID, x.what(), x.Time.Format("2006-01-02 15:04"), x.Project)
	if x.Undone {
		out.WriteString("The model undid it by asking for the whole.\n")
	}
	fmt.Fprintf(&out, "\n== What the model saw\n%s\n\n== The original\n", strings.TrimSuffix(shown.Text, "\n"))
	if err := x.writeOriginal(&out, shown); err != nil {
		fmt.Fprintf(&out, "It cannot be read: %v\n", err)
	}
	return txt.Printable(out.String()), nil
}

func (x Excerpt) writeOriginal(out *strings.Builder, shown saved.Shown) error {
	const limit = 1 << 20
	path, gone := x.copy, "The saved output has expired: "+whyExpired+"."
	if x.file != "" {
		path, gone = shown.File, shown.File+" no longer exists."
	}
	f, info, err := disk.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintln(out, gone)
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	if x.file != "" && state.Hash(state.MarkName(path)) != x.file {
		return fmt.Errorf("%s no longer leads to the file that was read", path)
	}
	data, err := io.ReadAll(io.LimitReader(f, limit))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s (%s bytes). Secrets in it are not masked: check before you share it.\n", path, txt.Count(info.Size()))
	if x.file != "" && (info.Size() != shown.Size || !info.ModTime().Equal(shown.Modified)) {
		out.WriteString("The file has changed since the model saw it. This is how it is now.\n")
	}
	n := 0
	for line := range strings.Lines(string(txt.Decode(data))) {
		n++
		fmt.Fprintf(out, "%d\t%s\n", n, strings.TrimRight(line, "\r\n"))
	}
	if rest := info.Size() - limit; rest > 0 {
		fmt.Fprintf(out, "[… %s more bytes are in %s]\n", txt.Count(rest), path)
	}
	return nil
}
