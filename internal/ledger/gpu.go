package ledger

// GPU is one request to the local model. Counts and times that the server did not report are 0.
type GPU struct {
	Server  string `json:"server,omitempty"` // its address
	Model   string `json:"model"`            // empty when the server hung before naming one
	Caller  string `json:"caller,omitempty"` // one of the GPUBy constants
	Outcome string `json:"outcome"`          // one of the other GPU constants
	Millis  int64  `json:"ms"`

	PromptBytes  int `json:"prompt_bytes,omitempty"`
	PromptTokens int `json:"prompt_tokens,omitempty"` // an estimate when the request was missed
	AnswerTokens int `json:"answer_tokens,omitempty"`
	// Prefill and Decode are tokens per second, or 0 where the request is no fair sample.
	Prefill float64 `json:"prefill,omitempty"`
	Decode  float64 `json:"decode,omitempty"`
}

// The values of GPU.Caller.
const (
	GPUByHook      = "hook"
	GPUByTool      = "tool"
	GPUByQuickTool = "quick tool" // one that kept to local.deadline
	GPUByWarm      = "warm"
)

// The values of GPU.Outcome.
const (
	GPUAnswered  = "ok"
	GPUMissed    = "missed" // the deadline passed
	GPUNonsense  = "nonsense"
	GPUTooLarge  = "too_large"
	GPUFailed    = "failed"
	GPUCancelled = "cancelled"
)
