package studies

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
)

// clearLead is how far ahead a key's importance must be for a finding to single it out.
const clearLead = 1.5

func (s *session) sweep() error {
	var variants []variant
	if s.Samples > 0 {
		variants = hypercube(s.Keys, s.Samples)
	} else {
		variants = grid(s.Keys)
	}
	samples, err := s.evaluate(variants, 1, s.Seeds)
	if err != nil || s.Shard.Count > 0 {
		return err
	}
	if len(samples) < s.Samples {
		s.note("Only %s of the %s samples differ from each other.", text.Count(len(samples)), text.Count(s.Samples))
	}
	if s.Source.WhatIf.Load != 0 && s.keyIndex(setsLoad) >= 0 {
		s.note("Each setting's own load takes the place of --load.")
	}
	s.nameMetrics()
	s.weighKeys(samples)
	// The baseline is the configuration as it stands, or else the first setting.
	base := max(0, slices.IndexFunc(samples, func(one sample) bool { return slices.Equal(one.Values, currentValues(s.Keys)) }))
	samples = slices.Concat(samples[base:base+1], samples[:base], samples[base+1:])
	s.noteIdleEnds(samples[0])
	s.judge(samples, s.chosenMetrics())
	s.rankSweep(samples)
	s.Finding = s.sweepFinding(samples)
	return nil
}

// grid varies the last key fastest.
func grid(keys []Key) []variant {
	variants := []variant{{}}
	for _, key := range keys {
		var longer []variant
		for _, v := range variants {
			for _, value := range key.Values {
				longer = append(longer, variant{Values: append(slices.Clip(v.Values), value)})
			}
		}
		variants = longer
	}
	return variants
}

// hypercube returns the distinct settings of a Latin hypercube, always the same one.
func hypercube(keys []Key, samples int) []variant {
	cube := mat.NewDense(samples, len(keys), nil)
	samplemv.LatinHypercube{Q: distmv.NewUnitUniform(len(keys), nil), Src: rand.NewPCG(1, 1)}.Sample(cube)
	var variants []variant
	seen := map[string]bool{}
	for row := range samples {
		var v variant
		for i, key := range keys {
			v.Values = append(v.Values, key.at(cube.At(row, i)))
		}
		if id := (trial{variant: v}).id(); !seen[id] {
			seen[id], variants = true, append(variants, v)
		}
	}
	return variants
}

// at returns the value that lies a part of the way, from 0 to 1, through the key's.
func (k Key) at(part float64) string {
	if n := len(k.Values); n > 0 {
		return k.Values[min(int(part*float64(n)), n-1)]
	}
	return formatNumber(min(max(rounded(k.Low+float64(part*(k.High-k.Low)), 4), k.Low), k.High))
}

// weighKeys works out each key's main effect on each goal.
func (s *Study) weighKeys(samples []sample) {
	for _, goal := range s.Goals {
		if s.keyIndex(goal.Metric) >= 0 {
			continue
		}
		first := len(s.Importance)
		for k, key := range s.Keys {
			bands := len(key.Values)
			if s.Samples > 0 {
				// A sample may have each value only once, so neighbouring values are taken together.
				bands = min(cmp.Or(bands, s.Samples), max(2, int(math.Sqrt(float64(len(samples))))))
			}
			levels, bandOf := make([][]float64, bands), key.bands(bands)
			for _, one := range samples {
				values, band := slices.DeleteFunc(one.values(slice{}, goal.Metric), math.IsNaN), bandOf(one.Values[k])
				if s.Samples > 0 && len(values) > 0 {
					values = []float64{stats.Mean(values)} // the settings are what was drawn at random
				}
				levels[band] = append(levels[band], values...)
			}
			share, spread := stats.Effect(levels, s.Samples == 0)
			s.Importance = append(s.Importance, Importance{key.Name, goal.Metric, share, spread})
		}
		slices.SortStableFunc(s.Importance[first:], func(a, b Importance) int { return cmp.Compare(b.Share, a.Share) })
	}
}

// bands divides the key's values into equal bands, and tells which one a value is in.
func (k Key) bands(count int) func(value string) int {
	if len(k.Values) == 0 {
		return func(value string) int {
			return min(int((Loose(value).number()-k.Low)/(k.High-k.Low)*float64(count)), count-1)
		}
	}
	band := map[string]int{}
	for i, value := range k.Values {
		band[value] = i * count / len(k.Values)
	}
	return func(value string) int { return band[value] }
}

