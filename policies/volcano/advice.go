package volcano

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies/config"
)

// advise finds the mistakes that lie between entries, each of which is valid alone.
func (c *document) advise() {
	c.checkHierarchies()
	c.checkValues()
	c.checkTerms()
	volcanos := !slices.ContainsFunc(c.actions, func(a *action) bool { return !isVolcanoAction(a.name) })
	if len(c.actions) > 0 && volcanos && c.action("allocate") == nil {
		c.Report(config.Warning, c.actions[0].line, "without the action allocate, no pod that asks for resources is ever placed")
	}
	c.checkIdlePlugins()
	c.checkEvictions("preempt", "enablePreemptable")
	c.checkEvictions("reclaim", "enableReclaimable")
}

func isVolcanoAction(name string) bool {
	_, ok := volcanoActions[name]
	return ok
}

func (c *document) checkHierarchies() {
	proportion := c.plugin("proportion")
	for _, tier := range c.tiers {
		beside := slices.ContainsFunc(tier, func(p *plugin) bool { return p.name == "proportion" })
		for _, p := range tier {
			line, hooks := p.at.Get(hierarchySwitch).Line, volcanoPlugins[p.name].hooks
			switch {
			case !p.switches[hierarchySwitch]:
			case p.name == "drf" && beside:
				c.Report(config.Error, line, "Volcano refuses drf with enableHierarchy in a tier with proportion; remove one of them")
			case p.name == "drf" && proportion != nil:
				c.Report(config.Warning, line, "drf with enableHierarchy conflicts with proportion; Volcano loads them only because their tiers differ")
			case hooks != nil && !slices.Contains(hooks, hierarchySwitch):
				c.Report(config.Warning, line, "enableHierarchy does nothing for %s; only capacity, drf and nodegroup read it", p.name)
			}
		}
	}
	if capacity := c.plugin("capacity"); capacity != nil && proportion != nil {
		c.Report(config.Warning, max(capacity.at.Line, proportion.at.Line),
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
func (c *document) checkIdlePlugins() {
	for _, p := range c.plugins() {
		if volcanoPlugins[p.name].hooks == nil {
			continue
		}
		var needs []string
		asked := false
		for _, s := range p.liveHooks() {
			needs = append(needs, s.askedBy...)
			asked = asked || c.asks(s)
		}
		slices.Sort(needs)
		missing := strings.Join(slices.Compact(needs), " or ")
		switch {
		case asked:
		case needs == nil && len(p.arguments.Set) > 0:
			c.Report(config.Warning, p.at.Line, "the arguments of %s have no effect, since its switches turn it off", p.name)
		case needs == nil:
			c.Report(config.Note, p.at.Line, "%s has no effect, since its switches turn it off", p.name)
		case p.name == "conformance":
			c.Report(config.Note, p.at.Line, "conformance has no effect without the action %s, as in Volcano's stock configuration", missing)
		default:
			c.Report(config.Warning, p.at.Line, "%s has no effect without the action %s", p.name, missing)
		}
	}
}

// checkEvictions finds an evicting action that lacks a plugin that it depends on.
func (c *document) checkEvictions(name, victimSwitch string) {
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
		c.Report(config.Warning, a.line, "%s never evicts, since it acts only for starving jobs; add gang or priority, with enableJobStarving on", name)
	}
	if !provided(victimSwitch) {
		var offering []string
		for _, plugin := range sortedKeys(volcanoPlugins) {
			if slices.Contains(volcanoPlugins[plugin].hooks, victimSwitch) && (plugin != "drf" || name == "preempt") {
				offering = append(offering, plugin)
			}
		}
		c.Report(config.Warning, a.line, "%s never evicts, since no plugin offers victims; add one of %s, with %s on", name, strings.Join(offering, ", "), victimSwitch)
	}
}
