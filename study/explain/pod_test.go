package explain

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func records(t *testing.T, text string) [][]string {
	t.Helper()
	return must.Get(csv.NewReader(strings.NewReader(text)).ReadAll())(t)[1:]
}

func number(t *testing.T, cell string) float64 {
	t.Helper()
	return must.Get(strconv.ParseFloat(cell, 64))(t)
}

func scoreRows(t *testing.T, r *Replay, pod string) [][]string {
	t.Helper()
	var printed strings.Builder
	if err := must.Get(r.Pod(t.Context(), PodQuestion{Pod: pod}))(t).Table().Print(&printed, table.CSV); err != nil {
		t.Fatal(err)
	}
	return records(t, printed.String())
}

func requireText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func TestScoresAreTheRecordedOnes(t *testing.T) {
	const rounding = 0.000051 // The recording has four decimals.
	for _, dir := range cases(t, "*scoring/*") {
		r, got := replay(t, dir), map[[3]string]float64{}
		for row := range r.stored.rows {
			for _, cells := range scoreRows(t, r, r.stored.pod(row)) {
				got[[3]string{r.stored.pod(row), cells[0], cells[1]}] = number(t, cells[5])
			}
		}
		for _, cells := range records(t, string(must.Get(os.ReadFile(filepath.Join(dir, "scores.csv")))(t))) {
			key := [3]string(cells)
			if weighted, ok := got[key]; !ok || math.Abs(weighted-number(t, cells[3])) > rounding {
				t.Errorf("%s: %v scored %v, and %s in the recording", dir, key, weighted, cells[3])
			}
			delete(got, key)
		}
		if len(got) > 0 {
			t.Errorf("%s: the recording has none of the scores %v", dir, got)
		}
	}
}

