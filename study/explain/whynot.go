package explain

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// A WhyNot is what became of one node in a decision.
type WhyNot struct {
	Node   string `json:"node"`
	Chosen bool   `json:"chosen"`
	// Rejected is set if the node was no candidate. Short has what it had free of
	// the resources that it lacked.
	Rejected *Verdict `json:"rejected,omitempty"`
	Short    []Amount `json:"short,omitempty"`
	// Behind is the chosen node's total less this one's.
	Behind float64 `json:"behind"`
	// Changes would each, alone, have given this node the win by totals.
	Changes []WeightChange `json:"changes"`
}

// A WeightChange is the nearest weight of one term at which a node wins.
type WeightChange struct {
	Term string `json:"term"`
	// Key is the plugin and the argument that sets the weight. It is empty if code fixes it.
	Key  string  `json:"key,omitempty"`
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// Total is then the node's, and Rival the best of the others'.
	Total float64 `json:"total"`
	Rival float64 `json:"rival"`
}

func (p *play) whyNot(d *sim.Decision, node *sim.Node) *WhyNot {
	w := &WhyNot{Node: node.Spec.Name, Chosen: node == d.Chosen, Changes: []WeightChange{}}
	place := func(n *sim.Node) int {
		return slices.IndexFunc(d.Candidates, func(c sim.Candidate) bool { return c.Node == n })
	}
	rejection := slices.IndexFunc(d.Rejections, func(r sim.Rejection) bool { return r.Node == node })
	switch {
	case w.Chosen:
	case !node.Present():
		w.Rejected = &Verdict{Reason: "not in the fleet at that time"}
	case d.By == sim.ByNomination:
		w.Rejected = &Verdict{Reason: "not tried, since the nominated node could take the pod"}
	case rejection >= 0:
		w.Rejected = new(verdictOf(d.Pod, d.Rejections[rejection]))
		for r, request := range d.Pod.Shape.Requests {
			if !d.Pod.Shape.BestEffort && request > 0 && request > node.Free()[r] {
				w.Short = append(w.Short, Amount{p.world.Resources[r], p.inUnits(node.Free(), r)})
			}
		}
	default:
		w.Behind = d.Candidates[place(d.Chosen)].Total - d.Candidates[place(node)].Total
		w.Changes = p.weightChanges(d, place(node))
	}
	return w
}

// weightChanges tries every term, those of weight 0 too.
func (p *play) weightChanges(d *sim.Decision, target int) []WeightChange {
	c := contest{terms: slices.Clone(d.Terms), nodes: len(d.Candidates), target: target, seeded: p.run.Options.Seed != nil}
	for _, plugin := range p.plugins {
		for i := range plugin.Terms {
			if term := &plugin.Terms[i]; term.Weight == 0 {
				c.terms = append(c.terms, p.scoreAside(plugin.name, term, d))
			}
		}
	}
	changes := []WeightChange{}
	for t, term := range c.terms {
		key, whole := p.weightArgument(term)
		for _, weight := range c.promising(t, whole) {
			if total, rival, wins := c.outcome(t, weight); wins && weight >= 0 && weight != term.Term.Weight {
				// Abs is for the negative zero that rounding up can give.
				changes = append(changes, WeightChange{term.Term.Name, key, term.Term.Weight, math.Abs(weight), total, rival})
				break
			}
		}
	}
	return changes
}

// weightArgument returns the key that sets a term's weight, and whether that
// takes only whole numbers.
func (p *play) weightArgument(term sim.TermScores) (key string, whole bool) {
	for _, setting := range p.run.Config.Settings() {
		if setting.Owner == term.Plugin && setting.Term == term.Term.Name {
			return setting.Key(), setting.Kind == policies.Int
		}
	}
	return "", false
}

// A contest is a decision's scores, with the candidate that is meant to win.
type contest struct {
	terms         []sim.TermScores
	nodes, target int
	seeded        bool
}

// totals adds the scores up as the engine does, with one term reweighed.
func (c contest) totals(changed int, weight float64) []float64 {
	totals := make([]float64, c.nodes)
	for i := range totals {
		var floats, wholes float64
		for t, term := range c.terms {
			weighted := term.Weighted[i]
			if t == changed {
				weighted = weigh(term.Term, term.Normalized[i], weight)
			}
			if term.Term.Whole {
				wholes += weighted
			} else {
				floats += weighted
			}
		}
		totals[i] = floats + wholes
	}
	return totals
}

// outcome reports whether the target is sure to win with one term reweighed.
func (c contest) outcome(changed int, weight float64) (total, rival float64, wins bool) {
	totals := c.totals(changed, weight)
	total, rival, wins = totals[c.target], math.Inf(-1), true
	for i, other := range totals {
		if i != c.target {
			rival = max(rival, other)
			wins = wins && (total > other || total == other && i > c.target && !c.seeded)
		}
	}
	return total, rival, wins
}

// promising returns the weights of a term that are worth trying, nearest first.
// Each total is a straight line in the weight, so the target leads over one interval.
func (c contest) promising(t int, whole bool) []float64 {
	term, rest := c.terms[t], c.totals(t, 0)
	low, high := 0.0, math.Inf(1)
	for i := range rest {
		switch gain := (term.Normalized[c.target] - term.Normalized[i]) * scaleOf(term.Term); {
		case gain > 0:
			low = max(low, (rest[i]-rest[c.target])/gain)
		case gain < 0:
			high = min(high, (rest[i]-rest[c.target])/gain)
		}
	}
	var weights []float64
	if term.Term.Weight <= low {
		weights = append(weights, math.Floor(low), math.Floor(low)+1, math.Floor(low)+2)
	}
	if term.Term.Weight >= high {
		weights = append(weights, math.Ceil(high), math.Ceil(high)-1, math.Ceil(high)-2)
	}
	if len(weights) > 0 && !whole && !math.IsInf(high, 1) {
		weights = append(weights, math.Round((low+high)*50)/100, (low+high)/2)
	}
	// A gap that only rounding made would ask for a weight that no file can hold.
	return slices.DeleteFunc(weights, func(weight float64) bool { return weight > math.MaxInt32 })
}
