package volcano

import (
	"slices"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
)

func (c *document) Resolved() string {
	var actions []string
	for _, a := range c.actions {
		actions = append(actions, a.name)
	}
	document := yaml2.MapSlice{{Key: "actions", Value: strings.Join(actions, ", ")}}
	tiers := make([]yaml2.MapSlice, len(c.tiers))
	for i, tier := range c.tiers {
		entries := make([]yaml2.MapSlice, len(tier))
		for j, p := range tier {
			entries[j] = p.resolved()
		}
		tiers[i] = yaml2.MapSlice{{Key: "plugins", Value: entries}}
	}
	document = append(document, yaml2.MapItem{Key: "tiers", Value: tiers})
	if configurations := c.resolvedConfigurations(); len(configurations) > 0 {
		document = append(document, yaml2.MapItem{Key: "configurations", Value: configurations})
	}
	if len(c.metrics) > 0 {
		document = append(document, yaml2.MapItem{Key: "metrics", Value: c.metrics})
	}
	text, _ := yaml2.Marshal(document) // Every value came from YAML.
	return string(text)
}

func (p *plugin) resolved() yaml2.MapSlice {
	entry := yaml2.MapSlice{{Key: "name", Value: p.name}}
	for _, name := range switchNames() {
		if _, set := p.switches[name]; set || slices.Contains(volcanoPlugins[p.name].hooks, name) {
			entry = append(entry, yaml2.MapItem{Key: name, Value: isOn(p.switches, name)})
		}
	}
	if values := p.arguments.Resolved(); len(values) > 0 {
		entry = append(entry, yaml2.MapItem{Key: "arguments", Value: values})
	}
	return entry
}

func (c *document) resolvedConfigurations() []rawConfiguration {
	var list []rawConfiguration
	listed := func(name string) bool {
		return slices.ContainsFunc(list, func(r rawConfiguration) bool { return r.Name == name })
	}
	for _, a := range c.actions {
		if a.arguments != nil && !listed(a.name) && len(a.arguments.Resolved()) > 0 {
			list = append(list, rawConfiguration{a.name, a.arguments.Resolved()})
		}
	}
	for _, entry := range c.configurations {
		if a := c.action(entry.Name); (a == nil || a.arguments == nil) && !listed(entry.Name) {
			list = append(list, entry)
		}
	}
	return list
}
