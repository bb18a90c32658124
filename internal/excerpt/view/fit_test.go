//go:build tuning

package view

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/policy"
)

// A readCase is a real Read, and the lines of the file that the model went on to edit.
type readCase struct {
	dir    string
	req    Request
	Path   string   `json:"original_path"`
	Needed [][2]int `json:"needed"`
}

// loadCases reads the folders in a list like PATH. Each holds a folder for each Read, with
// file/NAME, transcript.jsonl and case.json in it.
func loadCases(t *testing.T, folders string) (cases []readCase) {
	for _, folder := range filepath.SplitList(folders) {
		files, _ := filepath.Glob(filepath.Join(folder, "*", "file", "*"))
		for _, file := range files {
			c := readCase{dir: filepath.Dir(filepath.Dir(file))}
			source, err := os.ReadFile(file)
			facts, _ := os.ReadFile(filepath.Join(c.dir, "case.json"))
			if err != nil || json.Unmarshal(facts, &c) != nil {
				t.Fatalf("cannot read the case in %s", c.dir)
			}
			records := transcript.Tail(filepath.Join(c.dir, "transcript.jsonl"))
			c.req = Request{Path: c.Path, Source: source, History: history(records), Policy: policy.Default().Read, Host: settings.DefaultProfile(), Force: true}
			if outline.Classify(file, source) != outline.Prose {
				cases = append(cases, c)
			}
		}
	}
	if len(cases) == 0 {
		t.Fatalf("no cases in %q", folders)
	}
	return cases
}

// An example is the signals of a file's pieces, and the share of the edits that fell on each.
type example struct {
	signals []signals
	target  []float64
}

func newExample(c readCase) example {
	d := readDocument(c.Path, c.req.Source)
	d.host = c.req.Host
	d.parse(Decide(c.req).Head)
	e := example{signals: d.signals(readCues(c.Path, c.req.History())), target: make([]float64, len(d.pieces))}
	var hit []int
	for _, lines := range c.Needed {
		for i, to := d.piecesOf(excerpt.Span{First: lines[0], Last: lines[1]}); i < to; i++ {
			if !slices.Contains(hit, i) {
				hit = append(hit, i)
			}
		}
	}
	for _, i := range hit {
		e.target[i] = math.Pow(float64(len(hit)), -0.9)
	}
	return e
}

// fit is a softmax regression over the pieces of each file. Weights of cues are pulled towards a
// small positive value and have a floor: a cue that adds little to a long plan may be all that a short prompt has.
func fit(examples []example) (w signals) {
	const rounds, rate, momentum = 150, 0.5, 0.85
	const prior, pull, floor = 0.5, 0.01, 0.25
	var velocity [signalCount]float64
	for range rounds {
		var gradient [signalCount]float64
		for _, e := range examples {
			odds := make([]float64, len(e.signals))
			var sum, mass float64
			for i := range e.signals {
				odds[i] = math.Exp(e.signals[i].dot(&w))
				sum, mass = sum+odds[i], mass+e.target[i]
			}
			for i := range e.signals {
				miss := e.target[i] - mass*odds[i]/sum
				for k, s := range &e.signals[i] {
					gradient[k] += miss * float64(s)
				}
			}
		}
		for k := range w {
			rest := prior * float64(oneIf(k < sigImports))
			velocity[k] = momentum*velocity[k] + gradient[k]/float64(len(examples)) - pull*(float64(w[k])-rest)
			if w[k] += float32(rate * velocity[k]); k < sigImports {
				w[k] = max(w[k], floor)
			}
		}
	}
	return w
}

// TestFit prints weights for the cases in $SPILLWAY_CASES, to be pasted into weights.go.
func TestFit(t *testing.T) {
	var examples []example
	for _, c := range loadCases(t, os.Getenv("SPILLWAY_CASES")) {
		if len(c.Needed) > 0 {
			examples = append(examples, newExample(c))
		}
	}
	fmt.Printf("%d edited files: %.2f\n", len(examples), fit(examples))
}
