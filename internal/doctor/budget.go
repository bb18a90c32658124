package doctor

import (
	"context"
	"fmt"

	"github.com/spillway-hook/spillway/install"
	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/txt"
)

func checkBudget(_ context.Context, e subject) []Finding {
	general := e.settings.Threshold("")
	tokens, file := install.Budget(e.Env)
	if tokens == 0 && general.File != "" { // a teammate's, or set by hand
		tokens, file = general.Tokens, general.File
	}
	switch {
	case tokens == 0 && general.Cause != "":
		return []Finding{info("none from Spillway; %s", effect(general))}
	case tokens == 0:
		return []Finding{info("none is set; spillway-hook replay says whether one would pay")}
	}
	budget := txt.Count(tokens) + " tokens in " + file
	overridden := func(models string, by settings.Threshold) Finding {
		fix := "remove that to let the budget hold"
		if by.OfModel {
			fix = "use a model with the larger window, or a budget of " + txt.Count(by.Tokens) + " or less"
		}
		return warning(fmt.Sprintf("%s is overridden%s: %s", budget, models, effect(by)), fix)
	}
	var findings []Finding
	for _, model := range e.settings.Models() {
		if own := e.settings.Threshold(model); own != general && own.Tokens != tokens {
			findings = append(findings, overridden(" for "+model, own))
		}
	}
	switch {
	case general.Tokens != tokens:
		return append(findings, overridden("", general))
	case len(findings) > 0:
		return append(findings, info("it holds for other models"))
	}
	return []Finding{good("%s is in force", budget)}
}

func effect(t settings.Threshold) string {
	switch {
	case t.Off:
		return t.Cause + " turns automatic compaction off"
	case t.Tokens == 0:
		return t.Cause + " leaves the size to Claude Code"
	}
	return fmt.Sprintf("%s has Claude Code compact at about %s", t.Cause, txt.Count(t.Tokens))
}
