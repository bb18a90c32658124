package install

import (
	"slices"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
)

// noteOverlaps tells of each unconfirmed overlap, or confirms them all.
func (p *Plan) noteOverlaps(s settings.Settings, confirm bool) {
	for _, o := range s.Overlaps(slices.Concat(s.AllHooks(), s.SkillHooks()), p.stored) {
		if confirm {
			p.stored.Set(o.Key, "confirmed")
			p.stored.Vital = true
			p.notef("Spillway may shorten %s results although %s.", o.Tool, o)
		} else if !o.Hook.Narrow() && o.Hook.Skill == "" {
			p.notef("Spillway leaves %s alone, because %s.\nIf that hook masks secrets, an excerpt could undo its masking. "+
				"If it does not, confirm by running install again with --allow-overlap.", o.Tool, o)
		}
	}
}
