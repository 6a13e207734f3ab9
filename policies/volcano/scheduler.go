package volcano

import (
	"sync"

	"github.com/scoria-sim/scoria/sim"
)

func (c *document) Assemble() sim.Scheduler {
	scheduler := sim.Scheduler{Tiers: make([][]sim.Plugin, len(c.tiers))}
	for _, a := range c.actions {
		if a.Open != nil {
			scheduler.Actions = append(scheduler.Actions, a.Action)
		}
	}
	// Entries that list the same plugin have the same arguments.
	instances := map[*arguments]*instance{}
	for i, tier := range c.tiers {
		for _, p := range tier {
			if p.Open == nil {
				continue
			}
			if instances[p.arguments] == nil {
				instances[p.arguments] = &instance{open: p.Open}
			}
			open, listed := instances[p.arguments].list(), p.Plugin
			listed.Open = func(s *sim.Session) sim.Hooks { return p.switched(open(s)) }
			scheduler.Tiers[i] = append(scheduler.Tiers[i], listed)
		}
	}
	return scheduler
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
