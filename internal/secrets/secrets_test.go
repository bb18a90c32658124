package secrets

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/excerpt"
)

func TestIsSecretFile(t *testing.T) {
	for _, name := range []string{
		".env", "app/.ENV.local", "prod.env", ".envrc", "a/server.PEM", "id_ed25519.bak", `C:\Users\a\.aws\credentials`,
		".git-credentials", "gcp-credentials.json", "client_secret_1.json", ".kube/config", "x/.ssh/deploy", "terraform.tfstate",
	} {
		if !IsSecretFile(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for _, name := range []string{".env.example", ".env.test", "env.go", "credentials/store.go", "credentials", "keys.py", "config", "secrets.go"} {
		if IsSecretFile(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

func TestLeadsToSecretFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "notes.go")
	if err := os.WriteFile(filepath.Join(dir, ".env"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(".env", link); err != nil {
		t.Skip(err)
	}
	if !LeadsToSecret(link) {
		t.Error("a link to .env is not taken for a secret")
	}
}

func TestEveryShapeIsRedacted(t *testing.T) {
	for _, s := range shapes {
		token := s.prefix + strings.Repeat("a", s.least)
		if s.prefix == "eyJ" {
			token += ".b.c"
		}
		if got := Redact("using " + token + ", done"); got != "using [redacted], done" {
			t.Errorf("%s: got %q", s.prefix, got)
		}
	}
}

func TestRedact(t *testing.T) {
	random := "q7Rt2x" + "Vb9Lm4" + "Zp0Ks8"
	key := "-----BEGIN RSA PRIVATE " + "KEY-----\n"
	for _, c := range []struct{ in, want string }{
		{"postgres://app:s3cret@db:5432/x", "postgres://app:[redacted]@db:5432/x"},
		{"Authorization: Bearer " + random, "Authorization: Bearer [redacted]"},
		{"DB_PASSWORD=" + random + " make", "DB_PASSWORD=[redacted] make"},
		{`{"apiKey": "` + random + `"}`, `{"apiKey": "[redacted]"}`},
		{"a://u:one@h a://u:two@h a://u:one@h", "a://u:[redacted]@h a://u:[redacted 2]@h a://u:[redacted]@h"},
		{"a://u:one@h is not [redacted 2] or [redactedAt]", "a://u:[redacted 3]@h is not [redacted 2] or [redactedAt]"},
		{key + random + "\nAb==\n-----END RSA PRIVATE KEY-----", key + "[redacted]\n[redacted 2]\n-----END RSA PRIVATE KEY-----"},
		{key + random + "\n" + random + "\nexit 1", key + "[redacted]\n[redacted]\nexit 1"},
	} {
		if got := Redact(c.in); got != c.want {
			t.Errorf("Redact(%q) = %q, want %q", c.in, got, c.want)
		}
	}
}

func TestRedactLeavesOrdinaryText(t *testing.T) {
	for _, text := range []string{
		"SyntaxError: Unexpected token: IDENTIFIER_EXPECTED_HERE",
		"token = readOAuth2TokenFromFile(path)",
		"commit 3f9a1c07d2b44e6f8a90b1c2d3e4f5a6b7c8d9e0",
		"http://localhost:8080/a@b and postgres://app:$PASSWORD@db",
		"secret: /run/secrets/db1/pass2/word3",
		"disk-usage-report-for-every-volume-in-the-cluster npm_config_cache",
	} {
		if got := Redact(text); got != text {
			t.Errorf("Redact(%q) = %q", text, got)
		}
	}
}

func TestShownLinesLoseOnlyCertainSecrets(t *testing.T) {
	const url, end = "a://u:one@h\n", "\n-----END PRIVATE KEY-----\n"
	key := "-----BEGIN PRIVATE " + "KEY-----\n"
	text := url + key + "Ab\nCd" + end + url + "token=ghp_" + strings.Repeat("a1", 18) + "\n" + url
	want := url + key + "[redacted]\n[redacted 2]" + end + url + "token=[redacted 3]\na://u:[redacted 4]@h\n"
	if got := RedactLog(text, []excerpt.Span{{First: 1, Last: 7}}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRedact(f *testing.F) {
	mark := regexp.MustCompile(`\[redacted( \d+)?\]`)
	f.Add("a://b:c@d token=1a2b3c4d5e6f7a8b9\nBEGIN PRIVATE KEY-----\nx\n-----END")
	f.Add("x://:@ Bearer ")
	f.Fuzz(func(t *testing.T, text string) {
		got := Redact(text)
		if strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("the number of lines changed: %q", got)
		}
		for _, part := range mark.Split(got, -1) {
			if !strings.Contains(text, part) {
				t.Errorf("%q is not in the source", part)
			}
		}
	})
}
