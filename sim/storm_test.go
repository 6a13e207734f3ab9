package sim_test

import (
	"math/rand/v2"
	"testing"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// storm makes the jobs of a scenario single pods that can all run, and come in waves to one queue.
func (d dice) storm(s *sketch) {
	s.seed, s.drop = 0, false
	for i := range s.nodes {
		s.nodes[i].pods = pick[int64](d, 4, 0, 0, 0)
	}
	for i := range s.jobs {
		j := &s.jobs[i]
		j.submit, j.distinct = 60*d.seconds(4)+d.seconds(40), false
		if !d.oneIn(100) {
			j.queue = leafQueues[0]
		}
		if r := &j.roles[0]; d.oneIn(100) {
			r.n = 2
		} else if j.priority > 0 {
			r.cpu, r.duration = min(r.cpu, pick[int64](d, 1, 2, 12)), 1+d.seconds(100)
		}
	}
}

// Large pods fill the fleet, and waves of small ones evict them. Most of those have no nomination,
// and so look among the releasing nodes in every cycle of the grace period.
func TestAStormOfEvictions(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 1))
		k := sketch{
			actions: "allocate, preempt", tiers: [][]string{{"priority"}, {"predicates", "nodeorder", "binpack"}}, grace: 30, alike: true,
		}
		for range 24 {
			k.nodes = append(k.nodes, node{cpu: 16, mem: 32})
			k.jobs = append(k.jobs, job{roles: []role{{n: 1, cpu: 9 + random.Int64N(8), mem: 8, duration: 200}}})
		}
		for i := range 120 {
			small := role{n: 1, cpu: 1 + random.Int64N(4), mem: 1 + 7*random.Int64N(2), duration: 100}
			k.jobs = append(k.jobs, job{submit: sim.Time(10 + i/20*2), priority: 1, roles: []role{small}})
		}
		if result := requireSound(t, k, shortcut.LaterLists); result.hits[shortcut.LaterLists] == 0 {
			t.Errorf("seed %d: no pod looked twice among the releasing nodes", seed)
		}
	}
}
