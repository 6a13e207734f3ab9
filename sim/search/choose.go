package search

import (
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// choose returns the best of the nodes that have room now, or nil.
func (x *Search) choose(r *ranking, pod *cluster.Pod) *cluster.Node {
	if len(r.totals) == 0 {
		return x.firstOfBest(r, pod)
	}
	totals := r.totals
	if pod.Shape.DistinctNodes {
		totals = x.withoutSiblings(totals, pod.Job)
	}
	if len(x.bestNode) == 0 && (x.sampleSize(pod) == 0 || len(x.c.Releasing) == 0 || x.Rules.RoomNow) {
		return x.draw(pod, totals)
	}
	nodes := x.sample(pod, func(node *cluster.Node) bool {
		return totals[node.Index] != absent || node.Releasing() && r.Feasible(pod, node)
	})
	x.candidates = x.candidates[:0]
	for _, node := range nodes {
		if total := totals[node.Index]; total != absent {
			x.candidates = append(x.candidates, hook.Candidate{Node: node, Total: total})
		}
	}
	if len(x.candidates) == 0 {
		return nil
	}
	node, _ := x.pick(pod, x.candidates)
	return node
}

// withoutSiblings returns a copy of the totals in which the job's nodes are absent.
func (x *Search) withoutSiblings(totals []float64, job *cluster.Job) []float64 {
	totals = append(x.totals[:0], totals...)
	for i := range job.Pods {
		if node := job.Pods[i].Node(); node != nil {
			totals[node.Index] = absent
		}
	}
	return totals
}

// firstOfBest returns the first node with the highest total, from the shortlist.
//
// Shortcut LazyFilters: most filters that read usage, such as the limit on pods, never reject the
// best node. So they are asked about that one alone, until one does.
func (x *Search) firstOfBest(r *ranking, pod *cluster.Pod) *cluster.Node {
	for {
		best, found := r.shortlist.best(x.versions)
		if !found && r.shortlist.bar == noBar {
			return nil
		}
		if found && (!r.lazy || r.Passes(pod, x.c.Nodes[best])) {
			x.c.Shortcuts.Hit(shortcut.Shortlists)
			return x.c.Nodes[best]
		}
		r.lazy = r.lazy && !found
		x.restart(r, pod)
	}
}

// draw returns a node with the highest total in the sample, at random, or nil. It is
// sample and pick without their lists.
func (x *Search) draw(pod *cluster.Pod, totals []float64) *cluster.Node {
	spans := [2][2]int{{0, 0}, {0, len(totals)}}
	if size, start := x.sampleSize(pod), x.c.Random.SampleStart; size > 0 {
		at, left := skipPresent(totals[start:], size)
		end := start + at
		spans[1] = [2]int{start, end}
		if end == len(totals) {
			end, _ = skipPresent(totals[:start], left)
			spans[0][1] = end
		}
		if end != start {
			x.resumeAt(end)
		}
	}
	best := max(vec.Max(totals[spans[0][0]:spans[0][1]]), vec.Max(totals[spans[1][0]:spans[1][1]]))
	if best == absent {
		return nil
	}
	ties := x.places[:0]
	for _, span := range spans {
		ties = vec.Reaching(ties, span[0], totals[span[0]:span[1]], best)
	}
	x.places = ties
	return x.c.Nodes[ties[x.breakTie(len(ties))]]
}

// skipPresent returns the place of the total that follows n others that are not
// absent. If there is none, it returns the length and how many were not found.
func skipPresent(totals []float64, n int) (at, left int) {
	for i, total := range totals {
		present := 0
		if total > absent {
			present = 1
		}
		n -= present
		if n < 0 {
			return i, 0
		}
	}
	return len(totals), n
}
