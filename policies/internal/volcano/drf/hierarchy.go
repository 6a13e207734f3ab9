package drf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// A branch is a level of the hierarchy that the queues' annotations describe.
// Its leaves are jobs.
type branch struct {
	name     string
	weight   float64
	parent   *branch
	children []*branch
	members

	standing
	stale bool
}

// A standing is what hierarchical DRF knows of a branch or a job.
type standing struct {
	allocated []float64
	share     float64
	// saturated is set if it has all that it asks for, or all that is left.
	saturated bool
}

// A hierarchy works out the branches' standings when they are asked for.
type hierarchy struct {
	s        *sim.Session
	branches []*branch   // the root first
	paths    [][]*branch // by queue, from the root down
	weights  [][]float64 // that each queue gives the branches of its path
	cycle    int64       // in which the jobs were last counted

	total     sim.Vector // allocated to all jobs
	exhausted []bool     // by resource, when the standings were worked out
	// supposed are changes to allocations that reclaim is weighing.
	supposed []supposition
	parts    []standing
	amounts  []float64
}

type supposition struct {
	pod  *sim.Pod
	sign int64
}

func newHierarchy(s *sim.Session) *hierarchy {
	h := &hierarchy{s: s, total: s.World().Vector(nil), exhausted: make([]bool, len(s.Capacity())), cycle: -1}
	root := h.grow(nil, "root")
	for _, queue := range s.Queues() {
		path, weights := []*branch{root}, []float64{1}
		written := strings.Split(queue.Spec.HierarchyWeights, "/")
		for depth, name := range strings.Split(queue.Spec.Hierarchy, "/")[1:] {
			var weight float64
			if depth+1 < len(written) {
				weight, _ = strconv.ParseFloat(written[depth+1], 64) // as in Volcano, nonsense weighs 1
			}
			path, weights = append(path, h.grow(path[depth], name)), append(weights, max(weight, 1))
		}
		h.paths, h.weights = append(h.paths, path), append(h.weights, weights)
	}
	return h
}

// grow returns the parent's child of that name, which it adds if need be.
func (h *hierarchy) grow(parent *branch, name string) *branch {
	b := &branch{name: name, weight: 1, parent: parent, standing: standing{allocated: make([]float64, len(h.total))}}
	b.held = h.s.World().Vector(nil)
	if parent != nil {
		if at := slices.IndexFunc(parent.children, func(c *branch) bool { return c.name == name }); at >= 0 {
			return parent.children[at]
		}
		parent.children = append(parent.children, b)
	}
	h.branches = append(h.branches, b)
	return b
}

func (h *hierarchy) branchOf(queue *sim.Queue) *branch {
	path := h.paths[queue.Index]
	return path[len(path)-1]
}

// moved follows a pod that was placed or, with a sign of −1, removed.
func (h *hierarchy) moved(pod *sim.Pod, sign int64) {
	h.count(pod, sign)
	if !pod.Job.Foreign() && h.s.Shortcuts().On(shortcut.HierarchyTotals) {
		h.branchOf(pod.Job.Queue).follow(pod, sign)
	}
}

func (h *hierarchy) count(pod *sim.Pod, sign int64) {
	h.total.Add(pod.Shape.Requests, sign)
	for _, b := range h.paths[pod.Job.Queue.Index] {
		b.stale = true
	}
}

func (h *hierarchy) refresh() {
	all := h.cycle != h.s.Cycle()
	if all {
		h.cycle = h.s.Cycle()
		h.countJobs()
	}
	for r, capacity := range h.s.Capacity() {
		exhausted := h.total[r] >= capacity
		all, h.exhausted[r] = all || exhausted != h.exhausted[r], exhausted
	}
	// A child comes after its parent in the list.
	for _, b := range slices.Backward(h.branches) {
		if all || b.stale {
			h.rescale(b)
		}
	}
}

// countJobs also gives each branch its weight by the queues that have jobs. Where those
// disagree Volcano takes any, and this takes the first by name.
func (h *hierarchy) countJobs() {
	for _, b := range h.branches {
		b.jobs = 0
	}
	for _, queue := range slices.Backward(h.s.ActiveQueues()) {
		h.branchOf(queue).jobs += queue.Jobs()
		for depth, b := range h.paths[queue.Index] {
			b.weight = h.weights[queue.Index][depth]
		}
	}
	if h.s.Shortcuts().On(shortcut.HierarchyTotals) {
		return
	}
	for _, b := range h.branches {
		b.listed = b.listed[:0]
	}
	for job := range h.s.Jobs() {
		if b := h.branchOf(job.Queue); !job.Foreign() {
			b.listed = append(b.listed, job)
		}
	}
}

