package install

import "github.com/spillway-hook/spillway/internal/host/claude/settings"

func (p *Plan) setBudget(named settings.Scope, budget string) error { return nil }

func (p *Plan) restoreBudget(scope settings.Scope) error { return nil }
