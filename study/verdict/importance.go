package verdict

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/study/experiment"
)

// WeighKeys works out each key's main effect on each goal.
func (s *Judge) WeighKeys(samples []Sample) {
	for _, goal := range s.Goals {
		if s.KeyIndex(goal.Metric) >= 0 {
			continue
		}
		first := len(s.Importance)
		for k, key := range s.Keys {
			bands := len(key.Values)
			if s.Samples > 0 {
				// A sample may have each value only once, so neighbouring values are taken together.
				bands = min(cmp.Or(bands, s.Samples), max(2, int(math.Sqrt(float64(len(samples))))))
			}
			levels, bandOf := make([][]float64, bands), BandsOf(key, bands)
			for _, one := range samples {
				values, band := slices.DeleteFunc(one.Figures(experiment.Slice{}, goal.Metric), math.IsNaN), bandOf(one.Values[k])
				if s.Samples > 0 && len(values) > 0 {
					values = []float64{stats.Mean(values)} // the settings are what was drawn at random
				}
				levels[band] = append(levels[band], values...)
			}
			share, spread := stats.Effect(levels, s.Samples == 0)
			s.Importance = append(s.Importance, experiment.Importance{Key: key.Name, Metric: goal.Metric, Share: share, Spread: spread})
		}
		slices.SortStableFunc(s.Importance[first:], func(a, b experiment.Importance) int { return cmp.Compare(b.Share, a.Share) })
	}
}

// BandsOf divides the key's values into equal bands, and tells which one a value is in.
func BandsOf(k experiment.Key, count int) func(value string) int {
	if len(k.Values) == 0 {
		return func(value string) int {
			return min(int((experiment.Loose(value).Number()-k.Low)/(k.High-k.Low)*float64(count)), count-1)
		}
	}
	band := map[string]int{}
	for i, value := range k.Values {
		band[value] = i * count / len(k.Values)
	}
	return func(value string) int { return band[value] }
}
