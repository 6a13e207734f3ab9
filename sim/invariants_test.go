package sim_test

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// checkConserved compares the running totals with sums over the pods.
func checkConserved(s *sim.Session) error {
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
			return fmt.Errorf("at %v, node %s counts %v used and %v free, but its pods hold %v", s.Now(), node.Spec.Name, node.Used(), node.Free(), held)
		}
		if node.Present() {
			used.Add(held, 1)
		}
	}
	for _, queue := range s.Queues() {
		allocated.Add(queue.Allocated(), 1)
	}
	if !slices.Equal(used, s.Used()) || !slices.Equal(running, allocated) {
		return fmt.Errorf("at %v, the fleet counts %v of %v, and the queues %v of %v", s.Now(), s.Used(), used, allocated, running)
	}
	return nil
}

func checkInvariants(record *sim.Record, gang bool) error {
	type podID struct{ job, role, pod int32 }
	work, free := map[podID]sim.Time{}, map[podID]sim.Time{}
	starters := make([]int32, len(record.Jobs))
	began := map[int32]sim.Time{}
	for _, hold := range record.Holds {
		began[hold.Stay] = hold.Until
	}
	for i, stay := range record.Stays {
		id, job := podID{stay.Job, stay.Role, stay.Pod}, &record.World.Jobs[stay.Job]
		role := &job.Roles[stay.Role]
		if !role.Follows(int(stay.Pod)) && stay.Start < job.Submit+role.PodDelay(int(stay.Pod)) || stay.Start < max(job.Submit, free[id]) {
			return fmt.Errorf("%+v starts before it arrives or its last stay ends", stay)
		}
		free[id], work[id] = stay.End, work[id]+stay.End-max(stay.Start, began[int32(i)])-stay.Lost
		if stay.Outcome == sim.Completed {
			if free[id] = sim.Never; !paced(record.World) && work[id] != role.PodDuration(int(stay.Pod)) {
				return fmt.Errorf("%+v completes after %v of work", stay, work[id])
			}
		}
		if stay.Start <= record.Jobs[stay.Job].Start && !record.World.ShapeOf(int(stay.Job), int(stay.Role)).BestEffort {
			starters[stay.Job]++
		}
	}
	for j, job := range record.World.Jobs {
		for r, role := range job.Roles {
			if record.World.ShapeOf(j, r).BestEffort {
				starters[j] += role.Replicas // these count whether placed or not
			}
		}
		if (gang && job.Queue != sim.NoQueue || job.Together) && record.Jobs[j].Start != sim.Never && starters[j] < job.MinAvailable {
			return fmt.Errorf("gang %s started with %d of %d pods", job.Name, starters[j], job.MinAvailable)
		}
		if len(record.Loops) == 0 && (record.Jobs[j].End == sim.Never) != (record.Jobs[j].Blocker != nil) {
			return fmt.Errorf("job %s needs a reason if, and only if, it did not finish: %+v", job.Name, record.Jobs[j])
		}
	}
	return checkNodes(record)
}

// checkNodes replays the stays, and finds each on a node that is there and has room.
func checkNodes(record *sim.Record) error {
	w := record.World
	if len(record.Ends) != len(record.Stays) {
		return fmt.Errorf("%d stays began and %d ended", len(record.Stays), len(record.Ends))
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
			for o, other := range record.Stays[:i] {
				evicted := other.Outcome == sim.Preempted || other.Outcome == sim.Reclaimed
				if evicted && other.Node == stay.Node && other.End >= stay.Start && (other.End > stay.Start || slices.Contains(ends, int32(o))) {
					held[sim.Pods]--
				}
			}
		}
		if w.Jobs[stay.Job].DistinctNodes && slices.ContainsFunc(record.Stays[:i], func(other sim.Stay) bool {
			return other.Job == stay.Job && other.Node == stay.Node && other.End > stay.Start
		}) {
			return fmt.Errorf("%+v shares its node with another pod of its job", stay)
		}
		if !held.Fits(w.Capacity(int(stay.Node))) {
			return fmt.Errorf("%+v overfills its node: %v", stay, used[stay.Node])
		}
		if !slices.ContainsFunc(w.Nodes[stay.Node].Presence(), func(in sim.Span) bool { return in.Start <= stay.Start && stay.End <= in.End }) {
			return fmt.Errorf("%+v is on a node that is not in the fleet", stay)
		}
	}
	return nil
}
