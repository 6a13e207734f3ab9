package volcano

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
)

func (c *document) loadTiers(tiers []rawTier, list place) {
	for i, tier := range tiers {
		at := list.Item(i)
		c.checkKeys(at, "in a tier", []string{"plugins"})
		c.tiers = append(c.tiers, nil)
		for j, raw := range tier.Plugins {
			c.tiers[i] = append(c.tiers[i], c.readPlugin(raw, at.Get("plugins").Item(j)))
		}
	}
	for _, p := range slices.Backward(c.plugins()) {
		c.makePlugin(p)
	}
}

func (c *document) readPlugin(raw rawPlugin, at place) *plugin {
	p := &plugin{name: raw.Name, label: raw.Name, at: at, switches: map[string]bool{}}
	p.arguments = &arguments{Owner: p.name, At: at.Get("arguments"), Switches: map[string]bool{}}
	c.checkKeys(at, "of plugin "+p.name, append(switchNames(), "name", "arguments"))
	for _, name := range switchNames() {
		switch value := raw.Switches[name].(type) {
		case nil:
		case bool:
			p.switches[name] = value
		default:
			c.Report(config.Error, at.Get(name).Line, "%s must be true or false, without quotes, but is %s", name, config.FormatValue(value))
		}
		p.arguments.Switches[name] = isOn(p.switches, name)
	}
	declared, registered := c.Registry.Plugin(p.name)
	if !registered {
		p.arguments.Set = raw.Arguments
		c.reportMissing(p)
		return p
	}
	if _, inVolcano := volcanoPlugins[p.name]; !inVolcano {
		c.Report(config.Note, at.Line, "plugin %s is not Volcano's, which would skip it", p.name)
	}
	p.repeatable, p.arguments.Declared = declared.Repeatable, declared.Arguments
	c.loadArguments(p.arguments, raw.Arguments, volcanoPlugins[p.name])
	if name, ok := p.arguments.Declaration("name"); ok && name.Kind == policies.String && p.repeatable {
		c.label(p)
	}
	return p
}

// label gives an entry of a repeatable plugin the name that it asks for or, from
// the second that asks for none, a number.
func (c *document) label(p *plugin) {
	taken := func() bool {
		return slices.ContainsFunc(c.plugins(), func(other *plugin) bool { return other.label == p.label })
	}
	p.label = cmp.Or(p.arguments.String("name"), p.name)
	if p.arguments.IsSet("name") && taken() {
		c.Report(config.Warning, p.arguments.At.Get("name").Line, "an earlier plugin is also named %s, so results cannot tell them apart", p.label)
	}
	for n := 2; !p.arguments.IsSet("name") && taken(); n++ {
		if p.label = p.name + "-" + strconv.Itoa(n); !taken() {
			p.arguments.Set["name"] = p.label
		}
	}
}

// reportMissing tells what Scoria lacks from a typing mistake and from a
// vendor's plugin.
func (c *document) reportMissing(p *plugin) {
	names := c.pluginNames()
	switch {
	case slices.Contains(names, p.name):
		c.Unmodelled(p.at.Line, c.relianceOn(p.name), "Volcano's plugin %s is not modelled, and is left out", p.name)
	case p.name == "":
		c.Report(config.Warning, p.at.Line, "this plugin has no name, so Volcano skips it")
	case slices.Contains(c.actionNames(), p.name):
		c.Report(config.Warning, p.at.Line, "%s is an action, so Volcano skips it here; list it in actions", p.name)
	case c.ownerOf(p.name+".weight") != "":
		c.Report(config.Warning, p.at.Line, "%s is not a plugin, so Volcano skips it; set %[1]s.weight under \"arguments:\" of %s", p.name, c.ownerOf(p.name+".weight"))
	case text.IsTypo(p.name, names):
		c.Report(config.Warning, p.at.Line, "unknown plugin %q, which Volcano skips%s", p.name, text.DidYouMean(p.name, names))
	default:
		hint := ""
		if near := text.Nearest(p.name, names); near != "" && text.Distance(p.name, near) <= len(p.name)/3 {
			hint = " (the nearest name is " + near + ")"
		}
		c.Unmodelled(p.at.Line, config.Unknown, "plugin %q is not in Volcano %s%s; if it is a vendor's, it is not modelled, and is left out", p.name, volcanoVersion, hint)
	}
}

// makePlugin must be given the entries last first. Volcano keeps hooks by the
// plugin's name, so one that is listed twice has the last entry's arguments,
// and is asked in both places. Only enableHierarchy is read from the first.
func (c *document) makePlugin(p *plugin) {
	declared, registered := c.Registry.Plugin(p.name)
	if !registered {
		return
	}
	if last := c.lastListed(p); last != p {
		c.Report(config.Warning, last.at.Line, "plugin %s is also listed at line %d; Volcano asks it in both places, so any score counts twice, with the arguments given last", p.name, c.FileLine(p.at.Line))
		p.arguments, p.Plugin = last.arguments, last.Plugin
		return
	}
	first := p
	if !p.repeatable {
		first = c.plugin(p.name)
	}
	p.arguments.Switches[hierarchySwitch] = first.switches[hierarchySwitch]
	p.Plugin = c.NewPlugin(declared, p.label, p.arguments, p.at.Line)
}

// lastListed returns the entry whose arguments count for p.
func (c *document) lastListed(p *plugin) *plugin {
	for _, other := range slices.Backward(c.plugins()) {
		if other.name == p.name && !p.repeatable {
			return other
		}
	}
	return p
}

// pluginNames returns the plugins of Volcano and of the registry.
func (c *document) pluginNames() []string {
	names := sortedKeys(volcanoPlugins)
	for _, p := range c.Registry.Plugins {
		names = append(names, p.Name)
	}
	return names
}
