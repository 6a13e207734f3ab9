package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

// shownStays is how many of a pod's first stays are listed, and of its last.
const shownStays = 3

// Text returns the report for a terminal, with the scores of the top candidates.
func (r *Pod) Text(top int) string {
	var p page
	if r.asked != r.Pod {
		p.say("%s is a job. This is %s.", r.asked, either(r.JobPods, "its only pod", "the first of its "+text.Count(r.JobPods)+" pods"))
	}
	p.say("Pod %s of job %s, in queue %s, asks for %s.", r.Pod, r.Job, r.Queue, cmp.Or(amountsText(r.Requests), "nothing"))
	r.writeStays(&p)
	r.writeFate(&p)
	r.writeMadeRoom(&p)
	if r.Stay == 0 {
		if !r.Dropped {
			p.say("For its wait, use --job %s.", r.Job)
		}
		r.writeLastAttempt(&p)
	} else {
		r.Decision.write(&p, top, r.WhyNot)
	}
	r.writeWhyNot(&p)
	if e := r.nearestEviction(); e != nil {
		e.write(&p)
	}
	return p.String()
}

// Table returns every candidate's scores.
func (r *Pod) Table() table.Table {
	var nodes []string
	var scores []Score
	if r.Stay > 0 {
		for _, c := range r.Decision.Candidates {
			nodes, scores = append(nodes, slices.Repeat([]string{c.Node}, len(c.Scores))...), append(scores, c.Scores...)
		}
	}
	return table.Table{Rows: len(scores), Columns: []table.Column{
		table.Text("node", func(i int) string { return nodes[i] }),
		table.Text("term", func(i int) string { return scores[i].Term }),
		table.Float("raw", func(i int) float64 { return scores[i].Raw }),
		table.Float("normalized", func(i int) float64 { return scores[i].Normalized }),
		table.Float("weight", func(i int) float64 { return scores[i].Weight }),
		table.Float("weighted", func(i int) float64 { return scores[i].Weighted }),
	}}
}

// evictionOf returns the eviction that ended a stay, counted from 1, or nil.
func (r *Pod) evictionOf(stay int) *Eviction {
	earlier := 0
	for _, s := range r.Stays[:stay-1] {
		if s.evicted() {
			earlier++
		}
	}
	if !r.Stays[stay-1].evicted() || earlier >= len(r.Evictions) {
		return nil
	}
	return r.Evictions[earlier]
}

// nearestEviction returns the one that ended the stay shown, or else the last before it.
func (r *Pod) nearestEviction() *Eviction {
	for stay := r.Stay; stay > 0; stay-- {
		if e := r.evictionOf(stay); e != nil {
			return e
		}
	}
	return nil
}

func (r *Pod) writeStays(p *page) {
	switch {
	case len(r.Stays) == 0:
		p.say("It never ran.")
		return
	case len(r.Stays) == 1 && r.Stays[0].Outcome == sim.Completed.String():
		stay, waited := r.Stays[0], "with no wait"
		if stay.Start > r.Submit {
			waited = "after a wait of " + duration(stay.Start-r.Submit)
		}
		p.say("It started on %s at %s, %s, and ran for %s.", stay.Node, clock(stay.Start), waited, duration(stay.End-stay.Start))
		return
	}
	p.section("It had %s%s:", text.Plural(len(r.Stays), "stay"), either(len(r.Stays), "", fmt.Sprintf("; this explains stay %d, and --stay picks another", r.Stay)))
	grid, skipping := text.NewGrid(">stay", "node", ">start", ">end", "outcome"), false
	for i, stay := range r.Stays {
		if i >= shownStays && i < len(r.Stays)-shownStays && i+1 != r.Stay {
			if !skipping {
				grid.Add("…")
			}
			skipping = true
			continue
		}
		if e := r.evictionOf(i + 1); e != nil {
			stay.Outcome += " for " + e.For
		}
		grid.Add(strconv.Itoa(i+1), stay.Node, clock(stay.Start), clock(stay.End), stay.Outcome)
		skipping = false
	}
	p.table(grid)
}

func (r *Pod) writeMadeRoom(p *page) {
	if len(r.MadeRoom) == 0 {
		return
	}
	p.section("To make room for it, %s %s evicted:", text.Plural(len(r.MadeRoom), "pod"), either(len(r.MadeRoom), "was", "were"))
	grid := text.NewGrid(">at", "pod", "node", "action", "offered by")
	if skipped := len(r.MadeRoom) - shownRows; skipped > 0 {
		grid.Add("…")
	}
	for _, e := range r.MadeRoom[max(len(r.MadeRoom)-shownRows, 0):] {
		grid.Add(clock(e.Time), e.Victim, e.Node, e.Action, strings.Join(e.Plugins, ", "))
	}
	p.table(grid)
}

func (r *Pod) writeLastAttempt(p *page) {
	d := r.Decision
	if d == nil {
		return
	}
	p.section("At %s, its last chance, %s of %s could have taken this pod by itself.", clock(d.Time), text.Count(len(d.Candidates)), text.Plural(d.nodes(), "node"))
	writeRejections(p, d.Rejections)
}

func (r *Pod) writeWhyNot(p *page) {
	switch w := r.WhyNot; {
	case w == nil:
	case w.Rejected != nil:
		w.writeRejected(p)
	case r.Stay == 0:
		p.section("%s had room for it then, and passed the filters.", w.Node)
	case w.Chosen:
		p.section("%s is the node that it went to.", w.Node)
	default:
		w.writeChanges(p, r.Decision)
	}
}
