package terminal

import (
	"fmt"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/explain"
)

func overviewText(o *explain.Overview) string {
	var p page
	for _, loop := range o.Loops {
		p.loop(loop)
	}
	p.waits(o)
	p.left(o)
	p.allEvictions(o)
	p.scoring(o.Scoring)
	return p.String()
}

func (p *page) waits(o *explain.Overview) {
	w := o.Waits
	if w.Jobs == 0 {
		p.section("No job waited before it started, under the configuration %s.", o.Config)
		return
	}
	p.section("%s of %s waited, for %s in all, under the configuration %s.", text.Count(w.Jobs), text.Plural(o.Jobs, "job"), text.Duration(w.Seconds), o.Config)
	p.hint("For the longest wait, use --job", o.Longest)
	grid := text.NewGrid("cause", ">time", ">share", "mostly")
	for _, c := range w.Causes {
		grid.Add(c.Cause, text.Duration(c.Seconds), text.Percent(c.Seconds/w.Seconds), c.Mostly())
	}
	p.gap()
	p.table(grid)
	p.queues(w)
	if w.Samples > 0 {
		p.say("The split by cause is an estimate from %s moments, spread evenly over each queue's waiting. The queues' totals are exact. --exact looks at every moment.", text.Count(w.Samples))
	}
}

func (p *page) queues(w *explain.Waits) {
	const shownCauses = 3
	grid := text.NewGrid("queue", ">time", ">share", "causes")
	for _, q := range list.First(w.Queues, shownRows) {
		var causes []string
		for _, c := range list.First(q.Causes, shownCauses) {
			if share := c.Seconds / q.Seconds; share >= 0.005 {
				causes = append(causes, fmt.Sprintf("%.0f%% %s", 100*share, c.Cause))
			}
		}
		grid.Add(q.Queue, text.Duration(q.Seconds), text.Percent(q.Seconds/w.Seconds), strings.Join(causes, ", "))
	}
	p.gap()
	p.table(grid)
	p.rest(len(w.Queues)-shownRows, "queue")
}

func (p *page) left(o *explain.Overview) {
	if len(o.Left) == 0 {
		return
	}
	if o.Left[0].Dropped {
		p.section("Some jobs could not start as they arrived, so --fill dropped them.")
	} else {
		p.section("Some jobs were left waiting. The times above leave out jobs that never ran.")
	}
	grid := text.NewGrid(">jobs", "cause", "which")
	for _, left := range list.First(o.Left, shownRows) {
		grid.Add(text.Count(len(left.Jobs)), left.Text, some(left.Jobs, 20))
	}
	p.table(grid)
	p.rest(len(o.Left)-shownRows, "cause")
}

func (p *page) allEvictions(o *explain.Overview) {
	if len(o.Evictions) == 0 {
		return
	}
	grid := text.NewGrid(">evictions", "action", "offered by", "first victim")
	for _, e := range o.Evictions {
		grid.Add(text.Count(e.Count), e.Action, strings.Join(e.Plugins, ", "), e.First)
	}
	p.gap()
	p.table(grid)
}

func (p *page) scoring(s explain.Scoring) {
	if s.Examined == 0 {
		p.section("No pod was placed.")
		return
	}
	sampled, scope := s.Examined < s.Decisions, text.Plural(s.Decisions, "placement")
	if sampled {
		scope = fmt.Sprintf("an even sample of %s of %s", text.Count(s.Examined), scope)
	}
	p.section("What chose the node in %s: %s.", scope, choicesOf(s))
	if len(s.Terms) == 0 {
		p.say("The configuration has no scoring term.")
		return
	}
	grid := text.NewGrid("term", ">weight", ">would go elsewhere without it", "")
	var idle []string
	for _, term := range s.Terms {
		share := text.Percent(term.Share)
		if term.Weight == 0 {
			share = text.Missing
		} else if term.Decided == 0 {
			idle = append(idle, term.Term)
		}
		grid.Add(term.Term, weightText(term.Weight), share, remarkOn(term))
	}
	p.table(grid)
	weights := either(len(idle), "weight of ", "weights of ") + text.List(idle)
	if len(idle) > 0 && sampled {
		p.say("The %s did not matter in this sample, but may have elsewhere. --exact examines every placement.", weights)
	} else if len(idle) > 0 {
		p.say("The %s never mattered: no placement would have gone elsewhere without %s.", weights, either(len(idle), "it", "any one of them"))
	}
}

func choicesOf(s explain.Scoring) string {
	var shares []string
	for _, by := range [][2]string{
		{explain.ByTotal, "the highest total"}, {explain.ByTie, "a tie"}, {explain.ByOnlyFit, "the only fit"},
		{explain.ByPlugin, "a best-node plugin"}, {explain.ByNomination, "a nomination"}, {explain.ByAction, "the action itself"},
	} {
		if count := s.By[by[0]]; count > 0 {
			shares = append(shares, by[1]+" "+text.Percent(float64(count)/float64(s.Examined)))
		}
	}
	return strings.Join(shares, ", ")
}

func remarkOn(i *explain.Influence) string {
	switch {
	case i.Weight == 0 && i.Set:
		return "not run"
	case i.Weight == 0:
		return "not run: 0 is its default"
	case i.Decided > 0:
		return ""
	case i.Varied == 0:
		return "never told candidates apart"
	}
	return "outweighed, or in agreement"
}
