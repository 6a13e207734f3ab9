package report

import (
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
)

// readTables returns a run with its summary as it was stored, as far as a page shows that.
func readTables(f *folder.Folder) (r *run, err error) {
	r = &run{Run: view.Run{Summary: new(results.Summary)}, metrics: map[string]float64{}}
	if r.Spec, err = scenario.ReadSpec(f); err != nil {
		return nil, err
	}
	tables := map[string]table.Table{}
	for _, name := range []string{"summary", "jobs", "timeline", "queues", "nodes", "by_queue", "by_size", "by_user", "pools"} {
		t, err := f.Table(name)
		if err != nil && (name != "by_user" && name != "pools" || slices.Contains(f.Tables(), name)) {
			return nil, err
		}
		tables[name] = t
	}
	r.jobs, r.timeline, r.queues, r.nodes, r.pools = tables["jobs"], tables["timeline"], tables["queues"], tables["nodes"], tables["pools"]
	if last := r.timeline.Rows - 1; last >= 0 {
		r.Window = sim.Span{Start: scenario.Instant(r.timeline.Numbers("start")(0)), End: scenario.Instant(r.timeline.Numbers("end")(last))}
	}
	r.readSummary(tables["summary"])
	r.Queues, r.Sizes, r.Users = r.readGroups(tables["by_queue"], "queue"), r.readGroups(tables["by_size"], "size"), r.readGroups(tables["by_user"], "user")
	r.readReasons()
	return r, nil
}

func (r *run) readSummary(t table.Table) {
	for row := range t.Rows {
		r.metrics[t.Texts("metric")(row)] = t.Numbers("value")(row)
	}
	r.Jobs, r.WarmupJobs = int(r.metrics["jobs.total"]), int(r.metrics["jobs.warmup"])
	r.Drained = int(r.metrics["pods.drained"])
	r.Deadlocked = int(r.metrics[metric.Deadlocked])
	r.Evictions, r.NodeLost = int(r.metrics[metric.Evictions]), int(r.metrics["pods.node_lost"])
	r.Span = sim.Span{Start: r.Window.End - scenario.Instant(r.metrics["makespan"]), End: r.Window.End}
	whole := bins{clock{span: r.window(), dated: true}, r.window().start, r.window().length(), 1}
	if total, priced := r.metrics[metric.CostTotal]; priced {
		r.Bill = &results.Cost{Total: total, Idle: r.metrics["cost.idle"], Lost: r.metrics["cost.lost"], PerHour: r.metrics[metric.CostHourly]}
	}
	for row := range t.Rows {
		if name, found := strings.CutPrefix(t.Texts("metric")(row), "pool_mean."); found {
			r.Pools = append(r.Pools, results.PoolUse{
				Name: name, Mean: r.metric("pool_mean." + name), Peak: int(r.metric("pool_peak." + name)), Added: int(r.metric("pool_added." + name)),
			})
		}
		if name, found := strings.CutPrefix(t.Texts("metric")(row), "utilization."); found {
			of := func(family string) float64 { return r.metric(family + "." + name) }
			r.HeldHours = append(r.HeldHours, of("held_hours"))
			r.LostHours, r.Resources = append(r.LostHours, of("lost_hours")), append(r.Resources, results.ResourceUse{
				Name: name, Offered: true, Unrecorded: math.IsNaN(of("utilization")), Capacity: whole.means(r, r.timeline, "capacity", "resource", name)[0],
				Utilization: of("utilization"), Peak: of("peak"), Stranded: of("stranded"), Imbalance: of("imbalance"),
			})
		}
	}
}

func (r *run) readGroups(t table.Table, key string) (groups []results.Group) {
	for row := range t.Rows {
		of := func(column string) float64 { return t.Numbers(column)(row) }
		g := results.Group{
			Name: t.Texts(key)(row), Jobs: int(of("jobs")), NeverRan: int(of("never_ran")), Evictions: int(of("evictions")), NodeLost: int(of("node_lost")),
			Cost: of("cost"), LostCost: of("cost_lost"),
			Wait:  results.Waits{Mean: of("wait_mean"), P95: of("wait_p95"), Max: of("wait_max")},
			Share: results.Share{Dominant: of("dominant_share"), Fair: of("fair_share"), Resource: t.Texts("dominant_resource")(row)},
		}
		for _, use := range r.Resources {
			g.LostHours = append(g.LostHours, of("lost_hours."+use.Name))
		}
		groups = append(groups, g)
	}
	return groups
}

func (r *run) readReasons() {
	reason, place := r.jobs.Texts("reason"), map[string]int{}
	for row := r.WarmupJobs; row < r.jobs.Rows; row++ {
		if why := reason(row); why != "" {
			if _, known := place[why]; !known {
				place[why], r.Reasons = len(r.Reasons), append(r.Reasons, view.Reason{Text: why, FirstJob: r.jobs.Texts("job")(row)})
			}
			r.Reasons[place[why]].Jobs++
		}
	}
	slices.SortStableFunc(r.Reasons, func(a, b view.Reason) int { return b.Jobs - a.Jobs })
}
