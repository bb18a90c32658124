package state

import "time"

const handovers = "handovers/"

// A Handover is the record of one compaction. Several hook processes each make one, of which the first
// counts, and each delivers one part of that.
type Handover struct {
	Compaction int // how many came before
	Made       time.Time
	Parts      []string
	Taken      int
}

// TakePart returns the next part that no process has taken, counted from 0, or "" if none is left.
func (s Session) TakePart(agent string, own Handover) (part string, number int, err error) {
	// Hooks on one event start together, and the host waits no longer than this for them.
	const life = 30 * time.Second
	unlock, err := s.Store.Lock()
	if err != nil {
		return "", 0, err
	}
	defer unlock()
	key := handovers + FileName("agent-"+agent)
	h, ok := Load[Handover](s.Store, key)
	if !ok || h.Compaction != own.Compaction || own.Made.Sub(h.Made).Abs() > life {
		h = own
	}
	if number = h.Taken; number < len(h.Parts) {
		part, h.Parts[number] = h.Parts[number], "" // the state outlives the saved copies, so it keeps no text
	}
	h.Taken++
	return part, number, Save(s.Store, key, h)
}
