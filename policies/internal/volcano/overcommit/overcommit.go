// Package overcommit is Volcano's overcommit plugin.
package overcommit

import (
	"math"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/volcano/quota"
	"github.com/scoria-sim/scoria/sim"
)

const (
	factorKey     = "overcommit-factor"
	defaultFactor = 1.2
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:      "overcommit",
		Summary:   "admits jobs while they fit in a multiple of the fleet",
		Arguments: []policies.Argument{{Name: factorKey, Kind: policies.Float, Default: "1.2"}},
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			factor := args.Float(factorKey)
			if factor < 1 {
				factor = defaultFactor
			}
			return func(s *sim.Session) sim.Hooks { return open(s, factor) }, nil
		},
	}
}

func open(s *sim.Session, factor float64) sim.Hooks {
	room := s.World().Vector(nil)
	return sim.Hooks{
		BeginCycle: func() {
			room := room[:len(s.Capacity())]
			used, inqueue := s.Used()[:len(room)], s.Inqueue()[:len(room)]
			for r, capacity := range s.Capacity() {
				room[r] = quota.Floor(float64(float64(capacity)*factor)-float64(used[r])) - inqueue[r]
			}
			room[sim.Pods] = math.MaxInt64
		},
		Admit: func(job *sim.Job) sim.Verdict {
			if r, short := job.MinResources().Exceeds(room); short {
				return sim.Verdict{Vote: sim.Refuse, Reason: s.World().Resources[r]}
			}
			return sim.Verdict{Vote: sim.Permit}
		},
		Admitted: func(job *sim.Job) { room.Add(job.MinResources(), -1) },
		Promises: sim.Promises{
			PureAdmit: true,
			FleetRoom: func(limit sim.Vector) { quota.Lower(limit, room) },
		},
	}
}
