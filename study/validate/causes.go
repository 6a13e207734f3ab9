package validate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/scenario"
)

// A suspect is a likely cause, with the replay that puts it to the test.
type suspect struct {
	evidence.Trial
	replay func(context.Context) (*sim.Record, error)
}

// helps is the share of a misfit that a cause must take away, if the verdict stays the same.
const helps = 1.0 / 3

// findCause tries each suspect on one seed. They come in order of how little they
// take from the record, since the last ones can mimic the first. So of those that
// make the fit good, the first is named.
func (c Check) findCause(ctx context.Context, v *evidence.Validation, past *history) error {
	suspects := slices.Concat(c.otherFleet(past), c.missingQueues(past), c.otherSchedulers(), c.absences(past), c.holds(past))
	if err := c.each(ctx, len(suspects), func(ctx context.Context, i int) error {
		s := &suspects[i]
		// A change that cannot be replayed is no cause.
		if record, err := s.replay(ctx); err == nil {
			fit := evidence.FitOf(record.World, "", c.Run.Summarize(record))
			s.Verdict, s.Miss, s.Waits = fit.Verdict, fit.Miss, fit.Groups[0]
		}
		return ctx.Err()
	}); err != nil {
		return err
	}
	for _, s := range suspects {
		i := slices.IndexFunc(v.Trials, func(t evidence.Trial) bool { return t.Kind == s.Kind })
		switch {
		case s.Verdict == "":
		case i < 0:
			v.Trials = append(v.Trials, s.Trial)
		case s.Miss < v.Trials[i].Miss:
			v.Trials[i] = s.Trial
		}
	}
	slices.SortStableFunc(v.Trials, func(a, b evidence.Trial) int { return cmp.Compare(max(a.Miss, 1), max(b.Miss, 1)) })
	if len(v.Trials) > 0 && v.Trials[0].Miss < v.Miss && (v.Trials[0].Verdict != v.Verdict || v.Trials[0].Miss <= (1-helps)*v.Miss) {
		v.Cause = &v.Trials[0]
	}
	return nil
}

func onSeed(run scenario.Run) func(context.Context) (*sim.Record, error) {
	return func(ctx context.Context) (*sim.Record, error) { return replay(ctx, run, 1) }
}

// inWorld replays the run with other nodes, jobs or queues.
func inWorld(ctx context.Context, run scenario.Run, nodes []sim.NodeSpec, jobs []sim.JobSpec, queues []sim.QueueSpec) (_ *sim.Record, err error) {
	workload := *run.Workload
	if workload.World, err = sim.NewWorld(nodes, jobs, queues, workload.World.Speeds.Rows()...); err != nil {
		return nil, err
	}
	run.Workload, run.Options.Seed = &workload, new(uint64(1))
	return run.Simulate(ctx, nil)
}

// otherFleet has just the nodes that the record's peak takes.
func (c Check) otherFleet(past *history) []suspect {
	run, peak := c.Run, slices.Max(past.fullest)
	have := len(run.Workload.World.Nodes)
	need := int(math.Ceil(float64(float64(have)*peak) - 1e-6))
	// Times that are rounded make jobs overlap a little, which is no sign of another fleet.
	if need == have || need == 0 || peak > 0.95 && peak < 1.05 {
		return nil
	}
	changes := run.Workload.Source.WhatIf
	changes.Nodes = append(slices.Clone(changes.Nodes), fmt.Sprintf("all=%d", need))
	resource := metric.ResourceTitle(run.Workload.World.Resources[slices.Index(past.fullest, peak)])
	s := suspect{Trial: evidence.Trial{
		Kind: "fleet", Change: fmt.Sprintf("%s in place of %s", text.Plural(need, "node"), text.Count(have)),
		Finding: fmt.Sprintf("The fleet has nodes that the jobs could not use: the record never needs more than %s of its %s.", text.Percent(peak), resource),
		Remedy:  "Give the fleet as it was then, without nodes that were reserved or added since.",
	}}
	if need > have {
		s.Finding = fmt.Sprintf("The fleet lacks nodes: the record needs up to %s of its %s.", text.Percent(peak), resource)
		s.Remedy = "Give the whole fleet, as it was then."
	}
	s.replay = func(ctx context.Context) (_ *sim.Record, err error) {
		if run.Workload, err = run.Workload.With(changes); err != nil {
			return nil, err
		}
		return replay(ctx, run, 1)
	}
	return []suspect{s}
}

// missingQueues limits each queue that has no limit to the most that it ever held.
func (c Check) missingQueues(past *history) []suspect {
	w := c.Run.Workload.World
	queues, busy, limited := slices.Clone(w.Queues), 0, 0
	for q, peak := range past.queuePeaks {
		if slices.Max(peak) == 0 {
			continue
		}
		busy++
		if queues[q].Capability == nil {
			limited++
			for r, amount := range peak {
				if amount > 0 && sim.Resource(r) != sim.Pods {
					queues[q].Capability = append(queues[q].Capability, sim.Amount{Resource: w.Resources[r], Value: amount})
				}
			}
		}
	}
	if busy < 2 || limited == 0 {
		return nil
	}
	return []suspect{{
		evidence.Trial{
			Kind: "queues", Change: text.Plural(limited, "queue") + " limited to the most that each held",
			Finding: "The queues had limits that the inputs lack.", Remedy: "Give the queues, with their capability, to --queues.",
		},
		func(ctx context.Context) (*sim.Record, error) { return inWorld(ctx, c.Run, w.Nodes, w.Jobs, queues) },
	}}
}