func (s *Study) point(of sample) Point {
	p := Point{Values: of.Values, Unrun: of.unrun()}
	for _, metric := range s.Metrics {
		p.Metrics = append(p.Metrics, of.mean(metric))
	}
	return p
}

// shortfall orders samples by the work that they leave undone, which comes before any goal.
func (s sample) shortfall() []float64 {
	return []float64{float64(s.failed()), float64(s.loops()), Goal{}.loss(s.unrun())}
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
func (s *Study) rankSweep(samples []sample) {
	type ranked struct {
		Point
		shortfall, losses []float64
	}
	all := make([]ranked, len(samples))
	for i, one := range samples {
		all[i] = ranked{Point: s.point(one), shortfall: one.shortfall()}
		for _, goal := range s.Goals {
			all[i].losses = append(all[i].losses, goal.loss(s.Value(all[i].Point, goal.Metric)))
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(compareLosses(a.shortfall, b.shortfall), compareLosses(a.losses, b.losses))
	})
	// In this order, whatever beats a setting comes before it.
	var front [][]float64
	for i, one := range all {
		one.Chosen, one.Meets = i == 0, compareLosses(one.shortfall, all[0].shortfall) == 0 && one.shortfall[0] == 0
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

func (s *Study) sweepFinding(samples []sample) string {
	best, base, metric := s.Points[0], samples[0], s.Lead().Metric
	chosen, baseline := Describe(s.Keys, best.Values), Describe(s.Keys, base.Values)
	var row Difference
	if rows := Against(s.Leading(), Difference{Config: base.name, Values: best.Values}); len(rows) > 0 {
		row = rows[0]
	}
	var finding string
	switch value := Format(metric, s.Value(best, metric)); {
	case nothingWaits(samples) && IsTime(metric):
		return adviceWithoutWaits
	case s.keyIndex(metric) >= 0 || base.failed() > 0:
		finding = fmt.Sprintf("Of the settings that run the most jobs, %s is best on %s.", chosen, metric)
	case slices.ContainsFunc(s.Keys, func(k Key) bool { return k.Sets == setsLoad || k.Sets == setsNodes }):
		// Less load or more nodes is no setting to recommend, so the range is the finding.
		worst := s.Points[len(s.Points)-1]
		finding = fmt.Sprintf("Expect a %s from %s, with %s, to %s, with %s%s; 'scoria plan' finds the fleet for a target in between.",
			metric, value, chosen, Format(metric, s.Value(worst, metric)), Describe(s.Keys, worst.Values), leaving(worst))
	case len(samples) > 1 && s.allTie():
		return fmt.Sprintf("Make no change: every setting has a %s of %s.", metric, value)
	case slices.Equal(best.Values, base.Values):
		finding = fmt.Sprintf("Use %s: no setting beats its %s of %s.", chosen, metric, value)
	case best.Unrun < base.unrun():
		finding = fmt.Sprintf("Use %s: it leaves %s jobs unrun, where %s leaves %s, and its %s is %s.",
			chosen, text.Number(best.Unrun), baseline, text.Number(base.unrun()), metric, value)
	case row.Verdict == Better:
		finding = fmt.Sprintf("Use %s: against %s, it takes %s.%s", chosen, baseline, row.change(), s.drawbacks(row))
	default:
		finding = fmt.Sprintf("%s looks best, taking %s, but against %s that may be luck: sweep fewer settings on more --seeds before you change anything.",
			chosen, row.change(), baseline)
	}
	if len(s.Keys) > 1 && len(s.Importance) > 1 && s.Importance[0].Share > clearLead*s.Importance[1].Share {
		finding += fmt.Sprintf(" %s matters most.", s.Importance[0].Key)
	}
	return finding
}

// allTie reports whether the settings are alike on every goal and in the jobs that they run.
func (s *Study) allTie() bool {
	first := s.Points[0]
	return !slices.ContainsFunc(s.Points, func(p Point) bool {
		return !p.Meets || slices.ContainsFunc(s.Goals, func(g Goal) bool { return !stats.Same(s.Value(p, g.Metric), s.Value(first, g.Metric)) })
	})
}

func leaving(p Point) string {
	if p.Unrun > 0 {
		return ", which leaves jobs unrun"
	}
	return ""
}
