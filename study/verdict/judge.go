// Package verdict says what the runs of a study show: which differences are real, and what to
// recommend. It makes no runs, so it serves stored ones too.
package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
)

// A Judge adds to a study what its outcomes show.
type Judge struct {
	*experiment.Study
	// seedsNeeded is how many it takes to be sure of a difference in the deciding metric.
	seedsNeeded int
}

// A pairing is a difference that awaits its interval.
type pairing struct {
	experiment.Difference
	differences []float64
	base, other Sample
	isBaseline  bool
}

// CompareSets compares every sample of each set with that set's first: on the metrics,
// and on the times of each slice that the outcomes have. The deciding metric is a
// family by itself, so that the many others cannot hide it. They are another.
func (s *Judge) CompareSets(metrics []string, sets ...[]Sample) {
	var pairings []pairing
	parts := []experiment.Slice{{}}
	if s.Source.WhatIf.Fill == 0 { // in a fill, nothing waits
		parts = append(parts, SlicesOf(slices.Concat(sets...))...)
	}
	for _, of := range parts {
		for _, set := range sets {
			for i, other := range set {
				for _, name := range metrics {
					pairings = append(pairings, pair(set[0], other, of, name, i == 0))
				}
			}
		}
		metrics = []string{metric.WaitMean, metric.WaitP95}
		if s.Lead().Metric == metric.JCTMean {
			metrics = append(metrics, metric.JCTMean)
		}
	}
	decides := func(p pairing) bool { return p.By == "" && p.Metric == s.Lead().Metric }
	family, pairs := map[bool]int{}, 0
	for _, p := range pairings {
		// Figures that never differ cannot give a false difference, so they cost no power.
		if slices.ContainsFunc(p.differences, func(d float64) bool { return d != 0 }) {
			family[decides(p)]++
		}
	}
	for _, p := range pairings {
		switch {
		case p.isBaseline:
		case s.Resample:
			s.decide(&p, stats.Central(p.differences))
		case decides(p):
			s.decide(&p, stats.OfSkewedMean(p.differences, family[true]))
		default:
			s.decide(&p, stats.OfMean(p.differences, family[false]))
		}
		if !p.isBaseline {
			pairs = max(pairs, len(p.differences))
		}
		if p.By == "" {
			s.Comparison = append(s.Comparison, p.Difference)
		} else {
			s.Breakdown = append(s.Breakdown, p.Difference)
		}
	}
	s.seedsNeeded = stats.SeedsFor(family[true])
	s.describeInterval(pairs)
}

func pair(base, other Sample, of experiment.Slice, name string, isBaseline bool) pairing {
	before, after := base.Figures(of, name), other.Figures(of, name)
	differences := stats.Differences(before, after)
	return pairing{base: base, other: other, differences: differences, isBaseline: isBaseline, Difference: experiment.Difference{
		By: of.By, Group: of.Group, Config: other.Name, Values: other.Values, Metric: name,
		Mean: stats.Mean(after), Baseline: stats.Mean(before), Difference: stats.Mean(differences), Low: math.NaN(), High: math.NaN(),
	}}
}

// SlicesOf lists the queues and then the sizes.
func SlicesOf(samples []Sample) []experiment.Slice {
	var all []experiment.Slice
	for _, by := range []string{"queue", "size"} {
		for _, s := range samples {
			for _, o := range s.Outcomes {
				for i := 0; o != nil && i < len(o.Groups); i++ {
					if of := o.Groups[i].Slice; of.By == by {
						all = append(all, of)
					}
				}
			}
		}
	}
	return list.Unique(all)
}

// decide gives the verdict that the interval implies.
func (s *Judge) decide(p *pairing, interval stats.Interval) {
	p.Low, p.High = interval.Low, interval.High
	if math.IsNaN(p.Low) {
		return
	}
	p.Verdict = [...]string{experiment.Lower, experiment.Unclear, experiment.Higher}[interval.Sign()+1]
	gain, of := interval.Sign()*int(s.direction(p.Metric)), experiment.Slice{By: p.By, Group: p.Group}
	switch {
	case gain > 0 && s.helpedByUnrunJobs(p.Metric) && p.other.LeavesMoreUnrun(p.base, of):
		p.Note = "it leaves more jobs unrun"
	case gain < 0 && s.helpedByUnrunJobs(p.Metric) && p.base.LeavesMoreUnrun(p.other, of):
		p.Note = "the baseline leaves more jobs unrun"
	case gain > 0:
		p.Verdict = experiment.Better
	case gain < 0:
		p.Verdict = experiment.Worse
	}
}

func (s *Judge) describeInterval(pairs int) {
	switch {
	case pairs < 2:
	case s.Resample:
		s.Interval = experiment.OverDays
		s.IntervalText = fmt.Sprintf("Each interval is the central 95%% of the paired differences over %d traces redrawn by whole days. "+
			"It says what another trace like this one might show.", pairs)
	default:
		luck := "only the scheduler's random tie-breaks"
		if s.Source.WhatIf.Fails() || s.Varies(experiment.SetsMTBF) {
			luck += " and the failures"
		}
		luck += "; --resample varies the trace too"
		if s.Source.WhatIf.Fill > 0 {
			luck = "the list that fills the fleet, and the scheduler's random tie-breaks"
		}
		s.Interval = experiment.OverSeeds
		s.IntervalText = fmt.Sprintf("Each interval holds the mean difference over %d seeds with 95%% confidence. %s decides, and is tested by itself; "+
			"the other intervals are widened for their number. Seeds vary %s.", pairs, text.Capital(The(s.Lead().Metric)), luck)
	}
}

