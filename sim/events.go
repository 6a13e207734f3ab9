package sim

import (
	"cmp"
	"slices"
)

// An eventKind is also the order of the events of one instant.
type eventKind uint8

const (
	podFinishes eventKind = iota
	podDisappears
	jobOverdue
)

// An event concerns one stay of a pod or, through its first pod, a job.
type event struct {
	at   Time
	pod  *Pod
	stay int32
	kind eventKind
}

// void reports whether the stay that the event was to end has ended otherwise.
func (e *event) void() bool {
	switch e.kind {
	case podFinishes:
		return e.pod.stay != e.stay || e.pod.status != PodRunning
	case podDisappears:
		return e.pod.stay != e.stay || e.pod.status != PodReleasing
	default:
		return false
	}
}

type nodeEvent struct {
	at Time
	// An outage is any absence but those before the node first joins and after it last leaves.
	joins, outage bool
	node          *Node
}

// events is all that is still to happen.
type events struct {
	agenda agenda
	// next is the instant after this one, once this one has settled.
	next  Time
	nodes []nodeEvent
	// fleetSettles is when the last node joins or leaves, outages aside.
	fleetSettles Time
	arrived      int
	finished     int
}

func (q *events) scheduleNodes(nodes []*Node) {
	var leaves, joins []nodeEvent
	for _, node := range nodes {
		spans := node.Spec.Presence()
		for i, span := range spans {
			joins = append(joins, nodeEvent{span.Start, true, i > 0, node})
			if span.End != Never {
				leaves = append(leaves, nodeEvent{span.End, false, i < len(spans)-1, node})
			}
		}
	}
	q.nodes = slices.Concat(leaves, joins)
	slices.SortStableFunc(q.nodes, func(a, b nodeEvent) int { return cmp.Compare(a.at, b.at) })
	for _, e := range q.nodes {
		if !e.outage {
			q.fleetSettles = e.at
		}
	}
}

func (q *events) push(at Time, kind eventKind, pod *Pod) {
	q.agenda.add(event{at, pod, pod.stay, kind})
}

// nextInstant returns the time of the next event, or Never.
func (s *Session) nextInstant() Time {
	q := &s.events
	if q.finished == len(s.world.Jobs) {
		return Never
	}
	next := Never
	if len(q.nodes) > 0 {
		next = min(next, q.nodes[0].at)
	}
	if q.arrived < len(s.world.Jobs) {
		next = min(next, s.world.Jobs[q.arrived].Submit)
	}
	return q.agenda.advance(next)
}

// applyEvents lets all of this instant's events happen.
func (s *Session) applyEvents() {
	q := &s.events
	for _, e := range q.agenda.takeDue() {
		switch {
		case e.void():
		case e.kind == podFinishes:
			s.finish(e.pod)
		case e.kind == podDisappears:
			s.disappear(e.pod)
		default:
			s.touch(e.pod.Job)
			e.pod.Job.overdue = true
			e.pod.Job.print++
			s.stir()
			s.loops.headway()
		}
	}
	if len(q.nodes) > 0 && q.nodes[0].at == s.now {
		s.lines.unfileHolders()
	}
	for ; len(q.nodes) > 0 && q.nodes[0].at == s.now; q.nodes = q.nodes[1:] {
		s.loops.comesOrGoes(q.nodes[0])
		s.setPresent(q.nodes[0].node, q.nodes[0].joins)
	}
	for ; q.arrived < len(s.world.Jobs) && s.world.Jobs[q.arrived].Submit == s.now; q.arrived++ {
		s.arrive(s.newJob(q.arrived))
	}
}

func (s *Session) setPresent(node *Node, present bool) {
	sign := int64(1)
	if !present {
		sign = -1
		for _, pod := range slices.Clone(node.Pods()) {
			s.disappear(pod)
		}
	}
	node.present = present
	s.present += int(sign)
	s.capacity.Add(node.capacity, sign)
	s.used.Add(node.used, sign)
	node.print += uint64(sign)
	s.fleetChanges++
	s.slots.invalidate(node)
	s.search.invalidate(node)
	s.prospects.note(node, true)
	s.revision++
}

func (s *Session) arrive(job *Job) {
	job.fresh = s.cycle + 1
	s.pending++
	s.link(job)
	s.loops.headway()
	s.countJob(job.Queue, 1)
	s.touch(job)
	if arrived := s.options.Observer.Arrived; arrived != nil {
		arrived(job)
	}
	deadline := Never
	for _, hook := range s.plugins.deadlines {
		deadline = min(deadline, hook(job.Spec))
	}
	if job.overdue = deadline <= s.now; !job.overdue && deadline != Never {
		job.awaited = true
		s.events.push(deadline, jobOverdue, &job.Pods[0])
	}
}
