package sim

import "github.com/scoria-sim/scoria/internal/vec"

// choose returns the best of the nodes that have room now, or nil.
func (x *search) choose(r *ranking, pod *Pod) *Node {
	s := x.s
	if len(r.totals) == 0 {
		return x.firstOfBest(r, pod)
	}
	if len(s.plugins.bestNode) == 0 && (s.sampleSize() == 0 || len(s.releasing) == 0) {
		return x.draw(r.totals)
	}
	x.nodes = s.sample(x.nodes[:0], func(node *Node) bool {
		return r.totals[node.Index] != absent || node.releasing > 0 && r.feasible(pod, node)
	})
	x.candidates = x.candidates[:0]
	for _, node := range x.nodes {
		keep(&x.candidates, Candidate{node, r.totals[node.Index]}, r.totals[node.Index] != absent)
	}
	if len(x.candidates) == 0 {
		return nil
	}
	node, _ := x.pick(pod, x.candidates)
	return node
}

func (x *search) firstOfBest(r *ranking, pod *Pod) *Node {
	best, found := r.shortlist.best(x.versions)
	switch {
	case !found && r.shortlist.bar == noBar:
		return nil
	case !found:
	case !r.trusting || r.passes(pod, x.s.nodes[best], false):
		return x.s.nodes[best]
	default:
		r.trusting = false
	}
	x.restart(r, pod)
	return x.firstOfBest(r, pod)
}

// draw returns a node with the highest total in the sample, by lot, or nil. It is
// [Session.sample] and [search.pick] without their lists.
func (x *search) draw(totals []float64) *Node {
	s, spans := x.s, [2][2]int{{0, 0}, {0, len(totals)}}
	if size, start := s.sampleSize(), s.chance.sample; size > 0 {
		at, left := skipPresent(totals[start:], size)
		end := start + at
		if spans[1] = [2]int{start, end}; end == len(totals) {
			end, _ = skipPresent(totals[:start], left)
			spans[0][1] = end
		}
		if end != start {
			s.chance.sample = (end + 1) % len(totals)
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
	return s.nodes[ties[s.breakTie(len(ties))]]
}

// skipPresent returns the place of the total that follows n others that are not
// absent. If there is none, it returns the length and how many were not found.
func skipPresent(totals []float64, n int) (at, left int) {
	for i, total := range totals {
		present := 0
		if total > absent {
			present = 1
		}
		if n -= present; n < 0 {
			return i, 0
		}
	}
	return len(totals), n
}
