package explain

import (
	"fmt"
	"strings"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
)

// Text returns the report for a terminal. It has no candidates to limit.
func (o *Overview) Text(int) string {
	var p page
	for _, loop := range o.Loops {
		loop.write(&p)
	}
	o.writeWaits(&p)
	o.writeLeft(&p)
	o.writeEvictions(&p)
	o.Scoring.write(&p)
	return p.String()
}

// Table returns the waiting time by queue and blocker.
func (o *Overview) Table() table.Table {
	var queues []string
	var rows []BlockerTime
	for _, queue := range o.Waits.Queues {
		for _, cause := range queue.Causes {
			for _, blocker := range cause.Blockers {
				queues, rows = append(queues, queue.Queue), append(rows, blocker)
			}
		}
	}
	columns := append([]table.Column{table.Text("queue", func(i int) string { return queues[i] })},
		blockerColumns(func(i int) Blocker { return rows[i].Blocker })...)
	return table.Table{Rows: len(rows), Columns: append(columns,
		table.Float("seconds", func(i int) float64 { return rows[i].Seconds }),
		table.Bool("sampled", func(int) bool { return o.Waits.Samples > 0 }))}
}

func (o *Overview) writeWaits(p *page) {
	w := o.Waits
	if w.Jobs == 0 {
		p.section("No job waited before it started, under the configuration %s.", o.Config)
		return
	}
	p.section("%s of %s waited, for %s in all, under the configuration %s.", text.Count(w.Jobs), text.Plural(o.Jobs, "job"), duration(w.Seconds), o.Config)
	p.say("For the longest wait, use --job %s.", o.Longest)
	grid := text.NewGrid("cause", ">time", ">share", "mostly")
	for _, c := range w.Causes {
		grid.Add(c.Cause, duration(c.Seconds), text.Percent(c.Seconds/w.Seconds), c.Mostly())
	}
	p.gap()
	p.table(grid)
	w.writeQueues(p)
	if w.Samples > 0 {
		p.say("The split by cause is an estimate from %s moments, spread evenly over each queue's waiting. The queues' totals are exact. --exact looks at every moment.", text.Count(w.Samples))
	}
}

// Mostly names the resource or reason, and the plugin, behind most of a cause.
func (c CauseTime) Mostly() string {
	var most string
	seconds := map[string]float64{}
	for _, b := range c.Blockers {
		name := b.Detail
		if b.Plugin != "" {
			name += " (" + b.Plugin + ")"
		}
		if seconds[name] += b.Seconds; seconds[name] > seconds[most] {
			most = name
		}
	}
	if len(seconds) > 1 {
		most += fmt.Sprintf(", %.0f%% of it", 100*seconds[most]/c.Seconds)
	}
	return most
}

func (w *Waits) writeQueues(p *page) {
	const shownCauses = 3
	grid := text.NewGrid("queue", ">time", ">share", "causes")
	for _, q := range w.Queues[:min(len(w.Queues), shownRows)] {
		var causes []string
		for _, c := range q.Causes[:min(len(q.Causes), shownCauses)] {
			if share := c.Seconds / q.Seconds; share >= 0.005 {
				causes = append(causes, fmt.Sprintf("%.0f%% %s", 100*share, c.Cause))
			}
		}
		grid.Add(q.Queue, duration(q.Seconds), text.Percent(q.Seconds/w.Seconds), strings.Join(causes, ", "))
	}
	p.gap()
	p.table(grid)
	writeRest(p, len(w.Queues)-shownRows, "queue")
}

func (o *Overview) writeLeft(p *page) {
	if len(o.Left) == 0 {
		return
	}
	if o.Left[0].Dropped {
		p.section("Some jobs could not start as they arrived, so --fill dropped them.")
	} else {
		p.section("Some jobs were left waiting. The times above leave out jobs that never ran.")
	}
	grid := text.NewGrid(">jobs", "cause", "which")
	for _, left := range o.Left[:min(len(o.Left), shownRows)] {
		grid.Add(text.Count(len(left.Jobs)), left.Text, some(left.Jobs, 20))
	}
	p.table(grid)
	writeRest(p, len(o.Left)-shownRows, "cause")
}

func (o *Overview) writeEvictions(p *page) {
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

func (s Scoring) write(p *page) {
	if s.Examined == 0 {
		p.section("No pod was placed.")
		return
	}
	sampled, scope := s.Examined < s.Decisions, text.Plural(s.Decisions, "placement")
	if sampled {
		scope = fmt.Sprintf("an even sample of %s of %s", text.Count(s.Examined), scope)
	}
	p.section("What chose the node in %s: %s.", scope, s.choices())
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
		grid.Add(term.Term, weightText(term.Weight), share, term.remark())
	}
	p.table(grid)
	weights := either(len(idle), "weight of ", "weights of ") + text.List(idle)
	if len(idle) > 0 && sampled {
		p.say("The %s did not matter in this sample, but may have elsewhere. --exact examines every placement.", weights)
	} else if len(idle) > 0 {
		p.say("The %s never mattered: no placement would have gone elsewhere without %s.", weights, either(len(idle), "it", "any one of them"))
	}
}

func (s Scoring) choices() string {
	var shares []string
	for _, by := range [][2]string{
		{byTotal, "the highest total"}, {byTie, "a tie"}, {byOnlyFit, "the only fit"},
		{byPlugin, "a best-node plugin"}, {byNomination, "a nomination"}, {byAction, "the action itself"},
	} {
		if count := s.By[by[0]]; count > 0 {
			shares = append(shares, by[1]+" "+text.Percent(float64(count)/float64(s.Examined)))
		}
	}
	return strings.Join(shares, ", ")
}

func (i *Influence) remark() string {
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
