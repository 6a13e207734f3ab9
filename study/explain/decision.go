package explain

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// What may choose a node.
const (
	ByTotal      = "highest total"
	ByTie        = "tie"
	ByOnlyFit    = "only fit"
	ByNomination = "nomination"
	ByPlugin     = "plugin"
	// ByAction is a node that an action chose without asking for the best.
	ByAction = "action"
)

// A Decision is how a node was chosen for a pod.
type Decision struct {
	Time   float64 `json:"time"`
	Action string  `json:"action,omitempty"`
	// Rejections are the nodes that were not candidates, most first. Overruled are
	// the candidates that a filter would have rejected but for its wrapper.
	Rejections []Rejection `json:"rejections"`
	Overruled  []Rejection `json:"overruled,omitempty"`
	// Candidates have the chosen one first, and then the highest totals.
	Candidates []Candidate `json:"candidates"`
	// Unweighted are the terms that were not run, since their weight is 0.
	Unweighted []string `json:"unweighted,omitempty"`
	Chosen     string   `json:"chosen,omitempty"`
	By         string   `json:"by,omitempty"`
	Plugin     string   `json:"plugin,omitempty"`
	// Margin is the chosen node's total less the best of the others', and Tied how
	// many nodes have that total. Seeded runs pick one of those at random.
	Margin float64 `json:"margin"`
	Tied   int     `json:"tied"`
	Seeded bool    `json:"seeded"`
}

// A Rejection is the nodes that were left out for one reason.
type Rejection struct {
	Verdict
	Nodes []string `json:"nodes"`
}

// A Verdict is why a node was left out. Without a filter, the engine did that.
type Verdict struct {
	Plugin string `json:"plugin,omitempty"`
	Filter string `json:"filter,omitempty"`
	Reason string `json:"reason"`
	// Original is what a wrapped filter said by itself, if that differs.
	Original string `json:"original,omitempty"`
}

// A Candidate is a node that could take the pod. It has no scores if it was alone.
type Candidate struct {
	Node   string  `json:"node"`
	Total  float64 `json:"total"`
	Scores []Score `json:"scores,omitempty"`
}

// A Score is what one term gave one node, in points.
type Score struct {
	Plugin     string  `json:"plugin"`
	Term       string  `json:"term"`
	Raw        float64 `json:"raw"`
	Normalized float64 `json:"normalized"`
	Weight     float64 `json:"weight"`
	Weighted   float64 `json:"weighted"`
	// Original is what a wrapped term would have given by itself.
	Original *Score `json:"original,omitempty"`
}

// describe must be called as the decision is made, while the nodes are as they were.
func (p *play) describe(d *sim.Decision) *Decision {
	described := &Decision{
		Time: p.s.Now().Seconds(), Action: p.action, Plugin: d.Plugin, Seeded: p.run.Options.Seed != nil,
		Rejections: []Rejection{}, Overruled: p.overruled(d), Candidates: p.candidates(d),
	}
	for _, rejection := range d.Rejections {
		described.Rejections = addRejection(described.Rejections, verdictOf(d.Pod, rejection), rejection.Node)
	}
	slices.SortStableFunc(described.Rejections, func(a, b Rejection) int { return len(b.Nodes) - len(a.Nodes) })
	if d.Chosen != nil {
		described.settle(d)
	}
	for _, term := range p.run.Config.Terms() {
		if term.Weight == 0 && term.Off == "" && len(d.Candidates) > 1 {
			described.Unweighted = append(described.Unweighted, term.Name)
		}
	}
	return described
}

func (d *Decision) settle(made *sim.Decision) {
	d.Chosen, d.By, d.Tied = made.Chosen.Spec.Name, choiceOf(made), tied(made)
	slices.SortStableFunc(d.Candidates, func(a, b Candidate) int { return cmp.Compare(b.Total, a.Total) })
	at := slices.IndexFunc(d.Candidates, func(c Candidate) bool { return c.Node == d.Chosen })
	chosen := d.Candidates[at]
	d.Candidates = slices.Insert(slices.Delete(d.Candidates, at, at+1), 0, chosen)
	if len(d.Candidates) > 1 {
		d.Margin = chosen.Total - d.Candidates[1].Total
	}
}

// tied counts the candidates that have the chosen node's total.
func tied(d *sim.Decision) (count int) {
	chosen := slices.IndexFunc(d.Candidates, func(c sim.Candidate) bool { return c.Node == d.Chosen })
	for _, c := range d.Candidates {
		if c.Total == d.Candidates[chosen].Total {
			count++
		}
	}
	return count
}

