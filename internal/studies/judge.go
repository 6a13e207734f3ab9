package studies

import (
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
)

// The verdicts. Higher and Lower are for a clear difference that is not to be
// called better or worse.
const (
	Better  = "better"
	Worse   = "worse"
	Unclear = "no clear difference"
	Higher  = "higher"
	Lower   = "lower"
)

// Clear reports whether the interval leaves out 0.
func (d Difference) Clear() bool { return d.Verdict != "" && d.Verdict != Unclear }

// A pairing is a difference that awaits its interval.
type pairing struct {
	Difference
	differences []float64
	sample      sample
	isBaseline  bool
}

// judge compares every sample with the first, on the metrics and on the waits of
// each slice that the outcomes have. All of these are one family.
func (s *Study) judge(samples []sample, metrics []string) {
	var pairings []pairing
	family, pairs := 0, 0
	base := samples[0]
	parts := []slice{{}}
	if s.Source.WhatIf.Fill == 0 { // in a fill, nothing waits
		parts = append(parts, slicesOf(samples)...)
	}
	for _, of := range parts {
		for i, other := range samples {
			for _, metric := range metrics {
				p := pair(base, other, of, metric)
				// Figures that never differ cannot give a false difference, so they cost no power.
				if slices.ContainsFunc(p.differences, func(d float64) bool { return d != 0 }) {
					family++
				}
				if p.isBaseline = i == 0; i > 0 {
					pairs = max(pairs, len(p.differences))
				}
				pairings = append(pairings, p)
			}
		}
		metrics = []string{WaitMean, WaitP95}
	}
	for _, p := range pairings {
		if !p.isBaseline {
			interval := stats.OfMean(p.differences, family)
			if s.Resample {
				interval = stats.Central(p.differences)
			}
			s.decide(&p, base, interval)
		}
		if p.By == "" {
			s.Comparison = append(s.Comparison, p.Difference)
		} else {
			s.Breakdown = append(s.Breakdown, p.Difference)
		}
	}
	s.describeInterval(pairs, family)
}

func pair(base, other sample, of slice, metric string) pairing {
	before, after := base.values(of, metric), other.values(of, metric)
	differences := stats.Differences(before, after)
	return pairing{sample: other, differences: differences, Difference: Difference{
		By: of.By, Group: of.Group, Config: other.name, Values: other.Values, Metric: metric,
		Mean: stats.Mean(after), Baseline: stats.Mean(before), Difference: stats.Mean(differences), Low: math.NaN(), High: math.NaN(),
	}}
}

// slicesOf lists the queues and then the sizes.
func slicesOf(samples []sample) []slice {
	var all []slice
	seen := map[slice]bool{}
	for _, by := range []string{"queue", "size"} {
		for _, s := range samples {
			for _, o := range s.outcomes {
				for i := 0; o != nil && i < len(o.Groups); i++ {
					if of := o.Groups[i].slice; of.By == by && !seen[of] {
						seen[of], all = true, append(all, of)
					}
				}
			}
		}
	}
	return all
}

// direction is the metric's own, unless the user chose one.
func (d Design) direction(metric string) int {
	for _, goal := range append([]Goal{d.Lead()}, d.Goals...) {
		if goal.Metric == metric {
			return goal.direction()
		}
	}
	return direction(metric)
}

// decide gives the verdict that the interval implies.
func (s *Study) decide(p *pairing, base sample, interval stats.Interval) {
	if p.Low, p.High = interval.Low, interval.High; math.IsNaN(p.Low) {
		return
	}
	p.Verdict = [...]string{Lower, Unclear, Higher}[interval.Sign()+1]
	gain, of := interval.Sign()*s.direction(p.Metric), slice{p.By, p.Group}
	switch {
	case gain > 0 && s.flattered(p.Metric) && p.sample.shirks(base, of):
		p.Note = "it leaves more jobs unrun"
	case gain < 0 && s.flattered(p.Metric) && base.shirks(p.sample, of):
		p.Note = "the baseline leaves more jobs unrun"
	case gain > 0:
		p.Verdict = Better
	case gain < 0:
		p.Verdict = Worse
	}
}

func (s *Study) describeInterval(pairs, family int) {
	switch {
	case pairs < 2:
	case s.Resample:
		s.Interval = OverDays
		s.IntervalText = fmt.Sprintf("Each interval is the central 95%% of the paired differences over %d traces redrawn by whole days. "+
			"It says what another trace like this one might show.", pairs)
	default:
		luck := "only the scheduler's lots"
		if s.Source.WhatIf.MTBF > 0 {
			luck += " and the failures"
		}
		if luck += "; --resample varies the trace too"; s.Source.WhatIf.Fill > 0 {
			luck = "the list that fills the fleet, and the scheduler's lots"
		}
		s.Interval = OverSeeds
		s.IntervalText = fmt.Sprintf("Each interval is a 95%% confidence interval on the mean paired difference over %d seeds, "+
			"widened for %s (Bonferroni). Seeds vary %s.", pairs, text.Plural(max(1, family), "comparison"), luck)
	}
}

// Against returns the rows of a table that concern the configuration and values of the given one.
func Against(rows []Difference, like Difference) []Difference {
	return slices.DeleteFunc(slices.Clone(rows), func(d Difference) bool { return !d.sameSetting(like) })
}

func (d Difference) sameSetting(other Difference) bool {
	return d.Config == other.Config && slices.Equal(d.Values, other.Values)
}

// Range writes the interval, as in "-3m to -1m".
func (d Difference) Range() string {
	if math.IsNaN(d.Low) {
		return text.Missing
	}
	return Signed(d.Metric, d.Low) + " to " + Signed(d.Metric, d.High)
}

// change writes such as "wait.mean from 8m to 6m (95% interval of the change: -3m to -1m)".
func (d Difference) change() string {
	change := fmt.Sprintf("%s from %s to %s", d.Metric, Format(d.Metric, d.Baseline), Format(d.Metric, d.Mean))
	switch {
	case math.IsNaN(d.Low):
		return change
	case Signed(d.Metric, d.Low) == Signed(d.Metric, d.High):
		return change + " in every run"
	}
	return fmt.Sprintf("%s (95%% interval of the change: %s)", change, d.Range())
}

// withVerdict names what has the verdict in the given row's setting: first
// metrics, then queues and sizes.
func (s *Study) withVerdict(like Difference, verdict string) []string {
	var metrics, groups []string
	for _, d := range Against(slices.Concat(s.Comparison, s.Breakdown), like) {
		switch {
		case d.Verdict != verdict:
		case d.By == "queue":
			groups = append(groups, "the waits of queue "+d.Group)
		case d.By == "size":
			groups = append(groups, "the waits of jobs with "+d.Group)
		default:
			metrics = append(metrics, d.Metric)
		}
	}
	// A starved team is what a mean hides, so it is never the part that is cut short.
	if verdict == Worse {
		return append(slices.Compact(groups), metrics...)
	}
	return append(metrics, slices.Compact(groups)...)
}

// drawbacks returns a sentence on what is worse in the given row's setting, if anything is.
func (s *Study) drawbacks(like Difference) string {
	if worse := s.withVerdict(like, Worse); len(worse) > 0 {
		return " It is worse on " + listOf(worse, shownInFinding) + "."
	}
	return ""
}
