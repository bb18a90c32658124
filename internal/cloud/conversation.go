package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/disk"
)

const (
	keptConversations = 500
	// summaryTier writes the summary at a handover, and continues a conversation of unknown model.
	summaryTier = "flash-medium"
)

// A Conversation is what Spillway knows of one of agy's. Of one that it did not begin, it knows
// only the id.
type Conversation struct {
	ID      string    `json:"id"`
	Project string    `json:"project"`
	Root    string    `json:"root"` // differs from Project in a worktree
	Dir     string    `json:"dir"`
	Model   string    `json:"model"`
	Seat    int       `json:"seat"`
	Targets Scope     `json:"targets,omitempty"` // of the edit that began it
	Updated time.Time `json:"updated"`
	// Context is how many tokens the model read in its last step. The others are running totals.
	Context int `json:"context"`
	Input   int `json:"input"`
	Tokens  int `json:"tokens"`
	// Next is the conversation to which this one was handed over.
	Next string `json:"next,omitempty"`
}

// conversation follows an id through any handovers.
func (g *Governor) conversation(id string) Conversation {
	for range keptConversations {
		c, err := disk.Load[Conversation](g.path("conversations", id+".json"))
		if err != nil {
			break
		}
		if !agy.IsName(c.Next) {
			return c
		}
		id = c.Next
	}
	return Conversation{ID: id}
}

// FindConversation takes an id, "latest" for this project's most recent, or a finished job's id.
func (g *Governor) FindConversation(name string) (Conversation, error) {
	switch {
	case name == "latest":
		return g.latestConversation()
	case !agy.IsName(name):
		return Conversation{}, fmt.Errorf("%q is not a conversation id; use the one in a result's footer, or \"latest\"", name)
	case !strings.HasPrefix(name, "job-"):
		return g.conversation(name), nil
	}
	job, err := g.Job(name)
	switch {
	case err != nil:
		return Conversation{}, err
	case !job.Finished():
		return Conversation{}, fmt.Errorf("%s is still %s; follow it up once it has finished", name, job.State)
	case job.Result.Conversation == "":
		return Conversation{}, fmt.Errorf("%s has no single conversation; use an id from its result", name)
	}
	return g.conversation(job.Result.Conversation), nil
}

func (g *Governor) latestConversation() (Conversation, error) {
	entries, _ := os.ReadDir(g.path("conversations")) // missing before the first call
	var latest Conversation
	for _, entry := range entries {
		c, err := disk.Load[Conversation](g.path("conversations", entry.Name()))
		if err == nil && c.Project == g.config.Project && c.Next == "" && !c.Updated.Before(latest.Updated) {
			latest = c
		}
	}
	if latest.ID == "" {
		return latest, errors.New("this project has no conversation yet; begin one with agy_delegate_research or agy_delegate_edit")
	}
	return latest, nil
}

// converse takes the task's turn, in a fresh conversation if the old one is nearly full.
func (v *delegation) converse(ctx context.Context) (Reply, error) {
	var old Conversation
	if v.Conversation != "" {
		old = v.conversation(v.Conversation) // it may have moved on while this call waited
		if old.Root != v.Workspace.Root {
			old.Targets = nil // they name another checkout's files
		}
		if v.Mode != agy.Plan {
			v.Scope = old.Targets
		}
	}
	summary := v.summarise(ctx, &old)
	current := old
	if summary != "" {
		current = Conversation{Targets: old.Targets}
	}
	c := call{purpose: "research", tier: cmp.Or(v.Tier, old.Model, summaryTier), spent: current.Tokens}
	if v.Mode != agy.Plan {
		c.purpose, current.Targets = "edit", v.Scope
	}
	reply, err := v.turn(ctx, c, v.Mode, current.ID, func() string { return v.brief(summary, current.ID == "") })
	if reply.Conversation == "" || !reply.Worked && reply.Conversation != current.ID {
		reply.Conversation = "" // there is nothing in it to follow up
		return reply, err
	}
	v.remember(current.after(reply))
	if summary != "" {
		old.Next = reply.Conversation
		v.remember(old)
		v.note(fmt.Sprintf("conversation %s was nearly full, so it was handed over with a summary to %s", old.ID, old.Next))
	}
	return reply, err
}

// summarise returns "" unless a conversation is due to be handed over, and can be.
func (v *delegation) summarise(ctx context.Context, c *Conversation) string {
	p := v.config.Policy
	if c.Context == 0 || 100*int64(c.Context) < int64(p.HandoverPercent)*int64(p.ContextTokens) {
		return ""
	}
	tier := summaryTier
	if _, exists := p.Models[tier]; !exists {
		tier = c.Model
	}
	reply, err := v.turn(ctx, call{purpose: "handover", tier: tier, spent: c.Tokens}, agy.Plan, c.ID, func() string { return summaryPrompt })
	if reply.Conversation == c.ID {
		c.Input, c.Tokens = max(c.Input, reply.InputSoFar), max(c.Tokens, reply.TokensSoFar)
	}
	if err != nil || reply.Outcome != agy.Success {
		v.note("the conversation is nearly full, but no summary could be had, so it carries on as it is")
		return ""
	}
	return v.copies.toUser(reply.Text)
}

// after returns the conversation as a reply leaves it.
func (c Conversation) after(reply Reply) Conversation {
	if reply.Conversation != c.ID {
		c = Conversation{ID: reply.Conversation, Targets: c.Targets}
	}
	switch read := reply.InputSoFar - c.Input; {
	case reply.Context > 0:
		c.Context = reply.Context
	case read > 0 && (c.Model != "" || reply.Turns <= 1):
		// Each step reads the whole context again, so the turn's average is the best guess left.
		c.Context = read / max(reply.Responses, 1)
	}
	c.Model, c.Input, c.Tokens = reply.Model, max(c.Input, reply.InputSoFar), max(c.Tokens, reply.TokensSoFar)
	return c
}

func (v *delegation) remember(c Conversation) {
	c.Project, c.Root, c.Dir = v.config.Project, v.Workspace.Root, v.Dir
	c.Seat, c.Updated = v.slot.Number, v.config.Now()
	dir, err := v.folder("conversations")
	if err == nil {
		prune(dir, keptConversations)
		err = disk.Store(v.path("conversations", c.ID+".json"), c)
	}
	if err != nil {
		v.note("the conversation could not be recorded, so \"latest\" will not find it: " + err.Error())
	}
}
