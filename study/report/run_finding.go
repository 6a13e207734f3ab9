package report

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/explain"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/view"
)

func runPage(ctx context.Context, f *folder.Folder, registry policies.Registry) (*view.Page, error) {
	r, err := readRun(ctx, f, registry)
	if err != nil {
		return nil, err
	}
	p := &view.Page{Kind: "A run", Subject: r.Subject(), Notes: r.Notes(), Figures: r.figures()}
	if c := (runs{r}).clock(); c.dated {
		p.Subject += ", from " + c.days()
	}
	p.Finding.Headline, p.Finding.Reason = r.headline()
	p.Finding.Details, p.Finding.Caveats = r.details(), r.Spec.Caveats
	if v := r.Spec.Validation; v != nil {
		p = view.ValidationPage(v, p.Subject, p.Notes)
	} else {
		p.Add(view.FitSection(r.Spec.Fit))
	}
	p.Add(runs{r}.sections()...)
	return p, addInputs(p, r.Spec, []scenario.ConfigSpec{r.Spec.Config})
}

func (r *run) headline() (headline, reason string) {
	total, unrun := r.metric("jobs.total"), r.metric("jobs.total")-r.metric("jobs.completed")
	under, some := "Under "+r.name+", ", text.Number(unrun)+" of "+text.Plural(int(total), "job")
	headline = under + "every job finished"
	switch {
	case total == 0:
		return "No job arrived after the warm-up, so there is nothing to measure", ""
	case r.Spec.Source.WhatIf.Fill > 0:
		return under + "the jobs filled " + r.written("peak."+sim.GPU) + " of the GPUs", some + " found no room"
	case r.metric(metric.Loops) > 0 || len(r.Loops) > 0:
		return under + "the same pods are evicted and replaced for ever", "the run was ended with " + some + " unfinished"
	case r.metric(metric.Deadlocked) > 0:
		return under + "half-placed jobs block each other for ever", "this deadlock ended the run with " + some + " unfinished"
	case r.metric(metric.NeverRan) == total:
		return under + "no job ran", ""
	case unrun > 0:
		headline = under + some + " never finished; the others did"
	case r.metric("jobs.cut_off") > 0: // those did not finish, though the replay ends them
		headline = under + "every job ran"
	}
	if r.metric(metric.WaitMax) == 0 {
		return headline + ", with no wait", ""
	}
	if r.waits != nil && len(r.waits.Causes) > 0 {
		reason = mainCause("the waiting", r.waits.Causes[0], r.waits.Seconds)
	}
	return headline + ", with a mean wait of " + r.written(metric.WaitMean), reason
}

func mainCause(waiting string, c explain.CauseTime, total float64) string {
	return fmt.Sprintf("%.0f%% of %s was because %s", 100*c.Seconds/total, waiting, causeOf(c.Cause).because)
}

func (r *run) details() []string {
	details := r.LoopNotes()
	if worst := r.worstQueues(); len(worst) > 1 && worst[0].Wait.Mean > 0 {
		sentence := fmt.Sprintf("The queue %s waited longest, %s on average", worst[0].Name, text.Duration(worst[0].Wait.Mean))
		if q := r.queueWaits()[worst[0].Name]; len(q.Causes) > 0 {
			sentence += ": " + mainCause("its waiting", q.Causes[0], q.Seconds)
		}
		details = append(details, sentence+".")
	}
	if r.Evictions+r.NodeLost > 0 {
		details = append(details, strings.TrimSpace("Lost work: "+r.Loss()+". "+r.RepeatNote()))
	}
	if held := r.Held(); held != "" {
		details = append(details, "Half-placed jobs held "+held+".")
	}
	if unused := r.unusedNodes(); len(unused) > 0 && (r.metric(metric.WaitMax) > 0 || r.metric(metric.NeverRan) > 0) {
		details = append(details, fmt.Sprintf("Although jobs waited, %s ran nothing, such as %s.", text.Plural(len(unused), "node"), unused[0]))
	}
	return details
}

func (r *run) figures() []view.Figure {
	var all []view.Figure
	add := func(name, other, of string) {
		if !math.IsNaN(r.metric(name)) {
			all = append(all, view.Figure{Label: view.Title(name), Values: []view.Value{{Text: r.written(name), Main: true}, {Text: r.written(other), Of: of}}})
		}
	}
	add("jobs.completed", metric.NeverRan, "never ran")
	add(metric.WaitMean, "wait.p50", "at the median")
	add(metric.WaitP95, metric.WaitMax, "at the longest")
	add(metric.JCTMean, "jct.p50", "at the median")
	add(metric.CostTotal, "cost.idle", "for idle nodes")
	for _, name := range list.First(r.resources(), 1) {
		add("utilization."+name, "peak."+name, "at the peak")
	}
	if len(r.Queues) > 1 {
		all = append(all, view.Figure{Label: view.Title("fairness.jain"), Values: []view.Value{{Text: r.written("fairness.jain"), Main: true}, {Text: "1", Of: "would be even"}}})
	}
	return all
}
