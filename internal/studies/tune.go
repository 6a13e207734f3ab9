package studies

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/internal/whatif"
	"github.com/scoria-sim/scoria/sim"
)

// The parts of a tune's trace.
const (
	searchPart = "search"
	testPart   = "test"
)

// minTestSeeds is generous, since the test has only two settings to run.
const minTestSeeds = 20

func (d Design) testSeeds() int {
	if d.Resample {
		return max(MinDraws, d.Seeds)
	}
	return max(minTestSeeds, d.Seeds)
}

// TuneKeys takes values of --vary or, if there are none, returns every scoring weight.
func TuneKeys(written []string, base scenario.Run) ([]Key, error) {
	if len(written) == 0 {
		written = scoringWeights(base)
	}
	written = slices.Clone(written)
	for i, key := range written {
		if !strings.Contains(key, "=") {
			// Only the ratios of weights count, so the steps are ratios too.
			written[i] += "=0,1,2,5,10,20,50,100"
		}
	}
	keys, err := ParseKeys(written, base, false)
	switch i := slices.IndexFunc(keys, func(k Key) bool { return k.Sets != setsArgument }); {
	case i >= 0:
		return nil, fmt.Errorf("--vary %s: tune searches only what a configuration can hold; use sweep or plan for that", keys[i].Name)
	case err == nil && len(keys) == 0:
		return nil, fmt.Errorf("the configuration %s has no scoring weight: add nodeorder or binpack to it, or name arguments with --vary", base.Config.Name)
	}
	return keys, err
}

// scoringWeights includes binpack's weight for each resource, without which it cannot pack GPUs.
func scoringWeights(base scenario.Run) []string {
	var keys []string
	for _, term := range base.Config.Terms() {
		if term.Key == "" || term.Off || slices.Contains(keys, term.Key) {
			continue
		}
		if keys = append(keys, term.Key); term.Key == "binpack.binpack.weight" {
			keys = append(keys, "binpack.binpack.cpu", "binpack.binpack.memory")
			for _, resource := range base.Workload.World.Resources[sim.Pods+1:] {
				keys = append(keys, "binpack.binpack.resources."+resource)
			}
		}
	}
	return keys
}

// halve splits the jobs after the warm-up by their number. The test part has a
// warm-up too, of the jobs that arrive just before it.
func halve(jobs []sim.JobSpec, part string, warmup sim.Time) (whatif.Part, sim.Time, error) {
	measured := whatif.Before(jobs, jobs[0].Submit+warmup)
	if len(jobs)-measured < 2 {
		return whatif.Part{}, 0, errors.New("tune needs at least two jobs after the warm-up, to search on some and test on the rest")
	}
	middle := (measured + len(jobs)) / 2
	if part == searchPart {
		return whatif.Part{End: middle}, warmup, nil
	}
	first := middle
	if warmup > 0 {
		first = whatif.Before(jobs, jobs[middle].Submit-warmup)
	}
	return whatif.Part{First: first, End: len(jobs)}, jobs[middle].Submit - jobs[first].Submit, nil
}

func (s *session) tune() error {
	s.total = int(s.size())
	tried, err := s.search()
	if err != nil {
		return err
	}
	start, winner := currentValues(s.Keys), tried[0].Values
	tests := []variant{{Values: start, Part: testPart}}
	if !slices.Equal(start, winner) {
		tests = append(tests, variant{Values: winner, Part: testPart})
	}
	samples, err := s.evaluate(tests, s.Seeds+1, s.testSeeds())
	if err != nil {
		return err
	}
	s.nameMetrics()
	for i, one := range tried {
		p := s.point(one)
		p.Chosen, p.Meets = i == 0, one.failed() == 0 && len(s.broken(one)) == 0
		s.Points = append(s.Points, p)
	}
	s.note("The search tried %s on the first half of the jobs, with %s each. The test is on the other half, with %d fresh seeds.",
		text.Plural(len(tried), "setting"), text.Plural(s.Seeds, "seed"), s.testSeeds())
	if len(samples) > 1 {
		samples[1].name += "-tuned"
	}
	s.judge(samples, s.Metrics)
	var holds bool
	if s.Finding, holds = s.tuneFinding(samples, tried[0]); !holds {
		s.Best = s.Loaded[0].Text
		return nil
	}
	tuned, err := s.configure(s.Loaded[0], winner)
	if err == nil {
		s.Best = s.tunedText(tuned, winner)
	}
	return err
}

