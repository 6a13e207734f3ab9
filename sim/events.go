package sim

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/internal/prefetch"
	"github.com/scoria-sim/scoria/sim/agenda"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/work"
)

type nodeEvent struct {
	at Time
	// An outage is any absence but those before the node first joins and after it last leaves.
	joins, outage bool
	node          *Node
}

// events is all that is still to happen.
type events struct {
	agenda agenda.Agenda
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
	if tick < next && (next != Never || q.agenda.Busy()) {
		next = tick
	}
	return q.agenda.Advance(next)
}

// expectsMore reports whether a job is still to arrive, or a node to join or leave for good.
func (s *Session) expectsMore() bool {
	return s.events.arrived < len(s.World().Jobs) || s.Now() < s.events.fleetSettles || s.held.next() != Never
}

// applyEvents lets all of this instant's events happen.
func (s *Session) applyEvents() {
	q := &s.events
	for _, e := range q.agenda.TakeDue() {
		switch {
		case e.Void():
		case e.Kind == agenda.PodFinishes:
			s.finish(e.Pod)
		case e.Kind == agenda.PodDisappears:
			s.work.Disappear(e.Pod)
		case e.Kind == agenda.PodArrives:
			s.arriveLate(e.Pod)
		default:
			s.cluster.MarkOverdue(e.Pod.Job)
			s.work.Loops.Headway()
		}
	}
	for ; len(q.nodes) > 0 && q.nodes[0].at == s.Now(); q.nodes = q.nodes[1:] {
		e := q.nodes[0]
		switch loops := &s.work.Loops; {
		case !e.outage:
			loops.Headway()
		case e.joins:
			loops.EndOutage(e.node)
		default:
			loops.BeginOutage(e.node, e.at)
		}
		if e.node.Spec.Pool != nil {
			s.offer(e.node, e.joins)
		} else {
			s.setPresent(e.node, e.joins)
		}
	}
	if s.scaler != nil {
		s.scale()
	}
	s.work.RestartTeams()
	for ; q.arrived < len(s.World().Jobs) && s.World().Jobs[q.arrived].Submit == s.Now(); q.arrived++ {
		s.submit(q.arrived)
	}
	s.arriveReleased(q.arrived)
}

func (s *Session) finish(pod *Pod) {
	job := pod.Job
	if !s.World().HasSharedWork || !job.Spec.SharesWork {
		s.work.Finish(pod)
		if job.Finished() {
			s.complete(job)
			s.cluster.Recycle(job)
		}
		return
	}
	s.Admit(job) // so that the hooks are told of its end as of any other job's
	waited := job.Waiting() > 0
	s.work.FinishShared(job)
	if waited {
		s.tellRevised(job)
	}
	s.complete(job) // but its memory is not reused, since its late pods may still have events
}

func (s *Session) complete(job *Job) {
	s.record.Jobs[job.Index].End = s.Now()
	s.cluster.Complete(job)
	s.events.finished++
	if s.held.lacks != nil {
		s.releaseDependents(job)
	}
}

func (s *Session) tellRevised(job *Job) {
	for _, tell := range s.onRevised {
		tell(job)
	}
}

func (s *Session) setPresent(node *Node, present bool) {
	for _, pod := range slices.Clone(node.Pods()) { // one that joins has none
		s.work.Disappear(pod)
	}
	s.cluster.SetPresent(node, present)
}

func (s *Session) arrive(index int) {
	if jobs := s.World().Jobs; index+4 < len(jobs) {
		prefetch.Of(&jobs[index+4])
		prefetch.Of(&jobs[index+2].Roles[0])
		prefetch.Of(&s.record.Jobs[index+4])
	}
	deadline := Never
	for _, hook := range s.events.deadlines {
		deadline = min(deadline, hook.Call(&s.World().Jobs[index]))
	}
	if deadline != Never { // it counts from the release
		deadline += s.Now() - s.World().Jobs[index].Submit
	}
	job := s.cluster.Arrive(index, deadline)
	if !job.Overdue() && deadline != Never {
		s.events.agenda.Add(deadline, agenda.JobOverdue, &job.Pods[0])
	}
	s.work.Loops.Headway()
	if s.cluster.AdmitsAll || job.Foreign() {
		s.Admit(job)
	}
	for i := 0; job.Count(PodAbsent) > 0 && work.HasPods(job); i++ {
		if job.Pods[i].Status() == PodAbsent {
			s.cluster.Create(&job.Pods[i])
		}
	}
	for i := 0; i < len(job.Pods) && job.Count(PodLate) > 0; i++ {
		if pod := &job.Pods[i]; pod.Status() == PodLate && !pod.Role.Spec.Follows(pod.Index) {
			s.events.agenda.Add(s.Now()+pod.Role.Spec.PodDelay(pod.Index), agenda.PodArrives, pod)
		}
	}
	if job.Count(PodLate) > 0 {
		s.work.StartDependentRoles(job)
	}
	if arrived := s.options.Observer.Arrived; arrived != nil {
		arrived(job)
	}
}

func (s *Session) arriveLate(pod *Pod) {
	if work.HasPods(pod.Job) {
		s.cluster.Create(pod)
		s.tellRevised(pod.Job)
	} else {
		s.cluster.Move(pod, PodAbsent)
	}
	s.record.Arrivals = append(s.record.Arrivals, s.work.ArrivalOf(pod))
	s.work.Loops.Headway()
}
