package slurm

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// nodeTRES counts nodes, in the place of the world's resource "pods".
const nodeTRES = int(sim.Pods)

// A tresTable names the trackable resources: the world's, in its order and units, then each type
// of GPU that only a label shows, and last billing.
type tresTable struct {
	names []string
	// units has how much of each is one of Slurm's.
	units []int64
	// gpu is 0 if the world has none.
	gpu, billing int
	typeLabels   []string
}

type tresWeight struct {
	tres  int
	value float64
}

func newTRESTable(w *sim.World) tresTable {
	t := tresTable{names: []string{"cpu", "mem", "node"}, units: []int64{sim.Unit("cpu"), 1 << 20, 1}}
	for r, name := range w.Resources[nodeTRES+1:] {
		t.units = append(t.units, sim.Unit(name))
		if name == sim.GPU {
			name, t.gpu = "gres/gpu", nodeTRES+1+r
		}
		t.names = append(t.names, strings.ToLower(strings.Replace(name, "gres/gpu.", "gres/gpu:", 1)))
	}
	for i := range w.Nodes {
		for label := range w.Nodes[i].Labels {
			if t.gpu > 0 && strings.HasPrefix(label, world.GPUTypeLabel) && !slices.Contains(t.typeLabels, label) && !slices.Contains(t.names, typeName(label)) {
				t.typeLabels = append(t.typeLabels, label)
			}
		}
	}
	slices.Sort(t.typeLabels)
	for _, label := range t.typeLabels {
		t.names, t.units = append(t.names, typeName(label)), append(t.units, t.units[t.gpu])
	}
	t.billing, t.names, t.units = len(t.names), append(t.names, "billing"), append(t.units, 1)
	return t
}

func typeName(label string) string {
	return "gres/gpu:" + strings.ToLower(strings.TrimPrefix(label, world.GPUTypeLabel))
}

func (t *tresTable) vector() []int64 { return make([]int64, len(t.names)) }

// add counts amounts that are on a node with the given labels.
func (t *tresTable) add(total []int64, amounts sim.Vector, labels map[string]string) {
	for r, amount := range amounts {
		total[r] += amount
	}
	for i, label := range t.typeLabels {
		if labels[label] != "" {
			total[len(amounts)+i] += amounts[t.gpu]
		}
	}
}

// weights leaves out the TRES that nothing has. It is nil only for nil.
func (t *tresTable) weights(named []Weight) []tresWeight {
	if named == nil {
		return nil
	}
	weights := []tresWeight{}
	for _, w := range named {
		if i := slices.Index(t.names, w.TRES); i >= 0 && i != t.billing {
			weights = append(weights, tresWeight{i, w.Value})
		}
	}
	return weights
}

// inUnits returns an amount as Slurm counts it.
func (t *tresTable) inUnits(amounts []int64, tres int) float64 {
	return float64(amounts[tres]) / float64(t.units[tres])
}

// bill returns what amounts cost each second in a partition, and sets their TRES billing.
func (c *controller) bill(amounts []int64, p *partition) (cost float64) {
	if p.billing == nil {
		cost = c.tres.inUnits(amounts, int(sim.CPU))
	}
	for _, w := range p.billing {
		if term := float64(c.tres.inUnits(amounts, w.tres) * w.value); c.Priority.MaxTRES {
			cost = max(cost, term)
		} else {
			cost += term
		}
	}
	amounts[c.tres.billing] = int64(cost)
	return cost
}
