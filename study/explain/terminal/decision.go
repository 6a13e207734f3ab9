package terminal

import (
	"cmp"
	"fmt"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/explain"
)

func nodesOf(d *explain.Decision) int {
	nodes := len(d.Candidates)
	for _, r := range d.Rejections {
		nodes += len(r.Nodes)
	}
	return nodes
}

func (p *page) decision(d *explain.Decision, top int, also *explain.WhyNot) {
	if nodesOf(d) > 1 {
		p.section("%s of %s could take it.", text.Count(len(d.Candidates)), text.Plural(nodesOf(d), "node"))
		p.rejections(d.Rejections)
	}
	for _, r := range d.Overruled {
		p.say("The wrapper of %s let %s through, of which the filter itself said: %s.", r.Filter, some(r.Nodes, 30), r.Original)
	}
	if len(d.Candidates) > 1 && len(d.Candidates[0].Scores) > 0 {
		p.gap()
		p.scores(d, top, also)
	}
	if len(d.Unweighted) > 0 {
		p.say("Not run, since %s weight is 0: %s.", either(len(d.Unweighted), "its", "their"), text.List(d.Unweighted))
	}
	p.section("%s", verdictOf(d))
}

func (p *page) rejections(rejections []explain.Rejection) {
	if len(rejections) == 0 {
		return
	}
	grid := text.NewGrid(">rejected", "by", "reason", "nodes")
	for _, r := range list.First(rejections, 2*shownRows) {
		grid.Add(text.Count(len(r.Nodes)), cmp.Or(r.Filter, text.Missing), reasonOf(r.Verdict), some(r.Nodes, 20))
	}
	p.table(grid)
	p.rest(len(rejections)-2*shownRows, "reason")
}

func reasonOf(v explain.Verdict) string {
	if v.Original != "" {
		return v.Reason + " (unwrapped: " + v.Original + ")"
	}
	return v.Reason
}

func (p *page) scores(d *explain.Decision, top int, also *explain.WhyNot) {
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
		p.item("… and %s, which --top shows.", text.Plural(rest, "more candidate"))
	}
}

// verdictOf says what chose the node.
func verdictOf(d *explain.Decision) string {
	switch d.By {
	case explain.ByOnlyFit:
		return fmt.Sprintf("%s was the only fit, so nothing was scored.", d.Chosen)
	case explain.ByNomination:
		return fmt.Sprintf("%s was its nominated node, where evictions were to make room for it. No other was tried, and nothing was scored.", d.Chosen)
	case explain.ByAction:
		return fmt.Sprintf("The action %s chose %s itself, without asking for scores.", d.Action, d.Chosen)
	}
	total, rival := points(d.Candidates[0].Total), d.Candidates[1].Node
	switch {
	case d.By == explain.ByPlugin && d.Margin < 0:
		return fmt.Sprintf("The best-node plugin %s chose %s. Its total of %s is %s behind %s.", d.Plugin, d.Chosen, total, points(-d.Margin), rival)
	case d.By == explain.ByPlugin:
		return fmt.Sprintf("The best-node plugin %s chose %s. Its total is %s, with a margin of %s over %s.", d.Plugin, d.Chosen, total, points(d.Margin), rival)
	case d.By == explain.ByTie:
		how := "it comes first in the fleet"
		if d.Seeded {
			how = "it was picked at random"
		}
		return fmt.Sprintf("%s won a tie of %s nodes at a total of %s, with a margin of 0: %s.", d.Chosen, text.Count(d.Tied), total, how)
	}
	return fmt.Sprintf("%s won with the highest total, %s, by a margin of %s over %s.", d.Chosen, total, points(d.Margin), rival)
}

func (p *page) rejected(w *explain.WhyNot) {
	why := reasonOf(*w.Rejected)
	if w.Rejected.Filter != "" {
		why += ", by the filter " + w.Rejected.Filter
	}
	if w.Rejected.Filter != "" && w.Rejected.Plugin != w.Rejected.Filter {
		why += " of " + w.Rejected.Plugin
	}
	if len(w.Short) > 0 {
		why += ". It had " + amountsText(w.Short) + " free"
	}
	p.section("%s was no candidate: %s. No weight changes that.", w.Node, why)
}

func (p *page) changes(w *explain.WhyNot, d *explain.Decision) {
	standing, win := fmt.Sprintf("was %s behind %s", points(w.Behind), d.Chosen), "made it win this decision"
	if w.Behind == 0 {
		standing = "had the same total as " + d.Chosen
	} else if w.Behind < 0 {
		standing = fmt.Sprintf("was %s ahead of %s", points(-w.Behind), d.Chosen)
	}
	if d.By == explain.ByPlugin {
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
	case d.By == explain.ByPlugin:
		p.section("%s %s.", w.Node, standing)
	default:
		p.section("%s %s. No change of a single weight would have %s.", w.Node, standing, win)
	}
}