// rescale sums a branch's members, with those that want more scaled down to the
// lowest share among them.
func (h *hierarchy) rescale(b *branch) {
	h.parts, h.amounts = h.parts[:0], h.amounts[:0]
	for _, child := range b.children {
		h.parts = append(h.parts, child.standing)
	}
	if len(b.children) == 0 && b.summable() && h.s.Shortcuts().On(shortcut.HierarchyTotals) {
		h.s.Shortcuts().Hit(shortcut.HierarchyTotals)
		for _, amount := range b.held {
			h.amounts = append(h.amounts, float64(amount))
		}
		h.parts = append(h.parts, standing{allocated: h.amounts, saturated: true})
	} else {
		for _, job := range b.listed {
			h.parts = append(h.parts, h.standingOf(job))
		}
	}
	lowest := 1.0
	b.saturated, b.stale = len(b.listed) >= b.jobs, false
	for _, m := range h.parts {
		b.saturated = b.saturated && m.saturated
		if m.share != 0 && !m.saturated {
			lowest = min(lowest, m.share)
		}
	}
	clear(b.allocated)
	for _, m := range h.parts {
		scale := 1.0
		if m.share != 0 && !m.saturated {
			scale = lowest / m.share
		}
		for r, amount := range m.allocated {
			b.allocated[r] += float64(amount * scale)
		}
	}
	b.share = h.shareOf(b.allocated)
}

func (h *hierarchy) standingOf(job *sim.Job) (st standing) {
	start := len(h.amounts)
	for r, allocated := range job.Allocated() {
		for _, change := range h.supposed {
			if change.pod.Job == job {
				allocated += change.sign * change.pod.Shape.Requests[r]
			}
		}
		var asked int64
		for i := range job.Roles {
			role := &job.Roles[i]
			asked += (int64(role.Spec.Replicas) - int64(role.Unmade())) * role.Shape.Requests[r]
		}
		st.saturated = st.saturated || allocated > 0 && asked > 0 && (allocated >= asked || h.exhausted[r])
		h.amounts = append(h.amounts, float64(allocated))
	}
	st.allocated = h.amounts[start:]
	st.share = h.shareOf(st.allocated)
	return st
}

func (h *hierarchy) shareOf(allocated []float64) (highest float64) {
	for r, capacity := range h.s.Capacity() {
		if capacity > 0 {
			highest = max(highest, allocated[r]/float64(capacity))
		}
	}
	return highest
}

// order goes down the two queues' paths until their weighted shares differ.
func (h *hierarchy) order(a, b *sim.Queue) int {
	h.refresh()
	left, right := h.paths[a.Index], h.paths[b.Index]
	for depth := range min(len(left), len(right)) {
		l, r := left[depth], right[depth]
		if l.saturated != r.saturated {
			if r.saturated {
				return -1
			}
			return 1
		}
		if order := cmp.Compare(l.share/l.weight, r.share/r.weight); order != 0 {
			return order
		}
	}
	return 0
}

func (h *hierarchy) suppose(pod *sim.Pod, sign int64) (undo func()) {
	h.supposed = append(h.supposed, supposition{pod, sign})
	h.count(pod, sign)
	b := h.branchOf(pod.Job.Queue)
	b.partial++
	added := h.s.Shortcuts().On(shortcut.HierarchyTotals) && b.list(pod.Job)
	return func() {
		b.partial--
		if added {
			b.unlist(pod.Job)
		}
		h.supposed = h.supposed[:len(h.supposed)-1]
		h.count(pod, -sign)
	}
}

// reclaimable offers each pod without which its queue would still come after the
// reclaimer's.
func (h *hierarchy) reclaimable(pod *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
	defer h.suppose(pod, 1)()
	for _, candidate := range candidates {
		undo := h.suppose(candidate, -1)
		if h.order(pod.Job.Queue, candidate.Job.Queue) < 0 {
			victims = append(victims, candidate)
		}
		undo()
	}
	return victims
}
