package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
)

// shownJobs is how many of the jobs that gained are listed, and of those that lost.
const shownJobs = 5

// Text returns the report for a terminal, with the scores of the top candidates.
func (d *Diff) Text(top int) string {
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
		d.writeParting(&p, top)
	}
	if d.Parting != nil || len(d.Gained)+len(d.Lost) > 0 {
		d.writeJobs(&p)
	}
	return p.String()
}

// Table returns every job whose wait differs, from the greatest gain to the greatest loss.
func (d *Diff) Table() table.Table {
	jobs := slices.Concat(d.Gained, d.Lost)
	slices.Reverse(jobs[len(d.Gained):])
	wait := func(run int) func(int) float64 {
		return func(i int) float64 { return *cmp.Or(jobs[i].Waits[run], new(math.NaN())) }
	}
	return table.Table{Rows: len(jobs), Columns: []table.Column{
		table.Text("job", func(i int) string { return jobs[i].Job }),
		table.Text("queue", func(i int) string { return jobs[i].Queue }),
		table.Float("wait_a", wait(0)),
		table.Float("wait_b", wait(1)),
		table.Float("change", func(i int) float64 { return jobs[i].change() }),
	}}
}

func (d *Diff) writeParting(p *page, top int) {
	parting := d.Parting
	when := "in their first placement"
	if parting.Same > 0 {
		when = "after " + text.Plural(parting.Same, "placement") + " in common"
	}
	p.section("The runs part at %s, over pod %s, %s.", clock(parting.Time), parting.Pod, when)
	for i, pod := range parting.Pods {
		if pod == nil {
			p.section("── In %s, it %s.", d.Runs[i], either(parting.stay, "never runs", "does not run again"))
			continue
		}
		stay := pod.Stays[pod.Stay-1]
		if parting.Ending {
			p.section("── In %s, its stay on %s ends at %s: %s.", d.Runs[i], stay.Node, clock(stay.End), stay.Outcome)
			if e := pod.evictionOf(pod.Stay); e != nil {
				e.write(p)
			}
			continue
		}
		p.section("── In %s, it starts on %s at %s.", d.Runs[i], stay.Node, clock(stay.Start))
		if stay.Start > parting.Time {
			p.say("For why it waited, use explain --job %s.", pod.Job)
		}
		pod.Decision.write(p, top, pod.WhyNot)
		if pod.WhyNot != nil && pod.WhyNot.Rejected != nil {
			pod.WhyNot.writeRejected(p)
		}
	}
}

func (d *Diff) writeJobs(p *page) {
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
	for i, jobs := range [][]JobChange{d.Gained, d.Lost} {
		heading := [...]string{"gained most", "lost most"}[i]
		for _, c := range jobs[:min(len(jobs), shownJobs)] {
			grid.Add(heading, c.Job, c.Queue, waitText(c.Waits[0]), waitText(c.Waits[1]), changeText(c.change()))
			heading = ""
		}
	}
	p.table(grid)
}

func waitText(wait *float64) string {
	if wait == nil {
		return "never ran"
	}
	return duration(*wait)
}

func changeText(change float64) string {
	switch {
	case math.IsInf(change, 0):
		return text.Missing
	case change > 0:
		return "+" + duration(change)
	}
	return duration(change)
}
