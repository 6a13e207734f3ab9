package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/internal/text"
)

// Text returns the report for a terminal. It has no candidates to limit.
func (j *Job) Text(int) string {
	var p page
	size := text.Plural(j.Pods, "pod")
	if j.Pods > 1 {
		size += ", of which it needs " + text.Count(j.MinAvailable) + " at once"
	}
	p.say("Job %s, in queue %s, has %s.", j.Job, j.Queue, size)
	switch {
	case j.Start == nil:
		p.say("It was submitted at %s and never ran.", clock(j.Submit))
	case *j.Start == j.Submit:
		p.say("It started as soon as it was submitted, at %s.", clock(j.Submit))
	default:
		p.say("It was submitted at %s and waited %s.", clock(j.Submit), duration(*j.Start-j.Submit))
	}
	j.writeFate(&p)
	j.writeWait(&p)
	j.State.write(&p, len(j.Spans) > 0)
	j.writeAhead(&p)
	if len(j.Later) > 0 {
		p.section("After it had started, some of its pods waited for %s:", duration(sum(j.Later)))
		writeBlockers(&p, j.Later)
	}
	j.writeLevels(&p)
	j.writeEvictions(&p)
	if j.Every > 1 {
		p.section("The cause was looked up at one event in %d, so the times are close, not exact. --exact looks at all.", j.Every)
	}
	return p.String()
}

// Table returns the spans of the wait.
func (j *Job) Table() table.Table {
	return table.Table{Rows: len(j.Spans), Columns: append([]table.Column{
		table.Float("start", func(i int) float64 { return j.Spans[i].Start }),
		table.Float("end", func(i int) float64 { return j.Spans[i].End }),
	}, blockerColumns(func(i int) Blocker { return j.Spans[i].Blocker })...)}
}

func blockerColumns(at func(int) Blocker) []table.Column {
	return []table.Column{
		table.Text("cause", func(i int) string { return at(i).Cause }),
		table.Text("detail", func(i int) string { return at(i).Detail }),
		table.Text("plugin", func(i int) string { return at(i).Plugin }),
		table.Text("limiting_queue", func(i int) string { return at(i).Queue }),
	}
}

func sum(blockers []BlockerTime) (seconds float64) {
	for _, b := range blockers {
		seconds += b.Seconds
	}
	return seconds
}

func writeBlockers(p *page, blockers []BlockerTime) {
	grid, total := text.NewGrid(">time", ">share", "cause"), sum(blockers)
	for _, b := range blockers[:min(len(blockers), shownRows)] {
		grid.Add(duration(b.Seconds), text.Percent(b.Seconds/total), b.Text)
	}
	p.table(grid)
	writeRest(p, len(blockers)-shownRows, "cause")
}

func (j *Job) writeWait(p *page) {
	if len(j.Spans) == 0 {
		return
	}
	periods := periods(j.Spans)
	if len(j.Spans) > len(j.Causes) || len(periods) < len(j.Spans) {
		p.gap()
		writeBlockers(p, j.Causes)
	}
	if len(periods) < len(j.Spans) {
		p.section("The cause changed %s times. In order, with short spans taken together:", text.Count(len(j.Spans)-1))
	} else {
		p.gap()
	}
	grid := text.NewGrid(">from", ">for", "cause")
	for _, period := range periods {
		grid.Add(clock(period[0].Start), duration(length(period)), mainCause(period))
	}
	p.table(grid)
}

func length(spans []Span) float64 { return spans[len(spans)-1].End - spans[0].Start }

