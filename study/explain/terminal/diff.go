package terminal

import (
	"math"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/diff"
	"github.com/scoria-sim/scoria/study/explain"
)

// shownJobs is how many of the jobs that gained are listed, and of those that lost.
const shownJobs = 5

func diffText(d *diff.Diff, top int) string {
	var p page
	if len(d.Config) == 0 {
		p.say("%s and %s have the same configuration in effect.", d.Runs[0], d.Runs[1])
	} else {
		p.say("From %s to %s, the configuration changes:", d.Runs[0], d.Runs[1])
	}
	for _, difference := range d.Config {
		p.item("%s", difference)
	}
	if len(d.Setup) > 0 {
		p.say("The runs differ beyond their configurations:")
	}
	for _, difference := range d.Setup {
		p.item("%s", difference)
	}
	if d.Parting == nil {
		p.section("The runs never part: every pod has the same node at the same time in both.")
	} else {
		p.parting(d, top)
	}
	if d.Parting != nil || len(d.Gained)+len(d.Lost) > 0 {
		p.jobs(d)
	}
	return p.String()
}

func (p *page) parting(d *diff.Diff, top int) {
	parting := d.Parting
	when := "in their first placement"
	if parting.Same > 0 {
		when = "after " + text.Plural(parting.Same, "placement") + " in common"
	}
	p.section("The runs part at %s, over pod %s, %s.", explain.Clock(parting.Time), parting.Pod, when)
	for i, pod := range parting.Pods {
		if pod == nil {
			p.section("── In %s, it %s.", d.Runs[i], either(parting.Stay, "never runs", "does not run again"))
			continue
		}
		stay := pod.Stays[pod.Stay-1]
		if parting.Ending {
			p.section("── In %s, its placement on %s ends at %s: %s.", d.Runs[i], stay.Node, explain.Clock(stay.End), stay.Outcome)
			if e := pod.EvictionOf(pod.Stay); e != nil {
				p.eviction(e)
			}
			continue
		}
		p.section("── In %s, it starts on %s at %s.", d.Runs[i], stay.Node, explain.Clock(stay.Start))
		if stay.Start > parting.Time {
			p.hint("For why it waited, use explain --job", pod.Job)
		}
		p.decision(pod.Decision, top, pod.WhyNot)
		if pod.WhyNot != nil && pod.WhyNot.Rejected != nil {
			p.rejected(pod.WhyNot)
		}
	}
}

func (p *page) jobs(d *diff.Diff) {
	if d.Common == 0 {
		p.section("The runs have no job in common.")
		return
	}
	if len(d.Gained)+len(d.Lost) == 0 {
		p.section("Each of the %s in both runs waits as long in one as in the other.", text.Plural(d.Common, "job"))
		return
	}
	p.section("Of the %s in both runs, %s waited less in %s and %s longer.", text.Plural(d.Common, "job"), text.Count(len(d.Gained)), d.Runs[1], text.Count(len(d.Lost)))
	grid := text.NewGrid("", "job", "queue", ">wait before", ">wait after", ">change")
	for i, jobs := range [][]diff.JobChange{d.Gained, d.Lost} {
		heading := [...]string{"gained most", "lost most"}[i]
		for _, c := range list.First(jobs, shownJobs) {
			grid.Add(heading, c.Job, c.Queue, waitText(c.Waits[0]), waitText(c.Waits[1]), changeText(c.Change()))
			heading = ""
		}
	}
	p.table(grid)
}

func waitText(wait *float64) string {
	if wait == nil {
		return "never ran"
	}
	return text.Duration(*wait)
}

func changeText(change float64) string {
	switch {
	case math.IsInf(change, 0):
		return text.Missing
	case change > 0:
		return "+" + text.Duration(change)
	}
	return text.Duration(change)
}
