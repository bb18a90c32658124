package gpu

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

func manual(t *testing.T) string {
	data, err := os.ReadFile("../../../docs/local-model.md")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), " (default)", "")
}

func TestManualListsThePresets(t *testing.T) {
	for _, name := range []string{policy.Preset8GB, policy.Preset12GB, policy.Preset24GB} {
		p := PresetNamed(name)
		row := fmt.Sprintf("| `%s` | `%s` | %s | %s | %s | `%s` |", name, p.Model, txt.Count(p.Context), txt.Count(p.PickBytes), txt.Count(p.DraftBytes), p.EmbedModel)
		if !strings.Contains(manual(t), row) {
			t.Errorf("docs/local-model.md lacks %s", row)
		}
	}
}
