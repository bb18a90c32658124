// Package hint gives an error its next step as a value, for a caller that shows the two apart.
package hint

import (
	"errors"
	"strings"
)

type hinted struct {
	cause error
	fix   string
}

func (h *hinted) Error() string { return h.cause.Error() + "; " + h.fix }
func (h *hinted) Unwrap() error { return h.cause }

// Wrap returns an error that reads "cause; fix".
func Wrap(cause error, fix string) error { return &hinted{cause, fix} }

// New is Wrap for a cause in words.
func New(cause, fix string) error { return Wrap(errors.New(cause), fix) }

// Split returns what went wrong, and the next step if the error has one.
func Split(err error) (cause, fix string) {
	if h, ok := errors.AsType[*hinted](err); ok {
		return strings.Replace(err.Error(), h.Error(), h.cause.Error(), 1), h.fix
	}
	return err.Error(), ""
}
