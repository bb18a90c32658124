package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/governor"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/session"
	"github.com/spillway-hook/spillway/internal/spool"
	"github.com/spillway-hook/spillway/policy"
)

func purgeCommand() command {
	return command{
		name: "purge", summary: "delete the saved copies of output",
		details: "It also deletes the cloud tier's private copies and answers, and forgets conversations idle for a day.\n" +
			"It keeps what undoes a delegated edit, and the marks that guard Write in a live conversation.",
		example: "spillway-hook purge",
		setup: func(flags *flag.FlagSet) action {
			withLedger := flags.Bool("ledger", false, "delete the ledger too, and with it the savings and the record of cloud use")
			return func(w world, _ []string) error { return purge(w, *withLedger) }
		},
	}
}

func purge(w world, withLedger bool) error {
	root := host.TempRoot(w.getenv)
	removed, err := spool.Prune(root, spool.Limits{}, w.now())
	fmt.Fprintf(w.stdout, "Deleted %s saved copies (%s bytes) from %s\n", excerpt.Count(removed.Files), excerpt.Count(removed.Bytes), root)
	state := policy.StateDir(w.policy().Getenv)
	err = errors.Join(err, session.Prune(root, w.now().Add(-24*time.Hour)), governor.Purge(state))
	if book := ledger.In(state); withLedger && book.Dir != "" && err == nil {
		if err = os.RemoveAll(book.Dir); err == nil {
			fmt.Fprintln(w.stdout, "Deleted the ledger in", book.Dir)
		}
	}
	return err
}
