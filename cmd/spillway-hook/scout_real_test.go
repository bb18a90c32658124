//go:build real && unix

package main

import (
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestARealEmbeddingModelFindsWhatIsMeant(t *testing.T) {
	server, bed := gputest.StartEmbedder(t), testbed.New(t)
	bed.Write("accounts.py", `def greet_user(user):
    print("hello", user.name)

def bill_user(user):
    invoices.send(user.address)

def delete_user(user):
    database.remove(user.id)

def rename_user(user):
    database.update(user.name)
`)
	first := func() string {
		line, _, _ := strings.Cut(bed.Hook("", "scout", "--query", "where is a user erased?").Stdout, "\n")
		return line
	}
	if got := first(); !strings.Contains(got, "accounts.py:L") || strings.Contains(got, "delete_user") {
		t.Fatalf("the rules alone should cite another place, but gave %q", got)
	}
	bed.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	bed.Setenv("SPILLWAY_LOCAL_BASE_URL", server.URL)
	bed.Setenv("SPILLWAY_LOCAL_DEADLINE", "20s")
	if got := first(); got != "accounts.py:L7-L8 def delete_user(user):" {
		t.Errorf("got %q", got)
	}
}
