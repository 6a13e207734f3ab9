package search

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/explain"
)

// noFleet is for targets that no fleet meets. It replays the largest, to name what holds its jobs back.
func (p *planner) noFleet(curve []*fleet) (experiment.Recommendation, error) {
	largest := slices.MaxFunc(curve, func(a, b *fleet) int { return a.nodes - b.nodes })
	r := experiment.Recommendation{Advice: experiment.Unreachable, Headline: "No fleet meets " + p.targets() + " with every job run"}
	var reached []string
	for _, limit := range p.Limits {
		reached = append(reached, the(limit.Metric)+" is "+metric.Format(limit.Metric, largest.mean(limit.Metric)))
	}
	if unrun := largest.unrun(); unrun > 0 {
		reached = append(reached, "the jobs left unrun are "+text.Number(unrun))
	}
	r.Details = []string{fmt.Sprintf("On the largest that was tried, of %s, %s.", text.Plural(largest.nodes, "node"), text.List(reached))}
	missed := slices.IndexFunc(largest.outcomes, func(o *experiment.Outcome) bool { return o.Error == "" && !p.meetsTargets(o) })
	if missed < 0 {
		r.Reason = "the runs on the largest fail"
		return r, nil
	}
	blocker, found, err := p.mainBlocker(largest.outcomes[missed].Trial)
	remedy := "Loosen the targets."
	r.Reason = "no job waits on the largest, so more nodes cannot help"
	if found {
		r.Reason, remedy = p.blame(blocker)
	}
	r.Details = slices.Insert(r.Details, 0, remedy)
	return r, err
}

// mainBlocker returns what keeps most of a trial's jobs from finishing or, if all finish, costs the most waiting.
func (p *planner) mainBlocker(t experiment.Trial) (blocker sim.Blocker, found bool, err error) {
	run, err := p.Prepare(p.Workload, p.Loaded[0], t)
	if err != nil {
		return blocker, false, err
	}
	record, err := run.Simulate(p.ctx, nil)
	if err != nil {
		return blocker, false, err
	}
	if left := run.Summarize(record).Blockers; len(left) > 0 {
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
