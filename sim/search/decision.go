package search

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// A Decision is how a node was chosen for a pod, noted by the code that chose it.
type Decision struct {
	Pod *cluster.Pod
	// Rejections has every node in the fleet that was not a candidate.
	Rejections []Rejection
	// Candidates are in the fleet's order. They have totals and Terms only if
	// there were several.
	Candidates []hook.Candidate
	Terms      []TermScores
	// Chosen is nil if there was no candidate.
	Chosen *cluster.Node
	By     Choice
	// Plugin is the best-node plugin that chose, if one did.
	Plugin string
}

// A Choice is what settled a decision.
type Choice uint8

// The ways in which a decision is settled.
const (
	// ByTotal is the highest total, or a tie for it.
	ByTotal Choice = iota
	ByOnlyFit
	ByNomination
	ByPlugin
)

// A Rejection is why a node was not a candidate.
type Rejection struct {
	Node *cluster.Node
	// Filter is nil if the engine itself left the node out.
	Filter *hook.Filter
	Plugin string
	Reason string
}

// TermScores has one term's scores, with an entry for each candidate. Raw and
// Normalized are not yet multiplied by [hook.Term.Scale].
type TermScores struct {
	Plugin                    string
	Term                      *hook.Term
	Raw, Normalized, Weighted []float64
	// Without is the node that would have been chosen without this term, by the
	// same best-node plugins and the same random state.
	Without *cluster.Node
}

// leaveOutEachTerm must come before the real choice, which moves the random state on.
func (d *Decision) leaveOutEachTerm(x *Search, candidates []hook.Candidate) {
	if d == nil {
		return
	}
	others := slices.Clone(candidates)
	for left := range d.Terms {
		for i := range others {
			var floats, wholes float64
			for t := range d.Terms {
				switch term := &d.Terms[t]; {
				case t == left:
				case term.Term.Whole:
					wholes += term.Weighted[i]
				default:
					floats += term.Weighted[i]
				}
			}
			others[i].Total = floats + wholes
		}
		mark := x.c.Mark()
		d.Terms[left].Without, _ = x.pick(d.Pod, others)
		x.c.Undo(mark)
	}
}

func (d *Decision) settle(by Choice, plugin string, candidates []hook.Candidate) {
	if d == nil {
		return
	}
	d.By, d.Plugin, d.Candidates = by, plugin, slices.Clone(candidates)
	if plugin != "" {
		d.By = ByPlugin
	}
}

func (d *Decision) reject(c *cluster.State, p *Plan, earlier RejectedNodes, candidates []*cluster.Node) {
	if d == nil {
		return
	}
	shortages := make([]string, len(c.World.Resources))
	for r, name := range c.World.Resources {
		shortages[r] = "too little " + name + " free"
	}
	d.Rejections = slices.Grow(d.Rejections, c.Present-len(candidates))
	for _, node := range c.Nodes {
		if len(candidates) > 0 && candidates[0] == node {
			candidates = candidates[1:]
		} else if node.Present() {
			d.Rejections = append(d.Rejections, p.rejection(d.Pod, node, earlier, shortages))
		}
	}
}

func (p *Plan) rejection(pod *cluster.Pod, node *cluster.Node, earlier RejectedNodes, shortages []string) Rejection {
	needsRoom := !pod.Shape.BestEffort
	if r, short := pod.Shape.Requests.Exceeds(node.Free()); short && needsRoom {
		return Rejection{Node: node, Reason: shortages[r]}
	}
	if filter, reason := p.Rejects(pod, node); filter != nil {
		return Rejection{node, &filter.Filter, filter.Plugin, reason}
	}
	if pod.HasSiblingOn(node) {
		return Rejection{Node: node, Reason: cluster.SiblingOnNode}
	}
	if earlier.Has(node) {
		return Rejection{Node: node, Reason: earlier.Reason}
	}
	if needsRoom && !node.HasRoomNow(pod.Shape) {
		return Rejection{Node: node, Reason: "has room only once its evicted pods are gone"}
	}
	return Rejection{Node: node, Reason: "not in this decision's sample"}
}
