package sim_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

var effort = flag.Int("effort", 1, "multiplies the number of random scenarios")

func TestRandomScenarios(t *testing.T) {
	for _, kind := range []struct {
		name               string
		dice               dice
		count, nodes, jobs int
		widest             int32
	}{
		{"plain", dice{}, 60, 5, 50, 5},
		{"churn", dice{churn: true}, 40, 5, 50, 5},
		{"evictions", dice{evictions: true}, 40, 5, 30, 4},
		{"gangs", dice{evictions: true, gangs: true}, 80, 8, 40, 6},
		{"hierarchy", dice{evictions: true, hierarchy: true}, 20, 5, 30, 4},
		{"everything", dice{evictions: true, hierarchy: true, churn: true}, 20, 5, 30, 4},
		{"odd", dice{evictions: true, churn: true, odd: true}, 80, 5, 25, 4},
		{"sampled", dice{churn: true}, 6, 130, 70, 40},
		{"sampled evictions", dice{evictions: true, churn: true}, 2, 130, 25, 60},
	} {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			evictions := 0
			for seed := range uint64(kind.count * *effort) {
				d := kind.dice
				d.Rand = rand.New(rand.NewPCG(seed, uint64(len(kind.name))))
				world := must(sim.NewWorld(d.nodes(kind.nodes), d.jobs(kind.jobs, kind.widest), d.queues(int64(kind.nodes))))(t)
				text, gang := d.config()
				options := sim.Options{Grace: pick(d, 30*sim.Second, 20*sim.Second), Checkpoint: pick(d, 0, 0, 25*sim.Second)}
				if seed%2 == 1 {
					options.Seed = &seed
				}
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					t.Log(text)
					record := checkRunsAgree(t, world, scheduler(t, text), options, 4)
					checkInvariants(t, record, gang)
					evictions += len(slices.DeleteFunc(record.Stays, func(s sim.Stay) bool { return s.Outcome == sim.Completed }))
				})
			}
			if (kind.dice.evictions || kind.dice.churn) && evictions == 0 {
				t.Error("no pod was evicted or lost, so the scenarios are too tame")
			}
		})
	}
}

// checkRunsAgree runs with the shortcuts, again, under close watch, and without them.
func checkRunsAgree(t *testing.T, world *sim.World, scheduler sim.Scheduler, options sim.Options, diagnoseEvery int) *sim.Record {
	record := must(sim.Run(t.Context(), world, scheduler, options))(t)
	watched, exhaustive := options, options
	watched.Observer = sim.Observer{
		Wants:   func(pod *sim.Pod) bool { return pod.Job.Index%3 == 0 },
		Decided: func(*sim.Decision) {},
		Settled: func(s *sim.Session) bool {
			for job := range s.Jobs() {
				if job.Index%diagnoseEvery == 0 {
					s.Diagnose(job)
				}
			}
			checkConserved(t, s)
			return true
		},
	}
	exhaustive.Exhaustive = true
	for name, options := range map[string]sim.Options{"again": options, "watched": watched, "exhaustive": exhaustive} {
		other := must(sim.Run(t.Context(), world, scheduler, options))(t)
		if !slices.Equal(other.Stays, record.Stays) {
			requireSame(t, name, transcript(record), transcript(other))
		}
		if !reflect.DeepEqual(other.Jobs, record.Jobs) || !reflect.DeepEqual(other.Loops, record.Loops) {
			t.Fatalf("%s: the jobs' records or the loops differ", name)
		}
	}
	return record
}

// checkConserved compares the running totals with sums over the pods.
func checkConserved(t *testing.T, s *sim.Session) {
	w := s.World()
	used, running, allocated := w.Vector(nil), w.Vector(nil), w.Vector(nil)
	for _, node := range s.Nodes() {
		held, free := w.Vector(node.Spec.Reserved), slices.Clone(node.Capacity())
		free.Add(held, -1)
		for _, pod := range node.Pods() {
			held.Add(pod.Shape.Requests, 1)
			if pod.Status() == sim.PodRunning {
				free.Add(pod.Shape.Requests, -1)
				running.Add(pod.Shape.Requests, 1)
			}
		}
		if !slices.Equal(held, node.Used()) || !slices.Equal(held, node.Requested()) || !slices.Equal(free, node.Free()) {
			t.Fatalf("at %v, node %s counts %v used and %v free, but its pods hold %v", s.Now(), node.Spec.Name, node.Used(), node.Free(), held)
		}
		if node.Present() {
			used.Add(held, 1)
		}
	}
	for _, queue := range s.Queues() {
		allocated.Add(queue.Allocated(), 1)
	}
	if !slices.Equal(used, s.Used()) || !slices.Equal(running, allocated) {
		t.Fatalf("at %v, the fleet counts %v of %v, and the queues %v of %v", s.Now(), s.Used(), used, allocated, running)
	}
}

