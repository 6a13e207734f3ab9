package sim

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// An eventKind is also the order of the events of one instant.
type eventKind uint8

const (
	podFinishes eventKind = iota
	podDisappears
	jobOverdue
	podArrives
)

// An event concerns one stay of a pod or, through its first pod, a job.
type event struct {
	at   Time
	pod  *Pod
	stay int32
	kind eventKind
}

// void reports whether the stay that the event was to end has ended otherwise, or its finish has moved.
func (e *event) void() bool {
	switch e.kind {
	case podFinishes:
		progress := cluster.ProgressOf(e.pod)
		return progress.Stay != e.stay || !progress.Works || progress.Due != e.at
	case podDisappears:
		return cluster.ProgressOf(e.pod).Stay != e.stay || e.pod.Status() != PodReleasing
	case podArrives:
		return e.pod.Status() != PodLate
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
	next Time
	// wake and tick are the timers that actions have set in this instant, or Never.
	wake, tick Time
	nodes      []nodeEvent
	// fleetSettles is when the last node joins or leaves, outages aside.
	fleetSettles Time
	arrived      int
	finished     int
	deadlines    []hook.Named[func(*JobSpec) Time]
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
	q.agenda.add(event{at, pod, cluster.ProgressOf(pod).Stay, kind})
}

// nextInstant returns the time of the next event, or Never.
func (s *Session) nextInstant() Time {
	q := &s.events
	if q.finished == len(s.World().Jobs) {
		return Never
	}
	next, tick := min(q.wake, s.held.next()), q.tick
	q.wake, q.tick = Never, Never
	if len(q.nodes) > 0 {
		next = min(next, q.nodes[0].at)
	}
	if q.arrived < len(s.World().Jobs) {
		next = min(next, s.World().Jobs[q.arrived].Submit)
	}
	if s.scaler != nil {
		next = min(next, s.scan(min(next, tick)))
	}
	if tick < next && (next != Never || q.agenda.contains(func(e event) bool { return !e.void() })) {
		next = tick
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
		case e.kind == podArrives:
			s.arriveLate(e.pod)
		default:
			s.cluster.MarkOverdue(e.pod.Job)
			s.loops.headway()
		}
	}
	for ; len(q.nodes) > 0 && q.nodes[0].at == s.Now(); q.nodes = q.nodes[1:] {
		e := q.nodes[0]
		s.loops.comesOrGoes(e)
		if e.node.Spec.Pool != nil {
			s.offer(e.node, e.joins)
		} else {
			s.setPresent(e.node, e.joins)
		}
	}
	if s.scaler != nil {
		s.scale()
	}
	s.restartTeams()
	for ; q.arrived < len(s.World().Jobs) && s.World().Jobs[q.arrived].Submit == s.Now(); q.arrived++ {
		s.submit(q.arrived)
	}
	s.arriveReleased(q.arrived)
}

func (s *Session) setPresent(node *Node, present bool) {
	for _, pod := range slices.Clone(node.Pods()) { // one that joins has none
		s.disappear(pod)
	}
	s.cluster.SetPresent(node, present)
}

func (s *Session) arrive(index int) {
	deadline := Never
	for _, hook := range s.events.deadlines {
		deadline = min(deadline, hook.Call(&s.World().Jobs[index]))
	}
	if deadline != Never { // it counts from the release
		deadline += s.Now() - s.World().Jobs[index].Submit
	}
	job := s.cluster.Arrive(index, deadline)
	if !job.Overdue() && deadline != Never {
		s.events.push(deadline, jobOverdue, &job.Pods[0])
	}
	s.loops.headway()
	if s.cluster.AdmitsAll || job.Foreign() {
		s.Admit(job)
	}
	for i := 0; job.Count(PodAbsent) > 0 && hasPods(job); i++ {
		if job.Pods[i].Status() == PodAbsent {
			s.cluster.Create(&job.Pods[i])
		}
	}
	for i := 0; i < len(job.Pods) && job.Count(PodLate) > 0; i++ {
		if pod := &job.Pods[i]; pod.Status() == PodLate && !pod.Role.Spec.Follows(pod.Index) {
			s.events.push(s.Now()+pod.Role.Spec.PodDelay(pod.Index), podArrives, pod)
		}
	}
	if job.Count(PodLate) > 0 {
		s.startDependentRoles(job)
	}
	if arrived := s.options.Observer.Arrived; arrived != nil {
		arrived(job)
	}
}

// hasPods reports whether the job's pods exist as soon as they have arrived.
func hasPods(job *Job) bool { return job.Phase() != JobPending || job.Spec.PlainPods }

func (s *Session) arriveLate(pod *Pod) {
	if hasPods(pod.Job) {
		s.cluster.Create(pod)
		for _, tell := range s.onRevised {
			tell(pod.Job)
		}
	} else {
		s.cluster.Move(pod, PodAbsent)
	}
	s.record.Arrivals = append(s.record.Arrivals, s.arrivalOf(pod))
	s.loops.headway()
}

func (s *Session) arrivalOf(pod *Pod) world.Arrival {
	return world.Arrival{At: s.Now(), Job: int32(pod.Job.Index), Role: int32(pod.Role.Index), Pod: int32(pod.Index)}
}

// release lets a pod of a role that [RoleSpec.Follows] others arrive, if the role has such a pod.
func (s *Session) release(job *Job, role *Role, index int) {
	if index < int(role.Spec.Replicas) {
		s.events.push(s.Now(), podArrives, job.PodOf(role, index))
	}
}
