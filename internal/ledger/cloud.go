package ledger

// Cloud is one step in the life of a call to agy.
type Cloud struct {
	Model  string `json:"model,omitempty"`
	Weight int    `json:"weight,omitempty"`
}
