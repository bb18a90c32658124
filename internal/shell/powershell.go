package shell

import (
	"slices"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// cmdlets pairs PowerShell's commands, in lower case, with the programs that print the same.
var cmdlets = [...]struct{ names, program string }{
	{"get-content gc out-string out-host", "cat"}, {"select-string sls", "grep"}, {"get-childitem gci", "ls"}, {"tee-object", "tee"},
	{"set-location push-location pop-location", "cd"}, {"write-output write-host", "echo"}, {"select-object", "jq"},
}

// asPOSIX respells a PowerShell command as its counterpart, in no more words. Any other is returned as it is.
func asPOSIX(words []string) []string {
	if len(words) == 0 {
		return words
	}
	name := strings.ToLower(words[0])
	if strings.HasPrefix(name, "$env:") && strings.Contains(strings.Join(words, ""), "=") {
		return []string{"export"}
	}
	for _, c := range cmdlets {
		if !txt.Listed(c.names, name) {
			continue
		}
		posix := []string{c.program}
		for _, word := range words[1:] {
			switch flag := strings.ToLower(word); {
			case txt.Listed("-first -head -totalcount", flag) && c.program != "grep":
				posix[0] = "head"
			case txt.Listed("-last -tail", flag):
				posix[0] = "tail"
			case isNumber(word) && posix[0] != c.program:
				posix = slices.Insert(posix, 1, "-"+word)
			case !txt.Listed("-path -literalpath -raw", flag):
				posix = append(posix, word)
			}
		}
		return posix
	}
	return words
}

// offInPowerShell reports whether a line holds $env:SPILLWAY = 'off'.
func offInPowerShell(line string) bool {
	return strings.Contains(line, ":") &&
		strings.Contains(strings.NewReplacer(" ", "", "'", "", `"`, "").Replace(strings.ToLower(line)), "$env:spillway=off")
}
