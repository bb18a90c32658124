package gpu

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spillway-hook/spillway/internal/disk"
)

// A slot has room for a hash and 4,096 dimensions, so the cache stays under 68 MB.
const vectorSlots, maxSlotBytes = 4096, sha256.Size + 4*4096

// A vectorCache keeps one model's vectors, and none of the text. The hash of the model and the text
// chooses a slot, which is a file of that hash and the vector. A newcomer replaces what was there,
// so the cache needs no lock and no sweeping. A fault costs only the saving.
type vectorCache struct {
	dir   string // "" keeps nothing
	model string
}

func (c *Client) vectorCache(e embedEngine) vectorCache {
	if c.config.StateDir == "" {
		return vectorCache{}
	}
	dir, err := disk.MakePrivate(c.config.StateDir, "gpu", "vectors")
	if err != nil {
		return vectorCache{}
	}
	return vectorCache{dir, fmt.Sprintf("%q %q", e.model.name, e.model.digest)}
}

func (v vectorCache) slot(text string) (path string, key []byte) {
	sum := sha256.Sum256([]byte(v.model + text))
	return filepath.Join(v.dir, fmt.Sprintf("%03x", binary.BigEndian.Uint16(sum[:])%vectorSlots)), sum[:]
}

// get returns nil for a text that is not there.
func (v vectorCache) get(text string) []float32 {
	if v.dir == "" {
		return nil
	}
	path, key := v.slot(text)
	data, _ := disk.Read(path, maxSlotBytes)
	data, found := bytes.CutPrefix(data, key)
	vector := make([]float32, len(data)/4)
	if _, err := binary.Decode(data, binary.LittleEndian, vector); err != nil || !found || len(vector) == 0 {
		return nil
	}
	return vector
}

func (v vectorCache) put(text string, vector []float32) {
	path, key := v.slot(text)
	if data, err := binary.Append(key, binary.LittleEndian, vector); err == nil && v.dir != "" && len(data) <= maxSlotBytes {
		_ = disk.Write(path, data, 0o600)
	}
}

func (v vectorCache) clear() error { return os.RemoveAll(v.dir) }
