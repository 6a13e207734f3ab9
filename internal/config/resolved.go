package config

import (
	"slices"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
)

// Resolved returns the configuration with its defaults written out, and without
// what Volcano ignores. It parses to the same scheduler.
func (c *Config) Resolved() string {
	document := yaml2.MapSlice{{Key: "actions", Value: entryNames(c.Actions())}}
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
	if values := p.arguments.resolved(); len(values) > 0 {
		entry = append(entry, yaml2.MapItem{Key: "arguments", Value: values})
	}
	return entry
}

func (c *Config) resolvedConfigurations() []rawConfiguration {
	var list []rawConfiguration
	listed := func(name string) bool {
		return slices.ContainsFunc(list, func(r rawConfiguration) bool { return r.Name == name })
	}
	for _, a := range c.actions {
		if a.arguments != nil && !listed(a.name) && len(a.arguments.resolved()) > 0 {
			list = append(list, rawConfiguration{a.name, a.arguments.resolved()})
		}
	}
	for _, entry := range c.configurations {
		if a := c.action(entry.Name); (a == nil || a.arguments == nil) && !listed(entry.Name) {
			list = append(list, entry)
		}
	}
	return list
}

// resolved returns the values that are set, and the defaults that say anything.
func (a *arguments) resolved() map[string]any {
	values := map[string]any{}
	for _, key := range a.keys() {
		d, _ := a.declaration(key)
		if value := defaultOf(d); value != nil && value != "" && !d.Unmodelled {
			values[key] = value
		}
	}
	for key, value := range a.set {
		values[key] = value
	}
	return values
}

// keys returns the declared keys in their order, with the members of each
// family. As in binpack, the members of "X.*" are those that the argument X
// lists, and any that are set.
func (a *arguments) keys() []string {
	var keys []string
	for _, d := range a.declared {
		prefix, family := strings.CutSuffix(d.Name, "*")
		if !family {
			keys = append(keys, d.Name)
			continue
		}
		var members []string
		for _, name := range a.listed(strings.TrimSuffix(prefix, ".")) {
			members = append(members, prefix+name)
		}
		for _, key := range append(members, sortedKeys(a.set)...) {
			if owner, _ := a.declaration(key); owner.Name == d.Name && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// listed splits a string argument at its commas.
func (a *arguments) listed(key string) []string {
	text, _ := a.set[key].(string)
	var names []string
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
