package explain

import "github.com/scoria-sim/scoria/sim"

// An Order is what ranked one job or pod against another.
type Order struct {
	// Of is "queue", "job" or "pod".
	Of string `json:"of"`
	// By is the plugin that had an opinion or, if none had, what breaks the tie.
	By string `json:"by"`
}

func (o Order) String() string { return o.Of + " order, by " + o.By }

// firstOpinion returns the first plugin whose order tells a and b apart.
func firstOpinion[T any](p *play, order func(*sim.Hooks) func(a, b T) int, a, b T) (plugin string, found bool) {
	for i := range p.plugins {
		if compare := order(&p.plugins[i].Hooks); compare != nil && compare(a, b) != 0 {
			return p.plugins[i].name, true
		}
	}
	return "", false
}

func (p *play) queueOrder(a, b *sim.Queue) Order {
	if plugin, found := firstOpinion(p, func(h *sim.Hooks) func(a, b *sim.Queue) int { return h.QueueOrder }, a, b); found {
		return Order{"queue", plugin}
	}
	return Order{"queue", "name"}
}

func jobOrders(h *sim.Hooks) func(a, b *sim.Job) int { return h.JobOrder }

// jobOrder returns what ranks two jobs, and whether a goes first.
func (p *play) jobOrder(a, b *sim.Job) (Order, bool) {
	if a.Queue != b.Queue {
		return p.queueOrder(a.Queue, b.Queue), p.s.CompareQueues(a.Queue, b.Queue) < 0
	}
	by, found := firstOpinion(p, jobOrders, a, b)
	if !found {
		by = "submit time"
	}
	if !found && a.Spec.Submit == b.Spec.Submit {
		by = "name"
	}
	return Order{"job", by}, p.s.CompareJobs(a, b) < 0
}

// victimOrder returns what [sim.Session.CompareVictims] ranks two pods by.
func (p *play) victimOrder(a, b *sim.Pod, evictor *sim.Queue) Order {
	if a.Job.Queue != b.Job.Queue {
		for _, plugin := range p.plugins {
			if plugin.VictimQueueOrder != nil && plugin.VictimQueueOrder(a.Job.Queue, b.Job.Queue, evictor) != 0 {
				return Order{"queue", plugin.name}
			}
		}
		return p.queueOrder(a.Job.Queue, b.Job.Queue)
	}
	if plugin, found := firstOpinion(p, jobOrders, a.Job, b.Job); found && a.Job != b.Job {
		return Order{"job", plugin}
	}
	if plugin, found := firstOpinion(p, func(h *sim.Hooks) func(a, b *sim.Pod) int { return h.PodOrder }, a, b); found {
		return Order{"pod", plugin}
	}
	return Order{"pod", "index, age and name"}
}
