package mapping

import (
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// SkimNodes finds the nodes that [Mapping.ReadNodes] would, without their names.
func (m Mapping) SkimNodes(file *input.File, found input.Found) {
	t, err := m.open(file, build.NewSet())
	if err != nil {
		return
	}
	for count := t.field("count").Column; t.Next(); {
		for range t.IntOr(count, 1, 0, limit.Nodes) {
			if !found(nil, t.Place().Line) {
				return
			}
		}
	}
}