// negligible is the share of the baseline's figure under which a gain is not worth a change.
const negligible = 0.01

// MayGain reports whether the runs leave room for a gain that is worth having.
func (s *Judge) MayGain(d experiment.Difference) bool {
	gain := -d.Low
	if s.direction(d.Metric) == metric.More {
		gain = d.High
	}
	return !(gain <= negligible*math.Abs(d.Baseline))
}

// MoreSeeds says what would settle a difference that may be luck.
func (s *Judge) MoreSeeds() string {
	switch {
	case s.Resample:
		return "It turns on the days that are drawn, so supply a longer trace."
	case len(s.Stored) > 0:
		return fmt.Sprintf("Supply runs of each on the same %d seeds or more.", max(s.seedsNeeded, 2*s.Seeds))
	}
	return fmt.Sprintf("Supply more runs, with --seeds %d.", max(s.seedsNeeded, 2*s.Seeds))
}

// Change writes such as "the mean wait from 8m to 6m (95% interval of the change: -3m to -1m)".
func Change(d experiment.Difference) string {
	words := fmt.Sprintf("%s from %s to %s", The(d.Metric), metric.Format(d.Metric, d.Baseline), metric.Format(d.Metric, d.Mean))
	switch {
	case math.IsNaN(d.Low):
		return words
	case metric.Signed(d.Metric, d.Low) == metric.Signed(d.Metric, d.High):
		return words + " in every run"
	}
	return fmt.Sprintf("%s (95%% interval of the change: %s)", words, d.Range())
}

// withVerdict names what has the verdict in the given row's setting: first
// metrics, then queues and sizes.
func (s *Judge) withVerdict(like experiment.Difference, verdict string) []string {
	var metrics, groups []string
	for _, d := range experiment.Against(slices.Concat(s.Comparison, s.Breakdown), like) {
		times := "the waits"
		if d.Metric == metric.JCTMean {
			times = "the completion times"
		}
		switch {
		case d.Verdict != verdict:
		case (strings.HasPrefix(d.Metric, "imbalance.") || strings.HasSuffix(d.Metric, ".pods")) && !slices.Contains(s.NamedMetrics(), d.Metric):
			// Packing is uneven by design, and pod slots follow the other resources, so these count only if asked for.
		case d.By != "":
			groups = append(groups, times+" of "+DescribeSlice(experiment.Slice{By: d.By, Group: d.Group}))
		default:
			metrics = append(metrics, The(d.Metric))
		}
	}
	// A starved team is what a mean hides, so it is never the part that is cut short.
	if verdict == experiment.Worse {
		return append(slices.Compact(groups), metrics...)
	}
	return append(metrics, slices.Compact(groups)...)
}

// DescribeSlice names a slice in a sentence.
func DescribeSlice(of experiment.Slice) string {
	if of.By == "size" {
		return "jobs with " + of.Group
	}
	return "queue " + of.Group
}

// Drawbacks returns a sentence on what is worse in the given row's setting, if anything is.
func (s *Judge) Drawbacks(like experiment.Difference) string {
	if worse := s.withVerdict(like, experiment.Worse); len(worse) > 0 {
		return "It is worse on " + text.Some(worse, ShownInFinding) + "."
	}
	return ""
}

// ChooseLead goes by completion time if any run takes pods off their nodes, or has run times that
// are not fixed. A wait ends at the first start, so it flatters a policy that starts jobs by stopping
// others, or where they run slowly.
func (s *Judge) ChooseLead() {
	s.NameMetrics()
	interrupts := func(o *experiment.Outcome) bool {
		return o.Paced || slices.ContainsFunc([]string{metric.Evictions, "pods.node_lost", "pods.suspended"}, func(name string) bool {
			return experiment.ValueOf(o.Metrics, name) > 0
		})
	}
	if slices.ContainsFunc(s.Outcomes, interrupts) {
		s.Recommendation.Metric = metric.JCTMean
	}
}

// direction is the metric's own, unless the user chose one.
func (s *Judge) direction(name string) metric.Direction {
	for _, goal := range append([]experiment.Goal{s.Lead()}, s.Goals...) {
		if goal.Metric == name {
			return goal.Direction()
		}
	}
	return metric.Of(name).Better
}

// helpedByUnrunJobs reports whether leaving jobs unrun can improve a metric.
func (s *Judge) helpedByUnrunJobs(name string) bool {
	counts := strings.HasPrefix(metric.Base(name), "jobs.") || name == metric.Loops
	return !counts && (!strings.HasPrefix(name, "peak.") || s.direction(name) == metric.Less)
}

// Varies reports whether some key is of a sort.
func (s *Judge) Varies(sets string) bool {
	return slices.ContainsFunc(s.Keys, func(k experiment.Key) bool { return k.Sets == sets })
}
