package search

import (
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/stats"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/verdict"
)

// clearLead is how far ahead a key's importance must be for a finding to single it out.
const clearLead = 1.5

// shownConditions bounds the loads and fleets that a finding tells of one by one.
const shownConditions = 6

// chooseSetting advises for the first set, and says what is best under the other conditions.
func (s *session) chooseSetting(sets [][]verdict.Sample) experiment.Recommendation {
	if r, idle := s.TooIdle(slices.Concat(sets...)); idle {
		return r
	}
	var r experiment.Recommendation
	if best, lead := s.Points[0], s.Lead().Metric; s.KeyIndex(lead) >= 0 {
		r = experiment.Recommendation{Advice: experiment.Expect, Headline: fmt.Sprintf("Of the settings that run the most jobs, %s is best on %s", experiment.Describe(s.Keys, best.Values), lead)}
	} else if slices.ContainsFunc(s.Keys, experiment.Key.IsCondition) && !s.ChoosesUnderConditions() {
		r = s.expectRange()
	} else {
		r = s.bestOf(sets[0])
		for _, set := range sets[1:min(len(sets), shownConditions)] {
			other := s.bestOf(set)
			r.Details = append(r.Details, other.Headline+": "+other.Reason+".")
		}
		if len(sets) > shownConditions {
			r.Details = append(r.Details, "The table settings marks the best under the other conditions.")
		}
	}
	if len(s.Keys) > 1 && len(s.Importance) > 1 && s.Importance[0].Share > clearLead*s.Importance[1].Share {
		r.Details = append(r.Details, s.Importance[0].Key+" matters most.")
	}
	return r
}

// expectRange is for a sweep whose settings differ in their conditions, and so cannot be chosen among.
func (s *session) expectRange() experiment.Recommendation {
	best, worst, lead := s.Points[0], s.Points[len(s.Points)-1], s.Lead().Metric
	r := experiment.Recommendation{
		Advice:   experiment.Expect,
		Headline: fmt.Sprintf("Expect %s to be from %s to %s", verdict.The(lead), metric.Format(lead, s.Value(best, lead)), metric.Format(lead, s.Value(worst, lead))),
		Reason:   fmt.Sprintf("the first with %s, and the second with %s", experiment.Describe(s.Keys, best.Values), experiment.Describe(s.Keys, worst.Values)),
	}
	switch low, high := metric.Format(lead, s.Value(best, lead)), metric.Format(lead, s.Value(worst, lead)); {
	case high == text.Missing:
		r.Headline = fmt.Sprintf("Expect %s to be %s at best", verdict.The(lead), low)
		r.Reason = fmt.Sprintf("that is with %s, and it has no value with %s", experiment.Describe(s.Keys, best.Values), experiment.Describe(s.Keys, worst.Values))
	case low == high && worst.Unrun == 0:
		r.Headline, r.Reason = fmt.Sprintf("Expect %s to be %s", verdict.The(lead), low), "it is so with every value that was tried"
	case slices.ContainsFunc(s.Keys, func(k experiment.Key) bool { return !k.IsTime() }):
		r.Details = []string{"'scoria plan' finds the fleet for a target in between."}
	}
	if worst.Unrun > 0 {
		r.Reason += ", which leaves jobs unrun"
	}
	return r
}

// bestOf advises among the settings of one condition.
func (s *session) bestOf(set []verdict.Sample) experiment.Recommendation {
	base, lead, under := set[0], s.Lead().Metric, s.Condition(set[0].Values)
	point := s.Points[slices.IndexFunc(s.Points, func(p experiment.Point) bool { return p.Chosen && s.Condition(p.Values) == under })]
	place := slices.IndexFunc(set, func(one verdict.Sample) bool { return slices.Equal(one.Values, point.Values) })
	rows := slices.DeleteFunc(s.Leading(), func(d experiment.Difference) bool { return s.Condition(d.Values) != under })
	best, row, value := set[place], rows[place], metric.Format(lead, rows[place].Mean)
	name := func(of verdict.Sample) string { return s.Setting(of.Values) }
	if under != "" {
		under = " at " + under
	}
	use := "Use " + name(best) + under
	switch {
	case base.Failed() > 0:
		return verdict.Recommend(experiment.Change, best, use, fmt.Sprintf("of the settings that run the most jobs, it is best on %s", verdict.The(lead)))
	case best.Unrun() < base.Unrun():
		return verdict.Recommend(experiment.Change, best, use, fmt.Sprintf("it leaves %s jobs unrun, where %s leaves %s, and %s is %s",
			text.Number(best.Unrun()), name(base), text.Number(base.Unrun()), verdict.The(lead), value))
	case len(set) > 1 && s.allTie(set):
		return verdict.Recommend(experiment.Keep, base, "Make no change"+under, fmt.Sprintf("%s is %s under every setting", verdict.The(lead), value))
	case row.Verdict == experiment.Better:
		return verdict.Recommend(experiment.Change, best, use, fmt.Sprintf("against %s, it takes %s", name(base), verdict.Change(row)), s.Drawbacks(row))
	}
	// The baseline stands only if no setting that runs as many jobs could still beat it.
	rival := -1
	for i := 1; i < len(set); i++ {
		open := compareLosses(set[i].Shortfall(), base.Shortfall()) <= 0 && s.MayGain(rows[i])
		if open && (rival < 0 || s.Lead().Loss(rows[i].Mean) < s.Lead().Loss(rows[rival].Mean)) {
			rival = i
		}
	}
	if rival < 0 {
		return verdict.Recommend(experiment.Keep, base, "Keep "+name(base)+under, fmt.Sprintf("no setting is better on %s, which is %s", verdict.The(lead), metric.Format(lead, row.Baseline)))
	}
	r := verdict.Decline(experiment.Undecided, fmt.Sprintf("it is undecided whether %s beats %s, since luck could take %s", name(set[rival]), name(base), verdict.Change(rows[rival])),
		s.MoreSeeds(), "Fewer settings need fewer.")
	r.Headline += under
	return r
}

// allTie reports whether the settings are alike on every goal and in the jobs that they run.
func (s *session) allTie(set []verdict.Sample) bool {
	return !slices.ContainsFunc(set, func(one verdict.Sample) bool {
		return compareLosses(one.Shortfall(), set[0].Shortfall()) != 0 ||
			slices.ContainsFunc(s.Goals, func(g experiment.Goal) bool {
				return s.KeyIndex(g.Metric) < 0 && !stats.Same(one.Mean(g.Metric), set[0].Mean(g.Metric))
			})
	})
}
