package host

// Rules say why a host would not let its own tools run a command line, or read or write the file at
// an absolute path, without asking. They return nil if it would.
type Rules func(kind Kind, subject string) error
