package search

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// Scan is [Search.Best] with no total kept. It fills in the decision, if given one.
func (x *Search) Scan(p *Plan, pod *cluster.Pod, earlier *Rejected, decision *Decision) *cluster.Node {
	reserved := x.reserved(pod)
	p.Prepare(pod)
	rejected := x.RejectedFor(earlier, p, pod)
	if p.takesNominated(pod) && !rejected.Has(pod.Nominated()) && !slices.Contains(reserved, pod.Nominated()) {
		decision.settle(ByNomination, "", []hook.Candidate{{Node: pod.Nominated()}})
		return pod.Nominated()
	}
	nodes := x.preferRoomNow(pod, x.sample(pod, func(node *cluster.Node) bool {
		feasible := !rejected.Has(node) && p.Feasible(pod, node) && !slices.Contains(reserved, node)
		if !feasible {
			rejected.add(node)
		}
		return feasible
	}))
	decision.reject(x.c, p, rejected, nodes)
	if len(nodes) == 0 {
		return nil
	}
	if len(nodes) == 1 {
		decision.settle(ByOnlyFit, "", []hook.Candidate{{Node: nodes[0]}})
		return nodes[0]
	}
	candidates := x.score(p, pod, nodes, decision)
	decision.leaveOutEachTerm(x, candidates)
	node, plugin := x.pick(pod, candidates)
	decision.settle(ByTotal, plugin, candidates)
	return node
}

// preferRoomNow drops the nodes that will have room only later, if any has room now.
func (x *Search) preferRoomNow(pod *cluster.Pod, nodes []*cluster.Node) []*cluster.Node {
	if len(x.c.Releasing) > 0 && !pod.Shape.BestEffort {
		later := func(node *cluster.Node) bool { return !node.HasRoomNow(pod.Shape) }
		if slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return !later(node) }) {
			nodes = slices.DeleteFunc(nodes, later)
		}
	}
	return nodes
}

// score returns the nodes with their totals.
func (x *Search) score(p *Plan, pod *cluster.Pod, nodes []*cluster.Node, decision *Decision) []hook.Candidate {
	for _, node := range nodes {
		x.floats[node.Index], x.wholes[node.Index] = 0, p.base
	}
	for _, t := range p.terms {
		sums := x.floats
		if t.Whole {
			sums = x.wholes
		}
		switch {
		case t.known.Flat:
			for _, node := range nodes {
				sums[node.Index] += t.known.Value
			}
		case t.formulaic && len(nodes) > len(sums)/sweepGain:
			x.sync()
			swept := x.sweep(t, p.shape, x.pools[0].Whole())
			for _, node := range nodes {
				sums[node.Index] += t.weighted(swept, node.Index, pod, node)
			}
		default:
			for i, weighted := range x.scoreTerm(t.NamedTerm, pod, nodes, decision) {
				sums[nodes[i].Index] += weighted
			}
		}
	}
	x.candidates = x.candidates[:0]
	for _, node := range nodes {
		x.candidates = append(x.candidates, hook.Candidate{Node: node, Total: x.floats[node.Index] + x.wholes[node.Index]})
	}
	return x.candidates
}

// sweepGain is roughly how many nodes a sweep scores in the time of one call.
const sweepGain = 6

// weighted returns the term's weighted score for a node: the one at its place in a
// sweep, if there is one.
func (t plannedTerm) weighted(swept []float64, at int, pod *cluster.Pod, node *cluster.Node) float64 {
	switch {
	case t.known.Flat:
		return t.known.Value
	case swept != nil && swept[at] != absent:
		return swept[at]
	default:
		return t.Weigh(t.Score(pod, node), node)
	}
}

// scoreTerm returns a term's weighted score for each node.
func (x *Search) scoreTerm(term *hook.NamedTerm, pod *cluster.Pod, nodes []*cluster.Node, decision *Decision) []float64 {
	if term.Prepare != nil {
		term.Prepare(pod, nodes)
	}
	scores := x.scores[:0]
	for _, node := range nodes {
		scores = append(scores, term.Score(pod, node))
	}
	x.scores = scores
	var noted *TermScores
	if decision != nil {
		decision.Terms = append(decision.Terms, TermScores{Plugin: term.Plugin, Term: &term.Term, Raw: slices.Clone(scores)})
		noted = &decision.Terms[len(decision.Terms)-1]
	}
	if term.Normalize != nil {
		term.Normalize(pod, nodes, scores)
	}
	if noted != nil {
		noted.Normalized = slices.Clone(scores)
	}
	for i, score := range scores {
		scores[i] = term.Weigh(score, nodes[i])
	}
	if noted != nil {
		noted.Weighted = slices.Clone(scores)
	}
	return scores
}
