package search

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/explain"
	"github.com/scoria-sim/scoria/study/verdict"
)

// noFleet is for targets that no fleet meets. It replays the largest, to name what holds its jobs back.
func (p *planner) noFleet(curve []*fleet) (experiment.Recommendation, error) {
	largest := slices.MaxFunc(curve, func(a, b *fleet) int { return a.nodes - b.nodes })
	r := experiment.Recommendation{Advice: experiment.Unreachable, Headline: "No fleet meets " + p.targets() + " with every job run"}
	var reached []string
	for _, limit := range p.Limits {
		reached = append(reached, verdict.The(limit.Metric)+" is "+metric.Format(limit.Metric, largest.Mean(limit.Metric)))
	}
	if unrun := largest.Unrun(); unrun > 0 {
		reached = append(reached, "the jobs left unrun are "+text.Number(unrun))
	}
	r.Details = []string{fmt.Sprintf("On the largest that was tried, of %s, %s.", text.Plural(largest.nodes, "node"), text.List(reached))}
	missed := slices.IndexFunc(largest.Outcomes, func(o *experiment.Outcome) bool { return o.Error == "" && !p.meetsTargets(o) })
	if missed < 0 {
		r.Reason = "the runs on the largest fail"
		return r, nil
	}
	if reason := p.besideWaits(curve, largest); reason != "" {
		r.Reason, r.Details = reason, []string{"Loosen the targets."}
		return r, nil
	}
	blocker, found, err := p.mainBlocker(largest.Outcomes[missed].Trial)
	remedy := "Loosen the targets."
	r.Reason = "no job waits on the largest, so more nodes cannot help"
	if found {
		r.Reason, remedy = p.blame(blocker)
	}
	r.Details = slices.Insert(r.Details, 0, remedy)
	return r, err
}

// besideWaits is for a largest fleet that runs every job in time, and misses a target that
// waiting has no part in, such as a cost. It says how near the fleets that do the rest come to it.
func (p *planner) besideWaits(curve []*fleet, largest *fleet) string {
	misses := func(f *fleet) []experiment.Limit {
		return list.Keep(p.Limits, func(limit experiment.Limit) bool { return limit.Excess(f.Mean(limit.Metric)) > 0 })
	}
	missed := misses(largest)
	if largest.Unrun() > 0 || len(missed) == 0 || slices.ContainsFunc(missed, func(limit experiment.Limit) bool { return isDelay(metric.Base(limit.Metric)) }) {
		return ""
	}
	limit := missed[0]
	rest := list.Keep(curve, func(f *fleet) bool {
		return f.Unrun() == 0 && !slices.ContainsFunc(misses(f), func(other experiment.Limit) bool { return !slices.Contains(missed, other) })
	})
	nearest := slices.MinFunc(rest, func(a, b *fleet) int {
		return cmp.Compare(limit.Excess(a.Mean(limit.Metric)), limit.Excess(b.Mean(limit.Metric)))
	})
	return fmt.Sprintf("of the fleets that do the rest, the nearest has %s, and there %s is %s",
		text.Plural(nearest.nodes, "node"), verdict.The(limit.Metric), metric.Format(limit.Metric, nearest.Mean(limit.Metric)))
}

// mainBlocker returns what keeps most of a trial's jobs from finishing or, if all finish, costs the most waiting.
func (p *planner) mainBlocker(t experiment.Trial) (blocker sim.Blocker, found bool, err error) {
	run, err := p.Prepare(p.Workload, p.Loaded[0], t)
	if err != nil {
		return blocker, false, err
	}
	record, summary, err := run.Measure(p.ctx, nil, nil)
	if err != nil {
		return blocker, false, err
	}
	if left := summary.Blockers; len(left) > 0 {
		return left[0].Blocker, true, nil
	}
	waits, err := explain.OfRecord(run, record).Waits(p.ctx)
	if err != nil || len(waits.Causes) == 0 {
		return blocker, false, err
	}
	return waits.Causes[0].Blockers[0].Of, true, nil
}

// blame says what a blocker means for a plan, and what to do about it.
func (p *planner) blame(b sim.Blocker) (reason, remedy string) {
	queues := p.Workload.World.Queues
	if i := slices.IndexFunc(queues, func(q sim.QueueSpec) bool { return q.Name == b.Queue }); i >= 0 {
		if _, capped := queues[i].Capability.Of(b.Detail); capped {
			return fmt.Sprintf("the capability of the queue %s is the limit, in %s, and no fleet helps", b.Queue, b.Detail), fmt.Sprintf("Raise it, as with --quota queue.%s.capability.%s=none, or loosen the targets.", b.Queue, b.Detail)
		}
	}
	if b.Cause == sim.NotAdmitted && len(p.Source.WhatIf.Autoscale) > 0 {
		return "the main cause is " + b.String(), evidence.AdmissionRemedy
	}
	more := "Loosen the targets, scale another --kind, or raise --max-nodes."
	remedies := map[sim.Cause]string{
		sim.TooLarge:    "Add a larger kind of node, with --nodes.",
		sim.Constrained: "Add a kind of node that these jobs accept, with --nodes, or scale another --kind.",
		sim.PassedOver:  "More nodes do not help: change the configuration.",
		sim.Deadlocked:  "Use a scheduler that starts whole gangs, such as Volcano.",
		sim.Looping:     "Change the configuration, as 'scoria explain' shows for a run.",
	}
	return "the main cause is " + b.String(), cmp.Or(remedies[b.Cause], more)
}
