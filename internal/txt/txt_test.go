package txt

import (
	"errors"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/testbed"
)

func FuzzDecode(f *testing.F) {
	f.Add("a\r\né😀")
	f.Fuzz(func(t *testing.T, text string) {
		text = "a" + strings.ToValidUTF8(text, "?")
		for _, saved := range []string{text, "\ufeff" + text, testbed.UTF16(text)} {
			if got := Decode([]byte(saved)); string(got) != text {
				t.Errorf("%q came back as %q", saved, got)
			}
		}
	})
}

func TestRewriteKeepsAMarkAndRefusesAnyOtherEncoding(t *testing.T) {
	for old, want := range map[string]string{"": "new", "old": "new", "\ufeffold": "\ufeffnew", "caf\xe9": "", testbed.UTF16("old"): "", "\xff\xfe": ""} {
		if got, err := Rewrite([]byte(old), []byte("new")); string(got) != want || errors.Is(err, ErrNotUTF8) != (want == "") {
			t.Errorf("%q: got %q, %v", old, got, err)
		}
	}
}
