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
	r.Fate.write(&p)
	r.writeMadeRoom(&p)
	if r.Stay == 0 {
		p.say("For its wait, use %s.", glued("--job "+r.Job))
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
	p.section("When the run ended, %s of %s could have taken this pod by itself.", text.Count(len(d.Candidates)), text.Plural(d.nodes(), "node"))
	writeRejections(p, d.Rejections)
}

func (d *Decision) nodes() int {
	nodes := len(d.Candidates)
	for _, r := range d.Rejections {
		nodes += len(r.Nodes)
	}
	return nodes
}

func (d *Decision) write(p *page, top int, also *WhyNot) {
	if d.nodes() > 1 {
		p.section("%s of %s could take it.", text.Count(len(d.Candidates)), text.Plural(d.nodes(), "node"))
		writeRejections(p, d.Rejections)
	}
	for _, r := range d.Overruled {
		p.say("The wrapper of %s let %s through, of which the filter itself said: %s.", r.Filter, some(r.Nodes, 30), r.Original)
	}
	if len(d.Candidates) > 1 && len(d.Candidates[0].Scores) > 0 {
		p.gap()
		d.writeScores(p, top, also)
	}
	if len(d.Unweighted) > 0 {
		p.say("Not run, since %s weight is 0: %s.", either(len(d.Unweighted), "its", "their"), list(d.Unweighted))
	}
	p.section("%s", d.verdict())
}

func writeRejections(p *page, rejections []Rejection) {
	if len(rejections) == 0 {
		return
	}
	grid := text.NewGrid(">rejected", "by", "reason", "nodes")
	for _, r := range rejections[:min(len(rejections), 2*shownRows)] {
		grid.Add(text.Count(len(r.Nodes)), cmp.Or(r.Filter, text.Missing), r.reason(), some(r.Nodes, 20))
	}
	p.table(grid)
	writeRest(p, len(rejections)-2*shownRows, "reason")
}

func (v Verdict) reason() string {
	if v.Original != "" {
		return v.Reason + " (unwrapped: " + v.Original + ")"
	}
	return v.Reason
}

func (d *Decision) writeScores(p *page, top int, also *WhyNot) {
	grid, shown := text.NewGrid("node", "term", ">raw", ">normalized", ">weight", ">weighted"), 0
	for rank, c := range d.Candidates {
		if rank >= top && (also == nil || also.Node != c.Node) {
			continue
		}
		shown++
		node := c.Node
		for _, s := range c.Scores {
			grid.Add(node, s.Term, points(s.Raw), points(s.Normalized), weightText(s.Weight), points(s.Weighted))
			if o := s.Original; o != nil {
				grid.Add("", "  (unwrapped "+o.Term+")", "("+points(o.Raw)+")", "("+points(o.Normalized)+")", "("+weightText(o.Weight)+")", "("+points(o.Weighted)+")")
			}
			node = ""
		}
		grid.Add("", "total", "", "", "", points(c.Total))
	}
	p.table(grid)
	if rest := len(d.Candidates) - shown; rest > 0 {
		p.say("  … and %s, which --top shows.", text.Plural(rest, "more candidate"))
	}
}

