package search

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

// runsMore reports whether the given row's setting clearly leaves fewer jobs unrun.
func (s *session) runsMore(like experiment.Difference) bool {
	return slices.ContainsFunc(experiment.Against(s.Comparison, like), func(d experiment.Difference) bool {
		return d.Verdict == experiment.Better && (d.Metric == metric.NeverRan || d.Metric == metric.Unfinished)
	})
}

func (s *session) compare() error {
	variants := make([]experiment.Variant, len(s.Configs))
	for i := range variants {
		variants[i].Config = i
	}
	samples, err := s.evaluate(variants, 1, s.Seeds)
	if err == nil && s.Shard.Count == 0 {
		s.compareSamples(samples)
	}
	return err
}

func (s *session) compareSamples(samples []sample) {
	s.chooseLead()
	metrics := s.Metrics
	if len(s.Goals) > 0 || s.Source.WhatIf.Fill > 0 {
		metrics = s.chosenMetrics()
	}
	s.judge(metrics, samples)
	r := s.chooseConfig(samples)
	r.Details = append(r.Details, s.halfPlaced(samples)...)
	s.conclude(r, samples...)
}

// halfPlaced says what it costs that some of the configurations start a job's pods one by one.
func (s *session) halfPlaced(samples []sample) (sentences []string) {
	resource := "cpu"
	if slices.ContainsFunc(samples, func(one sample) bool { return one.mean("held_hours."+sim.GPU) > 0 }) {
		resource = sim.GPU
	}
	var whole []string
	for _, one := range samples {
		held := one.mean("held_hours." + resource)
		if held == 0 {
			whole = append(whole, one.name)
		} else if held > 0 {
			sentence := fmt.Sprintf("Under %s, pods that work together are placed one by one, and hold %s hours of %s in a run while they wait for the rest of their job",
				one.name, text.Number(held), metric.ResourceTitle(resource))
			if stuck := one.count(func(o *experiment.Outcome) bool { return experiment.ValueOf(o.Metrics, metric.Deadlocked) > 0 }); stuck > 0 {
				sentence += fmt.Sprintf("; %d of %s end in a deadlock", stuck, text.Plural(len(one.outcomes), "run"))
			}
			sentences = append(sentences, sentence+".")
		}
	}
	if sentences != nil && whole != nil {
		sentences = append(sentences, fmt.Sprintf("Under %s, each such job starts whole, and so waits until all its room is free at once.", text.List(whole)))
	}
	return sentences
}

// chosenMetrics has the goals and the limits, and the counts that show whether unrun jobs made them look better.
func (s *session) chosenMetrics() []string {
	names := list.Unique(append(s.NamedMetrics(), s.Lead().Metric, metric.NeverRan, metric.Unfinished))
	return list.Keep(names, func(name string) bool { return s.KeyIndex(name) < 0 })
}

func (s *session) chooseConfig(samples []sample) experiment.Recommendation {
	goal, rows, base := s.Lead(), s.Leading(), samples[0]
	if base.failed() == len(base.outcomes) {
		return decline(experiment.Withheld, "every run of the baseline "+base.name+" failed", "Mend it, or put another first.")
	}
	if r, idle := s.tooIdle(samples); idle {
		return r
	}
	if s.Interval == "" {
		return decline(experiment.Undecided, "with one run each, luck alone could make these differences", s.moreSeeds())
	}
	// Running the jobs comes before any wait, unless a fill drops some by design.
	unrun := sample.unrun
	if s.Source.WhatIf.Fill > 0 {
		unrun = func(sample) float64 { return 0 }
	}
	var candidates []int
	for i := 1; i < len(samples); i++ {
		doesMore := s.runsMore(rows[i]) && unrun(samples[i]) < unrun(base) || base.loops() > 0 && !samples[i].leavesMoreUnrun(base, experiment.Slice{}) && samples[i].loops() == 0
		if samples[i].failed() == 0 && (rows[i].Verdict == experiment.Better || doesMore) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		return s.keepConfig(samples, rows)
	}
	best := slices.MinFunc(candidates, func(a, b int) int {
		return cmp.Or(cmp.Compare(unrun(samples[a]), unrun(samples[b])), cmp.Compare(goal.Loss(rows[a].Mean), goal.Loss(rows[b].Mean)))
	})
	reason := "takes " + change(rows[best])
	if unrun(samples[best]) < unrun(base) {
		reason = fmt.Sprintf("leaves %s jobs unrun in place of %s, and %s", text.Number(samples[best].unrun()), text.Number(base.unrun()), reason)
	}
	if base.loops() > 0 && samples[best].loops() == 0 {
		reason = "has no eviction loop, " + reason
	}
	return recommend(experiment.Change, samples[best], fmt.Sprintf("Choose %s over %s", samples[best].name, base.name), "it "+reason, s.drawbacks(rows[best]))
}

// keepConfig is for a baseline that nothing has beaten. That is no reason to
// keep it, unless the runs also show that nothing can.
func (s *session) keepConfig(samples []sample, rows []experiment.Difference) experiment.Recommendation {
	base := samples[0]
	var failing, looping, leavingMore, worse, trading []string
	var open []int
	for i := 1; i < len(samples); i++ {
		switch gains := s.withVerdict(rows[i], experiment.Better); {
		case samples[i].failed() > 0:
			failing = append(failing, samples[i].name)
		case samples[i].loops() > base.loops():
			looping = append(looping, samples[i].name)
		case s.Source.WhatIf.Fill == 0 && samples[i].leavesMoreUnrun(base, experiment.Slice{}):
			leavingMore = append(leavingMore, samples[i].name)
		case rows[i].Verdict == experiment.Worse:
			worse = append(worse, samples[i].name)
		case s.mayGain(rows[i]):
			open = append(open, i)
		case len(gains) > 0:
			trading = append(trading, fmt.Sprintf("%s on %s", samples[i].name, gains[0]))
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
			remarks = append(remarks, fmt.Sprintf(remark.format, text.Some(remark.names, shownInFinding)))
		}
	}
	if len(open) == 0 {
		return recommend(experiment.Keep, base, "Keep "+base.name, "no other configuration is better on "+the(s.Lead().Metric), remarks...)
	}
	rival := slices.MinFunc(open, func(a, b int) int { return cmp.Compare(s.Lead().Loss(rows[a].Mean), s.Lead().Loss(rows[b].Mean)) })
	return decline(experiment.Undecided, fmt.Sprintf("it is undecided whether %s beats %s", samples[rival].name, base.name),
		fmt.Sprintf("It takes %s, which may be luck.", change(rows[rival])), s.moreSeeds())
}
