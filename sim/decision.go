package sim

import "slices"

// A Decision is how a node was chosen for a pod, noted by the code that chose it.
type Decision struct {
	Pod *Pod
	// Rejections has every node in the fleet that was not a candidate.
	Rejections []Rejection
	// Candidates are in the fleet's order. They have totals and Terms only if
	// there were several.
	Candidates []Candidate
	Terms      []TermScores
	// Chosen is nil if there was no candidate.
	Chosen *Node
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
	Node *Node
	// Filter is nil if the engine itself left the node out.
	Filter *Filter
	Plugin string
	Reason string
}

// TermScores has one term's scores, with an entry for each candidate. Raw and
// Normalized are not yet multiplied by [Term.Scale].
type TermScores struct {
	Plugin                    string
	Term                      *Term
	Raw, Normalized, Weighted []float64
	// Without is the node that would have been chosen without this term, by the
	// same best-node plugins and the same lots.
	Without *Node
}

// leaveOutEachTerm must come before the real choice, which moves the lots on.
func (d *Decision) leaveOutEachTerm(x *search, candidates []Candidate) {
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
		st := x.s.Begin()
		d.Terms[left].Without, _ = x.pick(d.Pod, others)
		st.Discard()
	}
}

func (d *Decision) settle(by Choice, plugin string, candidates []Candidate) {
	if d == nil {
		return
	}
	d.By, d.Plugin, d.Candidates = by, plugin, slices.Clone(candidates)
	if plugin != "" {
		d.By = ByPlugin
	}
}

func (d *Decision) reject(s *Session, p *plan, candidates []*Node) {
	if d == nil {
		return
	}
	shortages := make([]string, len(s.world.Resources))
	for r, name := range s.world.Resources {
		shortages[r] = "too little " + name + " free"
	}
	d.Rejections = slices.Grow(d.Rejections, s.present-len(candidates))
	for _, node := range s.nodes {
		if len(candidates) > 0 && candidates[0] == node {
			candidates = candidates[1:]
		} else if node.present {
			d.Rejections = append(d.Rejections, s.rejection(p, d.Pod, node, shortages))
		}
	}
}

func (s *Session) rejection(p *plan, pod *Pod, node *Node, shortages []string) Rejection {
	needsRoom := !pod.Shape.BestEffort
	if r, short := pod.Shape.Requests.Exceeds(node.free); short && needsRoom {
		return Rejection{Node: node, Reason: shortages[r]}
	}
	if filter, reason := p.rejects(pod, node, false); filter != nil {
		return Rejection{node, &filter.call, filter.plugin, reason}
	}
	if s.search.rejectionCache(p, pod).has(node) {
		return Rejection{Node: node, Reason: rejectedEarlier}
	}
	if needsRoom && !node.idleFor(pod.Shape.Requests) {
		return Rejection{Node: node, Reason: "has room only once its evicted pods are gone"}
	}
	return Rejection{Node: node, Reason: "not in this decision's sample"}
}