func TestEachTermShowsItsOwnWeight(t *testing.T) {
	want := map[string]float64{"leastrequested": 2, "mostrequested": 3, "balancedresource": 5, "tainttoleration": 7, "binpack": 11}
	got := map[string]float64{}
	for _, cells := range scoreRows(t, replay(t, reference+"scoring/distinct-weights"), "build-main-0") {
		normalized, weight, weighted := number(t, cells[3]), number(t, cells[4]), number(t, cells[5])
		if got[cells[1]] = weight; math.Abs(normalized*weight-weighted) > 1e-9 {
			t.Errorf("%v does not multiply out", cells)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the weights are %v, want %v", got, want)
	}
}

// firstNode returns where the first pod goes with a weight changed. No decision
// comes before it, so a real run tests a suggestion.
func firstNode(t *testing.T, r *Replay, key string, weight float64) string {
	t.Helper()
	run := r.run
	run.Config = must.Get(run.Config.With(key, fmt.Sprint(weight)))(t)
	return r.world.Nodes[must.Get(run.Simulate(t.Context(), nil))(t).Stays[0].Node].Name
}

func TestWeightChangesAreTheNearestThatWin(t *testing.T) {
	t.Parallel()
	fromZero := 0
	for _, dir := range cases(t, "scoring/d*") {
		r := replay(t, dir)
		for _, term := range r.run.Config.Terms() {
			winners := make([]string, 16)
			for weight := range winners {
				winners[weight] = firstNode(t, r, term.Key, float64(weight))
			}
			for _, node := range r.world.Nodes {
				why := must.Get(r.Pod(t.Context(), PodQuestion{Pod: r.stored.pod(0), Node: node.Name}))(t).WhyNot
				at := slices.IndexFunc(why.Changes, func(c WeightChange) bool { return c.Key == term.Key })
				if at < 0 {
					if !why.Chosen && slices.Contains(winners, node.Name) {
						t.Errorf("%s: missed that %s=%d makes %s win", dir, term.Key, slices.Index(winners, node.Name), node.Name)
					}
					continue
				}
				c := why.Changes[at]
				nearer := c.To - math.Copysign(1, c.To-c.From)
				if firstNode(t, r, c.Key, c.To) != node.Name || firstNode(t, r, c.Key, nearer) == node.Name {
					t.Errorf("%s: %+v is not the nearest weight at which %s wins", dir, c, node.Name)
				}
				if c.From == 0 {
					fromZero++
				}
			}
		}
	}
	if fromZero == 0 {
		t.Error("no term of weight 0 was ever suggested")
	}
}

const twoNodes = "name,cpu,memory,taints\na,4,4Gi,\nb,8,8Gi,\nc,8,8Gi,gpu:NoSchedule\n"

func TestWrappersShowBothValues(t *testing.T) {
	registry := builtin.Registry()
	wrap := func(name string, w policies.Wrapper, around policies.Around) {
		plugin, _ := registry.Plugin(name)
		w.Open = func(*sim.Session) policies.Around { return around }
		registry.Plugins = append(registry.Plugins, policies.Wrap(plugin, w))
	}
	wrap("binpack", policies.Wrapper{Target: "binpack", Name: "halved", Weight: new(3.0)},
		policies.Around{AfterScore: func(_ *sim.Pod, _ *sim.Node, score float64) float64 { return score / 2 }})
	wrap("predicates", policies.Wrapper{Target: "tainttoleration"},
		policies.Around{AfterFilter: func(_ *sim.Pod, node *sim.Node, _ string) string {
			return map[string]string{"b": "reserved"}[node.Spec.Name]
		}})
	dir := inputs(t, "nodes.csv", twoNodes, "jobs.csv", "job,submit,duration,cpu,memory\nj,0,1,2,2Gi\n", "scheduler.conf", policytest.With("name: binpack"))
	requireText(t, Text(must.Get(replayWith(t, dir, registry, nil).Pod(t.Context(), PodQuestion{Pod: "j"}))(t), 1),
		"a halved 25 25 3 75 (unwrapped binpack) (50) (50) (1) (50) total 75",
		"1 tainttoleration reserved (unwrapped: passes) b",
		"The wrapper of tainttoleration let c through, of which the filter itself said: has a taint that is not tolerated")
}

func TestTheDecisionShownIsTheOneThatStood(t *testing.T) {
	// The action asks for the second pod's node twice: before and after it fills node a.
	fickle := func(s *sim.Session) func() {
		return func() {
			for job := range s.Jobs() {
				if s.Admit(job); job.Count(sim.PodPending) == 2 {
					first, second := &job.Pods[0], &job.Pods[1]
					st := s.Begin()
					s.BestNode(second)
					st.Place(first, s.Nodes()[0])
					st.Place(second, s.BestNode(second))
					st.Commit()
				}
			}
		}
	}
	registry := builtin.Registry()
	registry.Actions = append(registry.Actions, policies.Action{Name: "fickle", New: policies.Fixed(fickle)})
	r := replayWith(t, inputs(t, "nodes.csv", twoNodes, "jobs.csv", "job,submit,duration,cpu,replicas\nj,1,1,4,2\n",
		"scheduler.conf", "actions: fickle\ntiers:\n- plugins:\n  - name: predicates\n"), registry, nil)
	requireText(t, Text(must.Get(r.Pod(t.Context(), PodQuestion{Pod: "j-main-0"}))(t), 1), "The action fickle chose a itself")
	requireText(t, Text(must.Get(r.Pod(t.Context(), PodQuestion{Pod: "j-main-1", Node: "a"}))(t), 1),
		"b was the only fit", "a was no candidate: too little cpu free. It had 0 cpu free.")
}

func TestEveryStayOfEveryPodIsExplained(t *testing.T) {
	t.Parallel()
	evictions, nominations := 0, 0
	for _, dir := range slices.Concat(cases(t, "preempt/10[34]"), cases(t, "reclaim/10*"), cases(t, "hierarchy/104"), cases(t, "churn/21[14]")) {
		r, stays := replay(t, dir), map[string]int{}
		for row := range r.stored.rows {
			stay := r.stored.stay(row)
			if stays[stay.Pod]++; stay.Outcome == "completed" && row%5 > 0 {
				continue
			}
			pod := must.Get(r.Pod(t.Context(), PodQuestion{Pod: stay.Pod, Stay: stays[stay.Pod]}))(t)
			if d := pod.Decision; d.Chosen != stay.Node || d.Time != stay.Start || d.By == ByAction {
				t.Fatalf("%s: %+v is explained by %+v", dir, stay, d)
			} else if d.By == ByNomination {
				nominations++
			}
			if e := pod.EvictionOf(pod.Stay); stay.Evicted() {
				evictions++
				if e == nil || e.Node != stay.Node || e.Action+"ed" != stay.Outcome || e.Time > stay.End || e.Time < stay.End-30 || len(e.Plugins) == 0 {
					t.Fatalf("%s: %+v is explained by %+v", dir, stay, e)
				}
			}
		}
	}
	if evictions < 10 || nominations == 0 {
		t.Errorf("the cases had only %d evictions and %d nominations", evictions, nominations)
	}
}

func TestADepartingReplayIsRefused(t *testing.T) {
	node := 0
	registry := builtin.Registry()
	registry.Plugins = append(registry.Plugins, policies.Plugin{Name: "moody", New: policies.Fixed(func(*sim.Session) sim.Hooks {
		return sim.Hooks{
			Valid:    func(*sim.Job) bool { return node >= 0 },
			BestNode: func(_ *sim.Pod, candidates []sim.Candidate) *sim.Node { return candidates[node].Node },
		}
	})})
	r := replayWith(t, inputs(t, "nodes.csv", twoNodes, "jobs.csv", "job,submit,duration,cpu\nj,5,1,1\n", "scheduler.conf", policytest.With("name: moody")), registry, nil)
	for mood, replayed := range map[int]string{1: "puts j-main-0 on b at 5s", -1: "ends without it"} {
		node = mood
		_, err := r.Pod(t.Context(), PodQuestion{Pod: "j"})
		requireText(t, fmt.Sprint(err), "which put j-main-0 on a at 5s: the replay "+replayed)
	}
}
