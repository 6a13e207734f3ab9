package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/explain"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// A run is a stored run, read for drawing.
type run struct {
	name  string
	color chart.Color
	spec  scenario.Spec

	summary, jobs, timeline, queues, nodes, byQueue, bySize stored
	// waits is nil if the run cannot be replayed, and unreplayed then says why.
	waits      *explain.Waits
	unreplayed error
}

func readRun(ctx context.Context, f *folder.Folder, registry policies.Registry) (_ *run, err error) {
	r := &run{color: chart.Blue}
	if r.spec, err = scenario.ReadSpec(f); err != nil {
		return nil, err
	}
	r.name = r.spec.Config.Name
	for _, t := range []struct {
		name string
		into *stored
	}{
		{"summary", &r.summary}, {"jobs", &r.jobs}, {"timeline", &r.timeline}, {"queues", &r.queues},
		{"nodes", &r.nodes}, {"by_queue", &r.byQueue}, {"by_size", &r.bySize},
	} {
		if t.into.Table, err = f.Table(t.name); err != nil {
			return nil, err
		}
	}
	var replay *explain.Replay
	if replay, r.unreplayed = explain.Open(ctx, f, registry); r.unreplayed == nil {
		r.waits, r.unreplayed = replay.Waits(ctx)
	}
	return r, nil
}

// metric is NaN if the run has none of that name.
func (r *run) metric(name string) float64 {
	for row := range r.summary.Rows {
		if r.summary.text("metric")(row) == name {
			return r.summary.number("value")(row)
		}
	}
	return math.NaN()
}

func (r *run) written(metric string) string { return studies.Format(metric, r.metric(metric)) }

// resources lists the fleet's, busiest first. The limit on pods is of interest only when it is near.
func (r *run) resources() []string {
	var names []string
	for row := range r.summary.Rows {
		name, found := strings.CutPrefix(r.summary.text("metric")(row), "utilization.")
		if found && (name != "pods" || r.metric("peak.pods") > 0.5) {
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(r.metric("utilization."+b), r.metric("utilization."+a)) })
	return names
}

// origin is the first submit, from which charts count time.
func (r *run) origin() float64 {
	if r.jobs.Rows == 0 {
		return 0
	}
	return r.jobs.number("submit")(0)
}

func (r *run) nodeCount() (count int) {
	node := r.nodes.text("node")
	for row := range r.nodes.Rows {
		if row == 0 || node(row) != node(row-1) {
			count++
		}
	}
	return count
}

func (p *Page) addRun(ctx context.Context, f *folder.Folder, registry policies.Registry) error {
	r, err := readRun(ctx, f, registry)
	if err != nil {
		return err
	}
	p.Subject = fmt.Sprintf("%s on %s over %s, under the configuration %s",
		text.Plural(r.jobs.Rows, "job"), text.Plural(r.nodeCount(), "node"), r.written("makespan"), r.name)
	p.Finding, p.Remarks, p.Figures = r.finding(), r.remarks(), r.figures()
	p.add(runs{r}.sections()...)
	return p.addInputs(r.spec, []scenario.ConfigSpec{r.spec.Config})
}

func (r *run) finding() string {
	total, unrun := r.metric("jobs.total"), r.metric("jobs.total")-r.metric("jobs.completed")
	opening := fmt.Sprintf("Under %s, every job finished", r.name)
	switch {
	case total == 0:
		return "No job arrived after the warm-up, so there is nothing to measure."
	case r.spec.Source.WhatIf.Fill > 0:
		return fmt.Sprintf("Under %s, the jobs filled %s of the GPUs: %s of %s found no room.",
			r.name, r.written("peak."+sim.GPU), text.Number(unrun), text.Plural(int(total), "job"))
	case r.metric("loops") > 0 || len(r.loops()) > 0:
		return fmt.Sprintf("Under %s, the same pods are evicted and replaced for ever: the run was ended with %s of %s unfinished.",
			r.name, text.Number(unrun), text.Plural(int(total), "job"))
	case r.metric("jobs.never_ran") == total:
		return fmt.Sprintf("Under %s, no job ran.", r.name)
	case unrun > 0:
		opening = fmt.Sprintf("Under %s, %s of %s never finished; the others did", r.name, text.Number(unrun), text.Plural(int(total), "job"))
	}
	if r.metric("wait.max") == 0 {
		return opening + ", with no wait."
	}
	finding := fmt.Sprintf("%s, with a mean wait of %s", opening, r.written(studies.WaitMean))
	if r.waits != nil && len(r.waits.Causes) > 0 {
		most := r.waits.Causes[0]
		finding += fmt.Sprintf(": %.0f%% of the waiting was because %s", 100*most.Seconds/r.waits.Seconds, because(most.Cause))
	}
	return finding + "."
}

// loops describes the eviction loops that the replay met.
func (r *run) loops() (sentences []string) {
	if r.waits == nil {
		return nil
	}
	record := r.waits.Record
	for _, loop := range record.Loops {
		var jobs []string
		for _, job := range first(loop.Jobs, shownRows) {
			jobs = append(jobs, record.World.Jobs[job].Name)
		}
		sentences = append(sentences, fmt.Sprintf("The loop's victims are offered by %s. It involves %s, among them %s.",
			strings.Join(loop.Plugins, ", "), text.Plural(len(loop.Jobs), "job"), strings.Join(jobs, ", ")))
	}
	return bounded(sentences)
}

func (r *run) remarks() []string {
	remarks := r.loops()
	if worst := r.worstQueues(); len(worst) > 1 && r.byQueue.number("wait_mean")(worst[0]) > 0 && r.metric("jobs.never_ran") == 0 {
		remarks = append(remarks, fmt.Sprintf("The queue %s waited longest: %s on average.",
			r.byQueue.text("queue")(worst[0]), text.Duration(r.byQueue.number("wait_mean")(worst[0]))))
	}
	if evictions := r.metric("evictions"); evictions > 0 {
		remarks = append(remarks, fmt.Sprintf("The scheduler made %s.", text.Plural(int(evictions), "eviction")))
	}
	return remarks
}

func (r *run) figures() []figure {
	all := []figure{
		{"Jobs completed", r.written("jobs.completed"), r.written("jobs.never_ran") + " never ran"},
		{"Mean wait", r.written(studies.WaitMean), "median " + r.written("wait.p50")},
		{"95% started within", r.written(studies.WaitP95), "longest wait " + r.written("wait.max")},
	}
	for _, name := range first(r.resources(), 1) {
		all = append(all, figure{"Use of " + name, r.written("utilization." + name), "peak " + r.written("peak."+name)})
	}
	if r.byQueue.Rows > 1 {
		all = append(all, figure{"Fairness among queues", r.written("fairness.jain"), "Jain's index: 1 is fair"})
	}
	return all
}

// runs are drawn together: one, or a study's baseline and its best.
type runs []*run

func (all runs) sections() []section {
	return []section{all.utilization(), all.waits(), all.causes(), all.shares(), all.heat()}
}

// frame is for a chart of one of the runs, which stands beside the other's.
func (all runs) frame(r *run, title string, x, y chart.Axis) chart.Frame {
	return chart.Frame{Title: all.titled(r, title), Half: len(all) > 1, X: x, Y: y}
}

func (all runs) titled(r *run, title string) string {
	if len(all) > 1 {
		return title + ": " + r.name
	}
	return title
}
