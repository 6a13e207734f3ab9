package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/experiment"
)

// RunsMore reports whether the given row's setting clearly leaves fewer jobs unrun.
func (s *Judge) RunsMore(like experiment.Difference) bool {
	return slices.ContainsFunc(experiment.Against(s.Comparison, like), func(d experiment.Difference) bool {
		return d.Verdict == experiment.Better && (d.Metric == metric.NeverRan || d.Metric == metric.Unfinished)
	})
}

// CompareSamples judges configurations against the first, and concludes.
func (s *Judge) CompareSamples(samples []Sample) {
	s.ChooseLead()
	metrics := s.Metrics
	if len(s.Goals) > 0 || s.Source.WhatIf.Fill > 0 {
		metrics = s.ChosenMetrics()
	}
	s.CompareSets(metrics, samples)
	r := s.chooseConfig(samples)
	r.Details = append(r.Details, s.halfPlaced(samples)...)
	s.Conclude(r, samples...)
}

// halfPlaced says what it costs that some of the configurations start a job's pods one by one.
func (s *Judge) halfPlaced(samples []Sample) (sentences []string) {
	resource := "cpu"
	if slices.ContainsFunc(samples, func(one Sample) bool { return one.Mean("held_hours."+sim.GPU) > 0 }) {
		resource = sim.GPU
	}
	var whole []string
	for _, one := range samples {
		held := one.Mean("held_hours." + resource)
		if held == 0 {
			whole = append(whole, one.Name)
		} else if held > 0 {
			sentence := fmt.Sprintf("Under %s, pods that work together are placed one by one, and hold %s hours of %s in a run while they wait for the rest of their job",
				one.Name, text.Number(held), metric.ResourceTitle(resource))
			if stuck := one.Count(func(o *experiment.Outcome) bool { return experiment.ValueOf(o.Metrics, metric.Deadlocked) > 0 }); stuck > 0 {
				sentence += fmt.Sprintf("; %d of %s end in a deadlock", stuck, text.Plural(len(one.Outcomes), "run"))
			}
			sentences = append(sentences, sentence+".")
		}
	}
	if sentences != nil && whole != nil {
		sentences = append(sentences, fmt.Sprintf("Under %s, each such job starts whole, and so waits until all its room is free at once.", text.List(whole)))
	}
	return sentences
}

// ChosenMetrics has the goals and the limits, and the counts that show whether unrun jobs made them look better.
func (s *Judge) ChosenMetrics() []string {
	names := list.Unique(append(s.NamedMetrics(), s.Lead().Metric, metric.NeverRan, metric.Unfinished))
	return list.Keep(names, func(name string) bool { return s.KeyIndex(name) < 0 })
}

func (s *Judge) chooseConfig(samples []Sample) experiment.Recommendation {
	goal, rows, base := s.Lead(), s.Leading(), samples[0]
	if base.Failed() == len(base.Outcomes) {
		return Decline(experiment.Withheld, "every run of the baseline "+base.Name+" failed", "Mend it, or put another first.")
	}
	if r, idle := s.TooIdle(samples); idle {
		return r
	}
	if s.Interval == "" {
		return Decline(experiment.Undecided, "with one run each, luck alone could make these differences", s.MoreSeeds())
	}
	// Running the jobs comes before any wait, unless a fill drops some by design.
	unrun := Sample.Unrun
	if s.Source.WhatIf.Fill > 0 {
		unrun = func(Sample) float64 { return 0 }
	}
	var candidates []int
	for i := 1; i < len(samples); i++ {
		doesMore := s.RunsMore(rows[i]) && unrun(samples[i]) < unrun(base) || base.Loops() > 0 && !samples[i].LeavesMoreUnrun(base, experiment.Slice{}) && samples[i].Loops() == 0
		if samples[i].Failed() == 0 && (rows[i].Verdict == experiment.Better || doesMore) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		return s.keepConfig(samples, rows)
	}
	best := slices.MinFunc(candidates, func(a, b int) int {
		return cmp.Or(cmp.Compare(unrun(samples[a]), unrun(samples[b])), cmp.Compare(goal.Loss(rows[a].Mean), goal.Loss(rows[b].Mean)))
	})
	reason := "takes " + Change(rows[best])
	if unrun(samples[best]) < unrun(base) {
		reason = fmt.Sprintf("leaves %s jobs unrun in place of %s, and %s", text.Number(samples[best].Unrun()), text.Number(base.Unrun()), reason)
	}
	if base.Loops() > 0 && samples[best].Loops() == 0 {
		reason = "has no eviction loop, " + reason
	}
	return Recommend(experiment.Change, samples[best], fmt.Sprintf("Choose %s over %s", samples[best].Name, base.Name), "it "+reason, s.Drawbacks(rows[best]))
}

// keepConfig is for a baseline that nothing has beaten. That is no reason to
// keep it, unless the runs also show that nothing can.
func (s *Judge) keepConfig(samples []Sample, rows []experiment.Difference) experiment.Recommendation {
	base := samples[0]
	var failing, looping, leavingMore, worse, trading []string
	var open []int
	for i := 1; i < len(samples); i++ {
		switch gains := s.withVerdict(rows[i], experiment.Better); {
		case samples[i].Failed() > 0:
			failing = append(failing, samples[i].Name)
		case samples[i].Loops() > base.Loops():
			looping = append(looping, samples[i].Name)
		case s.Source.WhatIf.Fill == 0 && samples[i].LeavesMoreUnrun(base, experiment.Slice{}):
			leavingMore = append(leavingMore, samples[i].Name)
		case rows[i].Verdict == experiment.Worse:
			worse = append(worse, samples[i].Name)
		case s.MayGain(rows[i]):
			open = append(open, i)
		case len(gains) > 0:
			trading = append(trading, fmt.Sprintf("%s on %s", samples[i].Name, gains[0]))
		}
	}
	var remarks []string
	for _, remark := range []struct {
		format string
		names  []string
	}{
		{"It beats %s.", worse}, {"Pods are evicted in a loop under %s.", looping}, {"More jobs are left unrun by %s.", leavingMore},
		{"Runs failed under %s.", failing}, {"It loses to %s.", trading},
	} {
		if len(remark.names) > 0 {
			remarks = append(remarks, fmt.Sprintf(remark.format, text.Some(remark.names, ShownInFinding)))
		}
	}
	if len(open) == 0 {
		return Recommend(experiment.Keep, base, "Keep "+base.Name, "no other configuration is better on "+The(s.Lead().Metric), remarks...)
	}
	rival := slices.MinFunc(open, func(a, b int) int { return cmp.Compare(s.Lead().Loss(rows[a].Mean), s.Lead().Loss(rows[b].Mean)) })
	return Decline(experiment.Undecided, fmt.Sprintf("it is undecided whether %s beats %s", samples[rival].Name, base.Name),
		fmt.Sprintf("It takes %s, which may be luck.", Change(rows[rival])), s.MoreSeeds())
}
