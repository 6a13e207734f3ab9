package search

import (
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/whatif"
)

// mix scales the owned kinds together, beside pools with the given limits, and then improves that mix.
func (p *planner) mix(limits []int) {
	if p.owned == 0 {
		return
	}
	weights, total := make([]int, p.owned), 0
	for k, count := range p.present[:p.owned] {
		weights[k] = max(1, count)
		total += weights[k]
	}
	together := func(size int) []int { return append(whatif.Apportion(size, weights), limits...) }
	size, found := p.reach(together, total)
	if found {
		p.bisect(together, size)
	}
	for before := (*fleet)(nil); p.best() != before && len(p.tried) < p.Budget; {
		before = p.best()
		p.improve(before)
	}
}

// cheapest finds a good mix and, where the budget allows, ends by trying every cheaper one.
func (p *planner) cheapest() (*fleet, string) {
	p.mix(nil)
	best := p.best()
	if best == nil {
		return nil, ""
	}
	assurance := fmt.Sprintf("It is the cheapest of the %s that a local search tried; a cheaper one may exist.", text.Plural(len(p.tried), "fleet"))
	if mixes, all := p.mixesUnder(best.cost, p.Budget-len(p.tried)); all {
		for some := range slices.Chunk(mixes, batchSize) {
			if firstToMeet(p.try(some...)) != nil {
				break
			}
		}
		best, assurance = p.best(), "Every cheaper mix was tried, and misses."
	}
	for k := range best.counts {
		p.try(with(best.counts, k, max(0, best.counts[k]-1)), with(best.counts, k, best.counts[k]+1))
	}
	return p.best(), assurance
}

// best returns the cheapest fleet so far that meets the targets, or nil.
func (p *planner) best() *fleet { return p.cheapestOf(func(*fleet) bool { return true }) }

func (p *planner) cheapestOf(some func(*fleet) bool) (best *fleet) {
	for _, f := range p.tried {
		if f.meets && some(f) && (best == nil || cheaper(f, best) < 0) {
			best = f
		}
	}
	return best
}

func with(counts []int, kind, count int) []int {
	counts = slices.Clone(counts)
	counts[kind] = count
	return counts
}

// improve looks for a cheaper fleet: one with fewer of a kind or, failing that,
// one that trades some of a kind for as many of another as cost less.
func (p *planner) improve(from *fleet) {
	for k, count := range from.counts[:p.owned] {
		p.bisect(func(size int) []int { return with(from.counts, k, size) }, count)
	}
	for sold := range p.owned {
		for bought := range p.owned {
			if p.best() != from || len(p.tried) >= p.Budget {
				return
			}
			var trades [][]int
			for count := from.counts[sold]; count > 0 && sold != bought; count -= max(1, count/4) {
				more := math.Ceil(experiment.Rounded(float64(count)*p.Prices[sold]/p.Prices[bought], 12)) - 1
				more = min(more, float64(p.MaxNodes))
				trades = append(trades, with(with(from.counts, sold, from.counts[sold]-count), bought, from.counts[bought]+int(more)))
			}
			p.try(trades...)
		}
	}
}

// mixesUnder lists the mixes that cost less and are still untried, cheapest
// first, and reports whether there are no more than the most.
func (p *planner) mixesUnder(cost float64, most int) ([][]int, bool) {
	var untried []*fleet
	counts := make([]int, len(p.present))
	// The counts turn like an odometer, whose wheel rolls over when the mix is too dear.
	for wheel := 0; wheel < len(counts) && cost > 0; {
		f := p.describe(slices.Clone(counts))
		if f.cost >= cost {
			counts[wheel], wheel = 0, wheel+1
		} else {
			wheel = 0
			if p.tried[fmt.Sprint(counts)] == nil {
				untried = append(untried, f)
			}
			if len(untried) > most {
				return nil, false
			}
		}
		if wheel < len(counts) {
			counts[wheel]++
		}
	}
	slices.SortFunc(untried, cheaper)
	mixes := make([][]int, len(untried))
	for i, f := range untried {
		mixes[i] = f.counts
	}
	return mixes, true
}
