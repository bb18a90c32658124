package gpu

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/policy"
)

func manual(t *testing.T) string {
	data, err := os.ReadFile("../../docs/local-model.md")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), " (default)", "")
}

func TestManualListsThePresets(t *testing.T) {
	for _, name := range []string{policy.Preset8GB, policy.Preset12GB, policy.Preset24GB} {
		p := PresetNamed(name)
		row := fmt.Sprintf("| `%s` | `%s` | %s | %s | %s |", name, p.Model, excerpt.Count(p.Context), excerpt.Count(p.PickBytes), excerpt.Count(p.DraftBytes))
		if !strings.Contains(manual(t), row) {
			t.Errorf("docs/local-model.md lacks %s", row)
		}
	}
}
