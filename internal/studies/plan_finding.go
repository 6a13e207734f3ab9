package studies

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/internal/whatif"
)

func (p *planner) finding(present, answer *fleet, curve []*fleet) string {
	var each []string
	for _, limit := range p.Limits {
		each = append(each, limit.String())
	}
	targets := text.List(each)
	if answer == nil {
		return p.noFleet(targets, curve)
	}
	when := fmt.Sprintf("on each of %d seeds", p.Seeds)
	if p.Seeds == 1 {
		when = "on one seed"
	} else if p.Seeds >= 20 {
		when = fmt.Sprintf("in at least 95%% of %d runs", p.Seeds)
	}
	if len(p.Prices) > 0 {
		return fmt.Sprintf("Use %s, at %s an hour against %s now: that meets %s with every job run, %s.",
			p.composition(answer), Price(answer.cost), Price(present.cost), targets, when)
	}
	change := "as now"
	if more := answer.nodes - present.nodes; more > 0 {
		change = text.Count(more) + " more than now"
	} else if more < 0 {
		change = text.Count(-more) + " fewer than now"
	}
	return fmt.Sprintf("Use %s, %s: that is the fewest found to meet %s with every job run, %s.%s",
		p.composition(answer), change, targets, when, relapses(curve[slices.Index(curve, answer):]))
}

// relapses speaks of the fleets after the first, which meets the targets, that miss them.
func relapses(curve []*fleet) string {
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
	remark := " More is not always better here: the targets are missed with " + listOf(misses, 2*shownInFinding)
	if safe < len(curve) {
		remark += fmt.Sprintf(", so for a margin take %d, from which every count tried meets them", curve[safe].counts[0])
	}
	return remark + "."
}

// Price writes a cost to the cent, or finer if it is small.
func Price(cost float64) string {
	if cost < 1 {
		return text.Number(cost)
	}
	return strconv.FormatFloat(cost, 'f', 2, 64)
}

// composition says how many nodes of each kind a fleet has.
func (p *planner) composition(f *fleet) string {
	if p.Keys[0].Target != whatif.All {
		var parts []string
		for k, key := range p.Keys {
			parts = append(parts, text.Plural(f.counts[k], key.Target+" node"))
		}
		return text.List(parts)
	}
	kinds, _ := p.Workload.Kinds() // the keys came from them
	if len(kinds) == 1 {
		return text.Plural(f.nodes, "node")
	}
	for i, count := range whatif.Apportion(f.nodes, kinds.Counts()) {
		kinds[i].Count = count
	}
	return fmt.Sprintf("%s (%s)", text.Plural(f.nodes, "node"), kinds)
}

func (p *planner) noFleet(targets string, curve []*fleet) string {
	largest := slices.MaxFunc(curve, func(a, b *fleet) int { return a.nodes - b.nodes })
	finding := fmt.Sprintf("No fleet that was tried, of up to %s, meets %s with every job run.", text.Plural(largest.nodes, "node"), targets)
	if unrun := largest.unrun(); unrun > 0 {
		return finding + fmt.Sprintf(" Even the largest leaves jobs unrun (%s), so they need more than a count of nodes: 'scoria run' gives the reason.", text.Number(unrun))
	}
	var reached []string
	for _, limit := range p.Limits {
		reached = append(reached, limit.Metric+" is "+Format(limit.Metric, largest.mean(limit.Metric)))
	}
	return finding + fmt.Sprintf(" On the largest, %s. Loosen the targets, scale another --kind, or raise --max-nodes.", text.List(reached))
}

// noteKinds lists the kinds, since that is how a user learns their names.
func (s *session) noteKinds() {
	kinds, _ := s.Workload.Kinds() // the keys came from them
	if len(s.Source.WhatIf.Nodes) == 0 && s.Source.WhatIf.KindLabel == "" {
		s.note("The fleet has %s.", kinds)
	}
	if unpriced := len(kinds) - len(s.Prices); len(s.Prices) > 0 && unpriced > 0 {
		s.note("Kinds with no price (%d) stay as they are, and are not in the cost.", unpriced)
	}
}
