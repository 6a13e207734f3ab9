package cli

import (
	"math"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

// FuzzFlags tries each of the small languages that flags take.
func FuzzFlags(f *testing.F) {
	for _, value := range []string{
		"leastrequested.weight=0,1,5..9:2", "load=0.5..2:0.25", "nodes.all=1..3", "queue.default.weight=2",
		"wait.p95<=10m", "utilization.cpu>=60%", "all=x1.5", "all=+2", "H100=4:cpu=96,memory=1Ti", "default=3",
	} {
		f.Add(value)
	}
	sources := traces.Sources{Fleet: []string{checkout + "/examples/nodes.csv"}, Trace: []string{checkout + "/examples/jobs.csv"}}
	inputs, err := traces.Load(f.Context(), sources)
	if err != nil {
		f.Fatal(err)
	}
	var base scenario.Run
	if base.Workload, err = scenario.Load(f.Context(), scenario.Source{Sources: sources}); err != nil {
		f.Fatal(err)
	}
	if base.Config, err = builtin.Formats.Load("", builtin.Registry()); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if keys, err := experiment.ParseKeys([]string{value}, base, false); err == nil && len(keys[0].Values) == 0 {
			t.Errorf("--vary %q has no values", value)
		}
		if limit, err := experiment.ParseLimit(value); err == nil && (math.IsNaN(limit.Value) || math.IsInf(limit.Value, 0)) {
			t.Errorf("--target %q is %v", value, limit.Value)
		}
		for _, changes := range []whatif.Changes{{Nodes: []string{value}}, {QueueWeights: []string{value}}} {
			if in, _, err := changes.Apply(*inputs); err == nil {
				if _, err := sim.NewWorld(in.Nodes, in.Jobs, in.Queues); err != nil {
					t.Errorf("%+v was accepted, but: %v", changes, err)
				}
			}
		}
	})
}
