package install

import (
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/settings"
)

// localRules pre-approve the tools that only read.
func localRules(server string) []string {
	return []string{"mcp__" + server + "__agy_status", "mcp__" + server + "__local_file_scout"}
}

// cloudRules pre-approve the tools that only read, but send code to Google.
func cloudRules(server string) []string {
	return []string{"mcp__" + server + "__agy_delegate_research", "mcp__" + server + "__agy_spawn_swarm"}
}

func allowed(d *document, rule string) int {
	return slices.IndexFunc(d.Get("permissions", "allow").Array(), func(r gjson.Result) bool { return r.Str == rule })
}

// allow adds the rules that permissions.allow lacks.
func (p *Plan) allow(d *document, rules []string) error {
	for _, rule := range rules {
		if allowed(d, rule) >= 0 {
			continue
		}
		p.spare(d, "permissions", "allow")
		if err := d.Append(settings.Quote(rule), "permissions", "allow"); err != nil {
			return err
		}
	}
	return nil
}

// spareRules records which of the rules the user already has, so that disallow leaves them.
func (p *Plan) spareRules(d *document, rules []string) {
	for _, rule := range rules {
		if allowed(d, rule) >= 0 {
			p.memory.set(priorKey(d, rule), "allowed")
		}
	}
}

// disallow undoes allow.
func (p *Plan) disallow(d *document, rules []string) error {
	for _, rule := range rules {
		i := allowed(d, rule)
		if p.memory.take(priorKey(d, rule)) != "" || i < 0 {
			continue
		}
		if err := d.Delete("permissions", "allow", strconv.Itoa(i)); err != nil {
			return err
		}
		if err := p.prune(d, "permissions", "allow"); err != nil {
			return err
		}
	}
	return nil
}
