package studies

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

const adviceWithoutWaits = "No job waits on this fleet, so there is no wait to cut: try a higher --load, or fewer --nodes."

func nothingWaits(samples []sample) bool {
	return !slices.ContainsFunc(samples, func(s sample) bool { return s.mean("wait.max") != 0 || s.unrun() != 0 })
}

// runsMore reports whether the given row's setting clearly leaves fewer jobs unrun.
func (s *Study) runsMore(like Difference) bool {
	return slices.ContainsFunc(Against(s.Comparison, like), func(d Difference) bool {
		return d.Verdict == Better && (d.Metric == neverRan || d.Metric == unfinished)
	})
}

func (s *session) compare() error {
	variants := make([]variant, len(s.Configs))
	for i := range variants {
		variants[i].Config = i
	}
	samples, err := s.evaluate(variants, 1, s.Seeds)
	if err == nil && s.Shard.Count == 0 {
		s.noteIdleEnds(samples[0])
		s.compareSamples(samples)
	}
	return err
}

func (s *Study) compareSamples(samples []sample) {
	s.nameMetrics()
	metrics := s.Metrics
	if len(s.Goals) > 0 {
		metrics = s.chosenMetrics()
	}
	s.judge(samples, metrics)
	s.Finding = s.compareFinding(samples)
}

// chosenMetrics has the goals and the limits, and the counts that would show them flattered.
func (s *Study) chosenMetrics() []string {
	var metrics []string
	for _, metric := range append(s.NamedMetrics(), neverRan, unfinished) {
		if !slices.Contains(metrics, metric) {
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

// Lead returns the goal by which a finding is told.
func (d Design) Lead() Goal {
	if len(d.Goals) > 0 {
		return d.Goals[0]
	}
	if d.Source.WhatIf.Fill > 0 {
		return Goal{Metric: "peak." + sim.GPU, Maximize: true}
	}
	return Goal{Metric: WaitMean}
}

// Leading returns the comparison's rows for the leading goal, the baseline's first.
func (s *Study) Leading() []Difference {
	return slices.DeleteFunc(slices.Clone(s.Comparison), func(d Difference) bool { return d.Metric != s.Lead().Metric })
}

func (s *Study) compareFinding(samples []sample) string {
	goal, rows, base := s.Lead(), s.Leading(), samples[0]
	if base.failed() == len(base.outcomes) {
		return fmt.Sprintf("Nothing can be compared, since every run of the baseline %s failed: mend it, or put another first.", base.name)
	}
	if s.Interval == "" {
		return "One run each allows no verdict, since luck alone could make these differences: compare the configurations over several --seeds."
	}
	// Running the jobs comes before any wait, unless a fill drops some by design.
	unrun := sample.unrun
	if s.Source.WhatIf.Fill > 0 {
		unrun = func(sample) float64 { return 0 }
	}
	var candidates []int
	for i := 1; i < len(samples); i++ {
		doesMore := s.runsMore(rows[i]) && unrun(samples[i]) < unrun(base) || base.loops() > 0 && !samples[i].shirks(base, slice{}) && samples[i].loops() == 0
		if samples[i].failed() == 0 && (rows[i].Verdict == Better || doesMore) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		return s.keepFinding(samples, rows)
	}
	best := slices.MinFunc(candidates, func(a, b int) int {
		return cmp.Or(cmp.Compare(unrun(samples[a]), unrun(samples[b])), cmp.Compare(goal.loss(rows[a].Mean), goal.loss(rows[b].Mean)))
	})
	s.Chosen = rows[best].Config
	reason := "takes " + rows[best].change()
	if unrun(samples[best]) < unrun(base) {
		reason = fmt.Sprintf("leaves %s jobs unrun in place of %s, and %s", text.Number(samples[best].unrun()), text.Number(base.unrun()), reason)
	}
	if base.loops() > 0 && samples[best].loops() == 0 {
		reason = "has no eviction loop, " + reason
	}
	return fmt.Sprintf("Choose %s over %s: it %s.%s", rows[best].Config, base.name, reason, s.drawbacks(rows[best]))
}

func (s *Study) keepFinding(samples []sample, rows []Difference) string {
	base := samples[0]
	finding := fmt.Sprintf("Keep %s: no other configuration is clearly better on %s.", base.name, s.Lead().Metric)
	if nothingWaits(samples) && IsTime(s.Lead().Metric) {
		return finding + " " + adviceWithoutWaits
	}
	var failing, looping, shirking, worse, trading []string
	for i := 1; i < len(samples); i++ {
		switch gains := s.withVerdict(rows[i], Better); {
		case samples[i].failed() > 0:
			failing = append(failing, samples[i].name)
		case samples[i].loops() > base.loops():
			looping = append(looping, samples[i].name)
		case samples[i].shirks(base, slice{}):
			shirking = append(shirking, samples[i].name)
		case rows[i].Verdict == Worse:
			worse = append(worse, samples[i].name)
		case len(gains) > 0:
			trading = append(trading, fmt.Sprintf("%s on %s", samples[i].name, gains[0]))
		}
	}
	for _, remark := range []struct {
		format string
		names  []string
	}{
		{" It beats %s.", worse}, {" Pods are evicted in a loop under %s.", looping}, {" More jobs are left unrun by %s.", shirking},
		{" Runs failed under %s.", failing}, {" It loses to %s.", trading},
	} {
		if len(remark.names) > 0 {
			finding += fmt.Sprintf(remark.format, listOf(remark.names, shownInFinding))
		}
	}
	return finding
}
