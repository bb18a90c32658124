package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spillway-hook/spillway/internal/report"
)

// writeExcerpts lists excerpts, or shows one.
func (o *statsOptions) writeExcerpts(w world, out io.Writer) error {
	switch {
	case o.html:
		return errors.New("--html does not go with --recent, --undone or --show")
	case o.show != "" && (o.json || o.recent || o.undone):
		return errors.New("--show does not go with --json, --recent or --undone")
	case o.limit < 1:
		return errors.New("--limit takes a positive number")
	}
	all, err := report.ReadExcerpts(w.policy().StateDir, o.only, w.now().Location())
	if err != nil {
		return fmt.Errorf("reading the ledger: %w", err)
	}
	var text string
	switch some := all.Newest(o.limit, o.undone); {
	case o.show != "":
		if text, err = all.Show(o.show); err != nil {
			return err
		}
	case o.json:
		return report.WriteJSON(out, some)
	case len(all) == 0:
		text = "No excerpts are recorded.\n"
	case len(some) == 0:
		text = "No excerpt is recorded as undone.\n"
	default:
		text = some.Text()
	}
	_, err = io.WriteString(out, text)
	return err
}
