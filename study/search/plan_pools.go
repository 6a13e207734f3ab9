package search

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/experiment"
)

// cheapestWithPools is for a plan in which a fleet's cost is known only from its runs. It finds the
// cheapest fleet that rents least, then lets the pools scale, and moves one count at a time.
func (p *planner) cheapestWithPools() (*fleet, string) {
	var least, limits []int
	for _, key := range p.Keys[p.owned:] {
		least, limits = append(least, int(key.Low)), append(limits, int(key.High))
	}
	p.mix(least)
	ownsAll := p.best()
	if ownsAll != nil {
		p.try(slices.Concat(ownsAll.counts[:p.owned], limits))
	}
	p.try(slices.Concat(make([]int, p.owned), limits))
	if p.best() == nil {
		p.mix(limits)
	}
	best := p.best()
	if best == nil {
		return nil, ""
	}
	// From a fleet that rents nothing, no one step would show what a pool saves.
	renting := p.cheapestOf(func(f *fleet) bool { return slices.Equal(f.counts[p.owned:], limits) })
	if renting != nil {
		p.descend(p.descend(renting, p.owned), len(p.present))
	}
	p.descend(p.best(), len(p.present))
	best = p.best()
	return best, fmt.Sprintf("%sIt is the cheapest of the %s that a local search tried; a cheaper one may exist.",
		p.alternatives(best), text.Plural(len(p.tried), "fleet"))
}

// rent returns what a fleet's pools cost for each hour of the trace. That is the same time for every
// fleet, where a run goes on until its last job ends.
func (p *planner) rent(f *fleet) float64 {
	w := p.Workload.World
	jobs := w.Jobs
	start, end := max(jobs[w.Services].Submit, jobs[0].Submit+p.Workload.WhatIf.Warmup(p.Options.Warmup)), w.IdealEnd
	rents := f.Each(func(o *experiment.Outcome) float64 {
		total, perHour := experiment.ValueOf(o.Metrics, metric.CostTotal), experiment.ValueOf(o.Metrics, metric.CostHourly)
		if total == 0 {
			return 0
		}
		return total * max(1-f.cost/perHour, 0)
	})
	return stats.Mean(rents) * float64(sim.Hour) / float64(max(end-start, sim.Second))
}

// descend returns the cheapest fleet that it reaches by changing the first so many counts, in
// steps that halve when none of them saves anything. A pool stays within the user's limit.
func (p *planner) descend(from *fleet, keys int) *fleet {
	for step := max(slices.Max(from.counts)/2, 1); step > 0 && len(p.tried) < p.Budget; {
		var moves [][]int
		for k, count := range from.counts[:keys] {
			most := p.MaxNodes
			if k >= p.owned {
				most = int(p.Keys[k].High)
			}
			// The cost is rough from count to count, so it looks two steps each way.
			for _, steps := range []int{-2, -1, 1, 2} {
				moves = append(moves, with(from.counts, k, min(max(count+steps*step, int(p.Keys[k].Low)), most)))
			}
		}
		before := from
		for _, f := range p.try(moves...) {
			if f.meets && cheaper(f, from) < 0 {
				from = f
			}
		}
		if from == before {
			step /= 2
		}
	}
	return from
}

// alternatives says what the cheapest fleet costs that goes about it in each other way.
func (p *planner) alternatives(answer *fleet) (sentences string) {
	if p.owned == 0 {
		return ""
	}
	const nothingRented = "nothing rented"
	none := func(counts []int) bool { return slices.Max(counts) == 0 }
	for _, other := range []struct {
		what string
		is   func(*fleet) bool
	}{
		{nothingRented, func(f *fleet) bool { return none(f.counts[p.owned:]) }},
		{"nothing owned", func(f *fleet) bool { return none(f.counts[:p.owned]) }},
		{"a mix", func(f *fleet) bool { return !none(f.counts[:p.owned]) && !none(f.counts[p.owned:]) }},
	} {
		switch f := p.cheapestOf(other.is); {
		case f == nil && other.what == nothingRented && slices.ContainsFunc(p.Keys, func(k experiment.Key) bool { return k.Low > 0 }):
		case f == nil:
			sentences += fmt.Sprintf("No fleet that was tried meets the targets with %s. ", other.what)
		case f != answer:
			sentences += fmt.Sprintf("With %s, the cheapest found costs %s more: %s, at %s an hour. ", other.what, text.Percent(f.cost/answer.cost-1),
				p.composition(f), experiment.Price(f.cost))
		}
	}
	return sentences
}
