package terminal

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/explain"
)

func jobText(j *explain.Job) string {
	var p page
	size := text.Plural(j.Pods, "pod")
	if j.Pods > 1 {
		size += ", of which it needs " + text.Count(j.MinAvailable) + " at once"
	}
	p.say("Job %s, in queue %s, has %s.", j.Job, j.Queue, size)
	came, at := "submitted", j.Submit
	if j.After != nil && j.After.Released == nil {
		p.say("It was submitted at %s and never released: it comes after %s, which did not complete.", explain.Clock(at), some(j.After.Jobs, 200))
		return p.String()
	}
	if j.After != nil && *j.After.Released > at {
		p.say("It was submitted at %s, and held for %s until after %s.", explain.Clock(at), text.Duration(*j.After.Released-at), some(j.After.Jobs, 200))
		came, at = "released", *j.After.Released
	}
	switch {
	case j.Start == nil:
		p.say("It was %s at %s and never ran.", came, explain.Clock(at))
	case *j.Start == at:
		p.say("It started as soon as it was %s, at %s.", came, explain.Clock(at))
	default:
		p.say("It was %s at %s and waited %s.", came, explain.Clock(at), text.Duration(*j.Start-at))
	}
	if j.Suspensions > 0 {
		p.say("It was suspended or moved %s.", either(j.Suspensions, "once", text.Count(j.Suspensions)+" times"))
	}
	if j.Took != j.Work {
		p.say("Its work is %s at speed 1, and took %s from its first placement.", text.Duration(j.Work), text.Duration(j.Took))
	}
	if j.Drained > 0 {
		p.say("The autoscaler removed a node under it %s, and work had to begin again.", either(j.Drained, "once", text.Count(j.Drained)+" times"))
	}
	if j.NodeLost > 0 {
		p.say("A node failed or left under it %s, and work had to begin again.", either(j.NodeLost, "once", text.Count(j.NodeLost)+" times"))
	}
	p.fate(j.Fate)
	p.wait(j)
	p.state(j.State, len(j.Spans) > 0)
	p.priority(j.State)
	p.ahead(j)
	if len(j.Later) > 0 {
		p.section("After it had started, some of its pods waited for %s:", text.Duration(sum(j.Later)))
		p.blockers(j.Later)
	}
	p.levels(j)
	p.jobEvictions(j)
	if j.Every > 1 {
		p.section("The cause was looked up at one event in %d, so the times are close, not exact. --exact looks at all.", j.Every)
	}
	return p.String()
}

func sum(blockers []explain.BlockerTime) (seconds float64) {
	for _, b := range blockers {
		seconds += b.Seconds
	}
	return seconds
}

func (p *page) blockers(blockers []explain.BlockerTime) {
	grid, total := text.NewGrid(">time", ">share", "cause"), sum(blockers)
	for _, b := range list.First(blockers, shownRows) {
		grid.Add(text.Duration(b.Seconds), text.Percent(b.Seconds/total), b.Text)
	}
	p.table(grid)
	p.rest(len(blockers)-shownRows, "cause")
}

func (p *page) wait(j *explain.Job) {
	if len(j.Spans) == 0 {
		return
	}
	periods := periods(j.Spans)
	if len(j.Spans) > len(j.Causes) || len(periods) < len(j.Spans) {
		p.gap()
		p.blockers(j.Causes)
	}
	if len(periods) < len(j.Spans) {
		p.section("The cause changed %s times. In order, with short spans taken together:", text.Count(len(j.Spans)-1))
	} else {
		p.gap()
	}
	grid := text.NewGrid(">from", ">for", "cause")
	for _, period := range periods {
		grid.Add(explain.Clock(period[0].Start), text.Duration(length(period)), mainCause(period))
	}
	p.table(grid)
}

func length(spans []explain.Span) float64 { return spans[len(spans)-1].End - spans[0].Start }

// periods groups many spans into a screenful. A long span stays by itself, and
// neighbouring periods with the same main cause are one.
func periods(spans []explain.Span) (all [][]explain.Span) {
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
func leading(spans []explain.Span) (most explain.BlockerTime) {
	seconds := map[explain.Blocker]float64{}
	for _, span := range spans {
		seconds[span.Blocker] += span.End - span.Start
		if seconds[span.Blocker] > most.Seconds {
			most = explain.BlockerTime{Blocker: span.Blocker, Seconds: seconds[span.Blocker]}
		}
	}
	return most
}

func mainCause(spans []explain.Span) string {
	if len(spans) == 1 {
		return spans[0].Text
	}
	most := leading(spans)
	return fmt.Sprintf("%s spans, %.0f%% %s", text.Count(len(spans)), 100*most.Seconds/length(spans), most.Text)
}

func (p *page) state(s explain.State, waited bool) {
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
	p.section("%s. %s at %s, %s.", job, queue, explain.Clock(s.Time), when)
	grid := text.NewGrid("resource", ">job asks", ">largest pod", ">queue holds", ">free in all", ">most on a node")
	for _, r := range s.Resources {
		row := []string{r.Resource}
		for _, amount := range []float64{r.Asked, r.LargestPod, r.QueueHolds, r.Free, r.MostFree} {
			row = append(row, sim.Quantity(r.Resource, amount))
		}
		grid.Add(row...)
	}
	p.table(grid)
}

// priority rounds each term and cuts the sum short, as sprio does.
func (p *page) priority(s explain.State) {
	grid, total := text.NewGrid("factor", ">weight", ">value", ">priority"), 0.0
	for _, f := range s.Priority {
		total += float64(f.Weight * f.Value)
		grid.Add(f.Name, text.Number(f.Weight), fmt.Sprintf("%.4f", f.Value), text.Count(int(math.Round(f.Weight*f.Value))))
	}
	if len(s.Priority) > 0 {
		p.section("Its priority then was %s:", text.Count(int(max(total, 1))))
		p.table(grid)
	}
}

func (p *page) ahead(j *explain.Job) {
	grid, total := text.NewGrid(">jobs", "why", "which"), 0
	for _, group := range j.Ahead {
		grid.Add(text.Count(len(group.Jobs)), group.Reason(), some(group.Jobs, 34))
		total += len(group.Jobs)
	}
	if total > 0 {
		p.section("%s started while it waited:", text.Plural(total, "job"))
		p.table(grid)
	}
}

// levels points out the limits of queues above the job's own.
func (p *page) levels(j *explain.Job) {
	for i, queue := range slices.Backward(j.Path[:len(j.Path)-1]) {
		blocked := func(b explain.BlockerTime) bool { return b.Queue == queue }
		if slices.ContainsFunc(slices.Concat(j.Causes, j.Later), blocked) || j.Blocker != nil && j.Blocker.Queue == queue {
			p.section("The limit of queue %s applied, %s above the job's own in %s.", queue, text.Plural(len(j.Path)-1-i, "level"), strings.Join(j.Path, "/"))
		}
	}
}

func (p *page) jobEvictions(j *explain.Job) {
	if len(j.Evictions) == 0 {
		return
	}
	p.section("Its pods were evicted %s. --pod says why each was chosen.", either(len(j.Evictions), "once", text.Count(len(j.Evictions))+" times"))
	grid := text.NewGrid(">at", "pod", "action", "for job", "offered by")
	for _, e := range list.First(j.Evictions, shownRows) {
		grid.Add(explain.Clock(e.Time), e.Victim, e.Action, e.ForJob, strings.Join(e.Plugins, ", "))
	}
	p.table(grid)
	p.rest(len(j.Evictions)-shownRows, "eviction")
}
