package search

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// Shortcut Domains. No total can be kept for a pod with topology spread, affinity or a normalized
// term. But room and the formulas still come from the vector loops, and such a term is asked about
// one candidate of each domain that it scores alike: for a spread over three zones, about three.

// A split is a plan's terms in three parts, which are summed as a scan sums them.
type split struct {
	// floats gives the terms that are not whole, and wholes the other formulas and the base.
	floats, wholes vec.Program
	// others are whole, and asked afresh.
	others []plannedTerm
	ok     bool
}

func (x *Search) split(p *Plan) {
	s := &p.split
	s.others, s.ok = s.others[:0], x.c.Shortcuts.On(shortcut.Domains) && len(x.bestNode) == 0
	x.layout.RequireRoom(&s.floats, p.shape)
	x.layout.RequireRoom(&s.wholes, p.shape)
	s.wholes.Base = p.base
	for _, t := range p.terms {
		switch term := &t.Term; {
		case !t.Whole:
			s.ok = s.ok && t.formulaic && t.Formula.Measure == hook.Fullness && x.layout.Compile(&s.floats, term, p.shape)
		case !isWhole(term.Factor()) || t.known.Flat && !isWhole(t.known.Value):
			s.ok = false
		case t.known.Flat:
			s.wholes.Base += t.known.Value
		case !t.formulaic:
			s.others = append(s.others, t)
		default:
			s.ok = s.ok && t.Formula.Measure != hook.Fullness && x.layout.Compile(&s.wholes, term, p.shape)
		}
	}
}

// byDomains is [Search.Scan] for a plan that is split, and a pod that is not nominated. It is
// not done if the answer may be a node that has room only later.
func (x *Search) byDomains(p *Plan, pod *cluster.Pod, earlier *Rejected) (node *cluster.Node, done bool) {
	releasing := len(x.c.Releasing) > 0 && !x.Rules.RoomNow
	rejected := x.RejectedFor(earlier, p, pod)
	if size := x.sampleSize(pod); releasing && (size > 0 || rejected.stamps != nil) || size > 0 && rejected.stamps != nil {
		return nil, false // which nodes are looked at then bears on later searches
	}
	x.sync()
	if g := x.groupingFor(p, pod); g != nil {
		node = x.byGroups(g, p, pod)
		return node, node != nil || !releasing
	}
	sheet := x.sheetOf(&p.split, nil)
	totals, wholes := x.totals[:len(sheet.sums)], x.wholes[:len(sheet.sums)]
	copy(totals, sheet.floats)
	copy(wholes, sheet.wholes)
	p.bar(totals, x.pools[0].Nodes())
	p.Prepare(pod)
	if len(p.filters) > 0 || pod.Shape.DistinctNodes {
		for i, node := range x.c.Nodes {
			if totals[i] != absent && (rejected.Has(node) || !p.Passes(pod, node) || node.Releasing() && !p.shape.BestEffort && !node.HasRoomNow(p.shape)) {
				totals[i] = absent
				rejected.add(node)
			}
		}
	}
	sample := x.sampleOf(pod, totals)
	alike, scores := x.eachAlone(), []float64(nil)
	for _, t := range p.split.others {
		for i := 0; i < len(wholes) && scores != nil; i++ {
			wholes[i] += scores[alike.Domain[i]+1]
		}
		alike, scores = x.scoreDomains(t, pod, sample, totals)
	}
	// The last term, which is most often the only one, is added on the way.
	for _, span := range sample {
		totals, wholes := totals[span[0]:span[1]], wholes[span[0]:span[1]]
		if scores == nil {
			vec.Add(totals, wholes)
			continue
		}
		for i, domain := range alike.Domain[span[0]:span[1]] {
			totals[i] += wholes[i] + scores[domain+1]
		}
	}
	x.c.Shortcuts.Hit(shortcut.Domains)
	if best := sample.max(totals); best != absent {
		return x.draw(sample, totals, best), true
	}
	return nil, !releasing
}

// scoreDomains returns a term's weighted score in each domain that has a candidate of the sample, or
// no scores if none has. They are valid until the next call.
func (x *Search) scoreDomains(t plannedTerm, pod *cluster.Pod, sample spans, totals []float64) (*hook.Topology, []float64) {
	alike := x.alikeFor(t, pod)
	// Both are by domain, after an entry for the nodes that have none.
	seen := slices.Grow(x.seen[:0], alike.Domains+1)[:alike.Domains+1]
	scores := slices.Grow(x.byDomain[:0], len(seen))[:len(seen)]
	clear(seen)
	nodes, parts := x.nodes[:0], alike.Parts()
	for _, span := range sample {
		for i := span[0]; i < span[1] && len(nodes) < parts; i++ {
			if totals[i] != absent && !seen[alike.Domain[i]+1] {
				seen[alike.Domain[i]+1], nodes = true, append(nodes, x.c.Nodes[i])
			}
		}
	}
	x.seen, x.byDomain, x.nodes = seen, scores, nodes
	if len(nodes) == 0 {
		return alike, nil
	}
	for i, score := range x.scoreTerm(t.NamedTerm, pod, nodes, nil) {
		scores[alike.Domain[nodes[i].Index]+1] = score
	}
	return alike, scores
}

// alikeFor returns domains in each of which the term gives the pod one score.
func (x *Search) alikeFor(t plannedTerm, pod *cluster.Pod) *hook.Topology {
	alike := t.known.Alike
	if alike == nil && t.Alike != nil {
		alike = t.Alike(pod)
	}
	if alike == nil {
		return x.eachAlone()
	}
	return alike
}

// eachAlone returns the topology in which each node is a domain.
func (x *Search) eachAlone() *hook.Topology {
	if x.alone == nil {
		x.alone = hook.Divide(x.c.Nodes, func(node *cluster.Node) (int, bool) { return node.Index, true })
	}
	return x.alone
}
