package gpu

import "github.com/spillway-hook/spillway/policy"

// A Preset suits one amount of video memory.
type Preset struct {
	Model   string // Ollama's name for the model to load when the policy names none
	Context int    // tokens to load it with
	// EmbedModel ranks the scout's matches. It is small enough to sit beside Model.
	EmbedModel string
	// PickBytes and DraftBytes cap a prompt, however large the server's context is.
	PickBytes, DraftBytes int
}

// PresetNamed returns the preset for a value of local.preset.
func PresetNamed(name string) Preset {
	const embedModel = "all-minilm"
	switch name {
	case policy.Preset8GB:
		return Preset{Model: "qwen2.5-coder:7b", Context: 12_288, EmbedModel: embedModel, PickBytes: 48_000, DraftBytes: 40_000}
	case policy.Preset24GB:
		return Preset{Model: "qwen3-coder:30b", Context: 32_768, EmbedModel: embedModel, PickBytes: 140_000, DraftBytes: 110_000}
	default:
		return Preset{Model: "qwen2.5-coder:14b", Context: 16_384, EmbedModel: embedModel, PickBytes: 80_000, DraftBytes: 64_000}
	}
}

func (c *Client) preset() Preset { return PresetNamed(c.config.Policy.Preset) }
