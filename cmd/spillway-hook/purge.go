package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/cloud"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/state/saved"
	"github.com/spillway-hook/spillway/internal/txt"
)

func (w world) purgeCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "purge",
		Short: "Delete the saved copies of output",
		Long: "It also deletes the cloud tier's private copies and answers, and forgets conversations idle for a day.\n" +
			"It keeps what undoes a delegated edit, and the marks that guard Write in a live conversation.",
		Example: "spillway-hook purge",
		Args:    cobra.NoArgs,
	}
	withLedger := c.Flags().Bool("ledger", false, "delete the ledger too, and with it the savings and the record of cloud use")
	c.RunE = func(_ *cobra.Command, _ []string) error { return purge(w, *withLedger) }
	return c
}

func purge(w world, withLedger bool) error {
	stateDir := w.policy().StateDir
	err := cloud.Purge(stateDir)
	for _, root := range install.Roots(w.getenv) {
		removed, errCopies := saved.Prune(root, saved.Limits{}, w.now())
		fmt.Fprintf(w.stdout, "Deleted %s of saved output (%s bytes) from %s\n", txt.Plural(removed.Files, "piece"), txt.Count(removed.Bytes), root)
		err = errors.Join(err, errCopies, state.Prune(root, w.now().Add(-24*time.Hour)))
	}
	if book := ledger.In(stateDir); withLedger && book.Dir != "" && err == nil {
		if err = os.RemoveAll(book.Dir); err == nil {
			fmt.Fprintln(w.stdout, "Deleted the ledger in", book.Dir)
		}
	}
	return err
}
