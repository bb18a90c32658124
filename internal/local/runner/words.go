package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const maxGlobMatches = 5000

// A word is one argument as typed, with its quotes removed.
type word struct {
	text string
	glob bool // it has a wildcard outside quotes
}

// split reads a line as a POSIX shell would, and refuses whatever would need one.
func split(line string) ([]word, error) { return splitFor(runtime.GOOS, line) }

func splitFor(system, line string) ([]word, error) {
	var (
		words   []word
		text    []byte
		current word
		open    bool // a word has begun, perhaps with ""
		quote   byte
	)
	line = strings.TrimSpace(line) + " "
	for i := 0; i < len(line); i++ {
		c, rest := line[i], line[i+1:]
		switch {
		case c == '\n' || c == '\r' || c == 0:
			return nil, errors.New("the command spans several lines; run one command in each call")
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			text = append(text, c)
		case c == '\\' && len(rest) > 1 && escapes(system, quote, rest[0]):
			text, open = append(text, rest[0]), true
			i++
		case c == '`' || c == '$' && expands(quote, rest):
			return nil, fmt.Errorf("%q needs a shell to expand it, and there is none; write the value out, or put it in single quotes", c)
		case quote != 0:
			text = append(text, c)
		case c == '\'' || c == '"':
			quote, open = c, true
		case strings.IndexByte(";&|()<>", c) >= 0 || c == '#' && !open:
			return nil, operatorError(c)
		case c != ' ' && c != '\t':
			text, open = append(text, c), true
			current.glob = current.glob || c == '*' || c == '?'
		case open:
			current.text = string(text)
			words, text, current, open = append(words, current), nil, word{}, false
		}
	}
	switch {
	case quote != 0:
		return nil, fmt.Errorf("a %c quote is never closed", quote)
	case len(words) == 0 || words[0].text == "":
		return nil, errors.New("the command is empty")
	case strings.Contains(words[0].text, "="):
		return nil, errors.New("a variable cannot be set in the command; store it with env_overrides in agy_configure_workspace")
	}
	return words, nil
}

// escapes reports whether a backslash takes the meaning from next. On Windows it parts folders.
func escapes(system string, quote, next byte) bool {
	if system == "windows" {
		return next == '"'
	}
	return next != '\n' && next != '\r' && next != 0 && (quote == 0 || strings.IndexByte("$`\"\\", next) >= 0)
}

// expands tells a variable or a substitution from the $ that ends a regular expression.
func expands(quote byte, rest string) bool {
	return rest[0] != ' ' && (quote == 0 || strings.IndexByte(`"|)/`, rest[0]) < 0)
}

func operatorError(c byte) error {
	if c == '<' || c == '>' {
		return fmt.Errorf("%q is a redirect, and there is no shell; leave it out, as both streams are captured already", c)
	}
	return fmt.Errorf("%q is a shell operator, and there is no shell; run one command in each call, "+
		"use working_dir in place of cd, and quote an argument that holds this character", c)
}

// expand replaces each pattern with the files that it matches. As in a shell, one that matches
// nothing stays as it is.
func (r Runner) expand(dir string, words []word) ([]string, error) {
	var argv []string
	for i, w := range words {
		var matches []string
		if w.glob && i > 0 && w.text[0] != '-' {
			var err error
			if matches, err = r.glob(dir, filepath.ToSlash(w.text)); err != nil {
				return nil, err
			}
		}
		if len(matches) == 0 {
			matches = []string{w.text}
		}
		argv = append(argv, matches...)
	}
	return argv, nil
}

func (r Runner) glob(dir, pattern string) ([]string, error) {
	cut := strings.LastIndexByte(pattern[:strings.IndexAny(pattern, "*?")], '/') + 1
	fixed, wild := pattern[:cut], pattern[cut:]
	base, err := r.Workspace.Readable(dir, fixed+".")
	if err != nil {
		return nil, nil //nolint:nilerr // never listed; checkPaths refuses the pattern itself
	}
	matches, _ := fs.Glob(os.DirFS(base), wild) // a malformed pattern matches nothing
	matches = slices.DeleteFunc(matches, func(match string) bool {
		return strings.HasPrefix(path.Base(match), ".") && !strings.HasPrefix(path.Base(wild), ".")
	})
	if len(matches) > maxGlobMatches {
		return nil, fmt.Errorf("%s matches %d files; name their folder instead", pattern, len(matches))
	}
	for i := range matches {
		matches[i] = fixed + matches[i]
	}
	return matches, nil
}
