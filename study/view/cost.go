package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
)

func money(amount float64) string { return metric.Format(metric.CostTotal, amount) }

// A charge is one part of a run's cost.
type charge struct {
	name       string
	color      Color
	cost, lost float64
}

// charges add up to the total: the dearest queues, the rest of them, the work that was lost and the idle nodes.
func (r Run) charges() (all []charge) {
	queues := slices.SortedStableFunc(slices.Values(r.Queues), func(a, b results.Group) int { return cmp.Compare(b.Cost, a.Cost) })
	const shown = 2 * ShownQueues
	for _, q := range list.First(queues, shown) {
		all = append(all, charge{"queue " + q.Name, Blue, q.Cost, q.LostCost})
	}
	if len(queues) > shown {
		rest := charge{name: text.Plural(len(queues)-shown, "other queue"), color: Blue}
		for _, q := range queues[shown:] {
			rest.cost, rest.lost = rest.cost+q.Cost, rest.lost+q.LostCost
		}
		all = append(all, rest)
	}
	if r.Bill.Lost > 0 {
		all = append(all, charge{name: "lost work", color: Vermilion, cost: r.Bill.Lost})
	}
	return append(all, charge{name: "idle nodes", color: Grey, cost: r.Bill.Idle})
}

// CostTable divides the cost, if nodes have prices.
func (r Run) CostTable() *Table {
	t := NewTable("What the cost is made of", "part", "cost of|Part", ">amount|Cost", ">share", ">its lost work|Its part of the lost work")
	if r.Bill == nil || !(r.Bill.Total > 0) {
		return t
	}
	for _, c := range r.charges() {
		lost := ""
		if c.lost > 0 {
			lost = money(c.lost)
		}
		t.Add(c.name, money(c.cost), text.Percent(c.cost/r.Bill.Total), lost)
	}
	t.Add("all", money(r.Bill.Total), text.Percent(1), "")
	t.Shown = len(t.Rows)
	return t
}

// CostChart draws what [Run.CostTable] has.
func (r Run) CostChart(frame Frame) Bars {
	chart := Bars{Frame: frame}
	for _, c := range r.charges() {
		chart.Rows = append(chart.Rows, BarRow{
			Name: c.name, Bars: []Bar{{Parts: []Part{{Color: c.color, Value: c.cost}}, Text: money(c.cost)}},
			Tip: []string{c.name, fmt.Sprintf("%s, which is %s of the total", money(c.cost), text.Percent(c.cost/r.Bill.Total))},
		})
	}
	return chart
}

// PoolTable has what the autoscaler did with each pool.
func (r Run) PoolTable() *Table {
	t := NewTable("Pools", "pool", "pool", ">mean nodes", ">peak|Most nodes", ">added|Nodes added")
	for _, p := range r.Pools {
		t.Add(p.Name, text.Number(p.Mean), text.Count(p.Peak), text.Count(p.Added))
	}
	return t
}
