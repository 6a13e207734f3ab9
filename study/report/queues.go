package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/view"
)

// trackedQueues is how many have their share drawn over time.
const trackedQueues = 4

func (all runs) shares() view.Section {
	s := view.Section{Title: "What each queue got", Intro: "A queue's share is the largest part that it held of any one resource. " +
		"Its fair share is what its weight entitles it to, as far as it asked for that much."}
	s.Tables = slices.Concat(all.tables((*run).queueTable), all.tables((*run).LossTable), all.tables((*run).UserTable))
	if len(all[0].Queues) < 2 {
		return s
	}
	axis := view.Axis{Label: "Mean share of the fleet", Unit: view.Share}
	for _, r := range all {
		for _, g := range r.worstQueues() {
			axis.Include = append(axis.Include, g.Share.Dominant, g.Share.Fair)
		}
	}
	for _, r := range all {
		s.Charts = append(s.Charts, r.shareByQueue(view.Frame{Title: all.titled(r, "Share by queue"), Wide: len(all) == 1, X: axis}))
	}
	if r := all[0]; len(all) == 1 {
		for _, g := range list.First(r.worstQueues(), trackedQueues) {
			s.Charts = append(s.Charts, r.shareOverTime(all.clock().bins(timeBins), g.Name))
		}
	}
	return s
}

func (r *run) shareByQueue(frame view.Frame) view.Bars {
	chart := view.Bars{Frame: frame}
	// They are in the order of their names, so that two runs line up.
	for _, g := range slices.SortedFunc(slices.Values(r.worstQueues()), func(a, b results.Group) int { return cmp.Compare(a.Name, b.Name) }) {
		if g.Share.Resource != "" {
			g.Name += ", in " + metric.ResourceTitle(g.Share.Resource)
		}
		bars := view.BarRow{Name: g.Name, Tip: []string{g.Name}}
		for _, part := range []view.Part{{Name: "held", Color: r.color, Value: g.Share.Dominant}, {Name: "fair share", Color: view.Grey, Value: g.Share.Fair}} {
			bars.Bars = append(bars.Bars, view.Bar{Parts: []view.Part{part}, Text: text.Percent(part.Value)})
			bars.Tip = append(bars.Tip, part.Name+": "+text.Percent(part.Value))
		}
		chart.Rows = append(chart.Rows, bars)
	}
	return chart
}

func (r *run) queueTable() *view.Table {
	t, waits := r.QueueTable(), r.queueWaits()
	t.Extend("main cause of waiting", func(queue string) string {
		if q := waits[queue]; len(q.Causes) > 0 {
			return fmt.Sprintf("%.0f%% %s", 100*q.Causes[0].Seconds/q.Seconds, q.Causes[0].Cause)
		}
		return ""
	})
	return t
}

func (r *run) shareOverTime(b bins, queue string) view.Plot {
	frame := view.Frame{Title: "Share over time: " + queue, Y: view.Axis{Label: "Share of the fleet", Unit: view.Share, Include: []float64{0}}}
	return b.plot(frame, text.Percent,
		view.Series{Style: view.Style{Name: "fair share", Color: view.Grey, Mark: view.Dashed}, Y: b.means(r, r.queues, "fair_share", "queue", queue)},
		view.Series{Style: view.Style{Name: "held", Color: r.color}, Y: b.means(r, r.queues, "dominant_share", "queue", queue)})
}
