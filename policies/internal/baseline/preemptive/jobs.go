package preemptive

import "github.com/scoria-sim/scoria/sim"

// A jobRef may outlast its job, whose memory then goes to another.
type jobRef struct {
	job   *sim.Job
	index int
}

func (r jobRef) live() bool { return r.job.Index == r.index && !r.job.Finished() }

// A jobList has each of its jobs once.
type jobList struct {
	refs   []jobRef
	listed []bool // by job index
}

func newJobList(s *sim.Session) jobList { return jobList{listed: make([]bool, len(s.World().Jobs))} }

func (l *jobList) add(job *sim.Job) {
	if !l.listed[job.Index] {
		l.listed[job.Index], l.refs = true, append(l.refs, jobRef{job, job.Index})
	}
}

// visit takes the jobs off the list, but for those that are to be visited again. It passes over those that have finished.
func (l *jobList) visit(visit func(*sim.Job) (again bool)) {
	kept := l.refs[:0]
	for _, r := range l.refs {
		if l.listed[r.index] = r.live() && visit(r.job); l.listed[r.index] {
			kept = append(kept, r)
		}
	}
	l.refs = kept
}
