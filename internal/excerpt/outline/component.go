package outline

import "bytes"

// scriptsOnly turns all of a Vue or Svelte file but its scripts into spaces, and keeps the line breaks.
// A script's tag starts a line, unlike one in a string or a comment.
func scriptsOnly(src []byte) []byte {
	out := make([]byte, 0, len(src))
	blankTo := func(end int) {
		for _, c := range src[len(out):end] {
			if c != '\n' {
				c = ' '
			}
			out = append(out, c)
		}
	}
	at := 0
	for line := range bytes.Lines(src) {
		if at >= len(out) && bytes.HasPrefix(line, []byte("<script")) {
			blankTo(tagEnd(src, at))
			code, _, _ := bytes.Cut(src[len(out):], []byte("</script"))
			out = append(out, code...)
		}
		at += len(line)
	}
	blankTo(len(src))
	return out
}

// tagEnd returns the offset after the tag that opens at from. A quoted attribute may hold a ">".
func tagEnd(src []byte, from int) int {
	var quote byte
	for i := from; i < len(src); i++ {
		switch c := src[i]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '>':
			return i + 1
		}
	}
	return len(src)
}
