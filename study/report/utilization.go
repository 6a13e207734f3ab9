package report

import (
	"fmt"
	"math"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/view"
)

var resourceLooks = []view.Style{
	{Color: view.Green}, {Color: view.Ink}, {Color: view.Purple, Mark: view.Dashed},
	{Color: view.Sky}, {Color: view.Vermilion, Mark: view.Dashed}, {Color: view.Grey},
}

func (all runs) utilization() view.Section {
	resources := all[0].resources()
	if len(resources) == 0 {
		return view.Section{}
	}
	bins := all.clock().bins(timeBins)
	s := view.Section{Title: "How full the fleet was", Intro: fmt.Sprintf("The lines are means over %s.", text.Duration(bins.width))}
	if all[0].waits != nil {
		s.Intro += " The pale band over each reaches its highest moment in that time, and a triangle marks its peak."
	}
	share := view.Axis{Label: "Share allocated", Unit: view.Share, Include: []float64{0}}
	for _, r := range all {
		for _, name := range resources {
			// The axis goes to 100%, unless that would flatten the lines of a fleet that is nearly idle.
			peak := r.metric("peak." + name)
			if peak > 0.25 {
				peak = 1
			}
			share.Include = append(share.Include, peak)
		}
	}
	for _, r := range all {
		frame := view.Frame{Title: all.titled(r, "Utilization over time"), Wide: len(all) == 1, Y: share}
		s.Charts = append(s.Charts, r.useOverTime(frame, bins, list.First(resources, len(resourceLooks))))
	}
	s.Tables = all.tables(func(r *run) *view.Table { return r.resourceTable(bins.clock) })
	if len(resources) > len(resourceLooks) {
		s.Notes = append(s.Notes, fmt.Sprintf("The chart has the %d busiest resources.", len(resourceLooks)))
	}
	return s
}

func (r *run) useOverTime(frame view.Frame, b bins, resources []string) view.Plot {
	var lines, peaks []view.Series
	for i, name := range resources {
		line := view.Series{Style: resourceLooks[i]}
		line.Name = metric.ResourceTitle(name)
		line.Y, line.High = r.use(b, name)
		lines = append(lines, line)
		if peak, known := r.histories[name].peak(); known && peak.share > 0 {
			mark := view.Series{Style: view.Style{Color: line.Color, Mark: view.Triangle}}
			mark.Add(peak.start-b.clock.origin(r), peak.share)
			peaks = append(peaks, mark)
		}
	}
	p := b.plot(frame, text.Percent, lines...)
	p.Series = append(p.Series, peaks...)
	return p
}

// use returns the mean share of a resource that was allocated in each bin and, if
// the run was replayed, the highest.
func (r *run) use(b bins, resource string) (mean, highest []float64) {
	h := r.histories[resource]
	if h == nil {
		mean = b.means(r, r.timeline, "allocated", "resource", resource)
		for bin, capacity := range b.means(r, r.timeline, "capacity", "resource", resource) {
			mean[bin] /= capacity
		}
		return mean, nil
	}
	return b.summarize(r, h.levels)
}

// summarize returns the mean and the highest of the levels in each bin.
func (b bins) summarize(r *run, levels []level) (mean, highest []float64) {
	mean, highest = make([]float64, b.count), make([]float64, b.count)
	covered, each := make([]float64, b.count), b.each(r)
	for _, l := range levels {
		each(l.span, func(bin int, part span) {
			mean[bin], covered[bin], highest[bin] = mean[bin]+l.share*part.length(), covered[bin]+part.length(), max(highest[bin], l.share)
		})
	}
	for bin := range mean {
		mean[bin] /= covered[bin]
		if covered[bin] == 0 {
			highest[bin] = math.NaN()
		}
	}
	return mean, highest
}

func (r *run) resourceTable(c clock) *view.Table {
	t := r.ResourceTable()
	t.Extend("peak first reached", func(name string) string {
		if math.IsNaN(r.metric("peak." + name)) {
			return "the trace does not record its use"
		}
		if peak, known := r.histories[name].peak(); known && peak.share > 0 {
			return c.stretch(span{peak.start - c.origin(r), peak.end - c.origin(r)})
		}
		return ""
	})
	return t
}
