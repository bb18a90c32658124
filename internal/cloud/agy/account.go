package agy

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/hint"
)

// ErrSignedOut means that agy needs the user to log in.
var ErrSignedOut = hint.New("agy is signed out", "ask the user to run agy in a terminal and log in")

// The pools: groups of models that share one quota, whatever their effort level.
const (
	PoolGemini     = "gemini"
	PoolArgon      = "argon"
	PoolThirdParty = "third-party"
)

// The windows over which agy counts use.
const (
	FiveHours = "5h"
	Weekly    = "weekly"
)

// Pool returns the pool of a model slug, or of the name of a group in the usage report.
func Pool(name string) string {
	switch name = strings.ToLower(name); {
	case strings.Contains(name, "argon"):
		return PoolArgon
	case strings.Contains(name, "gemini"):
		return PoolGemini
	}
	return PoolThirdParty
}

// A Limit is what is left of one pool in one window.
type Limit struct {
	Pool   string
	Window string    // FiveHours, Weekly, or a name that this package does not know
	Left   float64   // from 0 to 1
	Reset  time.Time // zero if not stated
}

// Models lists the slugs that the account may use.
func (c Client) Models(ctx context.Context) ([]string, error) {
	out, err := c.ask(ctx, "models")
	if err != nil {
		return nil, err
	}
	slugs := parseModels(string(out))
	if len(slugs) == 0 {
		return nil, hint.New("agy models listed nothing", "run it in a terminal to see why")
	}
	return slugs, nil
}

func parseModels(out string) []string {
	var slugs []string
	for line := range strings.Lines(out) {
		slug, _, labelled := strings.Cut(line, "\t")
		if slug = strings.TrimSpace(slug); labelled && IsName(slug) {
			slugs = append(slugs, slug)
		}
	}
	return slugs
}

// IsName reports whether s can be a model slug or a conversation id. Such a name is safe as a file
// name and cannot be taken for a flag.
func IsName(s string) bool {
	for i, r := range s {
		plain := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
		if !plain && (i == 0 || !strings.ContainsRune("-_.", r)) {
			return false
		}
	}
	return s != "" && len(s) <= 128
}

// Usage asks for the account's real quota, which costs none. Call it only after Check, since an
// old agy sends the command to a model. The list is empty when agy runs on an API key.
func (c Client) Usage(ctx context.Context) ([]Limit, error) {
	out, err := c.ask(ctx, "-p", "/usage", "--output-format", "json")
	if err != nil {
		return nil, err
	}
	return parseUsage(out)
}

func parseUsage(out []byte) ([]Limit, error) {
	command := gjson.GetBytes(out, "command")
	if !gjson.ValidBytes(out) || command.Get("name").Str != "usage" {
		return nil, errors.New("agy gave no usage report")
	}
	var limits []Limit
	for _, group := range command.Get("data.groups").Array() {
		for _, bucket := range group.Get("buckets").Array() {
			left := bucket.Get("remaining_fraction")
			if left.Type != gjson.Number {
				continue
			}
			reset, _ := time.Parse(time.RFC3339, bucket.Get("reset_time").Str) // zero when absent
			limits = append(limits, Limit{
				Pool: Pool(group.Get("name").Str + " " + bucket.Get("id").Str), Window: bucket.Get("window").Str,
				Left: min(max(left.Num, 0), 1), Reset: reset,
			})
		}
	}
	return limits, nil
}
