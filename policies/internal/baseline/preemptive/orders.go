package preemptive

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
)

// Plugins declares srtf, las and tiresias.
func Plugins() []policies.Plugin {
	return []policies.Plugin{
		{Name: "srtf", Summary: "puts the job with the least work left first", New: policies.Fixed(srtf)},
		{
			Name: "las", Summary: "puts the job with the least attained service first", New: las,
			Arguments: []policies.Argument{{Name: "quantum", Kind: policies.Float, Default: "360"}},
		},
		{
			Name: "tiresias", Summary: "ranks jobs in a few queues by attained service, and then by first start", New: tiresias,
			Arguments: []policies.Argument{{Name: "thresholds", Kind: policies.Mapping, Default: "[3600]"}, {Name: "promoteKnob", Kind: policies.Float}},
		},
	}
}

type key = [2]int64

func ordered(ranking *hook.Ranking) sim.Hooks {
	return sim.Hooks{Ranking: ranking, JobOrder: func(a, b *sim.Job) int {
		x, y := ranking.Key(a), ranking.Key(b)
		return slices.Compare(x[:], y[:])
	}}
}

// byKey orders the jobs by a key as it was when the cycle began.
//
// Shortcut JobRanks. A key is worked out only when it is first asked for in a cycle, or one of the
// job's pods moves, which is before any decision can have changed it.
func byKey(s *sim.Session, of func(*sim.Job) int64) sim.Hooks {
	kept := make([]struct{ cycle, key int64 }, len(s.World().Jobs))
	keyOf := func(job *sim.Job) key {
		k := &kept[job.Index]
		if k.cycle != s.Cycle() {
			k.cycle, k.key = s.Cycle(), of(job)
		}
		return key{k.key}
	}
	hooks := ordered(&hook.Ranking{Key: keyOf})
	hooks.Placed = func(pod *sim.Pod) { keyOf(pod.Job) }
	hooks.Removed = hooks.Placed
	hooks.BeginCycle = func() {
		if s.Shortcuts().On(shortcut.JobRanks) {
			s.Shortcuts().Hit(shortcut.JobRanks)
			return
		}
		for job := range s.Jobs() {
			keyOf(job)
		}
	}
	return hooks
}

func srtf(s *sim.Session) sim.Hooks {
	return byKey(s, func(job *sim.Job) int64 { return int64(s.JobRemaining(job)) })
}

func las(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	quantum, err := policies.Seconds(args, "quantum", 1)
	return func(s *sim.Session) sim.Hooks {
		// The bits of floats that are not negative are in the same order as their values.
		hooks := byKey(s, func(job *sim.Job) int64 { return int64(math.Float64bits(s.Service(job))) })
		hooks.Ranking.Ceiling = func(job *sim.Job, by sim.Time) key {
			const roundingSlack = 1 + 1e-9
			return key{int64(math.Float64bits((s.Service(job) + s.ServiceRate(job)*(by-s.Now()).Seconds()) * roundingSlack))}
		}
		rank := hooks.BeginCycle
		var waiting []*sim.Job
		hooks.BeginCycle = func() {
			rank()
			// One job that waits is enough to know, so the list is made again only when it has none left.
			for len(waiting) > 0 && !waits(waiting[len(waiting)-1]) {
				waiting = waiting[:len(waiting)-1]
			}
			if len(waiting) == 0 {
				waiting = s.Waiting(sim.ToBackfill, s.Waiting(sim.ToPlace, s.Waiting(sim.ToAdmit, waiting)))
			}
			if len(waiting) > 0 {
				s.TickAt((s.Now()/quantum + 1) * quantum)
			}
		}
		return hooks
	}, err
}
