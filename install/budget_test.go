package install

import (
	"maps"
	"strings"
	"testing"

	"github.com/spillway-hook/spillway/internal/host/claude/settings"
	"github.com/spillway-hook/spillway/internal/testbed"
)

func TestABudgetIsKeptAndThenUndone(t *testing.T) {
	for scope, file := range map[settings.Scope]string{"": localFile, settings.Local: localFile, settings.Project: sharedFile, settings.User: userFile} {
		for _, content := range []string{"", "{}\n", `{"autoCompactWindow": 5e5, "model": "opus"}`} {
			u := newUser(t)
			if content != "" {
				u.Write(file, content)
			}
			before := u.files()
			u.run(Install, Options{Scope: scope})
			registered := u.files()
			for _, undo := range []struct {
				planner func(Env, Options) (*Plan, error)
				budget  string
				want    map[string]string
			}{{Install, BudgetOff, registered}, {Uninstall, "", before}} {
				u.run(Install, Options{Scope: scope, Budget: "300k"})
				u.run(Install, Options{Scope: scope, Budget: "200000"})
				u.run(Install, Options{Scope: scope})
				u.run(func(env Env, _ Options) (*Plan, error) { return Repair(env) }, Options{})
				if got := u.get(file, settings.WindowKey).Raw; got != "233000" || file != sharedFile && u.get(sharedFile, settings.WindowKey).Exists() {
					t.Errorf("scope %q, from %q: %q", scope, content, u.files())
				}
				u.run(undo.planner, Options{Scope: scope, Budget: undo.budget})
				if got := u.files(); !maps.Equal(got, undo.want) {
					t.Errorf("scope %q, budget %q:\n got %q\nwant %q", scope, undo.budget, got, undo.want)
				}
			}
		}
	}
}

func TestUninstallLeavesAWindowThatIsNotItsOwn(t *testing.T) {
	for name, prepare := range map[string]func(user){
		"never set": func(u user) { u.Write(localFile, `{"autoCompactWindow":233000}`) },
		"changed since": func(u user) {
			u.run(Install, Options{Budget: "150k"})
			u.Write(localFile, `{"autoCompactWindow":233000}`)
		},
		"another scope's": func(u user) { u.run(Install, Options{Scope: settings.Local, Budget: "200k"}) },
	} {
		u := newUser(t)
		prepare(u)
		u.run(Uninstall, Options{Scope: settings.Project})
		if u.get(localFile, settings.WindowKey).Int() != 233_000 {
			t.Errorf("%s: %q", name, u.files())
		}
	}
}

func TestABudgetWithNoScopeGoesWithTheUsersRegistration(t *testing.T) {
	u := newUser(t)
	u.run(Install, Options{Scope: settings.User})
	u.run(Install, Options{Budget: "200k"})
	u.run(Uninstall, Options{Scope: settings.User})
	if u.get(localFile, settings.WindowKey).Exists() {
		t.Errorf("left: %q", u.files())
	}
}

func TestBudgetsThatAreRefused(t *testing.T) {
	u := newUser(t)
	u.Write(localFile, "{}")
	u.Setenv("PATH", testbed.New(t).Getenv("PATH"))
	u.Run("", testbed.Need(t, "git"), "init")
	u.Run("", testbed.Need(t, "git"), "add", "-f", localFile)
	for want, o := range map[string]Options{
		"too small to pay": {Budget: "99999"}, "largest window": {Budget: "1m"}, "not a number": {Budget: "lots"},
		"shared with others": {Budget: "100k"}, "only takes the budget away": {Budget: BudgetOff, Skill: true},
	} {
		if _, err := Install(u.env(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", o, err)
		}
	}
}
