package sim

import "slices"

// A Recall is what a piece of an action's work last read and did. Under preempt,
// the same few jobs try and fail in cycle after cycle, and the attempts cannot be
// skipped, since they hold room and leave nominations. While nothing that they read
// has changed, those effects are repeated without the work. The zero value is ready.
type Recall struct {
	valid bool
	jobs  []*Job
	fleet int64
	// noted is set if its effects include the pods that were filtered.
	noted bool

	nodes  []reading[*Node]
	others []reading[*Job]
	// The prospects may change, if each node that they gain is taken: see [prospects.taken].
	prospects []prospectReading
	taken     []reading[*Node]
	// Allocatable gives the same answers while the queue's room is within these.
	least, most Vector
	limited     bool

	effects []effect
}

type reading[T any] struct {
	of    T
	print uint64
}

// A prospectReading is of all its nodes, or only of those that have victims.
type prospectReading struct {
	of          *prospect
	print       uint64
	withVictims bool
}

// An effect is how the work left a pod.
type effect struct {
	pod             *Pod
	node, proposed  *Node
	filtered, moved bool
}

// recording is the state of the Recall that is being made.
type recording struct {
	*Recall
	serial int64
	// allocated and room are the queue's when the work began.
	allocated, room Vector
	// now is scratch space.
	now Vector
}

// Once does work on some jobs of one queue, or repeats what it did when it was last
// called with this Recall. The work must depend only on those jobs and on what the
// session answers about them, and change nothing but the session.
func (s *Session) Once(r *Recall, jobs []*Job, work func()) {
	if r == nil || !s.plugins.foresight.recalls || len(s.prospects.stillEvicted()) > 0 || s.recording.Recall != nil {
		work()
		return
	}
	if r.valid && slices.Equal(r.jobs, jobs) && r.holds(s) {
		r.repeat(s)
		return
	}
	s.startRecording(r, jobs)
	stirs, tentative := s.stirs, len(s.tentative)
	work()
	s.recording.Recall = nil
	r.valid = r.valid && s.stirs == stirs && r.noteEffects(s, s.tentative[tentative:])
}

func (s *Session) startRecording(r *Recall, jobs []*Job) {
	*r = Recall{
		valid: true, jobs: append(r.jobs[:0], jobs...), fleet: s.fleetChanges, noted: s.noting,
		nodes: r.nodes[:0], taken: r.taken[:0], others: r.others[:0], prospects: r.prospects[:0], least: r.least, most: r.most,
		effects: r.effects[:0],
	}
	c := &s.recording
	c.Recall, c.allocated = r, append(c.allocated[:0], jobs[0].Queue.allocated...)
	c.serial++
	for _, job := range jobs {
		s.readJob(job)
	}
}

// noteEffects reports whether the work did nothing that Recall cannot repeat.
func (r *Recall) noteEffects(s *Session, moved []*Pod) bool {
	if slices.ContainsFunc(moved, func(pod *Pod) bool { return pod.status == PodAllocated || pod.status == PodEvicted }) {
		return false
	}
	for _, job := range r.jobs {
		if job.nominees == 0 && job.Count(PodPipelined) == 0 && len(moved) == 0 {
			continue
		}
		for i := range job.Pods {
			pod := &job.Pods[i]
			e := effect{pod: pod, proposed: pod.proposed, filtered: r.noted && pod.filtered == s.cycle, moved: pod.placedIn == s.recording.serial}
			if e.moved && pod.status == PodPipelined {
				e.node = pod.node
			}
			keep(&r.effects, e, e.moved || e.filtered)
		}
	}
	return true
}

func (r *Recall) repeat(s *Session) {
	for _, e := range r.effects {
		pod := e.pod
		switch {
		case e.node != nil:
			s.Begin().place(pod, e.node, PodPipelined, e.proposed)
		case e.moved && pod.proposed != e.proposed:
			s.lines.release(pod.Job)
			pod.setNomination(pod.nominated, e.proposed)
			s.tentative = append(s.tentative, pod)
		}
		if e.filtered {
			s.filter(pod)
		}
	}
}

// holds reports whether all that the work read is as it was.
func (r *Recall) holds(s *Session) bool {
	for _, read := range r.nodes {
		if read.of.occupancy != read.print {
			return false
		}
	}
	for _, read := range r.others {
		if s.jobPrint(read.of) != read.print {
			return false
		}
	}
	if r.fleet != s.fleetChanges || s.noting && !r.noted {
		return false
	}
	same := true
	for _, read := range r.prospects {
		s.prospects.catchUp(read.of)
		same = same && read.of.print == read.print
	}
	for _, read := range r.taken {
		same = same && read.of.occupancy == read.print
	}
	if !same && !r.offersNoMore(s) {
		return false
	}
	if r.limited {
		s.recording.now = s.allocateRoom(r.jobs[0].Queue, s.recording.now)
		for res, room := range s.recording.now {
			if room < r.least[res] || room > r.most[res] {
				return false
			}
		}
	}
	return true
}

// offersNoMore reports whether every node of the prospects was read or is taken, and
// brings those readings up to date.
func (r *Recall) offersNoMore(s *Session) bool {
	c := &s.recording
	c.Recall, r.taken = r, r.taken[:0]
	c.serial++
	for _, read := range r.nodes {
		read.of.readIn = c.serial
	}
	for i := range r.prospects {
		read := &r.prospects[i]
		read.print = read.of.print
		for at := range members(read.of.nodes(read.withVictims)) {
			if node := s.nodes[at]; node.readIn != c.serial {
				r.valid = r.valid && s.prospects.taken(read.of, node)
				s.readTaken(node)
			}
		}
	}
	c.Recall = nil
	return r.valid
}

// jobPrint is a fingerprint of all that the actions know of a job.
func (s *Session) jobPrint(job *Job) uint64 {
	if job.filtered == s.cycle {
		return job.print + job.filteredPrint
	}
	return job.print
}
