package config

import (
	"slices"
	"strings"
)

// advise finds the mistakes that lie between entries, each of which is valid alone.
func (c *Config) advise() {
	c.checkHierarchies()
	c.checkValues()
	c.checkTerms()
	if len(c.actions) == 0 || slices.ContainsFunc(c.actions, func(a *action) bool { return !isVolcanoAction(a.name) }) {
		return // Any hook may be asked by an action that is not Volcano's.
	}
	if c.action("allocate") == nil {
		c.report(Warning, c.actions[0].line, "without the action allocate, no pod that asks for resources is ever placed")
	}
	c.checkIdlePlugins()
	c.checkEvictions("preempt", "enablePreemptable")
	c.checkEvictions("reclaim", "enableReclaimable")
}

func isVolcanoAction(name string) bool {
	_, ok := volcanoActions[name]
	return ok
}

func (c *Config) checkHierarchies() {
	proportion := c.plugin("proportion")
	for _, tier := range c.tiers {
		beside := slices.ContainsFunc(tier, func(p *plugin) bool { return p.name == "proportion" })
		for _, p := range tier {
			line, hooks := p.at.get(hierarchySwitch).line, volcanoPlugins[p.name].hooks
			switch {
			case !p.switches[hierarchySwitch]:
			case p.name == "drf" && beside:
				c.report(Error, line, "Volcano refuses drf with enableHierarchy in a tier with proportion; remove one of them")
			case p.name == "drf" && proportion != nil:
				c.report(Warning, line, "drf with enableHierarchy conflicts with proportion; Volcano loads them only because their tiers differ")
			case hooks != nil && !slices.Contains(hooks, hierarchySwitch):
				c.report(Warning, line, "enableHierarchy does nothing for %s; only capacity and drf read it", p.name)
			}
		}
	}
	if capacity := c.plugin("capacity"); capacity != nil && proportion != nil {
		c.report(Warning, max(capacity.at.line, proportion.at.line),
			"capacity and proportion each decide what a queue deserves, and a pod must then satisfy both; keep one")
	}
}

// liveHooks returns the switches of the hooks that one of Volcano's plugins has
// and that its entry leaves on.
func (p *plugin) liveHooks() []hookSwitch {
	var live []hookSwitch
	for _, s := range switches {
		flat := p.name == "drf" && !p.switches[hierarchySwitch] && (s.name == "enableQueueOrder" || s.name == "enableReclaimable")
		if s.clear != nil && !flat && isOn(p.switches, s.name) && slices.Contains(volcanoPlugins[p.name].hooks, s.name) {
			live = append(live, s)
		}
	}
	return live
}

// checkIdlePlugins finds the plugins that no action will ever ask.
func (c *Config) checkIdlePlugins() {
	for _, p := range c.plugins() {
		if volcanoPlugins[p.name].hooks == nil {
			continue
		}
		var needs []string
		asked := false
		for _, s := range p.liveHooks() {
			needs = append(needs, s.askedBy...)
			asked = asked || s.askedBy == nil || slices.ContainsFunc(s.askedBy, func(name string) bool {
				return c.action(name) != nil || c.action("gang"+name) != nil
			})
		}
		slices.Sort(needs)
		missing := strings.Join(slices.Compact(needs), " or ")
		switch {
		case asked:
		case needs == nil && len(p.arguments.set) > 0:
			c.report(Warning, p.at.line, "the arguments of %s have no effect, since its switches turn it off", p.name)
		case needs == nil:
			c.report(Note, p.at.line, "%s has no effect, since its switches turn it off", p.name)
		case p.name == "conformance":
			c.report(Note, p.at.line, "conformance has no effect without the action %s, as in Volcano's stock configuration", missing)
		default:
			c.report(Warning, p.at.line, "%s has no effect without the action %s", p.name, missing)
		}
	}
}

// checkEvictions finds an evicting action that lacks a plugin that it depends on.
func (c *Config) checkEvictions(name, victimSwitch string) {
	a := c.action(name)
	if a == nil {
		return
	}
	// A plugin whose hooks are not known may have any.
	provided := func(hook string) bool {
		return slices.ContainsFunc(c.plugins(), func(p *plugin) bool {
			return volcanoPlugins[p.name].hooks == nil ||
				slices.ContainsFunc(p.liveHooks(), func(s hookSwitch) bool { return s.name == hook })
		})
	}
	if !provided("enableJobStarving") {
		c.report(Warning, a.line, "%s never evicts, since it acts only for starving jobs; add gang or priority, with enableJobStarving on", name)
	}
	if !provided(victimSwitch) {
		var offering []string
		for _, plugin := range sortedKeys(volcanoPlugins) {
			if slices.Contains(volcanoPlugins[plugin].hooks, victimSwitch) && (plugin != "drf" || name == "preempt") {
				offering = append(offering, plugin)
			}
		}
		c.report(Warning, a.line, "%s never evicts, since no plugin offers victims; add one of %s, with %s on", name, strings.Join(offering, ", "), victimSwitch)
	}
}
