package volcano

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
)

func (c *document) loadActions(raw rawDocument, root place) {
	at := root.Get("actions")
	if raw.Actions == "" {
		if at.Node == nil || at.Is(yaml.ScalarNode) {
			c.Report(config.Error, at.Line, "no actions: Volcano needs a line such as actions: \"enqueue, allocate, backfill\"")
		}
		return
	}
	for name := range strings.SplitSeq(raw.Actions, ",") {
		name = strings.TrimSpace(name)
		if name == "" {
			c.Report(config.Error, at.Line, "an action's name is empty: remove the extra comma")
			continue
		}
		c.actions = append(c.actions, c.loadAction(name, at.Line, root.Get("configurations")))
	}
	c.checkConfigurations(root.Get("configurations"))
}

func (c *document) loadAction(name string, line int, configurations place) *action {
	if earlier := c.action(name); earlier != nil {
		return earlier
	}
	a := &action{name: name, line: line}
	declared, registered := c.Registry.Action(name)
	_, inVolcano := volcanoActions[name]
	switch {
	case !registered && inVolcano:
		c.Unmodelled(line, c.relianceOn(name), "Volcano's action %s is not modelled, and is left out", name)
		return a
	case !registered:
		c.Report(config.Error, line, "unknown action %q%s", name, text.DidYouMean(name, c.actionNames()))
		return a
	case !inVolcano:
		c.Report(config.Note, line, "action %s is not Volcano's, which would refuse this configuration", name)
	}
	a.arguments = &arguments{Owner: name, Declared: declared.Arguments, At: place{Line: line}}
	if i := c.configurationOf(name); i >= 0 {
		a.arguments.At = configurations.Item(i).Get("arguments")
		c.loadArguments(a.arguments, c.configurations[i].Arguments, volcanoActions[name])
	}
	a.Action = c.NewAction(declared, a.arguments, line)
	return a
}

// configurationOf returns the index of an action's arguments, or -1. As in
// Volcano, the first entry counts.
func (c *document) configurationOf(name string) int {
	return slices.IndexFunc(c.configurations, func(r rawConfiguration) bool { return r.Name == name })
}

func (c *document) checkConfigurations(list place) {
	for i, entry := range c.configurations {
		at := list.Item(i)
		c.checkKeys(at, "in configurations", []string{"name", "arguments"})
		_, isPlugin := c.Registry.Plugin(entry.Name)
		switch first := c.configurationOf(entry.Name); {
		case first < i:
			c.Report(config.Warning, at.Line, "Volcano ignores these arguments of %s, and takes those at line %d", entry.Name, c.FileLine(list.Item(first).Line))
		case c.action(entry.Name) != nil:
		case slices.Contains(c.actionNames(), entry.Name):
			c.Report(config.Warning, at.Line, "these arguments have no effect, since %s is not among the actions", entry.Name)
		case isPlugin:
			c.Report(config.Warning, at.Line, "configurations is for actions, so Volcano ignores this; the arguments of plugin %s go with its entry under tiers", entry.Name)
		case entry.Name == "" || text.IsTypo(entry.Name, c.actionNames()):
			c.Report(config.Warning, at.Line, "configurations names the unknown action %q, which Volcano ignores%s", entry.Name, text.DidYouMean(entry.Name, c.actionNames()))
		default:
			c.Unmodelled(at.Line, config.Unknown, "configuration %q is for no action of Volcano %s; if a vendor's build reads it, that is not modelled", entry.Name, volcanoVersion)
		}
	}
}

// actionNames returns the actions of Volcano and of the registry.
func (c *document) actionNames() []string {
	names := sortedKeys(volcanoActions)
	for _, a := range c.Registry.Actions {
		names = append(names, a.Name)
	}
	return names
}
