package validate

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

func recipe(name string) *config.Config {
	r, _ := builtin.Formats.FindRecipe(name)
	return builtin.Formats.Parse(name, []byte(r.Text), builtin.Registry())
}

// A cluster runs 600 jobs of two queues, which keep ten nodes about three quarters full.
type cluster struct {
	config, queues string
	nodes          int
	// outages are those of its last four nodes, and hold is for every fifth job.
	outages string
	hold    int
}

// run takes the times at which the jobs really started, if there are any.
func (c cluster) run(t *testing.T, real *sim.Record) scenario.Run {
	nodes, jobs := "name,cpu,outages\n", "job,submit,duration,queue,replicas,cpu,recorded_wait\n"
	for n := range c.nodes {
		nodes += fmt.Sprintf("n%02d,8,%s\n", n, map[bool]string{true: c.outages}[n >= c.nodes-4])
	}
	starts := map[string]float64{}
	for j := 0; real != nil && j < len(real.Jobs); j++ {
		starts[real.World.Jobs[j].Name] = real.Jobs[j].Start.Seconds()
	}
	random := rand.New(rand.NewPCG(1, 1))
	for j := range 600 {
		name, submit, wait := fmt.Sprintf("j%03d", j), 300*j+random.IntN(300), ""
		if real != nil {
			wait = fmt.Sprint(starts[name] - float64(submit))
		} else if j%5 == 0 {
			submit += c.hold
		}
		jobs += fmt.Sprintf("%s,%d,%d,%s,%d,2,%s\n", name, submit, 600+random.IntN(3600), []string{"a", "b"}[random.IntN(2)], []int{1, 1, 2, 4, 12}[random.IntN(5)], wait)
	}
	save := func(name, text string) []string {
		path := filepath.Join(t.TempDir(), name)
		if text == "" || os.WriteFile(path, []byte(text), 0o600) != nil {
			return nil
		}
		return []string{path}
	}
	return load(t, traces.Sources{Fleet: save("nodes.csv", nodes), Trace: save("jobs.csv", jobs), Queues: save("queues.yaml", c.queues)}, c.config)
}

func load(t *testing.T, sources traces.Sources, config string) scenario.Run {
	t.Helper()
	w, err := scenario.Load(t.Context(), scenario.Source{Sources: sources})
	if err != nil {
		t.Fatal(err)
	}
	return scenario.Run{Workload: w, Config: recipe(config), Options: scenario.Options{Checkpoint: sim.Second}}
}

func check(t *testing.T, run scenario.Run, others ...*config.Config) *evidence.Validation {
	t.Helper()
	v, _, err := Check{Run: run, Seeds: Seeds, Others: others}.Validate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestTheCauseOfAMisfitIsNamed(t *testing.T) {
	t.Parallel()
	plain := cluster{config: "default", nodes: 10}
	const limited = "{kind: Queue, metadata: {name: a}, spec: {capability: {cpu: 34}}}\n---\n{kind: Queue, metadata: {name: b}}"
	for _, c := range []struct {
		cause       string
		real, model cluster
	}{
		{"", plain, plain},
		{"fleet", plain, cluster{config: "default", nodes: 7}},
		{"fleet", cluster{config: "default", nodes: 8}, cluster{config: "default", nodes: 14}},
		{"queues", cluster{config: "default", nodes: 14, queues: limited}, cluster{config: "default", nodes: 14}},
		{"scheduler", cluster{config: "easy", nodes: 9}, cluster{config: "fcfs", nodes: 9}},
		{"absences", cluster{config: "default", nodes: 10, outages: "10h..25h"}, plain},
		{"holds", cluster{config: "default", nodes: 16, hold: 7200}, cluster{config: "default", nodes: 16}},
	} {
		real, err := c.real.run(t, nil).Simulate(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		run := c.model.run(t, real)
		v := check(t, run, recipe("easy"), recipe("spread"), recipe("sjf"))
		if found := v.Cause != nil && v.Cause.Kind == c.cause; found == (c.cause == "") || (v.Verdict == evidence.Good) != (c.cause == "") {
			t.Errorf("want the cause %q, but %s\nTried: %+v", c.cause, v.Sentence(), v.Trials)
		}
		if fit, err := Baseline(t.Context(), run); err != nil || fit.Verdict != v.Verdict {
			t.Errorf("%s: a study would have the fit %+v, %v", c.cause, fit, err)
		}
	}
}

func TestNoCauseIsMadeUp(t *testing.T) {
	c := cluster{config: "default", nodes: 8}
	real, err := c.run(t, nil).Simulate(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	// The replay is right but for a closed queue, which is not among the suspects.
	c.queues = "{kind: Queue, metadata: {name: a}, status: {state: Closed}}"
	if v := check(t, c.run(t, real), recipe("binpack")); v.Verdict != evidence.Poor || v.Cause != nil || !strings.Contains(v.Reason, "never start in the replay") {
		t.Errorf("%s\nCause: %+v", v.Sentence(), v.Cause)
	}
}

func TestATraceWithNoWaitsCannotBeChecked(t *testing.T) {
	run := cluster{config: "default", nodes: 10}.run(t, nil)
	_, _, err := Check{Run: run, Seeds: 1}.Validate(t.Context())
	if fit, _ := Baseline(t.Context(), run); !errors.Is(err, ErrNoWaits) || fit != nil {
		t.Errorf("got %v and %+v", err, fit)
	}
}

func TestRealNodesAreScoredWhereThePodsReallyWere(t *testing.T) {
	run := cluster{config: "binpack", nodes: 16}.run(t, nil)
	run.Options.Seed = new(uint64(7))
	real, err := run.Simulate(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	w := real.World
	for _, stay := range real.Stays {
		role := &w.Jobs[stay.Job].Roles[stay.Role]
		role.Pods = append(role.Pods, sim.PodSpec{Name: "p", Duration: role.Duration, Node: w.Nodes[stay.Node].Name, RecordedStart: stay.Start})
	}
	same, err1 := scorePlacements(t.Context(), run)
	run.Config = recipe("spread")
	other, err2 := scorePlacements(t.Context(), run)
	if err := errors.Join(err1, err2); err != nil || same.Pods < 1000 || same.Best != same.Pods || same.Chance > 0.5 || 4*other.Best > other.Pods {
		t.Errorf("its own scheduler has %+v, and another %+v: %v", same, other, err)
	}
}

func TestKTHsPublishedSchedule(t *testing.T) {
	t.Parallel()
	const path = "../../../shared/data/swf/published/KTH-SP2.easy.swf.gz"
	if _, err := os.Stat(path); err != nil {
		t.Skip("it needs", path)
	}
	if v := check(t, load(t, traces.Sources{Trace: []string{path}}, "easy")); v.Verdict != evidence.Good {
		t.Error(v.Sentence())
	}
	if v := check(t, load(t, traces.Sources{Trace: []string{path}}, "fcfs"), recipe("easy")); v.Verdict != evidence.Poor || v.Cause.Change != "the recipe easy" {
		t.Error(v.Sentence(), v.Cause)
	}
}
