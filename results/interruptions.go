package results

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// suspensions returns each job's time, after its first start, with pods left to
// run and none on a node. It is [sim.Never] for a job that never started.
func (r *run) suspensions() func(job int) sim.Time {
	// Mostly all of a job's pods start at once and run to their end, which takes no memory to tell.
	if !slices.ContainsFunc(r.Stays, func(stay sim.Stay) bool { return stay.Start > r.Jobs[stay.Job].Start }) &&
		!slices.ContainsFunc(r.Jobs, func(job sim.JobRecord) bool { return job.Start != sim.Never && job.End == sim.Never }) {
		return func(job int) sim.Time {
			if r.Jobs[job].Start == sim.Never {
				return sim.Never
			}
			return 0
		}
	}
	suspended, ranUntil := make([]sim.Time, len(r.Jobs)), make([]sim.Time, len(r.Jobs))
	for job := range r.Jobs {
		ranUntil[job] = r.Jobs[job].Start
	}
	for i := range r.Stays {
		stay := &r.Stays[i]
		job := &r.World.Jobs[stay.Job]
		from := ranUntil[stay.Job]
		if stay.Start > from { // a job has nothing to run until its next pod arrives
			from = max(from, r.Released(int(stay.Job))+job.Roles[stay.Role].PodDelay(int(stay.Pod)))
		}
		suspended[stay.Job] += max(0, stay.Start-from)
		ranUntil[stay.Job] = max(ranUntil[stay.Job], stay.End)
	}
	for job := range r.Jobs {
		switch record := &r.Jobs[job]; {
		case record.Start == sim.Never:
			suspended[job] = sim.Never
		case record.End == sim.Never:
			suspended[job] += r.span.End - ranUntil[job]
		}
	}
	return func(job int) sim.Time { return suspended[job] }
}

// findTroubled returns the stays that did not complete, or lost work. Most runs have few.
func (r *run) findTroubled() (stays []*sim.Stay) {
	for i := range r.Stays {
		if stay := &r.Stays[i]; stay.Outcome != sim.Completed || stay.Lost > 0 {
			stays = append(stays, stay)
		}
	}
	return stays
}

func interrupted(stay *sim.Stay) bool {
	return stay.Outcome == sim.Preempted || stay.Outcome == sim.Reclaimed || stay.Outcome == sim.NodeLost || stay.Outcome == sim.Drained ||
		stay.Outcome == sim.Suspended
}

// shortGangs lists, in order, the gangs that lost a pod and ran on below their minimum.
func (r *run) shortGangs() []int {
	staysOf := map[int32][]*sim.Stay{}
	for _, stay := range r.troubled() {
		if interrupted(stay) && r.World.Jobs[stay.Job].MinAvailable > 1 && !r.World.Jobs[stay.Job].Together {
			staysOf[stay.Job] = nil
		}
	}
	if len(staysOf) == 0 {
		return nil
	}
	for i := range r.Stays {
		stay := &r.Stays[i]
		if stays, found := staysOf[stay.Job]; found {
			staysOf[stay.Job] = append(stays, stay)
		}
	}
	var short []int
	for job, stays := range staysOf {
		if ranShort(stays, r.World.Jobs[job].MinAvailable) {
			short = append(short, int(job))
		}
	}
	slices.Sort(short)
	return short
}

// ranShort reports whether, for some time, a gang had pods running, an interrupted
// pod that had not started again, and fewer than its minimum. Pods that have
// completed count towards the minimum, as they do in Volcano.
func ranShort(stays []*sim.Stay, minimum int32) bool {
	type change struct {
		at                              sim.Time
		running, completed, interrupted int32
	}
	var changes []change
	started := map[[2]int32]bool{}
	for _, stay := range stays {
		start, end := change{at: stay.Start, running: +1}, change{at: stay.End, running: -1}
		pod := [2]int32{stay.Role, stay.Pod}
		if started[pod] {
			start.interrupted = -1
		}
		started[pod] = true
		if interrupted(stay) {
			end.interrupted = +1
		} else {
			end.completed = +1
		}
		changes = append(changes, start, end)
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	var now change
	for _, c := range changes {
		if c.at > now.at && now.running > 0 && now.interrupted > 0 && now.running+now.completed < minimum {
			return true
		}
		now = change{c.at, now.running + c.running, now.completed + c.completed, now.interrupted + c.interrupted}
	}
	return false
}
