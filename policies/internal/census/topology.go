package census

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
)

// A Topology divides the nodes into domains by their values of one label.
type Topology = hook.Topology

// Topology returns the topology of a label's key.
func (x *Index) Topology(key string) *Topology {
	if x.topologies[key] == nil {
		x.topologies[key] = hook.Divide(x.s.Nodes(), func(node *sim.Node) (string, bool) {
			value, labelled := node.Spec.Labels[key]
			return value, labelled
		})
	}
	return x.topologies[key]
}

// A Tally sums groups by domain, in any number of topologies.
type Tally struct{ sheets []sheet }

type sheet struct {
	topology *Topology
	sums     []int64
}

// Reset empties the tally.
func (t *Tally) Reset() { t.sheets = t.sheets[:0] }

// Add adds weight × the group's pods to their domains. If counts is not nil, it
// says which nodes' pods do count. Add reports whether any was in a domain.
func (t *Tally) Add(topology *Topology, group *Group, weight int64, counts func(node int) bool) (found bool) {
	if len(group.Nodes) == 0 {
		return false
	}
	sums := t.sums(topology)
	for node, pods := range group.Nodes {
		if domain := topology.Domain[node]; domain >= 0 && (counts == nil || counts(node)) {
			sums[domain] += weight * pods
			found = true
		}
	}
	return found
}

func (t *Tally) sums(topology *Topology) []int64 {
	if i := slices.IndexFunc(t.sheets, func(s sheet) bool { return s.topology == topology }); i >= 0 {
		return t.sheets[i].sums
	}
	t.sheets = slices.Grow(t.sheets, 1)[:len(t.sheets)+1]
	s := &t.sheets[len(t.sheets)-1]
	s.topology, s.sums = topology, append(s.sums[:0], make([]int64, topology.Domains)...)
	return s.sums
}

// Around returns the sum over all the domains that a node is in.
func (t *Tally) Around(node *sim.Node) (sum int64) {
	for i := range t.sheets {
		if domain := t.sheets[i].topology.Domain[node.Index]; domain >= 0 {
			sum += t.sheets[i].sums[domain]
		}
	}
	return sum
}

// Everywhere reports whether the node's domain in each topology that was added to
// has a sum above 0.
func (t *Tally) Everywhere(node *sim.Node) bool {
	for i := range t.sheets {
		if domain := t.sheets[i].topology.Domain[node.Index]; domain < 0 || t.sheets[i].sums[domain] <= 0 {
			return false
		}
	}
	return true
}
