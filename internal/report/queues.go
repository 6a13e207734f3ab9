package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/text"
)

const (
	shownQueues   = 12
	trackedQueues = 4
)

func (all runs) shares() section {
	s := section{Title: "Each queue against its fair share", Intro: "A queue's share is the largest part that it holds of any resource, " +
		"which is its dominant resource. Its fair share is what its weight entitles it to, as far as it asks for that much."}
	axis := chart.Axis{Label: "Mean share of the fleet", Unit: chart.Share}
	for _, r := range all {
		for _, row := range r.shownQueues() {
			axis.Include = append(axis.Include, r.byQueue.number("dominant_share")(row), r.byQueue.number("fair_share")(row))
		}
	}
	for _, r := range all {
		t := r.byQueue
		var names []string
		held, fair := chart.BarSet{Name: "held", Color: r.color}, chart.BarSet{Name: "fair share", Color: chart.Grey}
		g := newGrid(all.titled(r, "Queues"), "Queue", ">Jobs", ">Never ran", ">Mean wait", ">p95", ">Share", ">Fair share", "Dominant resource")
		for _, row := range r.shownQueues() {
			name, resource := t.text("queue")(row), cmp.Or(t.text("dominant_resource")(row), "none")
			share, due := t.number("dominant_share")(row), t.number("fair_share")(row)
			names = append(names, fmt.Sprintf("%s (%s)", name, resource))
			held.Add(share, text.Percent(share))
			fair.Add(due, text.Percent(due))
			g.add(name, text.Number(t.number("jobs")(row)), text.Number(t.number("never_ran")(row)), text.Duration(t.number("wait_mean")(row)),
				text.Duration(t.number("wait_p95")(row)), text.Percent(share), text.Percent(due), resource)
		}
		if g.More = t.Rows - len(g.Rows); g.More > 0 {
			s.Notes = []string{"These are the worst served queues. The table by_queue of a run has them all."}
		}
		s.Charts = append(s.Charts, all.frame(r, "Share by queue", axis, chart.Axis{}).Bars(names, held, fair))
		s.Tables = append(s.Tables, g)
	}
	if r := all[0]; len(all) == 1 && r.byQueue.Rows > 1 {
		for _, row := range first(r.worstQueues(), trackedQueues) {
			s.Charts = append(s.Charts, r.shareOverTime(r.byQueue.text("queue")(row)))
		}
	}
	return s
}

// shownQueues has the worst served in the order of their names, so that two runs line up.
func (r *run) shownQueues() []int {
	return slices.Sorted(slices.Values(first(r.worstQueues(), shownQueues)))
}

func (r *run) shareOverTime(queue string) chart.Chart {
	share := chart.Axis{Label: "Share of the fleet", Unit: chart.Share, Include: []float64{0}}
	return chart.Frame{Title: "Share over time: " + queue, Half: true, X: runs{r}.clock(), Y: share}.Plot(
		r.overTime(r.queues, "fair_share", "queue", queue).series(chart.Style{Name: "fair share", Color: chart.Grey, Mark: chart.Dashed}),
		r.overTime(r.queues, "dominant_share", "queue", queue).series(chart.Style{Name: "held", Color: r.color}))
}
