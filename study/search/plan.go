package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/verdict"
	"github.com/scoria-sim/scoria/study/whatif"
)

const (
	// missesBelow is how many sizes in a row must miss the targets under an answer.
	missesBelow = 32
	// triesAbove is how many sizes in a row are tried over it.
	triesAbove = 4
)

// A fleet is a count for each key of a plan, with what came of it.
type fleet struct {
	verdict.Sample
	counts []int
	nodes  int
	// cost is for an hour.
	cost  float64
	meets bool
}

// A planner searches fleets. After an error every fleet misses the targets, so
// that the search winds down and only its caller has to look.
type planner struct {
	*session
	present []int
	// owned is how many of the first keys are no pools.
	owned int
	// others counts the nodes of the kinds that are not varied.
	others int
	tried  map[string]*fleet
	err    error
}

func (s *session) plan() error {
	p := &planner{session: s, tried: map[string]*fleet{}, others: s.Nodes}
	total := 0
	for _, key := range s.Keys {
		count := int(experiment.Loose(key.Current).Number())
		p.present, total = append(p.present, count), total+count
		if key.Sets == experiment.SetsNodes {
			p.owned++
		}
		p.others -= max(count, int(key.High))
	}
	s.MaxNodes = max(s.MaxNodes, total)
	present := p.try(p.present)[0]
	var answer *fleet
	var assurance string
	switch {
	case len(s.Prices) == 0:
		answer, assurance = p.smallest()
	case s.Scales():
		answer, assurance = p.cheapestWithPools()
	default:
		answer, assurance = p.cheapest()
	}
	if p.err != nil {
		return p.err
	}
	s.NameMetrics()
	s.noteKinds()
	curve := slices.SortedFunc(maps.Values(p.tried), cheaper)
	for _, f := range curve {
		point := s.Point(f.Sample)
		point.Chosen, point.Meets, point.Nodes, point.Cost = f == answer, f.meets, f.nodes, f.cost
		point.Met = f.Count(s.meetsTargets)
		s.Points = append(s.Points, point)
	}
	samples := []verdict.Sample{present.Sample}
	if answer == nil {
		r, err := p.noFleet(curve)
		s.Conclude(r, samples...)
		s.CompareSets(s.ChosenMetrics(), samples)
		return err
	}
	s.Conclude(p.chooseFleet(present, answer, curve, assurance), answer.Sample)
	if s.Recommendation.Advice == experiment.Change {
		samples = append(samples, answer.Sample)
	}
	s.CompareSets(s.ChosenMetrics(), samples)
	return nil
}

func cheaper(a, b *fleet) int {
	return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.nodes, b.nodes), slices.Compare(a.counts, b.counts))
}

func (p *planner) describe(counts []int) *fleet {
	f := &fleet{counts: counts, nodes: p.others}
	for k, count := range counts {
		f.Values, f.nodes = append(f.Values, strconv.Itoa(count)), f.nodes+count
		if len(p.Prices) > 0 && k < p.owned {
			f.cost += float64(p.Prices[k] * float64(count))
		}
	}
	f.cost = experiment.Rounded(f.cost, 12) // so that 3 × 0.1 ties with 0.3
	return f
}

// try runs the fleets at once. One with no node, or with a pool under its minimum, misses the targets without a run.
func (p *planner) try(each ...[]int) []*fleet {
	var fleets, fresh []*fleet
	var variants []experiment.Variant
	for _, counts := range each {
		id := fmt.Sprint(counts)
		f := p.tried[id]
		if f == nil {
			f = p.describe(counts)
			allowed := f.nodes > 0 && f.nodes <= whatif.MaxNodes
			for k, count := range counts {
				allowed = allowed && count >= int(p.Keys[k].Low)
			}
			if allowed && p.err == nil {
				p.tried[id], fresh, variants = f, append(fresh, f), append(variants, f.Variant)
			}
		}
		fleets = append(fleets, f)
	}
	if len(fresh) > 0 {
		var samples []verdict.Sample
		samples, p.err = p.evaluate(variants, 1, p.Seeds)
		for i, one := range samples {
			// With fewer than 20 runs, that is every one.
			fresh[i].Sample, fresh[i].meets = one, 100*one.Count(p.meetsTargets) >= 95*p.Seeds
			if len(p.Prices) > 0 && p.Scales() {
				fresh[i].cost = experiment.Rounded(fresh[i].cost+p.rent(fresh[i]), 12)
			}
		}
	}
	return fleets
}

func (d *session) meetsTargets(o *experiment.Outcome) bool {
	return o.Error == "" && o.Unrun == 0 && !o.Looping() &&
		!slices.ContainsFunc(d.Limits, func(limit experiment.Limit) bool {
			return limit.Excess(experiment.ValueOf(o.Metrics, limit.Metric)) > 0
		})
}

func firstToMeet(fleets []*fleet) *fleet {
	if i := slices.IndexFunc(fleets, func(f *fleet) bool { return f.meets }); i >= 0 {
		return fleets[i]
	}
	return nil
}

// A line is a family of fleets that grow with one number.
type line func(size int) []int

func (p *planner) meetsAt(at line, size int) bool { return p.try(at(size))[0].meets }

// reach returns some size that meets the targets. It doubles the fleet and, since
// that can step over a narrow band of sizes that do, then climbs slowly from 0.
func (p *planner) reach(at line, from int) (size int, found bool) {
	for size = from; size < p.MaxNodes; size = max(1, 2*size) {
		if p.meetsAt(at, size) {
			return size, true
		}
	}
	for size = 0; size < p.MaxNodes; size += max(1, size/(missesBelow/2)) {
		if p.meetsAt(at, size) {
			return size, true
		}
	}
	return p.MaxNodes, p.meetsAt(at, p.MaxNodes)
}

// bisect goes down from a size that meets the targets to one just above a miss.
func (p *planner) bisect(at line, meets int) int {
	for misses := -1; meets-misses > 1; {
		if middle := (misses + meets) / 2; p.meetsAt(at, middle) {
			meets = middle
		} else {
			misses = middle
		}
	}
	return meets
}

// smallest does not take the bisection's word, since one more node can make a
// schedule worse: it goes on down until many sizes in a row have missed.
func (p *planner) smallest() (*fleet, string) {
	at := func(size int) []int { return []int{size} }
	sizes := func(from, to int) (each [][]int) {
		for size := max(0, from); size <= to; size++ {
			each = append(each, at(size))
		}
		return each
	}
	size, found := p.reach(at, p.present[0])
	if !found {
		return nil, ""
	}
	size = p.bisect(at, size)
	for {
		smaller := firstToMeet(p.try(sizes(size-missesBelow, size-1)...))
		if smaller == nil {
			break
		}
		size = p.bisect(at, smaller.counts[0])
	}
	p.try(append(sizes(size+1, size+triesAbove), at(size+size/10), at(size+size/4))...)
	answer := p.try(at(size))[0]
	switch {
	case size == 0 || answer.nodes == 1:
		return answer, ""
	case size == int(p.Keys[0].Low):
		return answer, "That is the pool's minimum."
	case size-int(p.Keys[0].Low) <= missesBelow:
		return answer, "Every smaller count was tried, and misses."
	}
	return answer, fmt.Sprintf("The %d counts below it were tried, and miss.", missesBelow)
}
