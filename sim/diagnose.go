package sim

import (
	"cmp"
	"slices"
)

// Diagnose returns what keeps a job waiting, and whether any pod of it waits. It
// asks the hooks that the actions ask and leaves no trace. Call it between cycles.
func (s *Session) Diagnose(job *Job) (Blocker, bool) {
	if job.Count(PodAbsent)+job.Count(PodPending) == 0 {
		return Blocker{}, false
	}
	observer, tentative := s.options.Observer, len(s.tentative)
	s.options.Observer = Observer{}
	// An action would take the attempt for a change to the job.
	placed, removed := s.plugins.placed, s.plugins.removed
	s.plugins.placed, s.plugins.removed = placed[:s.plugins.ownPlaced], removed[:s.plugins.ownRemoved]
	defer func() { s.plugins.placed, s.plugins.removed = placed, removed }()
	blocker := s.attempt(job)
	if blocker.Cause == PassedOver {
		blocker = s.whyPassedOver(job, blocker)
	}
	s.options.Observer, s.current, s.tentative = observer, nil, s.tentative[:tentative]
	return blocker, true
}

// attempt tries the job as the actions would, and takes that back.
func (s *Session) attempt(job *Job) Blocker {
	st := s.Begin()
	defer st.Discard()
	s.RememberRejections(s.search.rejections.attempt > 0) // if the actions do
	defer s.RememberRejections(false)
	return s.findBlocker(st, job)
}

// A hold is room that a pod took for a cycle without being bound.
type hold struct {
	pod  *Pod
	node *Node
}

// whyPassedOver looks for what keeps a job waiting that fits between cycles: a
// policy that says so, or the room that other jobs hold during each cycle.
func (s *Session) whyPassedOver(job *Job, unexplained Blocker) Blocker {
	for _, h := range s.plugins.holdsBack {
		if reason := h.call(job); reason != "" {
			return Blocker{Cause: PassedOver, Plugin: h.plugin, Detail: reason}
		}
	}
	st := s.Begin()
	defer st.Discard()
	// The order in which they were first placed depends on which attempts were skipped.
	slices.SortFunc(s.held, func(a, b hold) int { return cmp.Or(a.pod.Job.Index-b.pod.Job.Index, byName(a.pod, b.pod)) })
	for i, h := range s.held {
		holder := h.pod.Job
		if holder == job || h.pod.status != PodPending { // it may have been dropped since
			continue
		}
		if h.pod.Shape.BestEffort || h.node.HasRoom(h.pod.Shape) {
			st.Place(h.pod, h.node)
		}
		if i+1 < len(s.held) && s.held[i+1].pod.Job == holder || s.attempt(job).Cause == PassedOver {
			continue
		}
		if holder.overdue {
			return Blocker{Cause: PassedOver, Detail: "room is held for the overdue job " + holder.Spec.Name}
		}
		return Blocker{Cause: PassedOver, Detail: "room is held for job " + holder.Spec.Name}
	}
	return unexplained
}

func (r refusal) blocker(cause Cause) Blocker {
	blocker := Blocker{Cause: cause, Plugin: r.plugin, Detail: r.Reason}
	if r.Queue != nil {
		blocker.Queue = r.Queue.Spec.Name
	}
	return blocker
}

func (s *Session) findBlocker(st Statement, job *Job) Blocker {
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Count(PodAbsent)+role.Count(PodPending) > 0 && (job.phase != JobPending || role.Spec.MinAvailable > 0) {
			if short, tooLarge := s.tooLarge(role.Shape); tooLarge {
				return Blocker{Cause: TooLarge, Detail: short}
			}
		}
	}
	if job.phase == JobPending {
		if refusal, refused := s.refusesAdmission(job); refused {
			return refusal.blocker(NotAdmitted)
		}
		return Blocker{Cause: PassedOver, Detail: "no action admits it"}
	}
	if !s.Valid(job) {
		return Blocker{Cause: GangMinimum, Detail: "its evicted pods are not yet replaced"}
	}
	return s.tryPods(st, job)
}

// tryPods places the job's pods for as long as they fit, and returns what stops
// the first that does not.
func (s *Session) tryPods(st Statement, job *Job) Blocker {
	plugin, overused := s.findsOverused(job.Queue)
	for placed, pod := range s.PendingPods(job, nil) {
		if !pod.Shape.BestEffort {
			if refusal, refused := s.refusesAllocation(pod); refused {
				return refusal.blocker(QueueLimit)
			}
			if overused {
				return Blocker{Cause: QueueLimit, Plugin: plugin, Queue: job.Queue.Spec.Name, Detail: "overused"}
			}
		}
		node := s.BestNode(pod)
		if node == nil {
			blocker := s.whyNoNode(pod)
			if placed > 0 && !s.Ready(job) {
				blocker.Cause = GangMinimum
			}
			return blocker
		}
		st.Place(pod, node)
	}
	if job.Count(PodPipelined) > 0 {
		return Blocker{Cause: NoRoom, Detail: "until evicted pods are gone"}
	}
	return Blocker{Cause: PassedOver}
}

// tooLarge reports whether no node could hold the shape even when empty, and
// names the resource if one alone shows that.
func (s *Session) tooLarge(shape *Shape) (string, bool) {
	if slices.ContainsFunc(s.world.capacity, shape.Requests.Fits) {
		return "", false
	}
	largest := s.world.Vector(nil)
	for _, capacity := range s.world.capacity {
		for r := range largest {
			largest[r] = max(largest[r], capacity[r])
		}
	}
	if r, short := shape.Requests.Exceeds(largest); short {
		return s.world.Resources[r], true
	}
	return "", true
}

func (s *Session) whyNoNode(pod *Pod) Blocker {
	p, requests := s.search.plainPlan(pod), pod.Shape.Requests
	p.prepare(pod)
	rejected := s.search.rejectionCache(p, pod)
	if slices.ContainsFunc(s.nodes, func(node *Node) bool { return rejected.has(node) && p.feasible(pod, node) }) {
		return Blocker{Cause: Constrained, Detail: rejectedEarlier}
	}
	free, shortages := s.world.Vector(nil), s.world.Vector(nil)
	for _, node := range s.nodes {
		if !node.present {
			continue
		}
		if !node.devices.fit(requests, false) && requests.Fits(node.free) {
			shortages[node.devices.gpu]++
		} else if pod.Shape.BestEffort || requests.Fits(node.free) {
			if filter, reason := p.rejects(pod, node, false); filter != nil {
				return Blocker{Cause: Constrained, Plugin: filter.plugin, Detail: reason}
			}
		}
		free.Add(node.free, 1)
		for r, amount := range requests {
			if amount > node.free[r] && requests.Fits(node.capacity) {
				shortages[r]++
			}
		}
	}
	if r, short := requests.Exceeds(free); short {
		return Blocker{Cause: NoRoom, Detail: s.world.Resources[r]}
	}
	return Blocker{Cause: Fragmented, Detail: s.world.Resources[slices.Index(shortages, slices.Max(shortages))]}
}
