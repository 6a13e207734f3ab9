package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/view"
)

func (all runs) cost() view.Section {
	priced := list.Keep(all, func(r *run) bool { return r.metric(metric.CostTotal) > 0 })
	if len(priced) == 0 {
		return view.Section{}
	}
	s := view.Section{Title: "What it cost", Intro: "A node is paid for while it is in the fleet. Each pod bears the largest part that it holds " +
		"of any one of the node's resources, and what no pod bears is idle."}
	axis := view.Axis{Label: "Cost"}
	for _, r := range priced {
		axis.Include = append(axis.Include, r.Bill.Idle, r.Bill.Lost)
		for _, q := range r.Queues {
			axis.Include = append(axis.Include, q.Cost)
		}
	}
	for _, r := range priced {
		s.Charts = append(s.Charts, r.CostChart(view.Frame{Title: all.titled(r, "Cost by part"), Wide: len(priced) == 1, X: axis}))
	}
	s.Tables = all.tables((*run).CostTable)
	return s
}

func (all runs) pools() view.Section {
	scaled := list.Keep(all, func(r *run) bool { return len(r.Pools) > 0 })
	if len(scaled) == 0 {
		return view.Section{}
	}
	b := all.clock().bins(timeBins)
	s := view.Section{Title: "How the pools scaled", Intro: fmt.Sprintf("The lines are means over %s. The autoscaler follows the rules of "+
		"Kubernetes' cluster-autoscaler, but has not been checked against recordings of one.", text.Duration(b.width))}
	axis := view.Axis{Label: "Nodes", Unit: view.Count, Include: []float64{0}}
	for _, r := range scaled {
		for _, p := range r.Pools {
			axis.Include = append(axis.Include, float64(p.Peak))
		}
	}
	for _, r := range scaled {
		var lines []view.Series
		for i, p := range list.First(r.Pools, len(resourceLooks)) {
			line := view.Series{Style: resourceLooks[i]}
			line.Name = p.Name
			line.Y, line.High = r.poolSizes(b, p.Name)
			lines = append(lines, line)
		}
		s.Charts = append(s.Charts, b.plot(view.Frame{Title: all.titled(r, "Nodes in each pool"), Wide: len(scaled) == 1, Y: axis}, text.Number, lines...))
	}
	s.Tables = all.tables((*run).PoolTable)
	return s
}

// poolSizes returns a pool's mean and highest number of nodes in each bin.
func (r *run) poolSizes(b bins, pool string) (mean, highest []float64) {
	type change struct{ at, by float64 }
	changes := []change{{r.window().start, 0}, {r.window().end, 0}}
	for row := range r.pools.Rows {
		if r.pools.Texts("pool")(row) == pool {
			changes = append(changes, change{r.pools.Numbers("start")(row), 1}, change{r.pools.Numbers("end")(row), -1})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	var levels []level
	size := 0.0
	for i, c := range changes[:len(changes)-1] {
		size += c.by
		levels = append(levels, level{span{c.at, changes[i+1].at}, size})
	}
	return b.summarize(r, levels)
}
