package excerpt

import "context"

// A Line is one numbered line offered to a Picker.
type Line struct {
	Number int
	Text   string
}

// A Question asks which of some lines matter.
type Question struct {
	// Task says what the lines are and what to look for. It is sent after them.
	Task string
	// Candidates are groups of lines, the most promising first. A Picker takes as many groups as
	// it has time for and presents them in line order.
	Candidates [][]Line
	// MaxSpans bounds the answer.
	MaxSpans int
}

// An Embedder gives a vector of length 1 for a query and for each text, in order. After an error
// the caller goes on with what the rules chose.
type Embedder interface {
	Embed(ctx context.Context, query string, texts []string) (ofQuery []float32, ofTexts [][]float32, err error)
}

// A Picker chooses lines; it never supplies text. The spans it returns hold only lines that were
// offered. After an error the caller goes on with what the rules chose.
type Picker interface {
	Pick(ctx context.Context, q Question) ([]Span, error)
}
