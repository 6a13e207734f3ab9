package explain

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// Ahead is the jobs that started during a job's wait for one reason.
type Ahead struct {
	// Order put them first. It is nil if the waiting job ranked first, and yet was not placed.
	Order *Order `json:"order"`
	// Action is set instead if that action placed them by a choice of its own.
	Action string `json:"action,omitempty"`
	// Why is set instead if the action gives its own reason.
	Why  string   `json:"why,omitempty"`
	Jobs []string `json:"jobs"`
}

// overtakes reports whether a job starts now, while the watched one goes on waiting.
func (w *jobWatch) overtakes(job *sim.Job) bool {
	return w.job != nil && w.s.Now() < w.start && w.starts[job.Index] == w.s.Now() && !w.seen[job.Index]
}

// trying ranks a job before its first pod is placed, which would change its rank.
// It wants no decision.
func (w *jobWatch) trying(pod *sim.Pod) bool {
	if job := pod.Job; w.overtakes(job) && job.Count(sim.PodAllocated) == 0 {
		w.turns[job] = nil
		if order, first := w.jobOrder(job, w.job); first {
			w.turns[job] = &order
		}
	}
	return false
}

func (w *jobWatch) started(pod *sim.Pod, _ sim.Stay) {
	if !w.overtakes(pod.Job) {
		return
	}
	w.seen[pod.Job.Index] = true
	order, tried := w.turns[pod.Job]
	group := &Ahead{Order: order}
	switch why := w.s.Reasons().Started; {
	case pod.Job.Foreign():
		group = &Ahead{Why: "placed by another scheduler"}
	case why != nil:
		group = &Ahead{Why: why(pod.Job, w.job)}
	case !tried:
		group.Action = w.action
	}
	if at := slices.IndexFunc(w.report.Ahead, func(a *Ahead) bool { return a.Reason() == group.Reason() }); at >= 0 {
		group = w.report.Ahead[at]
	} else {
		w.report.Ahead = append(w.report.Ahead, group)
	}
	group.Jobs = append(group.Jobs, pod.Job.Spec.Name)
}

// Reason says in a phrase why the jobs went first.
func (a *Ahead) Reason() string {
	switch {
	case a.Why != "":
		return a.Why
	case a.Order != nil:
		return "first in " + a.Order.String()
	case a.Action != "":
		return "chosen by the action " + a.Action
	}
	return "later in order, but could start"
}
