package session

import (
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/policy"
)

// ticketLife bounds how long the ticket of a call that was denied or interrupted, which no event
// removes, can match the same command typed by the user.
const ticketLife = time.Hour

// A Ticket lets the exit trap shorten one command's output. It carries all that the trap needs,
// since the trap's own environment is whatever the command left.
type Ticket struct {
	Issued  time.Time
	Project string // the host's name for the project's folder
	Policy  policy.Bash
	Limits  host.Limits
	// OnlyIfCut limits the trap to output that the host would cut.
	OnlyIfCut bool
}

// A Receipt is what the trap leaves for the event that follows it.
type Receipt struct {
	Copy    string // the saved copy's file name
	Status  int
	Size    int64
	Chars   int // of the digest
	Shown   []excerpt.Span
	Rescued bool
}

// commandKey names a command in a way that survives the host's respelling of it for the shell.
func commandKey(command string) string {
	plain := strings.Map(func(c rune) rune {
		if c <= ' ' || c == '\\' || c == '\'' || c == '"' {
			return -1
		}
		return c
	}, command)
	return Hash(strings.ReplaceAll(strings.ReplaceAll(plain, "</dev/null", ""), "/dev/null", "nul")) + "-"
}

// Issue leaves a ticket for one tool use.
func (s Session) Issue(use, command string, t Ticket) error {
	return save(s.store, tickets+commandKey(command)+fileName(use), t)
}

// Ticket finds a ticket for a command. The trap does not know its tool use, and identical commands
// can run side by side, so it only reads.
func (s Session) Ticket(command string, now time.Time) (Ticket, bool) {
	for _, key := range s.store.list(tickets + commandKey(command)) {
		if t, ok := load[Ticket](s.store, key); ok && now.Sub(t.Issued) < ticketLife {
			return t, true
		}
	}
	return Ticket{}, false
}

// Withdraw removes the ticket of one tool use, and reports whether there was one.
func (s Session) Withdraw(use, command string) bool {
	return s.store.remove(tickets + commandKey(command) + fileName(use))
}

// WithdrawAll removes every ticket for a command.
func (s Session) WithdrawAll(command string) {
	for _, key := range s.store.list(tickets + commandKey(command)) {
		s.store.remove(key)
	}
}

// LeaveReceipt records that the trap is about to replace a command's output.
func (s Session) LeaveReceipt(command string, r Receipt) error {
	return save(s.store, tickets+"receipt-"+commandKey(command)+r.Copy, r)
}

// TakeReceipt removes and returns a command's receipt for the named copy, or any if name is empty.
// Only one caller gets it.
func (s Session) TakeReceipt(command, name string) (Receipt, bool) {
	for _, key := range s.store.list(tickets + "receipt-" + commandKey(command) + name) {
		if r, ok := load[Receipt](s.store, key); ok && s.store.remove(key) {
			return r, true
		}
	}
	return Receipt{}, false
}

// AddTask records that a command went on in the background, where the trap must leave its output
// file alone.
func (s Session) AddTask(id, command string) error {
	return s.store.put(tickets+"task-"+fileName(id), []byte(command))
}

// Task returns the command of a background task.
func (s Session) Task(id string) (command string, ok bool) {
	value := s.store.get(tickets + "task-" + fileName(id))
	return string(value), value != nil
}
