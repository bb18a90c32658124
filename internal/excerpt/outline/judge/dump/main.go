// Command dump prints the outline of each file named on standard input, as one line of JSON.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spillway-hook/spillway/internal/excerpt/outline"
)

func main() {
	if err := run(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "dump:", err)
		os.Exit(1)
	}
}

func run(names io.Reader, out io.Writer) error {
	lines, encoder := bufio.NewScanner(names), json.NewEncoder(out)
	for lines.Scan() {
		name := lines.Text()
		src, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := encoder.Encode(struct {
			Class outline.Class
			outline.Outline
		}{outline.Classify(name, src), outline.File(name, src)}); err != nil {
			return err
		}
	}
	return lines.Err()
}
