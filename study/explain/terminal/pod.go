package terminal

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/explain"
)

// shownStays is how many of a pod's first stays are listed, and of its last.
const shownStays = 3

func podText(r *explain.Pod, top int) string {
	var p page
	if r.Asked != r.Pod {
		p.say("%s is a job. This is %s.", r.Asked, either(r.JobPods, "its only pod", "the first of its "+text.Count(r.JobPods)+" pods"))
	}
	p.say("Pod %s of job %s, in queue %s, asks for %s.", r.Pod, r.Job, r.Queue, cmp.Or(amountsText(r.Requests), "nothing"))
	p.stays(r)
	if r.Withdrawn {
		p.say("It was withdrawn when the job's other pods had done all their shared work.")
		if r.Stay == 0 {
			return p.String()
		}
	}
	p.fate(r.Fate)
	for _, m := range r.Unschedulable {
		p.section("At %s, kubectl describe would have shown:", explain.Clock(m.Time))
		p.item("%s", m.Text)
	}
	p.madeRoom(r)
	if r.Stay == 0 {
		if !r.Dropped {
			p.hint("For its wait, use --job", r.Job)
		}
		p.lastAttempt(r)
	} else {
		p.decision(r.Decision, top, r.WhyNot)
	}
	p.whyNot(r)
	if e := nearestEviction(r); e != nil {
		p.eviction(e)
	}
	return p.String()
}

// nearestEviction returns the one that ended the stay shown, or else the last before it.
func nearestEviction(r *explain.Pod) *explain.Eviction {
	for stay := r.Stay; stay > 0; stay-- {
		if e := r.EvictionOf(stay); e != nil {
			return e
		}
	}
	return nil
}

func (p *page) stays(r *explain.Pod) {
	switch {
	case len(r.Stays) == 0:
		p.say("It never ran.")
		return
	case len(r.Stays) == 1 && r.Stays[0].Outcome == sim.Completed.String():
		stay, waited := r.Stays[0], "with no wait"
		if stay.Start > r.Submit {
			waited = "after a wait of " + text.Duration(stay.Start-r.Submit)
		}
		p.say("It started on %s at %s, %s, and ran for %s.", stay.Node, explain.Clock(stay.Start), waited, text.Duration(stay.End-stay.Start))
		return
	}
	p.section("It had %s%s:", text.Plural(len(r.Stays), "placement"), either(len(r.Stays), "", fmt.Sprintf("; this explains placement %d, and --stay picks another", r.Stay)))
	grid, skipping := text.NewGrid(">placement", "node", ">start", ">end", "outcome"), false
	for i, stay := range r.Stays {
		if i >= shownStays && i < len(r.Stays)-shownStays && i+1 != r.Stay {
			if !skipping {
				grid.Add("…")
			}
			skipping = true
			continue
		}
		if e := r.EvictionOf(i + 1); e != nil && e.For != "" {
			stay.Outcome += " for " + e.For
		} else if stay.Outcome == sim.Restarted.String() {
			stay.Outcome += ", as its job lost another pod (see --job)"
		}
		grid.Add(strconv.Itoa(i+1), stay.Node, explain.Clock(stay.Start), explain.Clock(stay.End), stay.Outcome)
		skipping = false
	}
	p.table(grid)
}

func (p *page) madeRoom(r *explain.Pod) {
	if len(r.MadeRoom) == 0 {
		return
	}
	p.section("To make room for it, %s %s evicted:", text.Plural(len(r.MadeRoom), "pod"), either(len(r.MadeRoom), "was", "were"))
	grid := text.NewGrid(">at", "pod", "node", "action", "offered by")
	if skipped := len(r.MadeRoom) - shownRows; skipped > 0 {
		grid.Add("…")
	}
	for _, e := range r.MadeRoom[max(len(r.MadeRoom)-shownRows, 0):] {
		grid.Add(explain.Clock(e.Time), e.Victim, e.Node, e.Action, strings.Join(e.Plugins, ", "))
	}
	p.table(grid)
}

func (p *page) lastAttempt(r *explain.Pod) {
	d := r.Decision
	if d == nil {
		return
	}
	p.section("At %s, its last chance, %s of %s could have taken this pod by itself.", explain.Clock(d.Time), text.Count(len(d.Candidates)), text.Plural(nodesOf(d), "node"))
	p.rejections(d.Rejections)
}

func (p *page) whyNot(r *explain.Pod) {
	switch w := r.WhyNot; {
	case w == nil:
	case w.Rejected != nil:
		p.rejected(w)
	case r.Stay == 0:
		p.section("%s had room for it then, and passed the filters.", w.Node)
	case w.Chosen:
		p.section("%s is the node that it went to.", w.Node)
	default:
		p.changes(w, r.Decision)
	}
}