// broken lists the limits that a sample's means are outside.
func (s *Study) broken(of sample) []string {
	var broken []string
	for _, limit := range s.Limits {
		if limit.excess(of.mean(limit.Metric)) > 0 {
			broken = append(broken, limit.String())
		}
	}
	return broken
}

// Unchanged reports whether a point has the keys' current values.
func (d Design) Unchanged(p Point) bool { return slices.Equal(p.Values, currentValues(d.Keys)) }

// changed describes the values that are not the keys' current ones.
func (d Design) changed(values []string) string {
	var parts []string
	for i, key := range d.Keys {
		if values[i] != key.Current {
			parts = append(parts, key.Name+"="+values[i])
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no change")
}

// tuneFinding also reports whether the winner holds up on the jobs held out.
func (s *Study) tuneFinding(tests []sample, searched sample) (string, bool) {
	start, metric := tests[0], s.Lead().Metric
	keep := "Make no change to " + start.name + ": "
	if broken := s.broken(searched); len(broken) > 0 {
		return keep + fmt.Sprintf("no setting that was tried keeps %s. Loosen --subject-to, or raise --budget.", text.List(broken)), false
	}
	if len(tests) == 1 {
		finding := keep + fmt.Sprintf("no setting that was tried beats it on %s.", metric)
		if nothingWaits([]sample{searched}) && IsTime(metric) {
			finding += " " + adviceWithoutWaits
		}
		return finding, false
	}
	winner, row := tests[1], s.Leading()[1]
	keep += "the search's gain does not hold up on the jobs held out, where its winner "
	mended := slices.ContainsFunc(s.Limits, func(limit Limit) bool {
		return limit.excess(start.mean(limit.Metric)) > 0 &&
			slices.ContainsFunc(Against(s.Comparison, row), func(d Difference) bool { return d.Metric == limit.Metric && d.Clear() })
	})
	recommend := fmt.Sprintf("Set %s in %s: on the jobs held out, that ", s.changed(winner.Values), start.name)
	switch broken := s.broken(winner); {
	case winner.failed() > 0:
		return keep + "fails to run.", false
	case winner.shirks(start, slice{}):
		return keep + "leaves more jobs unrun.", false
	case len(broken) > 0:
		return keep + "breaks " + text.List(broken) + ".", false
	case row.Verdict == Better:
		return recommend + "takes " + row.change() + "." + s.drawbacks(row), true
	case winner.unrun() < start.unrun() && s.runsMore(row):
		return recommend + "leaves fewer jobs unrun, and takes " + row.change() + "." + s.drawbacks(row), true
	case mended:
		return recommend + "keeps " + listOf(s.broken(start), shownInFinding) + ", as the present weights do not, and takes " + row.change() + "." + s.drawbacks(row), true
	}
	return keep + "takes " + row.change() + ".", false
}

// tunedText heads a configuration with what was changed, in place of a recipe's summary.
func (s *Study) tunedText(tuned *config.Config, values []string) string {
	body := tuned.Text
	for tuned.Path == "" && strings.HasPrefix(body, "#") {
		_, body, _ = strings.Cut(body, "\n")
	}
	return text.Safe(fmt.Sprintf("# %s, tuned for %s: %s", tuned.Name, s.Lead().Metric, s.changed(values))) + "\n" + body
}
