// Package follow keeps the jobs that an action or a plugin has been told of, so that an event costs
// it no look at all jobs in the cluster.
package follow

import "github.com/scoria-sim/scoria/sim"

// A Ref may outlast its job, whose memory then goes to another.
type Ref struct {
	Job   *sim.Job
	Index int
}

// To returns a reference to the job.
func To(job *sim.Job) Ref { return Ref{job, job.Index} }

// Live reports whether the job is still in the cluster.
func (r Ref) Live() bool { return r.Job.Index == r.Index && !r.Job.Finished() }

// A List has each of its jobs once.
type List struct {
	Refs   []Ref
	listed []bool // by job index
}

// NewList returns an empty one.
func NewList(s *sim.Session) List { return List{listed: make([]bool, len(s.World().Jobs))} }

// Add lists the job, unless it is listed.
func (l *List) Add(job *sim.Job) {
	if !l.listed[job.Index] {
		l.listed[job.Index], l.Refs = true, append(l.Refs, To(job))
	}
}

// Visit takes the jobs off the list, but for those that are to be visited again. It passes over those that have finished.
func (l *List) Visit(visit func(*sim.Job) (again bool)) {
	kept := l.Refs[:0]
	for _, r := range l.Refs {
		if l.listed[r.Index] = r.Live() && visit(r.Job); l.listed[r.Index] {
			kept = append(kept, r)
		}
	}
	l.Refs = kept
}

// Unsettled reports whether one of the job's pods may become pending, or begin to run, with no hook told of it.
func Unsettled(job *sim.Job) bool {
	return job.Count(sim.PodAbsent)+job.Count(sim.PodBound)+job.Count(sim.PodEvicted)+job.Count(sim.PodReleasing) > 0
}
