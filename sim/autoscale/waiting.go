package autoscale

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// expendableBelow is the default of expendable-pods-priority-cutoff. Such pods bring no node, and keep none.
const expendableBelow = -10

func expendable(pod *cluster.Pod) bool { return pod.Role.Spec.Priority < expendableBelow }

// waitingPods has the pods that the scheduler has left pending, in groups that are alike. It stands
// before the cluster's own watcher, since not every scheduler keeps its jobs in the wait queue.
// A scan looks only at the front of each group, so a backlog costs it little.
type waitingPods struct {
	cluster.JobWatcher
	// changed has the jobs that may have gained pending pods since the last scan, and noted marks them.
	changed []waiter
	noted   []bool
	// groups are in order of priority, the highest first, and then of shape.
	groups []*group
	listed map[[2]int]bool // by job and role
}

// A group has the roles that wait with one priority and shape, in the order in which they began to.
// One that has stopped waiting is dropped when it is next met.
type group struct {
	priority int32
	shape    *world.Shape
	waiters  []waiter
	// fitsNow is set, for one scan, unless no node that is present takes such a pod.
	fitsNow bool
}

// A waiter is a role of a job. It has the job's index too, since a finished job's memory may go to another.
type waiter struct {
	job         *cluster.Job
	index, role int
}

func (w waiter) waits() bool {
	return w.job.Index == w.index && w.job.Phase() != cluster.JobPending && w.job.Roles[w.role].Count(cluster.PodPending) > 0
}

func (w *waitingPods) watch(c *cluster.State) {
	w.JobWatcher, w.noted, w.listed = c.JobWatcher, make([]bool, len(c.World.Jobs)), map[[2]int]bool{}
	c.JobWatcher = w
}

func (w *waitingPods) BeforeJobChange(job *cluster.Job) {
	if !w.noted[job.Index] {
		w.noted[job.Index], w.changed = true, append(w.changed, waiter{job: job, index: job.Index})
	}
	w.JobWatcher.BeforeJobChange(job)
}

// update files the jobs that have changed.
func (w *waitingPods) update() {
	w.changed = slices.DeleteFunc(w.changed, func(c waiter) bool {
		w.noted[c.index] = false
		return c.job.Index != c.index || c.job.Count(cluster.PodPending) == 0
	})
	slices.SortFunc(w.changed, func(a, b waiter) int { return a.index - b.index })
	for _, c := range w.changed {
		for c.role = range c.job.Roles {
			role := &c.job.Roles[c.role]
			if key := [2]int{c.index, c.role}; c.waits() && role.Spec.Priority >= expendableBelow && !w.listed[key] {
				g := w.groupOf(role)
				w.listed[key], g.waiters = true, append(g.waiters, c)
			}
		}
	}
	w.changed = w.changed[:0]
	w.groups = slices.DeleteFunc(w.groups, func(g *group) bool { return len(g.waiters) == 0 })
}

func (w *waitingPods) groupOf(role *cluster.Role) *group {
	at, found := slices.BinarySearchFunc(w.groups, role, func(g *group, role *cluster.Role) int {
		return cmp.Or(cmp.Compare(role.Spec.Priority, g.priority), g.shape.Index-role.Shape.Index)
	})
	if !found {
		w.groups = slices.Insert(w.groups, at, &group{priority: role.Spec.Priority, shape: role.Shape})
	}
	return w.groups[at]
}

// unschedulable yields a group's pods, but for those that a limit holds or for which room is being made.
func (a *Scaler) unschedulable(g *group) iter.Seq[*cluster.Pod] {
	return func(yield func(*cluster.Pod) bool) {
		met, more := 0, true
		for ; more && met < len(g.waiters); met++ {
			w := g.waiters[met]
			if !w.waits() || a.rules.Held != nil && a.rules.Held(w.job) {
				continue
			}
			role := &w.job.Roles[w.role]
			for i := 0; more && i < int(role.Spec.Replicas); i++ {
				if pod := w.job.PodOf(role, i); pod.Status() == cluster.PodPending && pod.Nominated() == nil {
					more = yield(pod)
				}
			}
		}
		// Those that are kept move towards the back, so that the rest need not move.
		first := met
		for _, w := range slices.Backward(g.waiters[:met]) {
			if w.waits() {
				first--
				g.waiters[first] = w
			} else {
				delete(a.waiting.listed, [2]int{w.index, w.role})
			}
		}
		g.waiters = g.waiters[first:]
	}
}
