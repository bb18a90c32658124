package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]int{
		"32KB": 32768, "32 kb": 32768, "32k": 32768, "1.5MiB": 1572864, "2048B": 2048, "20_000": 20000,
		"1,5MB": 0, "KB": 0, "-32KB": 0, "32XB": 0, "9GB": 0, "1B": 0, "1.2.3KB": 0,
	} {
		project := t.TempDir()
		if err := os.WriteFile(ProjectFile(project), []byte("[read]\nmin_bytes = \""+text+"\"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, l := range []Loaded{
			Load(Source{Project: project, Getenv: func(string) string { return "" }}),
			Load(Source{Getenv: func(name string) string { return map[string]string{"SPILLWAY_READ_MIN_BYTES": text}[name] }}),
		} {
			if refused := len(l.Problems) > 0; refused != (want == 0) || !refused && l.Read.MinBytes != want {
				t.Errorf("%q gave %d, %v", text, l.Read.MinBytes, l.Problems)
			}
		}
	}
	if file, err := Edit(nil, "saved.max_megabytes", "2GB"); string(file) != "[saved]\nmax_megabytes = 2048\n" {
		t.Errorf("%q, %v", file, err)
	}
	if _, err := Edit([]byte("[read]\nmin_bytes = 32KB # why\n"), "bash.min_lines", "1"); err == nil || !strings.Contains(err.Error(), "in quotes") {
		t.Error(err)
	}
}

func TestUnset(t *testing.T) {
	for _, c := range []struct{ file, key, want, fails string }{
		{file: "# a\r\n[bash]\r\n# b\r\nmin_lines = 5 # c\r\nenabled = true", key: "bash.min_lines", want: "# a\r\n[bash]\r\n# b\r\n# c\r\nenabled = true"},
		{file: "[bash]\nnever = [\n \"#x\", # a\n] # b\n", key: "bash.never", want: "[bash]\n# a\n# b\n"},
		{file: "[bash]\nminlines = 5\n", key: "bash.minlines", want: "[bash]\n"},
		{file: "[cloud.weights]\na = 1\nb = 2\n", key: "cloud.weights.a", want: "[cloud.weights]\nb = 2\n"},
		{file: "[cloud.weights]\na = 1\n[ide]\n", key: "cloud.weights", want: "[ide]\n"},
		{file: "[bash]\n", key: "bash.never", want: "[bash]\n"},
		{file: "[bash]\nmin_lines = 5\n", key: "bash", fails: "unknown key"},
		{file: "bash = { min_lines = 5 }\n", key: "bash.min_lines", fails: "by hand"},
		{file: "[bash\n", key: "bash.never", fails: "mend it first"},
	} {
		path := filepath.Join(t.TempDir(), fileName)
		if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		if c.fails != "" {
			c.want = c.file
		}
		removed, err := Unset(path, c.key)
		got, _ := os.ReadFile(path)
		if string(got) != c.want || removed != (c.want != c.file) || (err != nil) != (c.fails != "") || err != nil && !strings.Contains(err.Error(), c.fails) {
			t.Errorf("%s from %q: %q, %v, %v", c.key, c.file, got, removed, err)
		}
	}
}
