// Package lease has a } in a comment.
package lease

import "testing"

const (
	Short = iota
	long
)

//line elsewhere.go:900
type (
	// Lease is held.
	Lease[T any] struct {
		*testing.T
		Owner, node string `json:"owner"`
		until       func(a, b int) struct{ x int }
	}
	id = string
)

type Store interface {
	Get(key string) (
		string, error)
}

func (l *Lease[T]) Renew(
	by rune,
) error {
	type step struct {
		n int
	}
	_, _ = '{', `raw }
func hidden() {`
	return nil
}

func external(n int) int

func TestRenew(t *testing.T) {
	t.Run("keeps the owner", func(t *testing.T) {
		t.Log("}")
	})
}
