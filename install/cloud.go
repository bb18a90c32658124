package install

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spillway-hook/spillway/internal/cloud/agy"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/txt"
	"github.com/spillway-hook/spillway/policy"
)

// A Reach says for which projects to turn the cloud on.
type Reach string

// The zero Reach leaves the policy as it is.
const (
	ThisProject Reach = "project"
	AllProjects Reach = "all"
)

const maxTextBytes = 1 << 20

// userCloud is the cloud policy of the user's file alone. A variable in one shell is no ground for
// a lasting approval.
func (e Env) userCloud() policy.Cloud {
	return policy.Load(policy.Source{Getenv: func(name string) string {
		if name == "HOME" || name == "USERPROFILE" || name == "XDG_CONFIG_HOME" {
			return e.Getenv(name)
		}
		return ""
	}}).Cloud
}

// turnCloudOn plans the change to the user's policy, and returns the cloud policy that results.
// It only ever widens: turning one project on does not turn the others off.
func (p *Plan) turnCloudOn(reach Reach) (policy.Cloud, error) {
	cloud := p.env.userCloud()
	if reach == "" {
		return cloud, nil
	}
	var edits [][2]string
	switch {
	case reach == AllProjects && len(cloud.SpilloverProjects) > 0:
		cloud.SpilloverProjects = nil
		edits = append(edits, [2]string{"cloud.spillover_projects", "[]"})
	case reach == ThisProject && !cloud.MaySpill(p.env.Project):
		if !cloud.Spillover && len(cloud.SpilloverProjects) > 0 {
			p.notef("cloud.spillover_projects was %s. That list is replaced, so that the cloud stays off there.", tomlList(cloud.SpilloverProjects))
			cloud.SpilloverProjects = nil
		}
		cloud.SpilloverProjects = append(cloud.SpilloverProjects, p.env.Project)
		edits = append(edits, [2]string{"cloud.spillover_projects", tomlList(cloud.SpilloverProjects)})
	}
	if !cloud.Spillover {
		edits = append(edits, [2]string{"cloud.spillover", "true"})
	}
	if err := p.editPolicy(edits); err != nil {
		return cloud, err
	}
	if !cloud.Enabled {
		return cloud, errors.New("the cloud is off in your policy, by cloud.enabled or because of a mistake; see spillway-hook config show")
	}
	cloud.Spillover = true
	return cloud, nil
}

func (p *Plan) editPolicy(edits [][2]string) error {
	if len(edits) == 0 {
		return nil
	}
	path := policy.UserFile(p.env.Getenv)
	if path == "" {
		return errors.New("there is no home folder for your policy; set HOME or XDG_CONFIG_HOME")
	}
	old, err := disk.Read(path, maxTextBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited := old
	for _, edit := range edits {
		if edited, err = policy.Edit(edited, edit[0], edit[1]); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	before := txt.Decode(old)
	after := txt.Decode(edited)
	p.texts = append(p.texts, change{path, string(before), string(after), func() error { return disk.Replace(path, edited, 0o600) }})
	return nil
}

func tomlList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = jsonfile.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// setAgyRules adds the read-only git commands to agy's own settings, or takes away those it added.
func (p *Plan) setAgyRules() error {
	home := settings.Home(p.env.Getenv)
	if home == "" {
		return errors.New("there is no home folder with agy's settings; set HOME")
	}
	d, err := p.open(filepath.Join(home, ".gemini", "antigravity-cli", "settings.json"), 0o600)
	if err != nil {
		return err
	}
	var rules []string
	for _, line := range agy.GitLines() {
		rule := "command(" + line + ")"
		switch added := "added to agy " + rule; {
		case p.undoing && p.stored.Take(added) != "":
			rules = append(rules, rule)
		case !p.undoing && allowed(d, rule) < 0:
			p.stored.Set(added, "yes")
			rules = append(rules, rule)
		}
	}
	if p.undoing {
		return p.disallow(d, rules)
	}
	return p.allow(d, rules)
}