func choiceOf(d *sim.Decision) string {
	if d.By == sim.ByTotal && tied(d) > 1 {
		return ByTie
	}
	return [...]string{sim.ByTotal: ByTotal, sim.ByOnlyFit: ByOnlyFit, sim.ByNomination: ByNomination, sim.ByPlugin: ByPlugin}[d.By]
}

func addRejection(all []Rejection, verdict Verdict, node *sim.Node) []Rejection {
	at := slices.IndexFunc(all, func(r Rejection) bool { return r.Verdict == verdict })
	if at < 0 {
		at, all = len(all), append(all, Rejection{Verdict: verdict})
	}
	all[at].Nodes = append(all[at].Nodes, node.Spec.Name)
	return all
}

func verdictOf(pod *sim.Pod, r sim.Rejection) Verdict {
	verdict := Verdict{Plugin: r.Plugin, Reason: r.Reason}
	if r.Filter == nil {
		return verdict
	}
	verdict.Filter = r.Filter.Name
	if r.Filter.Original != nil {
		if original := check(r.Filter.Original, pod, r.Node); original != r.Reason {
			verdict.Original = cmp.Or(original, "passes")
		}
	}
	return verdict
}

func check(filter *sim.Filter, pod *sim.Pod, node *sim.Node) string {
	if filter.Applies != nil && !filter.Applies(pod.Shape) {
		return ""
	}
	return filter.Check(pod, node)
}

func (p *play) overruled(d *sim.Decision) (all []Rejection) {
	for _, plugin := range p.plugins {
		for _, filter := range plugin.Filters {
			for i := 0; filter.Original != nil && i < len(d.Candidates); i++ {
				if reason := check(filter.Original, d.Pod, d.Candidates[i].Node); reason != "" {
					all = addRejection(all, Verdict{plugin.name, filter.Name, "passes", reason}, d.Candidates[i].Node)
				}
			}
		}
	}
	return all
}

func (p *play) candidates(d *sim.Decision) []Candidate {
	all := make([]Candidate, len(d.Candidates))
	for i, c := range d.Candidates {
		all[i] = Candidate{Node: c.Node.Spec.Name, Total: c.Total}
	}
	for _, term := range d.Terms {
		var original sim.TermScores
		if term.Term.Original != nil {
			original = p.scoreAside(term.Plugin, term.Term.Original, d)
		}
		for i := range all {
			score := scoreAt(term, i)
			if original.Term != nil {
				score.Original = new(scoreAt(original, i))
			}
			all[i].Scores = append(all[i].Scores, score)
		}
	}
	return all
}

func scoreAt(t sim.TermScores, i int) Score {
	scale := scaleOf(t.Term)
	return Score{Plugin: t.Plugin, Term: t.Term.Name, Raw: t.Raw[i] * scale, Normalized: t.Normalized[i] * scale, Weight: t.Term.Weight, Weighted: t.Weighted[i]}
}

func scaleOf(term *sim.Term) float64 { return cmp.Or(term.Scale, 1) }

// weigh rounds as the engine does.
func weigh(term *sim.Term, normalized, weight float64) float64 {
	return float64(normalized * (scaleOf(term) * weight))
}

// scoreAside runs a term that had no part in a decision on its candidates.
func (p *play) scoreAside(plugin string, term *sim.Term, d *sim.Decision) sim.TermScores {
	defer p.s.Begin().Discard()
	nodes, raw := make([]*sim.Node, len(d.Candidates)), make([]float64, len(d.Candidates))
	scores := sim.TermScores{Plugin: plugin, Term: term, Raw: raw, Normalized: raw, Weighted: slices.Clone(raw)}
	if term.Applies != nil && !term.Applies(d.Pod.Shape) {
		return scores
	}
	for i, c := range d.Candidates {
		nodes[i] = c.Node
	}
	if term.Prepare != nil {
		term.Prepare(d.Pod, nodes)
	}
	for i, node := range nodes {
		raw[i] = term.Score(d.Pod, node)
	}
	if term.Normalize != nil {
		scores.Normalized = slices.Clone(raw)
		term.Normalize(d.Pod, nodes, scores.Normalized)
	}
	for i, normalized := range scores.Normalized {
		scores.Weighted[i] = weigh(term, normalized, term.Weight)
	}
	return scores
}
