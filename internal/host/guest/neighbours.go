package guest

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/state"
	"github.com/spillway-hook/spillway/internal/txt"
)

// A Neighbour is someone else's hook or plugin that has a say in some kinds of call. The MCP tools
// do no such work behind its back.
type Neighbour struct {
	Host   string
	Source string // its file or package
	Text   string // what it runs, if that is known
	Kinds  []host.Kind
	// Masks is set if it can change a result. An excerpt comes from the file or the saved output,
	// which it has not seen, and so could undo that.
	Masks bool
}

// Opaque is a neighbour of which only the source is known.
func Opaque(hostName, source string) Neighbour {
	return Neighbour{Host: hostName, Source: source, Kinds: []host.Kind{host.Run, host.Read, host.Write}, Masks: true}
}

// Key is where the install notes record that the user has confirmed it. It is a hash because a
// command line can hold a token.
func (n Neighbour) Key() string {
	return fmt.Sprintf("overlap %s %x", n.Host, sha256.Sum256(fmt.Appendf(nil, "%q %q", n.Source, n.Text)))
}

// Effect completes a sentence that starts with "Spillway".
func (n Neighbour) Effect() string {
	if n.Masks {
		return "leaves alone the calls whose results " + txt.Printable(n.Source) + " may mask"
	}
	return "keeps its MCP tools from the calls that " + txt.Printable(n.Source) + " may refuse"
}

// Remedy says how to confirm it.
func (n Neighbour) Remedy() string {
	return "if that masks and refuses nothing, run spillway-hook install --host " + n.Host + " --allow-overlap"
}

func (n Neighbour) String() string { return "Spillway " + n.Effect() + "; " + n.Remedy() }

// Unconfirmed lists the neighbours that the user has not confirmed.
func Unconfirmed(all []Neighbour, notes *state.Notes) []Neighbour {
	return slices.DeleteFunc(slices.Clone(all), func(n Neighbour) bool { return notes.Get(n.Key()) != "" })
}

// Heeding adds to a host's rules that no call may pass by one of these neighbours.
func Heeding(rules host.Rules, neighbours []Neighbour) host.Rules {
	return func(kind host.Kind, subject string) error {
		for _, n := range neighbours {
			if slices.Contains(n.Kinds, kind) {
				return fmt.Errorf("%s would not see this call", txt.Printable(n.Source))
			}
		}
		return rules(kind, subject)
	}
}