// verdict says what chose the node.
func (d *Decision) verdict() string {
	switch d.By {
	case byOnlyFit:
		return fmt.Sprintf("%s was the only fit, so nothing was scored.", d.Chosen)
	case byNomination:
		return fmt.Sprintf("%s was its nominated node, where preempt or reclaim had set out to make room for it. No other was tried, and nothing was scored.", d.Chosen)
	case byAction:
		return fmt.Sprintf("The action %s chose %s itself, without asking for scores.", d.Action, d.Chosen)
	}
	total, rival := points(d.Candidates[0].Total), d.Candidates[1].Node
	switch {
	case d.By == byPlugin && d.Margin < 0:
		return fmt.Sprintf("The best-node plugin %s chose %s. Its total of %s is %s behind %s.", d.Plugin, d.Chosen, total, points(-d.Margin), rival)
	case d.By == byPlugin:
		return fmt.Sprintf("The best-node plugin %s chose %s. Its total is %s, with a margin of %s over %s.", d.Plugin, d.Chosen, total, points(d.Margin), rival)
	case d.By == byTie:
		how := "it comes first in the fleet"
		if d.Seeded {
			how = "it drew the lot"
		}
		return fmt.Sprintf("%s won a tie of %s nodes at a total of %s, with a margin of 0: %s.", d.Chosen, text.Count(d.Tied), total, how)
	}
	return fmt.Sprintf("%s won with the highest total, %s, by a margin of %s over %s.", d.Chosen, total, points(d.Margin), rival)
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

func (w *WhyNot) writeRejected(p *page) {
	why := w.Rejected.reason()
	if w.Rejected.Filter != "" {
		why += ", by the filter " + w.Rejected.Filter + " of " + w.Rejected.Plugin
	}
	if len(w.Short) > 0 {
		why += ". It had " + amountsText(w.Short) + " free"
	}
	p.section("%s was no candidate: %s. No weight changes that.", w.Node, why)
}

func (w *WhyNot) writeChanges(p *page, d *Decision) {
	standing, win := fmt.Sprintf("was %s behind %s", points(w.Behind), d.Chosen), "made it win this decision"
	if w.Behind == 0 {
		standing = "had the same total as " + d.Chosen
	} else if w.Behind < 0 {
		standing = fmt.Sprintf("was %s ahead of %s", points(-w.Behind), d.Chosen)
	}
	if d.By == byPlugin {
		standing, win = standing+", but the plugin "+d.Plugin+" has the last word", "put it first by totals"
	}
	switch {
	case len(w.Changes) > 0:
		p.section("%s %s. %s would have %s:", w.Node, standing, either(len(w.Changes), "This change", "Any one of these changes"), win)
		grid := text.NewGrid("weight", ">from", ">to", ">its total", ">next best", "")
		for _, c := range w.Changes {
			tie := ""
			if c.Total == c.Rival {
				tie = "first of a tie"
			}
			grid.Add(cmp.Or(c.Key, c.Term+" (set in code)"), weightText(c.From), weightText(c.To), points(c.Total), points(c.Rival), tie)
		}
		p.table(grid)
	case d.By == byPlugin:
		p.section("%s %s.", w.Node, standing)
	default:
		p.section("%s %s. No change of a single weight would have %s.", w.Node, standing, win)
	}
}

func (e *Eviction) write(p *page) {
	offered := ""
	if len(e.Plugins) > 0 {
		offered = " It was offered by " + list(e.Plugins) + "."
	}
	p.section("At %s, the action %s evicted it from %s for pod %s of job %s, in queue %s.%s", clock(e.Time), e.Action, e.Node, e.For, e.ForJob, e.ForQueue, offered)
	if len(e.Others) == 0 {
		p.say("No other pod there was open to %s.", e.Action)
		return
	}
	p.say("Victims go in reverse order. Of the other pods there that were open to %s:", e.Action)
	var fates []string
	pods := map[string][]string{}
	for _, other := range e.Others {
		fate := other.fate()
		if pods[fate] == nil {
			fates = append(fates, fate)
		}
		pods[fate] = append(pods[fate], other.Pod)
	}
	grid := text.NewGrid("", "")
	for _, fate := range fates {
		grid.Add(fate, some(pods[fate], 34))
	}
	p.table(grid)
}

func (b Bystander) fate() string {
	switch {
	case b.Earlier:
		return "already evicted"
	case b.Order != nil:
		return "ranked above it in " + b.Order.String()
	}
	return "not offered by " + list(b.SparedBy)
}

func (f Fate) write(p *page) {
	if f.Loop != nil {
		f.Loop.write(p)
	} else if f.Blocker != nil {
		p.say("When the run ended, the job still waited: %s.", f.Blocker.Text)
	}
}

func (l Loop) write(p *page) {
	p.section("Eviction loop: from %s on, pods of the jobs %s were %s and replaced over and over, on the offer of %s, with no work finished. The run was ended there.",
		clock(l.Start), some(l.Jobs, 200), list(l.Outcomes), list(l.Plugins))
}
