package ledger

import (
	"errors"
	"io/fs"
	"path/filepath"
	"time"
)

// A Step says what a Cloud entry records.
type Step string

// The steps. A call has one Start, and one End unless its process was killed.
const (
	Start  Step = "start"  // a call reserved its weight and began
	End    Step = "end"    // the call finished
	Lock   Step = "lock"   // a pool ran out of quota
	Unlock Step = "unlock" // the user dropped every lock and report so far
	Report Step = "report" // agy said how much quota is left
)

// Cloud is one step in the life of a call to agy, or a report on its quota.
type Cloud struct {
	Step    Step   `json:"step"`
	Call    string `json:"call,omitempty"`    // pairs a Start with its End
	Purpose string `json:"purpose,omitempty"` // research, edit, spillover or handover
	Model   string `json:"model,omitempty"`
	Pool    string `json:"pool,omitempty"` // the models that share a quota
	// Weight is in budget units. An End gives back the Start's, as a negative number, when no model
	// did any work, so that the sum over all entries is what was spent.
	Weight int `json:"weight,omitempty"`

	Outcome string `json:"outcome,omitempty"` // "success", or what went wrong
	Tokens  int    `json:"tokens,omitempty"`  // of this call alone
	Millis  int64  `json:"ms,omitempty"`

	Until  time.Time `json:"until,omitzero"` // the end of a Lock
	Limits []Limit   `json:"limits,omitempty"`
}

// A Limit is one window of one pool in a Report.
type Limit struct {
	Pool   string    `json:"pool"`
	Window string    `json:"window"`
	Left   float64   `json:"left"` // from 0 to 1
	Reset  time.Time `json:"reset,omitzero"`
}

// ScanCloud is Scan for the Cloud entries between two times. It does not decode the hooks'
// entries, which far outnumber them.
func (l Ledger) ScanCloud(since, until time.Time, visit func(Entry)) error {
	if l.Dir == "" {
		return ErrNoFolder
	}
	for day := since.UTC().Truncate(24 * time.Hour); !day.After(until); day = day.AddDate(0, 0, 1) {
		err := scanFile(filepath.Join(l.Dir, day.Format(time.DateOnly)+extension), since, []byte(`"cloud":`), func(e Entry) {
			if e.Cloud != nil {
				visit(e)
			}
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
