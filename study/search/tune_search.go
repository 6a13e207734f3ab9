package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/verdict"
)

const (
	// batchSize is how many settings are bred at once. It is fixed, and not the
	// number of workers, so that the search is the same on any machine.
	batchSize = 8
	// parents is how many of the best settings they are bred from.
	parents = 4
	// attempts bounds the draws for one batch, since a small space runs out of settings.
	attempts = 50 * batchSize
)

// A searcher looks for the best values of a tune's keys. A simulation's metrics
// move in steps and have no gradient, so it explores, then breeds from the best.
type searcher struct {
	*session
	// tried is in order from the best, and among equals from the least changed.
	tried []verdict.Sample
}

func (s *session) search() ([]verdict.Sample, error) {
	r := &searcher{session: s}
	// Some of the budget is kept for undoing the changes that turn out not to matter.
	budget := s.Budget - min(len(s.Keys), s.Budget/2)
	first := append([]experiment.Variant{{Values: experiment.CurrentValues(s.Keys)}}, hypercube(s.Keys, max(1, budget/2))...)
	if s.GridSize() < float64(s.Budget) {
		first = append(first[:1], grid(s.Keys)...)
	}
	if err := r.try(first...); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(1, 2))
	for before := 0; len(r.tried) > before && len(r.tried) < budget; {
		before = len(r.tried)
		if err := r.try(r.breed(random, min(batchSize, budget-len(r.tried)))...); err != nil {
			return nil, err
		}
	}
	for k := 0; k < len(s.Keys) && len(r.tried) < s.Budget; k++ {
		simpler := slices.Clone(r.tried[0].Values)
		simpler[k] = s.Keys[k].Current
		if err := r.try(experiment.Variant{Values: simpler}); err != nil {
			return nil, err
		}
	}
	return r.tried, nil
}

func (r *searcher) known(values []string) bool {
	return slices.ContainsFunc(r.tried, func(one verdict.Sample) bool { return slices.Equal(one.Values, values) })
}

func (r *searcher) try(variants ...experiment.Variant) error {
	for i := range variants {
		variants[i].Part, variants[i].Values = experiment.SearchPart, r.withoutWarnings(variants[i].Values)
	}
	samples, err := r.evaluate(variants, 1, r.Seeds)
	for _, one := range samples {
		if losses := r.losses(one); !r.known(one.Values) {
			place, _ := slices.BinarySearchFunc(r.tried, losses, func(other verdict.Sample, losses []float64) int {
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

// newWarnings returns what check would warn of in a configuration, and not in the starting one.
func (s *session) newWarnings(c *config.Config) []config.Finding {
	return slices.DeleteFunc(slices.Clone(c.Findings), func(f config.Finding) bool {
		return f.Severity < config.Warning || slices.ContainsFunc(s.Loaded[0].Findings, func(old config.Finding) bool { return old.Message == f.Message })
	})
}

// withoutWarnings keeps the search among settings that check has no warning for, such as
// of terms that pull against each other. From the smallest weight up, it turns
// off or restores each one that is a cause, but never the last that was changed.
func (r *searcher) withoutWarnings(values []string) []string {
	c, err := r.Configure(r.Loaded[0], values)
	if err != nil {
		return values
	}
	changesSomething := func(values []string) bool {
		for k, key := range r.Keys {
			if values[k] != key.Current && values[k] != "0" {
				return true
			}
		}
		return false
	}
	order := make([]int, len(values))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(experiment.Loose(values[a]).Number(), experiment.Loose(values[b]).Number())
	})
	for left, before := len(r.newWarnings(c)), -1; left > 0 && left != before; {
		before = left
		for _, k := range order {
			for _, value := range []string{r.Keys[k].Current, "0"} {
				other := slices.Clone(values)
				other[k] = value
				if left == 0 || value == values[k] || !changesSomething(other) || value == "0" && !slices.Contains(r.Keys[k].Values, value) {
					continue
				}
				changed, err := r.Keys[k].Configure(c, value)
				if err == nil && len(r.newWarnings(changed)) < left {
					c, values, left = changed, other, len(r.newWarnings(changed))
				}
			}
		}
	}
	return values
}

// losses puts running the jobs first, then the constraints, the goal and simplicity.
func (r *searcher) losses(of verdict.Sample) []float64 {
	excess := 0.0
	for _, limit := range r.Limits {
		excess += limit.Excess(of.Mean(limit.Metric))
	}
	changes := float64(len(r.Changed(of.Values)))
	return append(of.Shortfall(), excess, r.Lead().Loss(of.Mean(r.Lead().Metric)), changes)
}

// breed crosses two good settings, and then moves about two keys: mostly by a
// step, and sometimes anywhere.
func (r *searcher) breed(random *rand.Rand, count int) []experiment.Variant {
	parent := func() []string { return r.tried[random.IntN(min(parents, len(r.tried)))].Values }
	var children []experiment.Variant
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
				child[k] = key.At(random.Float64())
			}
		}
		if !r.known(child) && !slices.ContainsFunc(children, func(v experiment.Variant) bool { return slices.Equal(v.Values, child) }) {
			children = append(children, experiment.Variant{Values: child})
		}
	}
	return children
}
