// Package userdrf is Dominant Resource Fairness among users, as Ghodsi et al.
// (NSDI 2011) define it. It is not Volcano's, whose drf compares jobs.
package userdrf

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:      "user-drf",
		Summary:   "puts first the jobs of the user with the lowest dominant share for their weight",
		Arguments: []policies.Argument{{Name: "weights", Kind: policies.Mapping}},
		New:       configure,
	}
}

func configure(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	var weights map[string]float64
	if err := args.Decode("weights", &weights); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		if weight := weights[name]; !(weight > 0) || math.IsInf(weight, 0) {
			return nil, &policies.ArgumentError{Key: "weights", Err: fmt.Errorf("the weight of %q must be a number above 0", name)}
		}
	}
	return func(s *sim.Session) sim.Hooks { return open(s, weights) }, nil
}

type user struct {
	weight    float64
	allocated sim.Vector
	// share is the dominant share over the weight, as of a revision of the fleet.
	share    float64
	revision int64
}

const outdated = -1

func open(s *sim.Session, weights map[string]float64) sim.Hooks {
	users := usersOfJobs(s.World(), weights)
	share := func(job *sim.Job) float64 {
		u := users[job.Index]
		if u.revision != s.Revision() {
			dominant, _ := u.allocated.DominantShare(s.Capacity())
			u.share, u.revision = dominant/u.weight, s.Revision()
		}
		return u.share
	}
	count := func(pod *sim.Pod, sign int64) {
		u := users[pod.Job.Index]
		u.allocated.Add(pod.Shape.Requests, sign)
		u.revision = outdated
	}
	return sim.Hooks{
		JobOrder: func(a, b *sim.Job) int { return cmp.Compare(share(a), share(b)) },
		Placed:   func(pod *sim.Pod) { count(pod, 1) },
		Removed:  func(pod *sim.Pod) { count(pod, -1) },
	}
}

// usersOfJobs returns each job's user. The queue stands in for one that is not named.
func usersOfJobs(w *sim.World, weights map[string]float64) []*user {
	users, byName := make([]*user, len(w.Jobs)), map[string]*user{}
	for i := range w.Jobs {
		name := cmp.Or(w.Jobs[i].User, w.Queues[w.QueueOf(i)].Name)
		if byName[name] == nil {
			byName[name] = &user{weight: cmp.Or(weights[name], 1), allocated: w.Vector(nil)}
		}
		users[i] = byName[name]
	}
	return users
}
