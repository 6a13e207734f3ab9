package report

import (
	"cmp"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/view"
)

// A cause is how one kind of reason for waiting is told and drawn.
type cause struct {
	// because fits after that word.
	because string
	color   view.Color
}

func causeOf(name string) cause {
	return cmp.Or(map[string]cause{
		sim.NotAdmitted.String(): {"the scheduler had not admitted the job", view.Blue},
		sim.QueueLimit.String():  {"the job's queue was at its limit", view.Purple},
		sim.TooLarge.String():    {"a pod was larger than any node", view.Ink},
		sim.NoRoom.String():      {"too little was free in the whole fleet", view.Vermilion},
		sim.Fragmented.String():  {"enough was free, but not on any one node", view.Orange},
		sim.Constrained.String(): {"constraints ruled out the nodes with room", view.Green},
		sim.GangMinimum.String(): {"only some of the pods that must start together had room", view.Sky},
		sim.PassedOver.String():  {"the scheduler passed over a job that had room", view.Yellow},
		sim.Deadlocked.String():  {"half-placed jobs held each other's room", view.Grey},
		sim.Looping.String():     {"pods were evicted in a loop", view.Grey},
	}[name], cause{"of this: " + name, view.Grey})
}

// meanings explains the terms that a reader may not know, each under a word that shows that the page uses it.
var meanings = []struct{ word, meaning string }{
	{"wait", "A job's wait runs from its arrival until its work begins. A pod is a part of a job that runs on one node."},
	{"completion time", "A job's completion time runs from its arrival until it ends, so it includes any time lost to evictions."},
	{"percentile", "The 95th percentile is the time that 95 of 100 jobs stay within. The median is that of the middle job."},
	{"slowdown", "A job's slowdown is its time from arrival to end, divided by its run time. At 1 it lost no time, and at 2 it took twice as long as it had to."},
	{"fairness", "Fairness is 1 if all get the same part of what they are entitled to. It falls towards 0 as one of them takes everything."},
	{"use of", "Use is the share of the fleet that was allocated to pods, whether or not they kept it busy."},
	{"unevenness", "Unevenness is how far the nodes' use differs from node to node (its standard deviation). At 0 all are equally full."},
}

// glossary explains the terms in a page's figures and tables, and ends with a note on the method.
func glossary(p *view.Page) view.Section {
	var labels []string
	for _, f := range p.Figures {
		labels = append(labels, f.Label)
	}
	for _, s := range p.Sections {
		for _, t := range s.Tables {
			for _, column := range t.Columns {
				labels = append(labels, column.Title)
			}
			for _, row := range list.First(t.Rows, t.Shown) {
				labels = append(labels, row...)
			}
		}
	}
	s, used := view.Section{Title: "Terms and method"}, strings.ToLower(strings.Join(labels, "\n"))
	for _, m := range meanings {
		if strings.Contains(used, m.word) {
			s.Notes = append(s.Notes, m.meaning)
		}
	}
	if p.Method != "" {
		s.Notes = append(s.Notes, "Method: "+p.Method)
	}
	return s
}
