package ledger

// GPU is one request to the local model.
type GPU struct {
	Model   string `json:"model"`
	Outcome string `json:"outcome"`
	Millis  int64  `json:"ms"`
}
