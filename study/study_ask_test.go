package study_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study"
	"github.com/scoria-sim/scoria/study/explain"
	"github.com/scoria-sim/scoria/traces"
)

// pair is two jobs that each take a whole node for 100 s, and arrive 100 s apart on a fleet of one.
func pair(t *testing.T) *study.Workload {
	dir := t.TempDir()
	sources := traces.Sources{Fleet: []string{filepath.Join(dir, "nodes.csv")}, Trace: []string{filepath.Join(dir, "jobs.csv")}}
	for path, text := range map[string]string{
		sources.Fleet[0]: "name,cpu,nvidia.com/gpu\nn,4,1\n",
		sources.Trace[0]: "job,submit,duration,cpu,nvidia.com/gpu\na,0,100,4,1\nb,100,100,4,1\n",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return must.Get(study.Load(t.Context(), sources))(t)
}

func withLastEnd(t *testing.T, name, recipe string) *study.Config {
	registry := builtin.Registry()
	registry.Metrics = []policies.Metric{{Name: name, Of: func(r *sim.Record, _ sim.Span) float64 { return r.Jobs[len(r.Jobs)-1].End.Seconds() }}}
	return must.Get(study.LoadConfig(recipe, registry))(t)
}

func TestMeasureSavesAWhatIfThatTheCommandsReopen(t *testing.T) {
	w, c, out := pair(t), withLastEnd(t, "last.end", "fcfs"), filepath.Join(t.TempDir(), "out")
	settings := study.Settings{WhatIf: study.Changes{Load: 2, Nodes: []string{"all=2"}}, Out: out}
	r := must.Get(w.Measure(t.Context(), c, settings))(t)
	if len(r.Own) != 1 || r.Own[0].Value != 150 || !strings.Contains(r.String(), "2 jobs on 2 nodes") {
		t.Errorf("got %v\n%s", r.Own, r)
	}
	replay := must.Get(explain.Open(t.Context(), must.Get(folder.Open(out))(t), builtin.Registry()))(t)
	must.Get(replay.Waits(t.Context()))(t)
	if grace := replay.Run().Options.Grace; grace != sim.DefaultGrace {
		t.Errorf("the grace period is %d", grace)
	}
	if _, err := w.Measure(t.Context(), c, settings); err == nil || !strings.Contains(err.Error(), "already holds results") {
		t.Errorf("saving again gives %v", err)
	}
	settings.Out, settings.Force = filepath.Dir(w.Files[0].Path), true
	if _, err := w.Measure(t.Context(), c, settings); err == nil || !strings.Contains(err.Error(), "would delete the input") {
		t.Errorf("saving over the inputs gives %v", err)
	}
	if r := must.Get(w.Measure(t.Context(), c, study.Settings{WhatIf: study.Changes{Fill: 3}}))(t); r.Jobs != 3 || r.NeverRan != 2 {
		t.Errorf("a fill has %d jobs, and drops %d", r.Jobs, r.NeverRan)
	}
	for _, name := range []string{"wait.mean", "config", "a<=b"} {
		if _, err := w.Measure(t.Context(), withLastEnd(t, name, "fcfs"), study.Settings{}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("a metric named %s gives %v", name, err)
		}
	}
}

func TestEveryStudyTakesAnOwnMetric(t *testing.T) {
	w, one := pair(t), []*study.Config{withLastEnd(t, "last.end", "default")}
	own, settings := []string{"min:last.end"}, study.Settings{WhatIf: study.Changes{Load: 2}}
	for _, test := range []struct {
		q    study.Question
		want string
	}{
		{study.Question{Command: "compare", Configs: append(one, withLastEnd(t, "last.end", "fcfs")), Metrics: own}, "last.end"},
		{study.Question{Command: "sweep", Configs: one, Vary: []string{"nodes.all=1,2"}, Metrics: own}, "150"},
		{study.Question{Command: "tune", Configs: one, Metrics: own, Budget: 2}, "last.end"},
		{study.Question{Command: "plan", Configs: one, Limits: []string{"last.end<=150"}}, "2 nodes"},
	} {
		settings.Out = filepath.Join(t.TempDir(), "out")
		answer := must.Get(w.Ask(t.Context(), test.q, settings))(t)
		if kind := must.Get(folder.Open(settings.Out))(t).Kind(); kind != test.q.Command || !strings.Contains(answer.String(), test.want) {
			t.Errorf("%s saves a %s, and says\n%s", test.q.Command, kind, answer)
		}
	}
}

func TestAQuestionLosesNothingSilently(t *testing.T) {
	w, one := pair(t), []*study.Config{withLastEnd(t, "last.end", "default")}
	for want, q := range map[string]study.Question{
		"want a configuration":            {Command: "compare"},
		"from LoadConfig":                 {Command: "compare", Configs: []*study.Config{{}}},
		"must be compare":                 {Configs: one},
		"compare wants two Configs":       {Command: "compare", Configs: one},
		"and no Limits":                   {Command: "sweep", Configs: one, Vary: []string{"load=1,2"}, Limits: []string{"wait.mean<=1"}},
		"some Limits":                     {Command: "plan", Configs: one},
		`there is no metric "last.ended"`: {Command: "tune", Configs: one, Metrics: []string{"min:last.ended"}},
	} {
		if _, err := w.Ask(t.Context(), q, study.Settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Under the race detector, this finds an action or a plugin that writes to what runs share.
func TestRunsOfEveryRecipeShareTheirInputs(t *testing.T) {
	w := must.Get(study.Load(t.Context(), traces.Sources{Fleet: []string{"../examples/nodes.csv"}, Trace: []string{"../examples/jobs.csv"}}))(t)
	var runs sync.WaitGroup
	for _, recipe := range builtin.Formats.Recipes() {
		c := must.Get(study.LoadConfig(recipe.Name, builtin.Registry()))(t)
		alone := must.Get(w.Run(t.Context(), c, sim.Options{}))(t)
		for range 2 {
			runs.Go(func() {
				if r, err := w.Measure(t.Context(), c, study.Settings{}); err != nil || !reflect.DeepEqual(r.Record.Stays, alone.Stays) {
					t.Errorf("%s differs beside other runs: %v", recipe.Name, err)
				}
			})
		}
	}
	runs.Wait()
}
