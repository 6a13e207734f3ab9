package config

import (
	"context"
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// A Setting is an argument in effect.
type Setting struct {
	// Owner is the action or the plugin, by the name that it gave itself if it did.
	Owner    string
	Argument string
	Kind     policies.Kind
	// Value is in YAML, on one line.
	Value string
	// Set is false for a default.
	Set bool
	// Ignored is true for a value that is set and has no effect, as a warning says.
	Ignored bool
	// Term is the scoring term that the argument is declared to weigh, if any.
	Term string
}

// Key returns the name by which [Config.With] sets the argument.
func (s Setting) Key() string { return s.Owner + "." + s.Argument }

// An owner is an action or a plugin with the arguments that count for it.
type owner struct {
	name string
	*arguments
	// plugin is nil for an action.
	plugin *plugin
}

// owners returns the actions and then the plugins that are modelled, each once.
func (c *Config) owners() []owner {
	var owners []owner
	for i, a := range c.actions {
		if a.arguments != nil && slices.Index(c.actions, a) == i {
			owners = append(owners, owner{a.name, a.arguments, nil})
		}
	}
	for _, p := range c.plugins() {
		if _, registered := c.registry.Plugin(p.name); registered && c.lastListed(p) == p {
			owners = append(owners, owner{p.label, p.arguments, p})
		}
	}
	return owners
}

// Settings returns the modelled arguments of every action and plugin.
func (c *Config) Settings() []Setting {
	var settings []Setting
	for _, o := range c.owners() {
		settings = append(settings, o.settings()...)
	}
	return settings
}

func (o owner) settings() []Setting {
	var settings []Setting
	for _, key := range o.keys() {
		if d, _ := o.declaration(key); !d.Unmodelled {
			settings = append(settings, o.setting(key))
		}
	}
	return settings
}

func (o owner) setting(key string) Setting {
	d, _ := o.declaration(key)
	s := Setting{Owner: o.name, Argument: key, Kind: d.Kind, Value: formatValue(o.value(key, d.Kind)), Set: o.isSet(key), Term: d.Weighs}
	s.Ignored = slices.Contains(o.ignored, key)
	if s.Term == o.owner {
		s.Term = o.name // A plugin that names itself names its term.
	}
	return s
}

// A Term is a scoring term in effect.
type Term struct {
	Plugin, Name string
	Weight       float64
	// Key sets the weight through [Config.With]. It is "" if no argument is the weight.
	Key string
	// Set is false for a default.
	Set bool
	// Off terms do not count, since their plugin has enableNodeOrder: false.
	Off bool
}

// Terms returns every scoring term, those of weight 0 too, as the plugins give them.
func (c *Config) Terms() []Term {
	var terms []Term
	for _, p := range c.plugins() {
		if p.open == nil {
			continue
		}
		weights := slices.DeleteFunc(owner{p.label, p.arguments, p}.settings(), func(s Setting) bool { return s.Term == "" })
		given := termsOf(p)
		for _, s := range weights {
			// Volcano's plugins may leave out a term that an empty world has no use for.
			if volcanoPlugins[p.name].hooks != nil && !slices.ContainsFunc(given, func(t sim.Term) bool { return t.Name == s.Term }) {
				given = append(given, sim.Term{Name: s.Term, Weight: p.arguments.number(s.Argument)})
			}
		}
		for _, t := range given {
			term := Term{Plugin: p.label, Name: t.Name, Weight: t.Weight, Off: !isOn(p.switches, "enableNodeOrder")}
			if i := slices.IndexFunc(weights, func(s Setting) bool { return s.Term == t.Name }); i >= 0 {
				term.Key, term.Set = weights[i].Key(), weights[i].Set && !weights[i].Ignored
			}
			terms = append(terms, term)
		}
	}
	return terms
}

// termsOf opens a plugin in an empty world, since only then does it give its terms.
func termsOf(p *plugin) (terms []sim.Term) {
	world, err := sim.NewWorld(nil, nil, nil)
	if err != nil {
		return nil
	}
	probe := sim.Plugin{Open: func(s *sim.Session) sim.Hooks {
		terms = slices.Clone(p.open(s).Terms)
		return sim.Hooks{}
	}}
	// A plugin that cannot open without nodes may still work in a real run.
	_, _ = sim.Run(context.Background(), world, sim.Scheduler{Tiers: [][]sim.Plugin{{probe}}}, sim.Options{})
	return terms
}

// An Entry is a plugin as a tier lists it.
type Entry struct {
	Name string
	// Modelled is false for a plugin that runs leave out.
	Modelled bool
}

// Tiers returns the plugins as listed, each by the name that results show.
func (c *Config) Tiers() [][]Entry {
	tiers := make([][]Entry, len(c.tiers))
	for i, tier := range c.tiers {
		for _, p := range tier {
			tiers[i] = append(tiers[i], Entry{p.label, p.open != nil})
		}
	}
	return tiers
}

// Actions returns the actions as listed.
func (c *Config) Actions() []Entry {
	var actions []Entry
	for _, a := range c.actions {
		actions = append(actions, Entry{a.name, a.open != nil})
	}
	return actions
}

// ForVolcano reports whether Volcano has every action and plugin that runs use.
func (c *Config) ForVolcano() bool {
	return !slices.ContainsFunc(c.owners(), func(o owner) bool {
		_, isPlugin := volcanoPlugins[o.owner]
		return !isPlugin && !isVolcanoAction(o.owner)
	})
}
