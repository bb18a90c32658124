// Package gputest starts model servers for tests: real Ollama and real llama-server with a tiny
// generated model, and a scripted fake for faults. All listen on loopback ports of their own.
package gputest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"unicode"
)

const (
	width, hidden = 64, 128
	alignment     = 32
	firstLetter   = 3 + 256 + 1 // the token of "!", after the marks, the bytes and the space

	chatML = `{% for m in messages %}{{ '<|im_start|>' + m['role'] + '\n' + m['content'] + '<|im_end|>\n' }}{% endfor %}` +
		`{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}`
)

// GGUF's codes for the types of values.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeString  uint32 = 8
	typeArray   uint32 = 9
)

// TinyModel writes tiny.gguf, a model with random weights that both servers load in a moment, into
// a new folder and returns its path. It takes about one token for each character. It writes letters
// until it is stopped, or whatever a schema forces, so it tests the protocol and nothing else.
func TinyModel(t testing.TB) string {
	t.Helper()
	return writeModel(t, "tiny.gguf", false)
}

// TinyEmbeddingModel is TinyModel marked as a model for embeddings, named embed.gguf.
func TinyEmbeddingModel(t testing.TB) string {
	t.Helper()
	return writeModel(t, "embed.gguf", true)
}

func writeModel(t testing.TB, name string, embedding bool) string {
	t.Helper()
	var g gguf
	vocabulary := g.describe()
	if embedding {
		g.number("llama.pooling_type", 1)
	}
	g.weigh(vocabulary)
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, g.bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// A gguf collects the three sections of a version 3 file.
type gguf struct {
	keys, tensors        uint64
	values, index, block bytes.Buffer
}

// describe writes the architecture and the tokenizer, and returns the number of tokens.
func (g *gguf) describe() int {
	tokens, kinds := []string{"<unk>", "<s>", "</s>"}, []int32{2, 3, 3}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, 6)
	}
	tokens, kinds = append(tokens, "▁"), append(kinds, 1)
	for r := '!'; r <= '~'; r++ {
		tokens, kinds = append(tokens, string(r)), append(kinds, 1)
	}
	count := uint64(len(tokens))

	g.key("general.architecture", typeString, "llama")
	g.number("llama.context_length", 32768)
	g.number("llama.embedding_length", width)
	g.number("llama.block_count", 1)
	g.number("llama.feed_forward_length", hidden)
	g.number("llama.attention.head_count", 2)
	g.number("llama.attention.head_count_kv", 2)
	g.number("llama.rope.dimension_count", width/2)
	g.number("llama.vocab_size", uint32(count))
	g.key("llama.attention.layer_norm_rms_epsilon", typeFloat32, float32(1e-5))
	g.key("tokenizer.ggml.model", typeString, "llama")
	g.key("tokenizer.ggml.tokens", typeArray, typeString, count)
	for _, token := range tokens {
		put(&g.values, token)
	}
	g.key("tokenizer.ggml.scores", typeArray, typeFloat32, count, make([]float32, count))
	g.key("tokenizer.ggml.token_type", typeArray, typeInt32, count, kinds)
	g.number("tokenizer.ggml.unknown_token_id", 0)
	g.number("tokenizer.ggml.bos_token_id", 1)
	g.number("tokenizer.ggml.eos_token_id", 2)
	g.key("tokenizer.chat_template", typeString, chatML)
	return len(tokens)
}

// weigh writes the tensors. The first element of every embedding is large, so the first element of
// a token's output row sets how likely it is: letters most, then other ASCII. An opening bracket
// outranks a closing one, so that a list under a schema is not empty, and the digits have a fixed
// order, so that both ends of a range are the same number.
func (g *gguf) weigh(vocabulary int) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = 0.04 * (random.Float32() - 0.5)
		}
		return values
	}
	embeddings, output := noise(width*vocabulary), noise(width*vocabulary)
	for token := range vocabulary {
		embeddings[token*width] = 4
		switch r := rune(token - firstLetter + '!'); {
		case token < firstLetter:
			output[token*width] = -1
		case unicode.IsLetter(r):
			output[token*width] = 1
		case r == '[':
			output[token*width] = 0.8
		case unicode.IsDigit(r):
			output[token*width] = 0.6 - 0.05*float32(r-'0')
		default:
			output[token*width] = 0
		}
	}
	g.tensor("token_embd", embeddings, width, vocabulary)
	g.tensor("output", output, width, vocabulary)
	ones := make([]float32, width)
	for i := range ones {
		ones[i] = 1
	}
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		g.tensor(name, ones, width)
	}
	for _, name := range []string{"q", "k", "v", "output"} {
		g.tensor("blk.0.attn_"+name, noise(width*width), width, width)
	}
	g.tensor("blk.0.ffn_gate", noise(width*hidden), width, hidden)
	g.tensor("blk.0.ffn_up", noise(width*hidden), width, hidden)
	g.tensor("blk.0.ffn_down", noise(width*hidden), hidden, width)
}

func (g *gguf) key(name string, fields ...any) {
	g.keys++
	put(&g.values, name)
	put(&g.values, fields...)
}

func (g *gguf) number(name string, n uint32) { g.key(name, typeUint32, n) }

// tensor needs no padding, since every size here is a multiple of the alignment.
func (g *gguf) tensor(name string, values []float32, shape ...int) {
	const typeF32 uint32 = 0
	g.tensors++
	put(&g.index, name+".weight", uint32(len(shape)))
	for _, size := range shape {
		put(&g.index, uint64(size))
	}
	put(&g.index, typeF32, uint64(g.block.Len()))
	put(&g.block, values)
}

func (g *gguf) bytes() []byte {
	var file bytes.Buffer
	put(&file, []byte("GGUF"), uint32(3), g.tensors, g.keys, g.values.Bytes(), g.index.Bytes())
	put(&file, make([]byte, -file.Len()&(alignment-1)), g.block.Bytes())
	return file.Bytes()
}

// put appends strings with their lengths, and anything else as encoding/binary does.
func put(to *bytes.Buffer, fields ...any) {
	for _, field := range fields {
		if text, ok := field.(string); ok {
			put(to, uint64(len(text)), []byte(text))
		} else if err := binary.Write(to, binary.LittleEndian, field); err != nil {
			panic(err)
		}
	}
}
