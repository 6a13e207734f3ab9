package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/experiment"
)

// Recommend advises a sample's setting.
func Recommend(advice experiment.Advice, of Sample, headline, reason string, details ...string) experiment.Recommendation {
	return experiment.Recommendation{Advice: advice, Config: of.Name, Values: of.Values, Headline: headline, Reason: reason, Details: details}
}

// Decline advises nothing.
func Decline(advice experiment.Advice, reason string, details ...string) experiment.Recommendation {
	return experiment.Recommendation{Advice: advice, Headline: "No recommendation", Reason: reason, Details: details}
}

// Conclude is how every study ends. It sets what the figures suggest against the
// evidence under the samples that it rests on, and withholds it if that is too weak.
func (s *Judge) Conclude(r experiment.Recommendation, restsOn ...Sample) {
	// A plan or a tune is advice for the cluster. A ranking is of use for the trace alone.
	advises := s.Kind == experiment.Plan || s.Kind == experiment.Tune
	caveats := evidence.Merge(append(caveatsOn(restsOn), s.Fit.Caveats(advises, !advises)...))
	if len(caveats) > 0 && caveats[0].Grave {
		r = Decline(experiment.Withheld, caveats[0].Topic)
	}
	r.Metric, r.Caveats = s.Lead().Metric, caveats
	r.Details = slices.DeleteFunc(r.Details, func(sentence string) bool { return sentence == "" })
	s.State(r)
	for i := 0; r.Advice == experiment.Withheld && s.Kind != experiment.Tune && i < len(s.Points); i++ {
		s.Points[i].Chosen = false
	}
}

// State sets the recommendation as it is.
func (s *Judge) State(r experiment.Recommendation) {
	s.Recommendation, s.Finding = r, strings.Join(r.Paragraphs(), " ")
}

// caveatsOn gathers the caveats of the samples' runs. Jobs that only some settings
// leave unrun are a fault of those settings, and no weakness of the evidence. Nor
// need any setting but the baseline fit the record.
func caveatsOn(samples []Sample) (all []evidence.Caveat) {
	fewest := slices.MinFunc(samples, func(a, b Sample) int {
		return cmp.Compare(experiment.Goal{}.Loss(a.Unrun()), experiment.Goal{}.Loss(b.Unrun()))
	}).Unrun()
	for _, one := range samples {
		for _, o := range one.Outcomes {
			for i := 0; o != nil && i < len(o.Caveats); i++ {
				if c := o.Caveats[i]; c.Topic != evidence.Misfit && (c.Topic != evidence.Unrun || one.Unrun() == fewest) {
					all = append(all, c)
				}
			}
		}
	}
	return evidence.Merge(all)
}

// TooIdle declines to judge by a time that no setting can cut, since nothing waits.
func (s *Judge) TooIdle(samples []Sample) (experiment.Recommendation, bool) {
	lead := s.Lead().Metric
	isZero := func(name string) bool {
		return !slices.ContainsFunc(samples, func(one Sample) bool { return one.Mean(name) != 0 || one.Unrun() != 0 })
	}
	switch {
	case metric.Of(lead).Unit != metric.Seconds:
	case isZero(metric.WaitMax) && isZero(metric.Evictions) && (strings.HasPrefix(metric.Base(lead), "wait.") || !slices.ContainsFunc(s.Outcomes, paced)):
		return Decline(experiment.Withheld, "no job waits on this fleet, so there is no wait to cut", "Supply a busier trace, a higher --load or fewer --nodes."), true
	case isZero(lead):
		return Decline(experiment.Withheld, fmt.Sprintf("so few jobs wait that %s is 0s under every setting", The(lead)),
			"Judge by wait.mean, or supply a busier trace, a higher --load or fewer --nodes."), true
	}
	return experiment.Recommendation{}, false
}

func paced(o *experiment.Outcome) bool { return o.Paced }

// The names a metric in a sentence. A key keeps its name.
func The(name string) string {
	if d, known := metric.Describe(name); known {
		return "the " + d.Title
	}
	return name
}

// ShownInFinding bounds a list in a sentence.
const ShownInFinding = 3