// periods groups many spans into a screenful. A long span stays by itself, and
// neighbouring periods with the same main cause are one.
func periods(spans []Span) (all [][]Span) {
	long := length(spans) / shownRows
	if len(spans) <= shownRows {
		long = 0
	}
	for from := 0; from < len(spans); {
		until := from + 1
		for until < len(spans) && length(spans[from:until]) < long && length(spans[until:until+1]) < long {
			until++
		}
		period := spans[from:until]
		if last := len(all) - 1; last >= 0 && len(period) > 1 && len(all[last]) > 1 && leading(all[last]).Blocker == leading(period).Blocker {
			all[last] = spans[from-len(all[last]) : until]
		} else {
			all = append(all, period)
		}
		from = until
	}
	return all
}

// leading returns the blocker that took the most of some spans.
func leading(spans []Span) (most BlockerTime) {
	seconds := map[Blocker]float64{}
	for _, span := range spans {
		if seconds[span.Blocker] += span.End - span.Start; seconds[span.Blocker] > most.Seconds {
			most = BlockerTime{span.Blocker, seconds[span.Blocker]}
		}
	}
	return most
}

func mainCause(spans []Span) string {
	if len(spans) == 1 {
		return spans[0].Text
	}
	most := leading(spans)
	return fmt.Sprintf("%s spans, %.0f%% %s", text.Count(len(spans)), 100*most.Seconds/length(spans), most.Text)
}

func (s State) write(p *page, waited bool) {
	when := "as it arrived"
	if waited {
		when = "as the longest span began"
	}
	job, queue := "The fleet had nothing that the job asks for", "Its queue held nothing"
	if s.Job.Resource != "" {
		job = fmt.Sprintf("The job's dominant resource is %s: it asks for %s of the fleet's", s.Job.Resource, text.Percent(s.Job.Share))
	}
	if s.Queue.Resource != "" {
		queue = fmt.Sprintf("Its queue's is %s: it held %s", s.Queue.Resource, text.Percent(s.Queue.Share))
	}
	p.section("%s. %s at %s, %s.", job, queue, clock(s.Time), when)
	grid := text.NewGrid("resource", ">job asks", ">largest pod", ">queue holds", ">free in all", ">most on a node")
	for _, r := range s.Resources {
		row := []string{r.Resource}
		for _, amount := range []float64{r.Asked, r.LargestPod, r.QueueHolds, r.Free, r.MostFree} {
			row = append(row, text.Quantity(r.Resource, amount))
		}
		grid.Add(row...)
	}
	p.table(grid)
}

func (j *Job) writeAhead(p *page) {
	grid, total := text.NewGrid(">jobs", "why", "which"), 0
	for _, group := range j.Ahead {
		grid.Add(text.Count(len(group.Jobs)), group.reason(), some(group.Jobs, 34))
		total += len(group.Jobs)
	}
	if total > 0 {
		p.section("%s started while it waited:", text.Plural(total, "job"))
		p.table(grid)
	}
}

// writeLevels points out the limits of queues above the job's own.
func (j *Job) writeLevels(p *page) {
	for i, queue := range slices.Backward(j.Path[:len(j.Path)-1]) {
		blocked := func(b BlockerTime) bool { return b.Queue == queue }
		if slices.ContainsFunc(slices.Concat(j.Causes, j.Later), blocked) || j.Blocker != nil && j.Blocker.Queue == queue {
			p.section("The limit of queue %s applied, %s above the job's own in %s.", queue, text.Plural(len(j.Path)-1-i, "level"), strings.Join(j.Path, "/"))
		}
	}
}

func (j *Job) writeEvictions(p *page) {
	if len(j.Evictions) == 0 {
		return
	}
	p.section("Its pods were evicted %s. --pod says why each was chosen.", either(len(j.Evictions), "once", text.Count(len(j.Evictions))+" times"))
	grid := text.NewGrid(">at", "pod", "action", "for job", "offered by")
	for _, e := range j.Evictions[:min(len(j.Evictions), shownRows)] {
		grid.Add(clock(e.Time), e.Victim, e.Action, e.ForJob, strings.Join(e.Plugins, ", "))
	}
	p.table(grid)
	writeRest(p, len(j.Evictions)-shownRows, "eviction")
}
