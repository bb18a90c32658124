// Package report tells users what Spillway did, and how a conversation is faring: [Stats] and
// [Statusline] from the ledger, and [Health] from a transcript.
//
// Each report is a value that can be written as text or as JSON. Sizes are characters. Text that
// came from a user or a tool is made printable at the moment it is written, never before.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// Characters a token in tool results, fitted from the growth of billed context in public
// conversations: the first for Opus 4.7 and 4.8, the second for the 4.5 and 4.6 models.
const (
	DenseCharsPerToken  = 2.1
	SparseCharsPerToken = 2.8
)

// A TokenEstimate brackets the tokens in some characters. No tokenizer is involved.
type TokenEstimate struct {
	Low  int64 `json:"low"`
	High int64 `json:"high"`
}

func estimateTokens(chars int64) TokenEstimate {
	a, b := int64(math.Round(float64(chars)/SparseCharsPerToken)), int64(math.Round(float64(chars)/DenseCharsPerToken))
	return TokenEstimate{Low: min(a, b), High: max(a, b)}
}

func (e TokenEstimate) String() string { return txt.Short(e.Low) + " to " + txt.Short(e.High) }

// TokenMethod says how a TokenEstimate is made.
const TokenMethod = "an estimate, at 2.1 to 2.8 characters a token"

// signed is short with a plus sign on a gain.
func signed(n int64) string {
	if n > 0 {
		return "+" + txt.Short(n)
	}
	return txt.Short(n)
}

// Share is part over whole, or 0 of nothing.
func Share[N int | int64 | float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Percent writes a share with one decimal.
func Percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) + "%" }

// WriteJSON writes a report as indented JSON in which no character can steer a terminal.
func WriteJSON[R any](w io.Writer, report R) error {
	data, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, r := range string(data) {
		if txt.Controls(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err = fmt.Fprintln(w, out.String())
	return err
}
