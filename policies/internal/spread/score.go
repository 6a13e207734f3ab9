package spread

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies/internal/census"
	"github.com/scoria-sim/scoria/sim"
)

// Term returns the score for ScheduleAnyway. The raw score grows with the pods in
// a node's domains, and normalizing turns it round.
func (d Defaults) Term(s *sim.Session, hooks *sim.Hooks) sim.Term {
	p := d.newSpreader(s, hooks, corev1.ScheduleAnyway)
	return sim.Term{Whole: true, Applies: p.applies, Prepare: p.prepareScores, Score: p.score, Normalize: p.normalize, Alike: p.alike}
}

// alike returns the topology of all the pod's rules, if they have the same. Hosts are weighed by their number.
func (p *spreader) alike(pod *sim.Pod) *census.Topology {
	rules := p.census.Of(pod.Shape).Rules
	if slices.ContainsFunc(rules, func(r rule) bool { return r.topology != rules[0].topology || r.TopologyKey == corev1.LabelHostname }) {
		return nil
	}
	return rules[0].topology
}

// prepareScores weighs each rule by how many domains the candidates are in.
func (p *spreader) prepareScores(pod *sim.Pod, candidates []*sim.Node) {
	p.survey(pod)
	for i := range p.surveys {
		v, domains := &p.surveys[i], 0
		for _, node := range candidates {
			if p.hasAllKeys(node) && (v.mark(node) || v.TopologyKey == corev1.LabelHostname) {
				domains++
			}
		}
		v.weight = math.Log(float64(domains + 2))
	}
}

func (p *spreader) score(_ *sim.Pod, node *sim.Node) (score float64) {
	if !p.hasAllKeys(node) {
		return 0
	}
	for i := range p.surveys {
		v := &p.surveys[i]
		domain := v.topology.Domain[node.Index]
		if domain < 0 {
			continue
		}
		count := v.counts[domain]
		if v.TopologyKey == corev1.LabelHostname {
			// Kubernetes counts these on the spot, whatever the inclusion policies.
			count = v.selected()[node.Index]
		}
		score += float64(float64(count)*v.weight) + float64(v.MaxSkew-1)
	}
	return math.Round(score)
}

func (p *spreader) normalize(_ *sim.Pod, nodes []*sim.Node, scores []float64) {
	lowest, highest := int64(math.MaxInt64), int64(0)
	for i, score := range scores {
		if p.hasAllKeys(nodes[i]) {
			lowest, highest = min(lowest, int64(score)), max(highest, int64(score))
		}
	}
	for i, score := range scores {
		switch {
		case !p.hasAllKeys(nodes[i]):
			scores[i] = 0
		case highest == 0:
			scores[i] = 100
		default:
			scores[i] = float64(100 * (highest + lowest - int64(score)) / highest)
		}
	}
}
