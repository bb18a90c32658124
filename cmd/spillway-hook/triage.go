package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/spillway-hook/spillway/hooks"
	"github.com/spillway-hook/spillway/internal/cli"
	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/excerpt/triage"
	"github.com/spillway-hook/spillway/internal/local/gpu"
)

func (w world) triageCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "triage [FILE]",
		Short:   "Print what the hook would show of a command's output",
		Long:    "Reads FILE, or standard input. Output that the hook would leave alone is printed unchanged.",
		Example: "spillway-hook triage --command 'go test ./...' --exit 1 test.log\nmake 2>&1 | spillway-hook triage --force",
		Args:    cobra.MaximumNArgs(1),
	}
	var o triage.Options
	c.Flags().StringVar(&o.Command, "command", "", "the command `line` that printed the output")
	c.Flags().IntVar(&o.Status, "exit", 0, "its exit `status`")
	c.Flags().BoolVar(&o.Force, "force", false, "make a digest even of output that the hook would leave alone")
	c.RunE = func(_ *cobra.Command, operands []string) error { return printDigest(w, operands, o) }
	return c
}

func printDigest(w world, operands []string, o triage.Options) error {
	in := w.stdin
	switch {
	case len(operands) == 1 && operands[0] != "-":
		f, err := os.Open(operands[0])
		if err != nil {
			return err
		}
		defer f.Close()
		in, o.SavedAt = f, operands[0]
	case cli.Terminal(in):
		return errors.New("triage needs a file, or output piped to it; see spillway-hook triage --help")
	}
	src, release, err := seekable(in)
	if err != nil {
		return fmt.Errorf("reading the output: %w", err)
	}
	defer release()

	loaded := w.policy()
	o.Policy, o.Host = loaded.Bash, w.profile()
	o.Policy.Enabled = o.Policy.Enabled && loaded.Hooks.Enabled
	o.Picker = gpu.New(loaded, "", w.now).HookPicker()
	result, err := hooks.Excerpt(context.Background(), src, o, loaded, func() []conversation.Step { return nil })
	switch {
	case err != nil:
	case result.Text == "":
		_, err = io.Copy(w.stdout, src)
	default:
		_, err = io.WriteString(w.stdout, result.Text)
	}
	return err
}

// seekable makes the rest of in readable twice. A long stream goes to a temporary file, which
// release removes.
func seekable(in io.Reader) (src *io.SectionReader, release func(), err error) {
	const inMemory = 4 << 20
	if f, ok := in.(*os.File); ok {
		at, seekErr := f.Seek(0, io.SeekCurrent)
		if info, err := f.Stat(); err == nil && seekErr == nil && info.Mode().IsRegular() && info.Size() > at {
			return io.NewSectionReader(f, at, info.Size()-at), func() {}, nil
		}
	}
	start, err := io.ReadAll(io.LimitReader(in, inMemory))
	if err != nil || len(start) < inMemory {
		return io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start))), func() {}, err
	}
	spill, err := os.CreateTemp("", "spillway-triage-")
	if err != nil {
		return nil, nil, err
	}
	release = func() {
		spill.Close()
		os.Remove(spill.Name())
	}
	size, err := io.Copy(spill, io.MultiReader(bytes.NewReader(start), in))
	if err != nil {
		release()
		return nil, nil, err
	}
	return io.NewSectionReader(spill, 0, size), release, nil
}
