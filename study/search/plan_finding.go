package search

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/verdict"
	"github.com/scoria-sim/scoria/study/whatif"
)

func (d *session) targets() string {
	var each []string
	for _, limit := range d.Limits {
		each = append(each, limit.String())
	}
	return text.List(each)
}

// chooseFleet advises the answer of a search, which the assurance qualifies.
func (p *planner) chooseFleet(present, answer *fleet, curve []*fleet, assurance string) experiment.Recommendation {
	when := fmt.Sprintf("on each of %d seeds", p.Seeds)
	if p.Seeds == 1 {
		when = "on one seed"
	} else if p.Seeds >= 20 {
		when = fmt.Sprintf("in at least 95%% of %d runs", p.Seeds)
	}
	advice, use, meets := experiment.Change, "Use "+p.composition(answer), fmt.Sprintf("%s with every job run, %s", p.targets(), when)
	if answer == present {
		advice = experiment.Keep
	}
	if len(p.Prices) > 0 {
		return verdict.Recommend(advice, answer.Sample, fmt.Sprintf("%s, at %s an hour against %s now", use, experiment.Price(answer.cost), experiment.Price(present.cost)),
			"that meets "+meets, assurance, p.unvaried(answer), p.farWorse(answer))
	}
	resizing := "as now"
	if more := answer.nodes - present.nodes; more > 0 {
		resizing = text.Count(more) + " more than now"
	} else if more < 0 {
		resizing = text.Count(-more) + " fewer than now"
	}
	return verdict.Recommend(advice, answer.Sample, use+", "+resizing, "that is the fewest found to meet "+meets,
		missesAboveAnswer(curve[slices.Index(curve, answer):]), assurance, p.unvaried(answer), p.farWorse(answer))
}

// farWorse names the queue and the size, if any, whose figure is over twice a target that is for all
// jobs together. For a time, it must also be over a minute more.
func (p *planner) farWorse(f *fleet) string {
	var sentences []string
	spread := p.spreadMetrics()
	for _, limit := range p.Limits {
		if !slices.Contains(spread, limit.Metric) {
			continue
		}
		var cases, targets []string
		for _, by := range []string{"queue", "size"} {
			worst, highest := "", 2*limit.Value
			if metric.Of(limit.Metric).Unit == metric.Seconds {
				highest = max(highest, limit.Value+60)
			}
			for _, of := range verdict.SlicesOf([]verdict.Sample{f.Sample}) {
				if value := stats.Mean(f.Figures(of, limit.Metric)); of.By == by && value > highest {
					worst, highest = verdict.DescribeSlice(of), value
				}
			}
			each := experiment.Limit{Metric: metric.OfGroup{By: by, Group: metric.Worst, Metric: limit.Metric}.String(), Value: limit.Value}
			if worst != "" && !slices.Contains(p.NamedMetrics(), each.Metric) {
				cases, targets = append(cases, metric.Format(limit.Metric, highest)+" for "+worst), append(targets, "--target '"+each.String()+"'")
			}
		}
		if cases != nil {
			sentences = append(sentences, fmt.Sprintf("Some jobs do far worse than the target: %s is %s. To hold each to it, add %s.",
				verdict.The(limit.Metric), text.List(cases), text.List(targets)))
		}
	}
	return strings.Join(sentences, " ")
}

// isDelay reports whether a metric grows as jobs wait.
func isDelay(name string) bool {
	family, _, _ := strings.Cut(name, ".")
	return slices.Contains([]string{"wait", "late_wait", "jct", "slowdown", "makespan"}, family)
}

// spreadMetrics lists those of a plan's targets that a whole can meet while a part of it does not.
func (s *session) spreadMetrics() (names []string) {
	for _, limit := range s.Limits {
		if !limit.AtLeast && isDelay(limit.Metric) {
			names = append(names, limit.Metric)
		}
	}
	return names
}

// missesAboveAnswer speaks of the fleets after the first, which meets the targets, that miss them.
func missesAboveAnswer(curve []*fleet) string {
	var misses []string
	safe := 0
	for i, f := range curve {
		if !f.meets {
			misses, safe = append(misses, strconv.Itoa(f.counts[0])), i+1
		}
	}
	if len(misses) == 0 {
		return ""
	}
	remark := "More is not always better here: the targets are missed with " + text.Some(misses, 2*verdict.ShownInFinding)
	if safe < len(curve) {
		remark += fmt.Sprintf(", so for a margin take %d, from which every count tried meets them", curve[safe].counts[0])
	}
	return remark + "."
}

// kindsOf returns the kinds of a fleet that was run, with their counts.
func (p *planner) kindsOf(f *fleet) whatif.Kinds {
	changes := p.Workload.Source.WhatIf
	for k, key := range p.Keys {
		_ = key.Change(&changes, nil, f.Values[k]) // the runs took these values
	}
	kinds, _ := p.Workload.KindsUnder(changes)
	return kinds
}

// composition says how many nodes of each varied kind a fleet has, and how many of them can take work.
func (p *planner) composition(f *fleet) string {
	kinds := p.kindsOf(f)
	nodes := func(noun string, of ...whatif.Kind) string {
		count, usable := 0, 0
		for _, kind := range of {
			count, usable = count+kind.Count, usable+kind.InService()
		}
		if usable < count {
			return fmt.Sprintf("%s (%s in service)", text.Plural(count, noun), text.Count(usable))
		}
		return text.Plural(count, noun)
	}
	switch {
	case p.Keys[0].Target != whatif.All:
		var parts []string
		for _, key := range p.Keys {
			i, _ := kinds.Find(key.Target) // the keys came from them
			switch kind := kinds[i]; {
			case kind.Count == 0 && p.Scales() && len(p.Keys) > 1:
			case kind.Pool != nil && kind.Count > 0:
				parts = append(parts, fmt.Sprintf("a pool of up to %s (%s on average)", text.Plural(kind.Count, kind.Name+" node"), text.Number(f.Mean("pool_mean."+kind.Name))))
			default:
				parts = append(parts, nodes(kind.Name+" node", kind))
			}
		}
		return cmp.Or(text.List(parts), "no node with a price")
	case len(kinds) > 1:
		return fmt.Sprintf("%s (%s)", nodes("node", kinds...), kinds)
	}
	return nodes("node", kinds...)
}

// unvaried tells of the nodes that the answer's counts and costs leave out.
func (p *planner) unvaried(f *fleet) string {
	switch {
	case p.others == 0:
		return ""
	case len(p.Prices) > 0:
		return fmt.Sprintf("Both costs leave out %s with no --price, which the plan does not change.", text.Plural(p.others, "other node"))
	}
	return fmt.Sprintf("With %s, the fleet has %s.", text.Plural(p.others, "other node"), text.Count(f.nodes))
}

// noteKinds lists the kinds, since that is how a user learns their names.
func (s *session) noteKinds() {
	kinds, _ := s.Workload.Kinds() // the keys came from them
	if !s.Source.WhatIf.ListsKinds() {
		s.Note("The fleet has %s.", kinds)
	}
}
