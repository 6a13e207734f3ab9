package report

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/explain"
	"github.com/scoria-sim/scoria/study/view"
)

func (all runs) causes() view.Section {
	s := view.Section{Title: "Why jobs waited"}
	longest := 0.0
	for _, r := range all {
		if worst := r.worstQueues(); len(worst) > 0 && worst[0].Wait.Mean > longest {
			longest = worst[0].Wait.Mean
		}
	}
	for _, r := range all {
		if r.waits == nil {
			s.Missing = append(s.Missing, fmt.Sprintf("The waits by cause of %s are missing, since they need a replay: %v.", r.name, r.unreplayed))
			continue
		}
		if len(r.waits.Causes) == 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("Under %s, no job waited before it started.", r.name))
			continue
		}
		s.Intro = "Each queue's mean wait, split by what held its jobs back at each moment."
		frame := view.Frame{Title: all.titled(r, "Waits by cause, in each queue"), Wide: len(all) == 1}
		frame.X = view.Axis{Label: "Mean wait", Unit: view.Time, Include: []float64{longest}}
		s.Charts = append(s.Charts, r.causesByQueue(frame))
		s.Tables = append(s.Tables, r.causeTable(all.titled(r, "The causes, over all queues")))
		if r.waits.Samples > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("The split for %s is an estimate, from a sample of moments. The mean waits are exact.", r.name))
		}
	}
	if len(s.Charts) > 0 && len(all[0].Queues) > view.ShownQueues {
		s.Notes = append(s.Notes, "These are the worst served queues. The table of queues, further down, has each one's main cause.")
	}
	if len(s.Charts) > 0 && all[0].WarmupJobs > 0 {
		s.Notes = append(s.Notes, "Unlike the other figures, the split into causes includes the jobs of the warm-up.")
	}
	return s
}

// queueWaits has the causes of each queue that waited, if the run was replayed.
func (r *run) queueWaits() map[string]explain.QueueWaits {
	byName := map[string]explain.QueueWaits{}
	for i := 0; r.waits != nil && i < len(r.waits.Queues); i++ {
		byName[r.waits.Queues[i].Queue] = r.waits.Queues[i]
	}
	return byName
}

func (r *run) causesByQueue(frame view.Frame) view.Bars {
	chart, waits := view.Bars{Frame: frame}, r.queueWaits()
	for _, g := range r.worstQueues() {
		name, mean := g.Name, g.Wait.Mean
		q := waits[name]
		bar, tip := view.Bar{Text: text.Duration(mean)}, []string{name + ": a mean wait of " + text.Duration(mean)}
		if !(mean > 0) {
			q.Causes = nil // they are those of the warm-up
		}
		if g.NeverRan > 0 && !(mean >= 0) {
			bar.Text, tip = "no job ran", []string{name + ": no job ran"}
		}
		for _, c := range q.Causes {
			tip = append(tip, fmt.Sprintf("%s: %s", text.Percent(c.Seconds/q.Seconds), causeOf(c.Cause).because))
		}
		// Every bar has its causes in the same order, that of the whole run.
		for _, overall := range r.waits.Causes {
			if i := slices.IndexFunc(q.Causes, func(c explain.CauseTime) bool { return c.Cause == overall.Cause }); i >= 0 {
				bar.Parts = append(bar.Parts, view.Part{Name: overall.Cause, Color: causeOf(overall.Cause).color, Value: mean * q.Causes[i].Seconds / q.Seconds})
			}
		}
		chart.Rows = append(chart.Rows, view.BarRow{Name: name, Bars: []view.Bar{bar}, Tip: tip})
	}
	return chart
}

func (r *run) causeTable(title string) *view.Table {
	t := view.NewTable(title, "cause", "Cause", ">Share", "Jobs waited because", "Mostly")
	for _, c := range r.waits.Causes {
		t.Add(c.Cause, text.Percent(c.Seconds/r.waits.Seconds), causeOf(c.Cause).because, c.Mostly())
	}
	return t
}
