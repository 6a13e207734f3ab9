package sim

import "slices"

// scan chooses a node with nothing cached. It fills in the decision, if given one.
func (x *search) scan(p *plan, pod *Pod, decision *Decision) *Node {
	p.prepare(pod)
	rejected := x.rejectionCache(p, pod)
	if x.takesNominated(p, pod) && !rejected.has(pod.nominated) {
		decision.settle(ByNomination, "", []Candidate{{Node: pod.nominated}})
		return pod.nominated
	}
	nodes := x.s.sample(x.nodes[:0], func(node *Node) bool { return !rejected.has(node) && rejected.note(node, p.feasible(pod, node)) })
	x.nodes = nodes
	nodes = x.preferIdle(pod, nodes)
	decision.reject(x.s, p, nodes)
	if len(nodes) == 0 {
		return nil
	}
	if len(nodes) == 1 {
		decision.settle(ByOnlyFit, "", []Candidate{{Node: nodes[0]}})
		return nodes[0]
	}
	candidates := x.score(p, pod, nodes, decision)
	decision.leaveOutEachTerm(x, candidates)
	node, plugin := x.pick(pod, candidates)
	decision.settle(ByTotal, plugin, candidates)
	return node
}

// preferIdle drops the nodes that will have room only later, if any has room now.
func (x *search) preferIdle(pod *Pod, nodes []*Node) []*Node {
	if len(x.s.releasing) > 0 && !pod.Shape.BestEffort {
		later := func(node *Node) bool { return !node.idleFor(pod.Shape.Requests) }
		if slices.ContainsFunc(nodes, func(node *Node) bool { return !later(node) }) {
			nodes = slices.DeleteFunc(nodes, later)
		}
	}
	return nodes
}

// score returns the nodes with their totals.
func (x *search) score(p *plan, pod *Pod, nodes []*Node, decision *Decision) []Candidate {
	for _, node := range nodes {
		x.floats[node.Index], x.wholes[node.Index] = 0, p.base
	}
	for _, t := range p.terms {
		sums := x.floats
		if t.call.Whole {
			sums = x.wholes
		}
		switch {
		case t.flat:
			for _, node := range nodes {
				sums[node.Index] += t.value
			}
		case t.formulaic && len(nodes) > len(sums)/sweepGain:
			x.sync()
			swept := x.sweep(t, p.shape, x.wholeOf(x.pools[0]))
			for _, node := range nodes {
				sums[node.Index] += t.weighted(swept, node.Index, pod, node)
			}
		default:
			for i, weighted := range x.scoreTerm(t.hook, pod, nodes, decision) {
				sums[nodes[i].Index] += weighted
			}
		}
	}
	x.candidates = x.candidates[:0]
	for _, node := range nodes {
		x.candidates = append(x.candidates, Candidate{node, x.floats[node.Index] + x.wholes[node.Index]})
	}
	return x.candidates
}

// sweepGain is roughly how many nodes a sweep scores in the time of one call.
const sweepGain = 6

// weighted returns the term's weighted score for a node: the one at its place in a
// sweep, if there is one.
func (t plannedTerm) weighted(swept []float64, at int, pod *Pod, node *Node) float64 {
	switch {
	case t.flat:
		return t.value
	case swept != nil && swept[at] != absent:
		return swept[at]
	default:
		return weigh(t.hook, t.call.Score(pod, node), node)
	}
}

// scoreTerm returns a term's weighted score for each node.
func (x *search) scoreTerm(term *hook[Term], pod *Pod, nodes []*Node, decision *Decision) []float64 {
	if term.call.Prepare != nil {
		term.call.Prepare(pod, nodes)
	}
	scores := x.scores[:0]
	for _, node := range nodes {
		scores = append(scores, term.call.Score(pod, node))
	}
	x.scores = scores
	var noted *TermScores
	if decision != nil {
		decision.Terms = append(decision.Terms, TermScores{Plugin: term.plugin, Term: &term.call, Raw: slices.Clone(scores)})
		noted = &decision.Terms[len(decision.Terms)-1]
	}
	if term.call.Normalize != nil {
		term.call.Normalize(pod, nodes, scores)
	}
	if noted != nil {
		noted.Normalized = slices.Clone(scores)
	}
	for i, score := range scores {
		scores[i] = weigh(term, score, nodes[i])
	}
	if noted != nil {
		noted.Weighted = slices.Clone(scores)
	}
	return scores
}
