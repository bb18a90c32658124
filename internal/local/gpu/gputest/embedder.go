package gputest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// EmbedderName is what Ollama calls all-MiniLM-L6-v2.
const EmbedderName = "all-minilm:latest"

// StartEmbedder starts Ollama with the real all-MiniLM-L6-v2 loaded, and no other model.
func StartEmbedder(t testing.TB) *Real {
	t.Helper()
	r := startOllama(t, nil)
	r.InstallEmbedder()
	r.Call("/api/embed", fmt.Sprintf(`{"model":%q,"input":"load","keep_alive":"1h"}`, EmbedderName))
	return r
}

// InstallEmbedder imports all-MiniLM-L6-v2 from where .ci/tools puts it, and returns the GGUF file
// that Ollama made of it. It uses the API, since `ollama create` (0.24.0) loses the pooling settings.
func (r *Real) InstallEmbedder() (gguf string) {
	r.t.Helper()
	digests := map[string]string{}
	for name := range strings.FieldsSeq("config.json model.safetensors tokenizer.json tokenizer_config.json special_tokens_map.json modules.json 1_Pooling/config.json") {
		data, err := os.ReadFile(filepath.Join(os.Getenv("REAL_TOOLS"), "embedder", name))
		if err != nil {
			r.t.Fatalf(`%v; run eval "$(.ci/tools)" first`, err)
		}
		digests[name] = fmt.Sprintf("sha256:%x", sha256.Sum256(data))
		r.Call("/api/blobs/"+digests[name], string(data))
	}
	files, _ := json.Marshal(digests)
	// One thread keeps it quick on a busy machine.
	r.Call("/api/create", fmt.Sprintf(`{"model":%q,"files":%s,"parameters":{"num_thread":1},"stream":false}`, EmbedderName, files))
	modelfile := gjson.GetBytes(r.Call("/api/show", fmt.Sprintf(`{"model":%q}`, EmbedderName)), "modelfile").Str
	_, gguf, _ = strings.Cut(modelfile, "\nFROM ")
	gguf, _, _ = strings.Cut(gguf, "\n")
	return gguf
}
