package runner

import (
	"fmt"
	"strings"
)

func (w row) checkFlags(tool string, args []string) error {
	for i, arg := range args {
		if w.flagFiles && strings.HasPrefix(arg, "@") {
			return fmt.Errorf("%s would make %s read further flags from a file; write them out", arg, tool)
		}
		if !strings.HasPrefix(arg, "-") || w.isHarmless(args[i:]) {
			continue
		}
		if flag := w.match(w.runs, arg); flag != "" {
			return fmt.Errorf("%s makes %s run or load something else; leave it out, or use Bash", flag, tool)
		}
		if flag := w.match(w.writes, arg); flag != "" {
			return fmt.Errorf("%s makes %s write files besides its usual output; leave it out, or use Bash", flag, tool)
		}
	}
	return nil
}

// isHarmless reports whether the flag that starts args has one of the values that the row excuses.
func (w row) isHarmless(args []string) bool {
	for excused := range strings.FieldsSeq(w.harmless) {
		flag, want, _ := strings.Cut(excused, "=")
		value, ok := strings.CutPrefix(args[0], flag)
		if ok && value == "" && len(args) > 1 {
			value = args[1]
		}
		value = strings.TrimPrefix(value, "=")
		if start, wild := strings.CutSuffix(want, "*"); ok && (value == want || wild && strings.HasPrefix(value, start)) {
			return true
		}
	}
	return false
}

// match returns the flag of a list that arg spells, or "". A * at the end of one stands for any text.
func (w row) match(flags, arg string) string {
	name := arg
	if end := strings.IndexAny(arg, "=:"); end >= 0 {
		name = arg[:end]
	}
	letters := ""
	if w.valued != "" && !strings.HasPrefix(arg, "--") {
		letters = arg[1:]
		if end := strings.IndexAny(letters, w.valued); end >= 0 {
			letters = letters[:end+1]
		}
	}
	got := folded(name)
	for flag := range strings.FieldsSeq(flags) {
		stem, wild := strings.CutSuffix(flag, "*")
		want := folded(stem)
		switch {
		case len(stem) == 2 && w.valued != "":
			if strings.Contains(letters, stem[1:]) {
				return stem
			}
		case len(stem) == 2:
			if strings.TrimLeft(name, "-") == stem[1:] || wild && strings.HasPrefix(arg, stem) {
				return stem
			}
		case got == want || strings.HasPrefix(got, want+".") || wild && strings.HasPrefix(got, want),
			w.abbreviates && strings.HasPrefix(arg, "--") && got != "" && strings.HasPrefix(want, got):
			return name
		}
	}
	return ""
}

// cut takes the flags of a list, each of which has a value, out of args.
func (w row) cut(args []string, flags string) (values, rest []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if !strings.HasPrefix(arg, "-") || w.match(flags, arg) == "" {
			rest = append(rest, arg)
			continue
		}
		_, value, attached := strings.Cut(arg, "=")
		if w.valued != "" && !strings.HasPrefix(arg, "--") {
			value = arg[strings.IndexAny(arg, w.valued)+1:]
			attached = value != ""
		}
		if !attached && i+1 < len(args) {
			i++
			value = args[i]
		}
		values = append(values, value)
	}
	return values, rest
}

// folded drops what differs between the spellings of a long flag: --out-dir, --outDir, -outdir.
func folded(flag string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(flag, "-", ""), "_", ""))
}
