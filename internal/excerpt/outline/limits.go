package outline

// A file that passes one of these limits gets no outline. They lie well beyond what people write,
// and keep time linear and memory a small multiple of the file's size.
const (
	maxSource       = 32 << 20 // bytes
	maxBracketDepth = 1000     // also of Ruby's blocks
	maxDeclDepth    = 64
)

func maxTokens(src string) int { return 1<<19 + len(src)/3 }
func maxMarks(src string) int  { return 1<<16 + len(src)/128 }

// maxSteps is a scanner's fuel. It lasts a few seconds at most, since a scan cannot be cancelled.
func maxSteps(size int) int { return min(32*size+1024, 1<<25+2*size) }

// maxGoTokens bounds what go/parser is given, since its tree takes far more for each token.
func maxGoTokens(src string) int { return 1<<18 + len(src)/32 }

// roomy returns s with room for one more. It doubles, where append would copy a long slice five times over.
func roomy[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return append(make([]T, 0, 2*len(s)+16), s...)
}
