package studies

import (
	"math/rand/v2"
	"slices"
)

const (
	// brood is how many settings are bred at once. It is fixed, and not the
	// number of workers, so that the search is the same on any machine.
	brood = 8
	// parents is how many of the best settings they are bred from.
	parents = 4
	// attempts bounds the draws for one brood, since a small space runs out of settings.
	attempts = 50 * brood
)

// A searcher looks for the best values of a tune's keys. A simulation's metrics
// move in steps and have no gradient, so it explores, then breeds from the best.
type searcher struct {
	*session
	// tried is in order from the best, and among equals from the least changed.
	tried []sample
}

func (s *session) search() ([]sample, error) {
	r := &searcher{session: s}
	// Some of the budget is kept for undoing the changes that turn out not to matter.
	budget := s.Budget - min(len(s.Keys), s.Budget/2)
	first := append([]variant{{Values: currentValues(s.Keys)}}, hypercube(s.Keys, max(1, budget/2))...)
	if s.gridSize() < float64(s.Budget) {
		first = append(first[:1], grid(s.Keys)...)
	}
	if err := r.try(first...); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(1, 2))
	for before := 0; len(r.tried) > before && len(r.tried) < budget; {
		before = len(r.tried)
		if err := r.try(r.breed(random, min(brood, budget-len(r.tried)))...); err != nil {
			return nil, err
		}
	}
	for k := 0; k < len(s.Keys) && len(r.tried) < s.Budget; k++ {
		simpler := slices.Clone(r.tried[0].Values)
		simpler[k] = s.Keys[k].Current
		if err := r.try(variant{Values: simpler}); err != nil {
			return nil, err
		}
	}
	return r.tried, nil
}

func (r *searcher) known(values []string) bool {
	return slices.ContainsFunc(r.tried, func(one sample) bool { return slices.Equal(one.Values, values) })
}

func (r *searcher) try(variants ...variant) error {
	for i := range variants {
		variants[i].Part = searchPart
	}
	samples, err := r.evaluate(variants, 1, r.Seeds)
	for _, one := range samples {
		if losses := r.losses(one); !r.known(one.Values) {
			place, _ := slices.BinarySearchFunc(r.tried, losses, func(other sample, losses []float64) int {
				if compareLosses(r.losses(other), losses) > 0 {
					return 1
				}
				return -1 // after its equals
			})
			r.tried = slices.Insert(r.tried, place, one)
		}
	}
	return err
}

// losses puts running the jobs first, then the constraints, the goal and simplicity.
func (r *searcher) losses(of sample) []float64 {
	excess, changes := 0.0, 0.0
	for _, limit := range r.Limits {
		excess += limit.excess(of.mean(limit.Metric))
	}
	for k, key := range r.Keys {
		if of.Values[k] != key.Current {
			changes++
		}
	}
	return append(of.shortfall(), excess, r.Lead().loss(of.mean(r.Lead().Metric)), changes)
}

// breed crosses two good settings, and then moves about two keys: mostly by a
// step, and sometimes anywhere.
func (r *searcher) breed(random *rand.Rand, count int) []variant {
	parent := func() []string { return r.tried[random.IntN(min(parents, len(r.tried)))].Values }
	var children []variant
	for try := 0; try < attempts && len(children) < count; try++ {
		child, other := slices.Clone(parent()), parent()
		for k, key := range r.Keys {
			if random.IntN(3) == 0 {
				child[k] = other[k]
			}
			if random.IntN(len(r.Keys)) >= 2 {
				continue
			}
			if at := slices.Index(key.Values, child[k]); at >= 0 && random.IntN(3) > 0 {
				child[k] = key.Values[min(max(at+2*random.IntN(2)-1, 0), len(key.Values)-1)]
			} else {
				child[k] = key.at(random.Float64())
			}
		}
		if !r.known(child) && !slices.ContainsFunc(children, func(v variant) bool { return slices.Equal(v.Values, child) }) {
			children = append(children, variant{Values: child})
		}
	}
	return children
}
