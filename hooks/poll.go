package hooks

import (
	"fmt"
	"time"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/state"
)

const (
	firstWait  = 10 * time.Second // doubles with each repeat
	askAtCount = 5
)

// poll refuses a Read that would only repeat the last one of a running task's output.
func (h *handler) poll(size int64) error {
	if !h.Policy().Hooks.Polling || !h.May(h.Call) {
		return nil
	}
	if first, err := h.claim(); !first {
		return err
	}
	task, this := h.File.Task.ID, state.Poll{Size: size, Range: h.File.Range}
	err := h.State.Update(h.Agent, func(a *state.Agent) {
		if last, ok := a.Polls[task]; ok && last.Size == this.Size && last.Range == this.Range {
			this.Repeats = last.Repeats%askAtCount + 1
		}
		a.Polls[task] = this
	})
	switch {
	case err != nil || this.Repeats == 0:
	case this.Repeats == askAtCount:
		h.Ask = fmt.Sprintf("%s The model has asked %d times in a row for the unchanged output of task %s, which is still running. Let it read again?",
			excerpt.Header, askAtCount, task)
	default:
		h.Deny = fmt.Sprintf("%s Task %s is still running and has printed nothing since you last read it. You will be notified when it ends: "+
			"await that, or do other work. If you must look again, wait at least %s.", excerpt.Header, task, firstWait<<(this.Repeats-1))
		saving := ledger.Saving{Kind: ledger.Poll, Source: size, Shown: chars(h.Deny)}
		if h.File.Range == "" {
			saving.Host = h.Host.Profile().ReadShown(size, 0)
		}
		h.saved(saving)
	}
	return err
}
