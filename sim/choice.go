package sim

import "github.com/scoria-sim/scoria/internal/vec"

// choose returns the best of the nodes that have room now, or nil.
func (x *search) choose(r *ranking, pod *Pod) *Node {
	s := x.s
	if sampling := s.sampleSize() > 0; len(s.plugins.bestNode) == 0 && !(sampling && len(s.releasing) > 0) {
		var at int
		if s.options.Seed == nil {
			at = r.first()
		} else {
			at = x.draw(r.totals)
		}
		if at < 0 {
			return nil
		}
		return s.nodes[at]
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

// first returns the first node with the highest total, or −1.
func (r *ranking) first() int {
	for {
		bound := vec.Max(r.bounds)
		if bound == absent {
			return -1
		}
		b := vec.Index(r.bounds, bound)
		if r.bounds[b] = vec.Max(r.block(b)); r.bounds[b] == bound {
			return b*blockSize + vec.Index(r.block(b), bound)
		}
	}
}

// draw returns a node with the highest total in the sample, by lot, or −1. It is
// [Session.sample] and [search.pick] without their lists.
func (x *search) draw(totals []float64) int {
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
		return -1
	}
	x.ties = x.ties[:0]
	for _, span := range spans {
		for at := span[0]; at < span[1]; at++ {
			if totals[at] != best {
				ahead := vec.Index(totals[at:span[1]], best)
				if ahead < 0 {
					break
				}
				at += ahead
			}
			x.ties = append(x.ties, at)
		}
	}
	return x.ties[s.breakTie(len(x.ties))]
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
