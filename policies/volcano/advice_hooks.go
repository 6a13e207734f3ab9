package volcano

import (
	"reflect"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

// asks reports whether some action may ask a hook. One that is neither Volcano's
// nor built in may ask any.
func (c *document) asks(s hookSwitch) bool {
	return s.askedBy == nil || len(c.actions) == 0 || slices.ContainsFunc(c.actions, func(a *action) bool {
		return !a.Trusted && !isVolcanoAction(a.name) || slices.Contains(s.askedBy, strings.TrimPrefix(a.name, "gang"))
	})
}

// checkHooks finds the hooks that no action asks, of plugins that are not built in.
// Volcano's each have many, so checkIdlePlugins reports only one of which none is asked.
func (c *document) checkHooks() {
	for _, p := range c.plugins() {
		if p.Open == nil || p.Trusted || volcanoPlugins[p.name].hooks != nil {
			continue
		}
		hooks := p.switched(config.HooksOf(p.Plugin))
		for _, s := range switches {
			if c.asks(s) {
				continue
			}
			for _, name := range s.hooksIn(hooks) {
				c.Report(config.Warning, p.at.Line, "no action asks the %s hook of %s; add the action %s, or set %s: false",
					name, p.label, strings.Join(s.askedBy, " or "), s.name)
			}
		}
	}
}

// hooksIn names those of a plugin's hooks that the switch turns off.
func (s hookSwitch) hooksIn(hooks sim.Hooks) (names []string) {
	cleared := hooks
	s.clear(&cleared)
	before, after := reflect.ValueOf(hooks), reflect.ValueOf(cleared)
	for i := range before.NumField() {
		// Any action that admits tells Admitted, so that is never idle.
		if name := before.Type().Field(i).Name; before.Field(i).IsZero() != after.Field(i).IsZero() && name != "Admitted" {
			names = append(names, name)
		}
	}
	return names
}
