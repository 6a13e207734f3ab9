package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/verdict"
	"github.com/scoria-sim/scoria/study/whatif"
)

func (s *session) tune() error {
	s.total = int(s.Size())
	tried, err := s.search()
	if err != nil {
		return err
	}
	start, winner := experiment.CurrentValues(s.Keys), tried[0].Values
	tests := []experiment.Variant{{Values: start, Part: experiment.TestPart}}
	if !slices.Equal(start, winner) {
		tests = append(tests, experiment.Variant{Values: winner, Part: experiment.TestPart})
	}
	samples, err := s.evaluate(tests, s.Seeds+1, s.TestSeeds())
	if err != nil {
		return err
	}
	s.NameMetrics()
	for i, one := range tried {
		p := s.Point(one)
		p.Chosen, p.Meets = i == 0, one.Failed() == 0 && len(s.broken(one)) == 0
		s.Points = append(s.Points, p)
	}
	s.Note("The search tried %s on the first half of the jobs, with %s each. The test is on the other half, with %d fresh seeds.",
		text.Plural(len(tried), "setting"), text.Plural(s.Seeds, "seed"), s.TestSeeds())
	if len(samples) > 1 {
		samples[1].Name += experiment.TunedSuffix
	}
	s.CompareSets(s.Metrics, samples)
	tuned, err := s.Configure(s.Loaded[0], winner)
	if err != nil {
		return err
	}
	r := s.chooseWeights(samples, tried[0])
	if warnings := s.newWarnings(tuned); r.Advice == experiment.Change && len(warnings) > 0 {
		r.Details = append(r.Details, fmt.Sprintf("'scoria check' warns of it, but --vary does not let the search mend that: %s.", warnings[0].Message))
	}
	s.Conclude(r, append(samples, tried[0])...)
	s.Best = s.Loaded[0].Text
	if s.Recommendation.Advice == experiment.Change {
		start = winner
		if tuned != s.Loaded[0] {
			s.Best = s.tunedText(tuned, winner)
		}
	}
	return s.writeQueues(start)
}

// writeQueues has the study keep the queues that go with some values, if any key is a queue's.
func (s *session) writeQueues(values []string) error {
	var quotas []whatif.Quota
	for k, key := range s.Keys {
		if key.Sets == experiment.SetsQueue && values[k] != key.Current {
			quotas = append(quotas, key.Quota())
		}
	}
	if !s.Varies(experiment.SetsQueue) {
		return nil
	}
	run, err := s.Prepare(s.Workload, s.Loaded[0], experiment.Trial{Variant: experiment.Variant{Values: values, Part: experiment.SearchPart}})
	if err == nil {
		s.BestQueues, err = experiment.QueuesFile(run, quotas)
	}
	return err
}

// broken lists the limits that a sample's means are outside.
func (s *session) broken(of verdict.Sample) []string {
	var broken []string
	for _, limit := range s.Limits {
		if limit.Excess(of.Mean(limit.Metric)) > 0 {
			broken = append(broken, limit.String())
		}
	}
	return broken
}

// changed describes the values that are not the keys' current ones.
func (s *session) changed(values []string) string {
	return cmp.Or(strings.Join(s.Changed(values), ", "), "no change")
}

// chooseWeights recommends the search's winner only if it holds up on the jobs held out.
func (s *session) chooseWeights(tests []verdict.Sample, searched verdict.Sample) experiment.Recommendation {
	start := tests[0]
	subject, in := start.Name, " in "+start.Name
	if s.Varies(experiment.SetsQueue) {
		subject, in = subject+" or the queues", ""
	}
	keep := func(reason string) experiment.Recommendation {
		return verdict.Recommend(experiment.Keep, start, "Make no change to "+subject, reason)
	}
	if broken := s.broken(searched); len(broken) > 0 {
		return experiment.Recommendation{Advice: experiment.Unreachable, Headline: "Make no change to " + subject,
			Reason: "no setting that was tried keeps " + text.List(broken), Details: []string{"Loosen --subject-to, or raise --budget."}}
	}
	if len(tests) == 1 {
		if r, idle := s.TooIdle([]verdict.Sample{searched}); idle {
			r.Reason = "in the first half of the jobs, on which the search runs, " + r.Reason
			return r
		}
		return keep("no setting that was tried beats it on " + verdict.The(s.Lead().Metric))
	}
	winner, row := tests[1], s.Leading()[1]
	reject := func(why string) experiment.Recommendation {
		return keep("the search's gain does not hold up on the jobs held out, where its winner " + why)
	}
	accept := func(why string) experiment.Recommendation {
		return verdict.Recommend(experiment.Change, winner, "Set "+s.changed(winner.Values)+in,
			"on the jobs held out, that "+why+"takes "+verdict.Change(row), s.Drawbacks(row))
	}
	mended := slices.ContainsFunc(s.Limits, func(limit experiment.Limit) bool {
		return limit.Excess(start.Mean(limit.Metric)) > 0 &&
			slices.ContainsFunc(experiment.Against(s.Comparison, row), func(d experiment.Difference) bool { return d.Metric == limit.Metric && d.Clear() })
	})
	switch broken := s.broken(winner); {
	case winner.Failed() > 0:
		return reject("fails to run")
	case winner.LeavesMoreUnrun(start, experiment.Slice{}):
		return reject("leaves more jobs unrun")
	case len(broken) > 0:
		return reject("breaks " + text.List(broken))
	case row.Verdict == experiment.Better:
		return accept("")
	case winner.Unrun() < start.Unrun() && s.RunsMore(row):
		return accept("leaves fewer jobs unrun, and ")
	case mended:
		return accept("keeps " + text.Some(s.broken(start), verdict.ShownInFinding) + ", as the present values do not, and ")
	case s.MayGain(row):
		return verdict.Decline(experiment.Undecided, "it is undecided whether the search's winner beats "+start.Name,
			"On the jobs held out it takes "+verdict.Change(row)+", which may be luck.", "Make no change until a longer trace settles it.")
	}
	return reject("takes " + verdict.Change(row))
}

// tunedText heads a configuration with what was changed, in place of a recipe's summary.
func (s *session) tunedText(tuned *config.Config, values []string) string {
	body := tuned.Text
	for tuned.Path == "" && strings.HasPrefix(body, "#") {
		_, body, _ = strings.Cut(body, "\n")
	}
	return text.Safe(fmt.Sprintf("# %s, tuned for %s: %s", tuned.Name, s.Lead().Metric, s.changed(values))) + "\n" + body
}
