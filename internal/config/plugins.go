package config

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

func (c *Config) loadTiers(tiers []rawTier, list place) {
	for i, tier := range tiers {
		at := list.item(i)
		c.checkKeys(at, "in a tier", []string{"plugins"})
		c.tiers = append(c.tiers, nil)
		for j, raw := range tier.Plugins {
			c.tiers[i] = append(c.tiers[i], c.readPlugin(raw, at.get("plugins").item(j)))
		}
	}
	for _, p := range slices.Backward(c.plugins()) {
		c.makePlugin(p)
	}
}

func (c *Config) readPlugin(raw rawPlugin, at place) *plugin {
	p := &plugin{name: raw.Name, label: raw.Name, at: at, switches: map[string]bool{}}
	p.arguments = &arguments{owner: p.name, at: at.get("arguments"), switches: p.switches}
	c.checkKeys(at, "of plugin "+p.name, append(switchNames(), "name", "arguments"))
	for _, name := range switchNames() {
		switch value := raw.Switches[name].(type) {
		case nil:
		case bool:
			p.switches[name] = value
		default:
			c.report(Error, at.get(name).line, "%s must be true or false, without quotes, but is %s", name, formatValue(value))
		}
	}
	declared, registered := c.registry.Plugin(p.name)
	if !registered {
		p.arguments.set = raw.Arguments
		c.reportMissing(p)
		return p
	}
	if _, inVolcano := volcanoPlugins[p.name]; !inVolcano {
		c.report(Note, at.line, "plugin %s is not Volcano's, which would skip it", p.name)
	}
	p.repeatable, p.arguments.declared = declared.Repeatable, declared.Arguments
	c.loadArguments(p.arguments, raw.Arguments, volcanoPlugins[p.name])
	if name, ok := p.arguments.declaration("name"); ok && name.Kind == policies.String && p.repeatable {
		c.label(p)
	}
	return p
}

// label gives an entry of a repeatable plugin the name that it asks for or, from
// the second that asks for none, a number.
func (c *Config) label(p *plugin) {
	taken := func() bool {
		return slices.ContainsFunc(c.plugins(), func(other *plugin) bool { return other.label == p.label })
	}
	p.label = cmp.Or(p.arguments.String("name"), p.name)
	if p.arguments.isSet("name") && taken() {
		c.report(Warning, p.arguments.at.get("name").line, "an earlier plugin is also named %s, so results cannot tell them apart", p.label)
	}
	for n := 2; !p.arguments.isSet("name") && taken(); n++ {
		if p.label = p.name + "-" + strconv.Itoa(n); !taken() {
			p.arguments.set["name"] = p.label
		}
	}
}

// reportMissing tells what Scoria lacks from a typing mistake and from a
// vendor's plugin.
func (c *Config) reportMissing(p *plugin) {
	names := c.pluginNames()
	switch {
	case slices.Contains(names, p.name):
		c.unmodelled(p.at.line, "Volcano's plugin %s is not modelled, and is left out", p.name)
	case p.name == "":
		c.report(Warning, p.at.line, "this plugin has no name, so Volcano skips it")
	case slices.Contains(c.actionNames(), p.name):
		c.report(Warning, p.at.line, "%s is an action, so Volcano skips it here; list it in actions", p.name)
	case c.ownerOf(p.name+".weight") != "":
		c.report(Warning, p.at.line, "%s is not a plugin, so Volcano skips it; set %[1]s.weight under \"arguments:\" of %s", p.name, c.ownerOf(p.name+".weight"))
	case isTypo(p.name, names):
		c.report(Warning, p.at.line, "unknown plugin %q, which Volcano skips%s", p.name, text.DidYouMean(p.name, names))
	default:
		hint := ""
		if near := text.Nearest(p.name, names); near != "" && text.Distance(p.name, near) <= len(p.name)/3 {
			hint = " (the nearest name is " + near + ")"
		}
		c.unmodelled(p.at.line, "plugin %q is not in Volcano %s%s; if it is a vendor's, it is not modelled, and is left out", p.name, volcanoVersion, hint)
	}
}

// makePlugin must be given the entries last first. Volcano keeps hooks by the
// plugin's name, so one that is listed twice has the last entry's arguments,
// and is asked in both places. Only enableHierarchy is read from the first.
func (c *Config) makePlugin(p *plugin) {
	declared, registered := c.registry.Plugin(p.name)
	if !registered {
		return
	}
	if last := c.lastListed(p); last != p {
		c.report(Warning, last.at.line, "plugin %s is also listed at line %d; Volcano asks it in both places, so any score counts twice, with the arguments given last", p.name, c.origin.line(p.at.line))
		p.arguments, p.open = last.arguments, last.open
		return
	}
	first := p
	if !p.repeatable {
		first = c.plugin(p.name)
	}
	p.arguments.hierarchy = first.switches[hierarchySwitch]
	p.open = construct(c, declared.New, p.arguments, p.at.line)
}

// lastListed returns the entry whose arguments count for p.
func (c *Config) lastListed(p *plugin) *plugin {
	for _, other := range slices.Backward(c.plugins()) {
		if other.name == p.name && !p.repeatable {
			return other
		}
	}
	return p
}

// pluginNames returns the plugins of Volcano and of the registry.
func (c *Config) pluginNames() []string {
	names := sortedKeys(volcanoPlugins)
	for _, p := range c.registry.Plugins {
		names = append(names, p.Name)
	}
	return names
}
