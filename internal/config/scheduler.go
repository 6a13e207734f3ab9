package config

import (
	"slices"
	"sync"

	"github.com/scoria-sim/scoria/sim"
)

// Scheduler returns the actions and plugins that are modelled, ready to run. It
// fails if any finding is an error.
func (c *Config) Scheduler() (sim.Scheduler, error) {
	if err := c.err(); err != nil {
		return sim.Scheduler{}, err
	}
	scheduler := sim.Scheduler{Forgets: c.isBuiltIn()}
	for _, a := range c.actions {
		if a.open != nil {
			open := guard{culprit: "action " + a.name}.action(a.open)
			scheduler.Actions = append(scheduler.Actions, sim.Action{Name: a.name, Open: open, Evicts: a.evicts, Preempts: a.preempts, Steady: a.steady})
		}
	}
	scheduler.Tiers = c.openTiers()
	return scheduler, nil
}

// isBuiltIn reports whether all actions and plugins are Scoria's own. Another's may well
// keep a map by job.
func (c *Config) isBuiltIn() bool {
	own := true
	for _, a := range c.actions {
		own = own && isBuiltIn(a.open)
	}
	for _, p := range slices.Concat(c.tiers...) {
		own = own && isBuiltIn(p.open)
	}
	return own
}

func (c *Config) openTiers() [][]sim.Plugin {
	// Entries that list the same plugin have the same arguments.
	instances := map[*arguments]*instance{}
	tiers := make([][]sim.Plugin, len(c.tiers))
	for i, tier := range c.tiers {
		for _, p := range tier {
			if p.open == nil {
				continue
			}
			if instances[p.arguments] == nil {
				// A stack cannot tell the entries of a repeatable plugin apart.
				instances[p.arguments] = &instance{open: guard{"plugin " + p.label, p.repeatable}.plugin(p.open)}
			}
			open := instances[p.arguments].list()
			tiers[i] = append(tiers[i], sim.Plugin{Name: p.label, Open: func(s *sim.Session) sim.Hooks {
				return p.switched(open(s))
			}})
		}
	}
	return tiers
}

// switched returns the hooks that the entry's switches leave on.
func (p *plugin) switched(hooks sim.Hooks) sim.Hooks {
	for _, s := range switches {
		if s.clear != nil && !isOn(p.switches, s.name) {
			s.clear(&hooks)
		}
	}
	return hooks
}

// An instance is a plugin with the entries that list it. In a run they share one
// state, as they do in Volcano: proportion listed twice counts a job in twice.
type instance struct {
	open    func(*sim.Session) sim.Hooks
	entries int
	// opened holds a session's hooks from its first entry until its last.
	opened sync.Map
}

// list adds an entry, and returns its Open. A run opens entries in their order.
func (in *instance) list() func(*sim.Session) sim.Hooks {
	in.entries++
	entry := in.entries
	return func(s *sim.Session) sim.Hooks {
		if entry == 1 {
			hooks := in.open(s)
			if in.entries > 1 {
				in.opened.Store(s, hooks)
			}
			return hooks
		}
		stored, _ := in.opened.Load(s)
		if entry == in.entries {
			in.opened.Delete(s)
		}
		hooks := stored.(sim.Hooks)
		hooks.BeginCycle, hooks.Placed, hooks.Removed = nil, nil, nil
		return hooks
	}
}
