package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/verdict"
)

func (s *session) sweep() error {
	var variants []experiment.Variant
	if s.Samples > 0 {
		variants = hypercube(s.Keys, s.Samples)
	} else {
		variants = grid(s.Keys)
	}
	for i := 0; s.Keys[0].Sets == experiment.SetsConfig && i < len(variants); i++ {
		variants[i].Config = slices.Index(s.Keys[0].Values, variants[i].Values[0])
	}
	samples, err := s.evaluate(variants, 1, s.Seeds)
	if err != nil || s.Shard.Count > 0 {
		return err
	}
	if len(samples) < s.Samples {
		s.Note("Only %s of the %s samples differ from each other.", text.Count(len(samples)), text.Count(s.Samples))
	}
	if s.Source.WhatIf.Load != 0 && s.KeyIndex(experiment.SetsLoad) >= 0 {
		s.Note("Each setting's own load takes the place of --load.")
	}
	s.ChooseLead()
	if len(s.Goals) == 0 {
		family, _, _ := strings.Cut(cmp.Or(s.Recommendation.Metric, metric.WaitMean), ".")
		s.Goals = []experiment.Goal{{Metric: family + ".mean"}, {Metric: family + ".p95"}}
	}
	s.WeighKeys(samples)
	sets := s.byCondition(samples)
	s.CompareSets(s.ChosenMetrics(), sets...)
	s.rankSweep(slices.Concat(sets...))
	s.Conclude(s.chooseSetting(sets), samples...)
	return nil
}

// byCondition returns the sets of samples that can be compared, today's condition
// first. Each begins with its baseline: the values as they stand, or else the first.
func (d *session) byCondition(samples []verdict.Sample) (sets [][]verdict.Sample) {
	current, index := experiment.CurrentValues(d.Keys), map[string]int{}
	for _, one := range samples {
		condition := d.Condition(one.Values)
		if _, known := index[condition]; !known {
			index[condition], sets = len(sets), append(sets, nil)
		}
		sets[index[condition]] = append(sets[index[condition]], one)
	}
	chosen := func(k experiment.Key) bool { return !k.IsCondition() || !d.ChoosesUnderConditions() }
	for i, set := range sets {
		sets[i] = toFront(set, slices.IndexFunc(set, func(one verdict.Sample) bool {
			return d.DescribeSome(one.Values, chosen) == d.DescribeSome(current, chosen)
		}))
	}
	return toFront(sets, index[d.Condition(current)])
}

func toFront[T any](items []T, i int) []T {
	i = max(i, 0)
	return slices.Concat(items[i:i+1], items[:i], items[i+1:])
}

// compareLosses orders lists by their first figures that differ by more than rounding.
func compareLosses(a, b []float64) int {
	return slices.CompareFunc(a, b, func(x, y float64) int {
		if stats.Same(x, y) {
			return 0
		}
		return cmp.Compare(x, y)
	})
}

// rankSweep orders the settings, and marks those that no other beats on every goal.
func (s *session) rankSweep(samples []verdict.Sample) {
	type ranked struct {
		experiment.Point
		shortfall, losses []float64
	}
	all := make([]ranked, len(samples))
	for i, one := range samples {
		all[i] = ranked{Point: s.Point(one), shortfall: one.Shortfall()}
		for _, goal := range s.Goals {
			all[i].losses = append(all[i].losses, goal.Loss(s.Value(all[i].Point, goal.Metric)))
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(compareLosses(a.shortfall, b.shortfall), compareLosses(a.losses, b.losses))
	})
	// In this order, whatever beats a setting comes before it.
	var front [][]float64
	met := map[string]bool{}
	for _, one := range all {
		condition := s.Condition(one.Values)
		one.Chosen, met[condition] = !met[condition], true
		one.Meets = compareLosses(one.shortfall, all[0].shortfall) == 0 && one.shortfall[0] == 0
		one.Front = one.Meets && !slices.ContainsFunc(front, func(other []float64) bool { return dominates(other, one.losses) })
		if one.Front && (len(front) == 0 || compareLosses(front[len(front)-1], one.losses) != 0) {
			front = append(front, one.losses)
		}
		s.Points = append(s.Points, one.Point)
	}
}

func dominates(a, b []float64) bool {
	for i := range a {
		if compareLosses(a[i:i+1], b[i:i+1]) > 0 {
			return false
		}
	}
	return compareLosses(a, b) < 0
}
