package whatif

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

func arrivals(jobs []sim.JobSpec) string {
	var all []string
	for _, j := range jobs {
		all = append(all, fmt.Sprintf("%s@%g", j.Name, (j.Submit-epoch).Seconds()/3600))
	}
	return strings.Join(all, " ")
}

func TestGrowOnPaper(t *testing.T) {
	in := traces.Inputs{
		Jobs:   []sim.JobSpec{job("serve", 0, 60*sim.Hour), job("a", 9*sim.Hour, sim.Hour), job("b", 30*sim.Hour, sim.Hour), job("c", 58*sim.Hour, 2*sim.Hour)},
		Queues: []sim.QueueSpec{{Name: "llm", Parent: "labs"}, {Name: "labs"}},
	}
	in.Jobs[1].Queue, in.Jobs[3].Queue, in.Jobs[1].HasRecordedWait = "llm", "llm", true
	for grow, want := range map[string]string{
		// Copies come a day later, and the last day's on the first. The service would outlast the trace, and stays.
		"all=2":         "serve@0 serve+1@0 a@9 c+1@10 b@30 a+1@33 b+1@54 c@58",
		"llm=3":         "serve@0 a@9 c+1@10 b@30 a+1@33 c+2@34 a+2@57 c@58",
		"labs=2":        "serve@0 a@9 c+1@10 b@30 a+1@33 c@58",
		"llm=1 all=0":   "a@9 c@58",
		"llm=0.5":       "serve@0 b@30 c@58",
		"llm=3 llm=1.5": "serve@0 a@9 c+1@10 b@30 c@58",
	} {
		before := slices.Clone(in.Jobs)
		grown, _ := apply(t, Changes{Grow: strings.Fields(grow)}, in)
		if got := arrivals(grown.Jobs); got != want || !reflect.DeepEqual(before, in.Jobs) {
			t.Errorf("%s: got %s, want %s", grow, got, want)
		}
		if slices.ContainsFunc(grown.Jobs, func(j sim.JobSpec) bool { return j.HasRecordedWait && j.Name != "a" }) {
			t.Errorf("%s: a copy has a recorded wait", grow)
		}
	}
	for grow, want := range map[string]string{"lmm=2": "they are in default and llm", "all": "want QUEUE=FACTOR", "all=-1": "want", "all=0": "makes 0 jobs", "all=1e7": "from 1 to"} {
		if _, _, err := (Changes{Grow: []string{grow}}).Apply(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", grow, err, want)
		}
	}
}

func TestGrowthIsInProportionAndKeepsTheWeek(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var in traces.Inputs
	for i := range 2000 {
		in.Jobs = append(in.Jobs, job(fmt.Sprint(i), sim.Time(i)*21*sim.Minute, sim.Time(math.Exp(random.NormFloat64())*3600)*sim.Second))
	}
	work := func(jobs []sim.JobSpec) (sum float64) {
		for _, j := range jobs {
			sum += j.Length().Seconds()
		}
		return sum
	}
	submit, smaller := map[string]sim.Time{}, map[string]bool{}
	for _, j := range in.Jobs {
		submit[j.Name] = j.Submit
	}
	for _, factor := range []float64{0.3, 0.9, 1.1, 1.5, 2.75} {
		grown, _ := apply(t, Changes{Grow: []string{fmt.Sprint("all=", factor)}}, in)
		if got := work(grown.Jobs) / work(in.Jobs); len(grown.Jobs) != int(math.Round(2000*factor)) || math.Abs(got-factor) > 0.01 {
			t.Errorf("a factor of %g gives %d jobs, and %g times the work", factor, len(grown.Jobs), got)
		}
		names := map[string]bool{}
		for _, j := range grown.Jobs {
			names[j.Name] = true
			delete(smaller, j.Name)
			if original, _, _ := strings.Cut(j.Name, "+"); (j.Submit-submit[original])%(7*sim.Day) != 0 {
				t.Fatalf("%s comes at another time of the week", j.Name)
			}
		}
		if len(smaller) > 0 {
			t.Errorf("a factor of %g lacks %d jobs of a smaller one", factor, len(smaller))
		}
		smaller = names
	}
}
