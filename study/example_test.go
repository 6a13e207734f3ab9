package study_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study"
	"github.com/scoria-sim/scoria/traces"
)

func Example() {
	ctx := context.Background()
	workload, err := study.Load(ctx, traces.Sources{Fleet: []string{"../examples/nodes.csv"}, Trace: []string{"../examples/jobs.csv"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, recipe := range []string{"spread", "binpack"} {
		config, err := study.LoadConfig(recipe, builtin.Registry())
		if err != nil {
			log.Fatal(err)
		}
		record, err := workload.Run(ctx, config, sim.Options{})
		if err != nil {
			log.Fatal(err)
		}
		summary := results.Summarize(record, results.Options{})
		fmt.Printf("%s: %d jobs on %.1f nodes\n", config.Name, summary.Completed, summary.NodesInUse)
	}
	// Output:
	// spread: 4 jobs on 4.0 nodes
	// binpack: 4 jobs on 3.0 nodes
}

func ExampleParseConfig() {
	config, err := study.ParseConfig("mine", []byte("actions: allocate\ntiers: [{plugins: [{name: binpak}]}]"), builtin.Registry())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Warnings[0])

	_, err = study.ParseConfig("mine", []byte("actions: alocate"), builtin.Registry())
	fmt.Println(err)
	// Output:
	// mine:2: warning: unknown plugin "binpak", which Volcano skips; did you mean binpack?
	// mine:1: error: unknown action "alocate"; did you mean allocate?
}
