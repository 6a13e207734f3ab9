package accounting

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// NodeTRES counts nodes, in the place of the world's resource "pods".
const NodeTRES = int(sim.Pods)

// A TRESTable names the trackable resources: the world's, in its order and units, then each type
// of GPU that only a label shows, and last billing.
type TRESTable struct {
	Names []string
	// Units has how much of each is one of Slurm's.
	Units []int64
	// GPU is 0 if the world has none.
	GPU, billing int
	TypeLabels   []string
}

// A Weight is for one TRES, named in lower case. For memory it is per MiB.
type Weight struct {
	Name  string
	Value float64
}

// A TRESWeight is a weight whose TRES has been looked up.
type TRESWeight struct {
	TRES  int
	Value float64
}

func newTRESTable(w *sim.World) TRESTable {
	t := TRESTable{Names: []string{"cpu", "mem", "node"}, Units: []int64{sim.Unit("cpu"), 1 << 20, 1}}
	for r, name := range w.Resources[NodeTRES+1:] {
		t.Units = append(t.Units, sim.Unit(name))
		if name == sim.GPU {
			name, t.GPU = "gres/gpu", NodeTRES+1+r
		}
		t.Names = append(t.Names, strings.ToLower(strings.Replace(name, "gres/gpu.", "gres/gpu:", 1)))
	}
	for i := range w.Nodes {
		for label := range w.Nodes[i].Labels {
			if t.GPU > 0 && strings.HasPrefix(label, world.GPUTypeLabel) && !slices.Contains(t.TypeLabels, label) && !slices.Contains(t.Names, typeName(label)) {
				t.TypeLabels = append(t.TypeLabels, label)
			}
		}
	}
	slices.Sort(t.TypeLabels)
	for _, label := range t.TypeLabels {
		t.Names, t.Units = append(t.Names, typeName(label)), append(t.Units, t.Units[t.GPU])
	}
	t.billing, t.Names, t.Units = len(t.Names), append(t.Names, "billing"), append(t.Units, 1)
	return t
}

func typeName(label string) string {
	return "gres/gpu:" + strings.ToLower(strings.TrimPrefix(label, world.GPUTypeLabel))
}

// Vector returns none of each TRES.
func (t *TRESTable) Vector() []int64 { return make([]int64, len(t.Names)) }

// Add counts amounts that are on a node with the given labels.
func (t *TRESTable) Add(total []int64, amounts sim.Vector, labels map[string]string) {
	for r, amount := range amounts {
		total[r] += amount
	}
	for i, label := range t.TypeLabels {
		if labels[label] != "" {
			total[len(amounts)+i] += amounts[t.GPU]
		}
	}
}

// Weights leaves out the TRES that nothing has. It is nil only for nil.
func (t *TRESTable) Weights(named []Weight) []TRESWeight {
	if named == nil {
		return nil
	}
	weights := []TRESWeight{}
	for _, w := range named {
		if i := slices.Index(t.Names, w.Name); i >= 0 && i != t.billing {
			weights = append(weights, TRESWeight{i, w.Value})
		}
	}
	return weights
}

// InUnits returns an amount as Slurm counts it.
func (t *TRESTable) InUnits(amounts []int64, tres int) float64 {
	return float64(amounts[tres]) / float64(t.Units[tres])
}

// Bill returns what amounts cost each second under a partition's weights, and sets their TRES billing.
func (l *Ledger) Bill(amounts []int64, weights []TRESWeight) (cost float64) {
	if weights == nil {
		cost = l.TRES.InUnits(amounts, int(sim.CPU))
	}
	for _, w := range weights {
		if term := float64(l.TRES.InUnits(amounts, w.TRES) * w.Value); l.MaxTRES {
			cost = max(cost, term)
		} else {
			cost += term
		}
	}
	amounts[l.TRES.billing] = int64(cost)
	return cost
}