func checkInvariants(t *testing.T, record *sim.Record, gang bool) {
	t.Helper()
	checkNodes(t, record)
	type podID struct{ job, role, pod int32 }
	work, free := map[podID]sim.Time{}, map[podID]sim.Time{}
	starters := make([]int32, len(record.Jobs))
	for _, stay := range record.Stays {
		id, job := podID{stay.Job, stay.Role, stay.Pod}, &record.World.Jobs[stay.Job]
		if stay.Start < max(job.Submit, free[id]) {
			t.Fatalf("%+v starts before its job arrives or its last stay ends", stay)
		}
		free[id], work[id] = stay.End, work[id]+stay.End-stay.Start-stay.Lost
		if stay.Outcome == sim.Completed {
			if free[id] = sim.Never; work[id] != job.Roles[stay.Role].Duration {
				t.Fatalf("%+v completes after %v of work", stay, work[id])
			}
		}
		if stay.Start == record.Jobs[stay.Job].Start && !record.World.ShapeOf(int(stay.Job), int(stay.Role)).BestEffort {
			starters[stay.Job]++
		}
	}
	for j, job := range record.World.Jobs {
		for r, role := range job.Roles {
			if record.World.ShapeOf(j, r).BestEffort {
				starters[j] += role.Replicas // these count whether placed or not
			}
		}
		if gang && record.Jobs[j].Start != sim.Never && starters[j] < job.MinAvailable {
			t.Fatalf("gang %s started with %d of %d pods", job.Name, starters[j], job.MinAvailable)
		}
		if len(record.Loops) == 0 && (record.Jobs[j].End == sim.Never) != (record.Jobs[j].Blocker != nil) {
			t.Fatalf("job %s needs a reason if, and only if, it did not finish: %+v", job.Name, record.Jobs[j])
		}
	}
}

// checkNodes replays the stays, and finds each on a node that is there and has room.
func checkNodes(t *testing.T, record *sim.Record) {
	w := record.World
	if len(record.Ends) != len(record.Stays) {
		t.Fatalf("%d stays began and %d ended", len(record.Stays), len(record.Ends))
	}
	used := make([]sim.Vector, len(w.Nodes))
	for n := range used {
		used[n] = w.Vector(nil)
	}
	hold := func(stay sim.Stay, sign int64) {
		used[stay.Node].Add(w.ShapeOf(int(stay.Job), int(stay.Role)).Requests, sign)
	}
	ends := record.Ends
	for i, stay := range record.Stays {
		for ; int(ends[0]) < i && record.Stays[ends[0]].End <= stay.Start; ends = ends[1:] {
			hold(record.Stays[ends[0]], -1)
		}
		hold(stay, 1)
		held := slices.Clone(used[stay.Node])
		if w.ShapeOf(int(stay.Job), int(stay.Role)).BestEffort {
			// Volcano's backfill gives away a pod's place in the cycle that evicts it.
			for _, other := range record.Stays[:i] {
				if other.Node == stay.Node && other.End > stay.Start && (other.Outcome == sim.Preempted || other.Outcome == sim.Reclaimed) {
					held[sim.Pods]--
				}
			}
		}
		if !held.Fits(w.Capacity(int(stay.Node))) {
			t.Fatalf("%+v overfills its node: %v", stay, used[stay.Node])
		}
		if !slices.ContainsFunc(w.Nodes[stay.Node].Presence(), func(in sim.Span) bool { return in.Start <= stay.Start && stay.End <= in.End }) {
			t.Fatalf("%+v is on a node that is not in the fleet", stay)
		}
	}
}
