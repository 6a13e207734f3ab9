package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/text"
)

func (c *Config) loadActions(raw rawDocument, root place) {
	at := root.get("actions")
	if raw.Actions == "" {
		if at.node == nil || at.is(yaml.ScalarNode) {
			c.report(Error, at.line, "no actions: Volcano needs a line such as actions: \"enqueue, allocate, backfill\"")
		}
		return
	}
	for name := range strings.SplitSeq(raw.Actions, ",") {
		name = strings.TrimSpace(name)
		if name == "" {
			c.report(Error, at.line, "an action's name is empty: remove the extra comma")
			continue
		}
		c.actions = append(c.actions, c.loadAction(name, at.line, root.get("configurations")))
	}
	c.checkConfigurations(root.get("configurations"))
}

func (c *Config) loadAction(name string, line int, configurations place) *action {
	if earlier := c.action(name); earlier != nil {
		return earlier
	}
	a := &action{name: name, line: line}
	declared, registered := c.registry.Action(name)
	_, inVolcano := volcanoActions[name]
	switch {
	case !registered && inVolcano:
		c.unmodelled(line, "Volcano's action %s is not modelled, and is left out", name)
		return a
	case !registered:
		c.report(Error, line, "unknown action %q%s", name, text.DidYouMean(name, c.actionNames()))
		return a
	case !inVolcano:
		c.report(Note, line, "action %s is not Volcano's, which would refuse this configuration", name)
	}
	a.arguments = &arguments{owner: name, declared: declared.Arguments, at: place{line: line}}
	if i := c.configurationOf(name); i >= 0 {
		a.arguments.at = configurations.item(i).get("arguments")
		c.loadArguments(a.arguments, c.configurations[i].Arguments, volcanoActions[name])
	}
	a.evicts, a.preempts, a.steady = declared.Evicts, declared.Preempts, declared.Steady
	a.open = construct(c, declared.New, a.arguments, line)
	return a
}

// configurationOf returns the index of an action's arguments, or -1. As in
// Volcano, the first entry counts.
func (c *Config) configurationOf(name string) int {
	return slices.IndexFunc(c.configurations, func(r rawConfiguration) bool { return r.Name == name })
}

func (c *Config) checkConfigurations(list place) {
	for i, entry := range c.configurations {
		at := list.item(i)
		c.checkKeys(at, "in configurations", []string{"name", "arguments"})
		_, isPlugin := c.registry.Plugin(entry.Name)
		switch first := c.configurationOf(entry.Name); {
		case first < i:
			c.report(Warning, at.line, "Volcano ignores these arguments of %s, and takes those at line %d", entry.Name, c.origin.line(list.item(first).line))
		case c.action(entry.Name) != nil:
		case slices.Contains(c.actionNames(), entry.Name):
			c.report(Warning, at.line, "these arguments have no effect, since %s is not among the actions", entry.Name)
		case isPlugin:
			c.report(Warning, at.line, "configurations is for actions, so Volcano ignores this; the arguments of plugin %s go with its entry under tiers", entry.Name)
		case entry.Name == "" || isTypo(entry.Name, c.actionNames()):
			c.report(Warning, at.line, "configurations names the unknown action %q, which Volcano ignores%s", entry.Name, text.DidYouMean(entry.Name, c.actionNames()))
		default:
			c.unmodelled(at.line, "configuration %q is for no action of Volcano %s; if a vendor's build reads it, that is not modelled", entry.Name, volcanoVersion)
		}
	}
}

// actionNames returns the actions of Volcano and of the registry.
func (c *Config) actionNames() []string {
	names := sortedKeys(volcanoActions)
	for _, a := range c.registry.Actions {
		names = append(names, a.Name)
	}
	return names
}
