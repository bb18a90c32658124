// Package report tells users what Spillway did, what it would have done, and how a conversation
// is faring: [Stats] and [Statusline] from the ledger, [Replay] and [Health] from transcripts.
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

	"github.com/spillway-hook/spillway/internal/excerpt"
)

// Characters a token in tool results, fitted from the growth of billed context in public
// conversations: the first for Opus 4.7 and 4.8, the second for the 4.5 and 4.6 models.
const (
	denseCharsPerToken  = 2.1
	sparseCharsPerToken = 2.8
)

// A TokenEstimate brackets the tokens in some characters. No tokenizer is involved.
type TokenEstimate struct {
	Low  int64 `json:"low"`
	High int64 `json:"high"`
}

func estimateTokens(chars int64) TokenEstimate {
	a, b := int64(math.Round(float64(chars)/sparseCharsPerToken)), int64(math.Round(float64(chars)/denseCharsPerToken))
	return TokenEstimate{Low: min(a, b), High: max(a, b)}
}

func (e TokenEstimate) String() string { return short(e.Low) + " to " + short(e.High) }

const tokenMethod = "an estimate, at 2.1 to 2.8 characters a token"

// short writes n in three figures at most: 950, 12.3k, 4.56M.
func short(n int64) string {
	value := math.Abs(float64(n))
	if value < 1000 {
		return strconv.FormatInt(n, 10)
	}
	units := "kMGTPE"
	for value /= 1000; value >= 999.5; value /= 1000 {
		units = units[1:]
	}
	return strconv.FormatFloat(math.Copysign(value, float64(n)), 'g', 3, 64) + units[:1]
}

// signed is short with a plus sign on a gain.
func signed(n int64) string {
	if n > 0 {
		return "+" + short(n)
	}
	return short(n)
}

func share[N int | int64 | float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) + "%" }

// several gives "1 view" or "2,000 views".
func several(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return excerpt.Count(n) + " " + noun
}

// WriteJSON writes a report as indented JSON in which no character can steer a terminal.
func WriteJSON[R Stats | Replay | Health](w io.Writer, report R) error {
	data, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, r := range string(data) {
		if excerpt.Controls(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err = fmt.Fprintln(w, out.String())
	return err
}
