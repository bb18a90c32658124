package shell

import "testing"

func TestCatFile(t *testing.T) {
	for line, want := range map[string]string{
		"cat 'my app/a.go'": "my app/a.go", `Get-Content -Raw -Path src\a.cs`: `src\a.cs`,
		"cat a b": "", "cat -n a": "", "cat *.go": "", "cat $F": "", "cat a | sort": "", "cat a; ls": "", "cat a <b": "", "gc a -Tail 900": "",
	} {
		if got := CatFile(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestPowerShellIsReadAsItsCounterpart(t *testing.T) {
	for line, posix := range map[string]string{
		"go test ./... 2>&1 | Select-Object -Last 50":   "go test ./... 2>&1 | tail -50",
		"Set-Location a; make | select-object -First 5": "cd a; make | head -5",
		"make | Select-String error":                    "make | grep error",
		"make >log; Get-Content log -Tail 9":            "make >log; tail -9 log",
		"$env:CI = '1'; make | Out-String":              "CI=1 make | cat",
		"$env:SPILLWAY='off'; make":                     "SPILLWAY=off make",
	} {
		if got, want := Classify(line), Classify(posix); got != want {
			t.Errorf("%s: got %+v, want %+v", line, got, want)
		}
	}
}
