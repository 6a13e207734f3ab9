package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/explain"
	"github.com/scoria-sim/scoria/study/view"
)

// A run is a stored run, with what its replay adds.
type run struct {
	view.Run
	name  string
	color view.Color

	metrics                              map[string]float64
	jobs, timeline, queues, nodes, pools table.Table
	fleet                                []node
	// waits is nil if the run cannot be replayed, and unreplayed then says why.
	waits      *explain.Waits
	unreplayed error
	// histories has that of each resource, if the run was replayed.
	histories map[string]*history
}

func readRun(ctx context.Context, f *folder.Folder, registry policies.Registry) (*run, error) {
	r, err := readTables(f)
	if err != nil {
		return nil, err
	}
	r.name, r.color = r.Spec.Config.Name, view.Blue
	var replay *explain.Replay
	replay, r.unreplayed = explain.Open(ctx, f, registry)
	if r.unreplayed == nil {
		r.waits, r.unreplayed = replay.Waits(ctx)
	}
	if r.waits != nil {
		again := view.NewRun(replay.Run(), replay.Run().Summarize(r.waits.Record))
		r.Workload, r.Loops, r.Repeats = again.Workload, again.Loops, again.Repeats
		if f.Outdated() { // so its manifest may have neither dates nor caveats, and its figures may not set services apart
			r.Spec.Dated, r.Spec.Caveats = again.Spec.Dated, again.Spec.Caveats
		} else {
			r.Services = again.Services
		}
		r.histories = historiesOf(r.waits.Record, r.window())
	}
	r.fleet = r.readFleet()
	r.Nodes = len(r.fleet)
	return r, nil
}

// metric is NaN if the run has none of that name.
func (r *run) metric(name string) float64 {
	if value, found := r.metrics[name]; found {
		return value
	}
	return math.NaN()
}

func (r *run) written(name string) string { return metric.Format(name, r.metric(name)) }

// resources names those whose use is known, the busiest first.
func (r *run) resources() (names []string) {
	for _, use := range slices.SortedStableFunc(slices.Values(r.ShownResources()), func(a, b results.ResourceUse) int { return cmp.Compare(b.Utilization, a.Utilization) }) {
		if !use.Unrecorded {
			names = append(names, use.Name)
		}
	}
	return names
}

// window is the time that the run's figures cover.
func (r *run) window() span { return span{r.Window.Start.Seconds(), r.Window.End.Seconds()} }

// worstQueues returns those that are drawn.
func (r *run) worstQueues() []results.Group {
	return list.First(view.WorstFirst(r.Queues, view.ShownQueues), view.ShownQueues)
}

// runs are drawn together: one, or a study's baseline and another.
type runs []*run

func (all runs) sections() []view.Section {
	return []view.Section{all.causes(), all.waits(), all.shares(), all.cost(), all.pools(), all.utilization(), all.nodes()}
}

// titled tells a chart or table of one of the runs from the other's.
func (all runs) titled(r *run, title string) string {
	if len(all) > 1 {
		return title + ": " + r.name
	}
	return title
}

// tables returns a table of each of the runs.
func (all runs) tables(of func(*run) *view.Table) (tables []*view.Table) {
	for _, r := range all {
		t := of(r)
		t.Title, tables = all.titled(r, t.Title), append(tables, t)
	}
	return tables
}
