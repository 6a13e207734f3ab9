package sim

import "slices"

// An Eviction is one pod made to give way to another.
type Eviction struct {
	Victim, For *Pod
	Outcome     Outcome
	// Plugins are those that agreed to offer the victim.
	Plugins []string
}

// Starving reports whether the job wants more than it has, and so may evict.
func (s *Session) Starving(job *Job) bool {
	hooks := s.plugins.starving
	for i := range hooks {
		if hooks[i].tier != hooks[0].tier {
			break
		}
		if !hooks[i].call(job) {
			return false
		}
	}
	return len(hooks) > 0
}

// Preemptive reports whether the pod's queue may reclaim for it.
func (s *Session) Preemptive(pod *Pod) bool {
	s.current = pod
	return all(s.plugins.preemptive, pod)
}

// Victims returns those of the candidates that the plugins let be evicted for the
// pod, with the outcome [Preempted] or [Reclaimed]. The first tier whose plugins
// agree on any decides. The result is valid until the next call.
func (s *Session) Victims(outcome Outcome, pod *Pod, candidates []*Pod) []*Pod {
	hooks := s.plugins.preemptable
	if outcome == Reclaimed {
		hooks = s.plugins.reclaimable
	}
	victims, vetoed := s.victims[:0], false
	s.offeredBy = s.offeredBy[:0]
	for i := range hooks {
		if i > 0 && hooks[i].tier != hooks[i-1].tier {
			if len(victims) > 0 {
				break
			}
			vetoed = false
		}
		if vetoed {
			continue
		}
		s.offered = hooks[i].call(pod, candidates, s.offered[:0])
		if vetoed = len(s.offered) == 0; len(victims) == 0 {
			// Once a tier's plugins have nothing in common, the next starts afresh.
			victims, s.offeredBy = append(victims, s.offered...), s.offeredBy[:0]
		} else {
			victims = slices.DeleteFunc(victims, func(p *Pod) bool { return !slices.Contains(s.offered, p) })
		}
		s.offeredBy = append(s.offeredBy, hooks[i].plugin)
	}
	s.victims = victims
	return victims
}

// CompareVictims returns a negative number if a is evicted before b to make room
// for a pod of the evictor's: in reverse order of queue, of job and of pod.
func (s *Session) CompareVictims(a, b *Pod, evictor *Queue) int {
	if a.Job.Queue != b.Job.Queue {
		for _, order := range s.plugins.victimQueueOrder {
			if opinion := order(a.Job.Queue, b.Job.Queue, evictor); opinion != 0 {
				return opinion
			}
		}
		return s.CompareQueues(b.Job.Queue, a.Job.Queue)
	}
	if a.Job != b.Job {
		if opinion, _ := firstOpinion(s.plugins.jobOrder, b.Job, a.Job); opinion != 0 {
			return opinion
		}
	}
	return s.ComparePods(b, a)
}

// MayPreempt reports whether the pod's policy and its nomination let it preempt.
func (s *Session) MayPreempt(pod *Pod) bool {
	node := pod.nominated
	if pod.Role.Spec.NeverPreempts || node != nil && !node.present {
		return false
	}
	if node == nil {
		return true
	}
	s.current = pod
	p := s.search.plainPlan(pod)
	p.prepare(pod)
	if !p.passes(pod, node, true) {
		return true
	}
	// Kubernetes' filters fail on a pod that no action has prepared them for in
	// this cycle, and Volcano takes that as a sign that the node is still full.
	prepared := pod.filtered == s.cycle || len(s.plugins.filters) == 0
	if prepared && p.passes(pod, node, false) {
		return false
	}
	return node.releasing == 0 || !slices.ContainsFunc(node.pods, func(other *Pod) bool {
		return other.status == PodReleasing && other.Role.Spec.Priority < pod.Role.Spec.Priority
	})
}

// EvictionNodes appends to nodes those on which evictions might let the pod run,
// whatever their room: in the fleet's order or, if ranked, best first.
func (s *Session) EvictionNodes(pod *Pod, ranked bool, nodes []*Node) []*Node {
	s.current, pod.filtered = pod, s.cycle
	x := &s.search
	p := x.plainPlan(pod)
	p.prepare(pod)
	x.nodes = s.sample(x.nodes[:0], func(node *Node) bool { return p.passes(pod, node, true) })
	if !ranked || len(x.nodes) == 0 {
		return append(nodes, x.nodes...)
	}
	candidates := x.score(p, pod, x.nodes, nil)
	slices.SortStableFunc(candidates, func(a, b Candidate) int {
		if a.Total > b.Total {
			return -1
		} else if a.Total < b.Total {
			return 1
		}
		return 0
	})
	for _, c := range candidates {
		nodes = append(nodes, c.Node)
	}
	return nodes
}
