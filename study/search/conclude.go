package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
)

// recommend advises a sample's setting.
func recommend(advice experiment.Advice, of sample, headline, reason string, details ...string) experiment.Recommendation {
	return experiment.Recommendation{Advice: advice, Config: of.name, Values: of.Values, Headline: headline, Reason: reason, Details: details}
}

// decline advises nothing.
func decline(advice experiment.Advice, reason string, details ...string) experiment.Recommendation {
	return experiment.Recommendation{Advice: advice, Headline: "No recommendation", Reason: reason, Details: details}
}

// conclude is how every study ends. It sets what the figures suggest against the
// evidence under the samples that it rests on, and withholds it if that is too weak.
func (s *session) conclude(r experiment.Recommendation, restsOn ...sample) {
	// A plan or a tune is advice for the cluster. A ranking is of use for the trace alone.
	advises := s.Kind == experiment.Plan || s.Kind == experiment.Tune
	caveats := evidence.Merge(append(caveatsOn(restsOn), s.Fit.Caveats(advises, !advises)...))
	if len(caveats) > 0 && caveats[0].Grave {
		r = decline(experiment.Withheld, caveats[0].Topic)
	}
	r.Metric, r.Caveats = s.Lead().Metric, caveats
	r.Details = slices.DeleteFunc(r.Details, func(sentence string) bool { return sentence == "" })
	s.state(r)
	for i := 0; r.Advice == experiment.Withheld && s.Kind != experiment.Tune && i < len(s.Points); i++ {
		s.Points[i].Chosen = false
	}
}

func (s *session) state(r experiment.Recommendation) {
	s.Recommendation, s.Finding = r, strings.Join(r.Paragraphs(), " ")
}

// caveatsOn gathers the caveats of the samples' runs. Jobs that only some settings
// leave unrun are a fault of those settings, and no weakness of the evidence. Nor
// need any setting but the baseline fit the record.
func caveatsOn(samples []sample) (all []evidence.Caveat) {
	fewest := slices.MinFunc(samples, func(a, b sample) int {
		return cmp.Compare(experiment.Goal{}.Loss(a.unrun()), experiment.Goal{}.Loss(b.unrun()))
	}).unrun()
	for _, one := range samples {
		for _, o := range one.outcomes {
			for i := 0; o != nil && i < len(o.Caveats); i++ {
				if c := o.Caveats[i]; c.Topic != evidence.Misfit && (c.Topic != evidence.Unrun || one.unrun() == fewest) {
					all = append(all, c)
				}
			}
		}
	}
	return evidence.Merge(all)
}

// tooIdle declines to judge by a time that no setting can cut, since nothing waits.
func (s *session) tooIdle(samples []sample) (experiment.Recommendation, bool) {
	lead := s.Lead().Metric
	isZero := func(name string) bool {
		return !slices.ContainsFunc(samples, func(one sample) bool { return one.mean(name) != 0 || one.unrun() != 0 })
	}
	switch {
	case metric.Of(lead).Unit != metric.Seconds:
	case isZero(metric.WaitMax) && isZero(metric.Evictions) && (strings.HasPrefix(metric.Base(lead), "wait.") || !slices.ContainsFunc(s.Outcomes, paced)):
		return decline(experiment.Withheld, "no job waits on this fleet, so there is no wait to cut", "Supply a busier trace, a higher --load or fewer --nodes."), true
	case isZero(lead):
		return decline(experiment.Withheld, fmt.Sprintf("so few jobs wait that %s is 0s under every setting", the(lead)),
			"Judge by wait.mean, or supply a busier trace, a higher --load or fewer --nodes."), true
	}
	return experiment.Recommendation{}, false
}

func paced(o *experiment.Outcome) bool { return o.Paced }

// the names a metric in a sentence. A key keeps its name.
func the(name string) string {
	if d, known := metric.Describe(name); known {
		return "the " + d.Title
	}
	return name
}

// shownInFinding bounds a list in a sentence.
const shownInFinding = 3
