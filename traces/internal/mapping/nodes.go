package mapping

import (
	"errors"
	"strconv"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

// ReadNodes reads a table of one row for each node, or for each kind of node.
func (m Mapping) ReadNodes(file *input.File, set *build.Set) error {
	t, err := m.open(file, set)
	if err != nil {
		return err
	}
	if t.resources == nil {
		return t.Place().Errorf("say which columns have the nodes' resources, as in --fleet-map cpu=COLUMN")
	}
	count := t.field("count")
	labels := table.Cached(t.Table, t.field("model").Column, func(model string) (map[string]string, error) {
		return cell.Labels(world.ModelLabel + "=" + cell.Model(model))
	})
	set.ExpectNodes(t.ExpectedRows)
	for t.Next() {
		node := t.readNode()
		node.Labels = labels()
		kind := node.Name
		for i := range t.IntOr(count.Column, 1, 0, limit.Nodes) {
			if count.Present() {
				node.Name = kind + "-" + strconv.FormatInt(i, 10)
			}
			t.Check(set.AddNode(node))
		}
		file.Used++
	}
	return t.Err()
}

func (t *mapped) readNode() sim.NodeSpec {
	for _, f := range t.resources {
		if !t.known(f) {
			t.set.NoteEmpty(t.Place(), f.Name, f.resource)
		}
	}
	pods := sim.Amount{Resource: "pods", Value: t.IntOr(t.field("pods").Column, build.DefaultPods, 0, limit.Amount)}
	node := sim.NodeSpec{Name: "node-" + strconv.Itoa(t.Place().File.Used), Capacity: append(t.amounts(nil), pods)}
	if name := t.field("name"); name.Present() {
		node.Name = t.RowName(name.Column)
	}
	if join := t.field("join"); t.known(join) && t.Text(join.Column) != "0" {
		node.Join = t.instant(join)
	}
	if leave := t.field("leave"); t.known(leave) {
		node.Leave = t.instant(leave)
		if node.Leave <= node.Join {
			t.CheckCell(leave.Column, errors.New("expected a time after the node joins, or an empty cell for never"))
		}
	}
	return node
}
