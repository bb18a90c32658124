// Package secrets knows which files hold credentials, and removes token-shaped text.
package secrets

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	secretNames = []string{
		".env", ".envrc", ".npmrc", ".pypirc", ".netrc", "_netrc", ".git-credentials", ".pgpass", ".htpasswd",
		".my.cnf", ".dockercfg", ".vault-token", ".s3cfg", ".boto", ".dev.vars", "kubeconfig",
		"credentials.toml", "credentials.yaml", "credentials.yml",
		"secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml",
	}
	secretExtensions = []string{
		".env", ".pem", ".key", ".pfx", ".p12", ".p8", ".ppk", ".kdbx", ".jks", ".keystore", ".tfstate", ".tfvars",
	}
	secretEndings = []string{
		"credentials.json", ".tfstate.backup", "/.kube/config", "/.docker/config.json", "/gh/hosts.yml", "/oauth_creds.json",
		"/.cargo/credentials", "/.gem/credentials",
	}
	secretFolders = []string{"/.ssh/", "/.gnupg/", "/.aws/"}
	keyStems      = []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	harmlessEnvs  = []string{"example", "sample", "template", "defaults", "test"}
)

// IsSecretFile reports whether a path names a file that usually holds credentials. It judges the
// name alone; see [LeadsToSecret] for a path on this machine.
func IsSecretFile(name string) bool {
	full := "/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
	base := path.Base(full)
	stem, _, _ := strings.Cut(base, ".")
	if kind, ok := strings.CutPrefix(base, ".env."); ok && !slices.Contains(harmlessEnvs, kind) {
		return true
	}
	return slices.Contains(secretNames, base) ||
		slices.Contains(secretExtensions, path.Ext(base)) ||
		slices.Contains(keyStems, strings.TrimSuffix(stem, "_sk")) ||
		strings.Contains(base, "client_secret") && path.Ext(base) == ".json" ||
		slices.ContainsFunc(secretEndings, func(end string) bool { return strings.HasSuffix(full, end) }) ||
		slices.ContainsFunc(secretFolders, func(dir string) bool { return strings.Contains(full, dir) })
}

// LeadsToSecret is IsSecretFile for the path and for the file that it resolves to.
func LeadsToSecret(name string) bool {
	if IsSecretFile(name) {
		return true
	}
	target, err := filepath.EvalSymlinks(name)
	return err == nil && IsSecretFile(target)
}
