package mapping

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// modelConstraints returns a function that keeps the current row's job to the GPU
// models that it names, with bars between them.
func (t *mapped) modelConstraints(c table.Column) func() *sim.Constraints {
	offered := map[string]bool{}
	for i := range t.set.Nodes {
		if model := t.set.Nodes[i].Labels[world.ModelLabel]; model != "" {
			offered[model] = true
		}
	}
	return table.Cached(t.Table, c, func(written string) (*sim.Constraints, error) {
		if len(offered) == 0 && len(t.set.Nodes) > 0 {
			return nil, errors.New("no node has a GPU model; add --fleet-map model=COLUMN, or the label " + world.ModelLabel)
		}
		var models []string
		for model := range strings.SplitSeq(written, "|") {
			models = append(models, cell.Model(model))
		}
		if len(offered) > 0 && !slices.ContainsFunc(models, func(model string) bool { return offered[model] }) {
			t.Place().Warnf("model "+written, "no node has the GPU model %.80q; the fleet has %.200s", written, strings.Join(slices.Sorted(maps.Keys(offered)), ", "))
		}
		selector, err := cell.Selector(world.ModelLabel + " in (" + strings.Join(models, ",") + ")")
		if err != nil {
			return nil, errors.New("expected GPU models, such as T4 or V100|A100")
		}
		return t.set.Constraints(sim.Constraints{NodeSelector: selector}), nil
	})
}
