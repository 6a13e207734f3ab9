package volcano

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
)

// An owner is an action or a plugin with the arguments that count for it.
type owner struct {
	name string
	*arguments
	// plugin is nil for an action.
	plugin *plugin
}

// owners returns the actions and then the plugins that are modelled, each once.
func (c *document) owners() []owner {
	var owners []owner
	for i, a := range c.actions {
		if a.arguments != nil && slices.Index(c.actions, a) == i {
			owners = append(owners, owner{a.name, a.arguments, nil})
		}
	}
	for _, p := range c.plugins() {
		if _, registered := c.Registry.Plugin(p.name); registered && c.lastListed(p) == p {
			owners = append(owners, owner{p.label, p.arguments, p})
		}
	}
	return owners
}

func (c *document) Settings() []config.Setting {
	var settings []config.Setting
	for _, o := range c.owners() {
		settings = append(settings, o.settings()...)
	}
	return settings
}

func (o owner) settings() []config.Setting {
	var settings []config.Setting
	for _, key := range o.Keys() {
		inside := o.innerSettings(key)
		for _, s := range inside {
			settings = append(settings, s.Setting)
		}
		if d, _ := o.Declaration(key); !d.Unmodelled && inside == nil {
			settings = append(settings, o.setting(key))
		}
	}
	return settings
}

func (o owner) setting(key string) config.Setting {
	if s, ok := o.inner(key); ok {
		return s.Setting
	}
	return o.Setting(o.name, key)
}

func (c *document) Terms() []config.Term {
	var terms []config.Term
	for _, p := range c.plugins() {
		if p.Open == nil {
			continue
		}
		weights := slices.DeleteFunc(owner{p.label, p.arguments, p}.settings(), func(s config.Setting) bool { return s.Term == "" })
		given := slices.Clone(config.HooksOf(p.Plugin).Terms)
		for _, s := range weights {
			// Volcano's plugins may leave out a term that an empty world has no use for.
			if volcanoPlugins[p.name].hooks != nil && !slices.ContainsFunc(given, func(t sim.Term) bool { return t.Name == s.Term }) {
				given = append(given, sim.Term{Name: s.Term, Weight: p.arguments.Number(s.Argument)})
			}
		}
		for _, t := range given {
			term := config.Term{Plugin: p.label, Name: t.Name, Weight: t.Weight}
			if !isOn(p.switches, "enableNodeOrder") {
				term.Off = "enableNodeOrder is false"
			}
			if i := slices.IndexFunc(weights, func(s config.Setting) bool { return s.Term == t.Name }); i >= 0 {
				term.Key, term.Set = weights[i].Key(), weights[i].Set && !weights[i].Ignored
			}
			terms = append(terms, term)
		}
	}
	return terms
}

// Weights returns the settings that decide how nodes are scored for a workload: each
// term's weight and, where a term has them, its weights for the workload's resources.
func (c *document) Weights(w *sim.World) (weights []config.Setting, hint string) {
	var keys []string
	for _, term := range c.Terms() {
		if term.Key != "" && term.Off == "" && !slices.Contains(keys, term.Key) {
			keys = append(append(keys, term.Key), c.resourceWeights(term, w)...)
		}
	}
	for _, key := range keys {
		if matches, _ := c.Find(key); len(matches) == 1 { // A plugin that replaces Volcano's may lack it.
			weights = append(weights, matches[0])
		}
	}
	return weights, "add nodeorder or binpack to it"
}

func (c *document) resourceWeights(term config.Term, w *sim.World) (keys []string) {
	switch term.Key {
	case "binpack.binpack.weight":
		keys = []string{"binpack.binpack.cpu", "binpack.binpack.memory"}
		for _, resource := range w.Resources[sim.Pods+1:] {
			keys = append(keys, "binpack.binpack.resources."+resource)
		}
	case strategyPlugin + "." + strategyWeight:
		// A resource that is left out has no type to go by.
		for _, resource := range w.Resources {
			if _, counts := strategyFor(c.running(strategyPlugin).arguments, resource); counts {
				keys = append(keys, strategyPlugin+".resources."+resource+".weight")
			}
		}
		if len(keys) == 1 {
			return nil // The score is a weighted mean, so a lone weight changes nothing.
		}
	}
	return keys
}

func (c *document) Outline() []config.Line {
	if len(c.actions)+len(c.tiers) == 0 {
		return nil
	}
	lines := []config.Line{{Label: "actions"}}
	for _, a := range c.actions {
		lines[0].Entries = append(lines[0].Entries, config.Entry{Name: a.name, Modelled: a.Open != nil})
	}
	listings := map[string]int{}
	for i, tier := range c.tiers {
		line := config.Line{Label: fmt.Sprint("tier ", i+1)}
		for _, p := range tier {
			entry, owner := config.Entry{Name: p.label, Modelled: p.Open != nil}, p.label
			listings[p.label]++
			if listings[p.label] > 1 {
				owner += fmt.Sprint("#", listings[p.label])
			}
			for _, s := range switches {
				on := isOn(p.switches, s.name)
				entry.Switches = append(entry.Switches, config.Setting{Owner: owner, Argument: s.name, Value: fmt.Sprint(on), Set: on != isOn(nil, s.name)})
			}
			line.Entries = append(line.Entries, entry)
		}
		lines = append(lines, line)
	}
	return lines
}

func (c *document) Deployable() bool {
	return !slices.ContainsFunc(c.owners(), func(o owner) bool {
		_, isPlugin := volcanoPlugins[o.Owner]
		return !isPlugin && !isVolcanoAction(o.Owner)
	})
}