func (c Check) otherSchedulers() (suspects []suspect) {
	for _, other := range c.Others {
		if run := c.Run; other.Resolved() != run.Config.Resolved() {
			run.Config = other
			suspects = append(suspects, suspect{evidence.Trial{
				Kind: "scheduler", Change: "the recipe " + other.Name,
				Finding: fmt.Sprintf("The cluster's scheduler acts more like %s than like %s.", other.Name, c.Run.Config.Name),
				Remedy:  "Give its own configuration to --config, or else --config " + other.Name + ".",
			}, onSeed(run)})
		}
	}
	return suspects
}

// absences takes away, for each stretch in which jobs waited throughout, the nodes
// that the record has no need of. It spares those on which a pod is known to have run.
func (c Check) absences(past *history) []suspect {
	w := c.Run.Workload.World
	hosts := map[string]*[stretches]bool{}
	for n := range w.Nodes {
		hosts[w.Nodes[n].Name] = new([stretches]bool)
	}
	for j := range w.Jobs {
		recordedStays(&w.Jobs[j], func(_ int, _ int32, node string, span sim.Span) {
			if host := hosts[node]; host != nil {
				past.over(span, func(i int, _ float64) { host[i] = true })
			}
		})
	}
	nodes, away := slices.Clone(w.Nodes), 0
	for i, s := range past.stretches {
		span, spare := past.span(i), w.Vector(nil)
		for r := range spare {
			spare[r] = int64(math.Round(s.capacity[r]/float64(past.step))) - s.peak[r]
		}
		for n := len(nodes) - 1; n >= 0 && !s.eased; n-- {
			present := slices.ContainsFunc(w.Nodes[n].Presence(), func(p sim.Span) bool { return p.Start <= span.Start && span.End <= p.End })
			if present && !hosts[nodes[n].Name][i] && w.Capacity(n).Fits(spare) {
				spare.Add(w.Capacity(n), -1)
				nodes[n].Outages = addSpan(nodes[n].Outages, span)
				away++
			}
		}
	}
	if away == 0 {
		return nil
	}
	run := c.Run
	run.Options.Checkpoint = 1 // the real jobs lost no work, since they were elsewhere
	share := text.Percent(float64(away) / float64(stretches*len(nodes)))
	return []suspect{{
		evidence.Trial{
			Kind: "absences", Change: "idle nodes away while jobs waited (" + share + " of the time)",
			Finding: "Nodes were away for some of the time, as in maintenance or under an autoscaler.",
			Remedy:  "Give the nodes' times in the columns join, leave and outages, or cut those days with --from and --until.",
		},
		func(ctx context.Context) (*sim.Record, error) { return inWorld(ctx, run, nodes, w.Jobs, w.Queues) },
	}}
}

// addSpan returns new spans, in order and apart, with one that overlaps none of the old.
func addSpan(old []sim.Span, span sim.Span) (spans []sim.Span) {
	for _, s := range slices.SortedFunc(slices.Values(append(slices.Clip(old), span)), func(a, b sim.Span) int { return cmp.Compare(a.Start, b.Start) }) {
		if last := len(spans) - 1; last >= 0 && spans[last].End == s.Start {
			spans[last].End = s.End
		} else {
			spans = append(spans, s)
		}
	}
	return spans
}

// holds keeps from the scheduler, until they really started, the jobs that waited while there was room.
func (c Check) holds(past *history) []suspect {
	w := c.Run.Workload.World
	jobs, count := slices.Clone(w.Jobs), 0
	var held, all float64
	for j := range jobs {
		all += jobs[j].RecordedWait.Seconds()
		if past.held[j] {
			count, held = count+1, held+jobs[j].RecordedWait.Seconds()
			jobs[j].Submit += jobs[j].RecordedWait
		}
	}
	if count == 0 {
		return nil
	}
	s := suspect{Trial: evidence.Trial{
		Kind: "holds", Change: text.Plural(count, "job") + " held until their real start",
		Finding: fmt.Sprintf("Jobs waited while there was room for them, which makes up %s of the recorded waiting. "+
			"Holds, dependencies, reservations, limits for each user and slow admission do that.", text.Percent(held/all)),
		Remedy: "If you know when each could first have run, give that as its submit time.",
	}}
	s.replay = func(ctx context.Context) (*sim.Record, error) {
		slices.SortFunc(jobs, func(a, b sim.JobSpec) int {
			return cmp.Or(cmp.Compare(a.Submit, b.Submit), strings.Compare(a.Name, b.Name))
		})
		run := c.Run
		run.Options.Warmup = 0
		record, err := inWorld(ctx, run, w.Nodes, jobs, w.Queues)
		if err != nil {
			return nil, err
		}
		// Back in the first world, the hold counts as a part of the wait.
		byName := make(map[string]sim.JobRecord, len(jobs))
		for j, job := range record.Jobs {
			byName[record.World.Jobs[j].Name] = job
		}
		restored := &sim.Record{World: w}
		for j := range w.Jobs {
			restored.Jobs = append(restored.Jobs, byName[w.Jobs[j].Name])
		}
		return restored, nil
	}
	return []suspect{s}
}
