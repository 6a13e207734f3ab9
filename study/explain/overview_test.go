package explain

import (
	"fmt"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

// With one decision in a run, a term decided it just if a run without the term differs.
func TestATermDecidesIfARunWithoutItDiffers(t *testing.T) {
	nodes := "name,cpu,memory\na,4,16Gi\nb,16,4Gi\nc,8,8Gi\nd,8,8Gi\ne,32,32Gi\nf,32,32Gi\n"
	decided := 0
	for _, last := range []string{"name: drf", "{name: bestnode, arguments: {strategy: random, within: 5}}"} {
		dir := inputs(t, "nodes.csv", nodes, "jobs.csv", "job,submit,duration,cpu,memory\nj,0,1,2,2Gi\n",
			"scheduler.conf", policytest.With("name: nodeorder", "name: binpack", last))
		for _, seed := range []*uint64{nil, new(uint64(1)), new(uint64(2)), new(uint64(3))} {
			r := replayWith(t, dir, builtin.Registry(), seed)
			for i, term := range must.Get(r.Overview(t.Context()))(t).Scoring.Terms {
				differs := firstNode(t, r, r.run.Config.Terms()[i].Key, 0) != r.stored.node(0)
				if decided += term.Decided; differs != (term.Decided == 1) {
					t.Errorf("with %s: %+v, but that a run without it differs is %v", last, term, differs)
				}
			}
		}
	}
	if decided == 0 {
		t.Error("no term ever decided")
	}
}

func TestASampleIsNoProofThatAWeightNeverMattered(t *testing.T) {
	r := replay(t, inputs(t, "nodes.csv", twoNodes, "jobs.csv", "job,submit,duration,cpu,replicas,min_available\nj,0,1,1,1100,1\n"))
	r.effort = 1
	requireText(t, Text(must.Get(r.Overview(t.Context()))(t), 0), "an even sample of 1,000 of 1,100 placements", "did not matter in this sample, but may have elsewhere")
	r.Exact = true
	requireText(t, Text(must.Get(r.Overview(t.Context()))(t), 0), "in 1,100 placements", "never mattered")
}

func TestEvictionsAndLoopsAreThoseOfTheRun(t *testing.T) {
	r := replay(t, reference+"loops/hierarchy-107")
	o, counted, stored := must.Get(r.Overview(t.Context()))(t), 0, 0
	for _, e := range o.Evictions {
		counted += e.Count
	}
	for row := range r.stored.rows {
		if r.stored.stay(row).Evicted() {
			stored++
		}
	}
	if counted != stored || len(o.Loops) != 1 {
		t.Fatalf("%d evictions of %d, and the loops %+v", counted, stored, o.Loops)
	}
	looping := o.Loops[0].Jobs[0]
	requireText(t, Text(must.Get(r.Job(t.Context(), looping))(t), 0), "Eviction loop")
	requireText(t, Text(must.Get(r.Pod(t.Context(), PodQuestion{Pod: looping}))(t), 1), "Eviction loop")
}

// With no grace period, a loop ends the run at once, whatever is still to arrive.
func TestALoopMayCutTheTraceShort(t *testing.T) {
	evictAll := func(s *sim.Session) func() {
		return func() {
			for _, pod := range s.Nodes()[0].Pods() {
				if st := s.Begin(); pod.Status() == sim.PodRunning {
					st.Evict(pod, pod, sim.Preempted)
					st.Commit()
				}
			}
		}
	}
	registry := builtin.Registry()
	registry.Actions = append(registry.Actions, policies.Action{Name: "churn", Evicts: true, New: policies.Fixed(evictAll)})
	dir := inputs(t, "nodes.csv", "name,cpu,memory\na,1,1Gi\n", "scheduler.conf", "actions: allocate, churn\n",
		"jobs.csv", "job,submit,duration,cpu\nvictim,0,10,1\nhuge,0,10,2\nlate,5,10,1\n")
	r := must.Get(Open(t.Context(), store(t, dir, registry, scenario.Options{}), registry))(t)
	requireText(t, Text(must.Get(r.Pod(t.Context(), PodQuestion{Pod: "huge"}))(t), 1), "It never ran", "larger than any node")
	_, podErr := r.Pod(t.Context(), PodQuestion{Pod: "late"})
	_, jobErr := r.Job(t.Context(), "late")
	for _, err := range []error{podErr, jobErr} {
		requireText(t, fmt.Sprint(err), "ended the run before job late arrived")
	}
}
