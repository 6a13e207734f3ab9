// This program has a metric of its own. It saves a run at a higher load, and then asks
// which of two recipes does better on that metric.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study"
	"github.com/scoria-sim/scoria/traces"
)

// missed counts the jobs that did not end within twice their run time.
func missed(record *sim.Record, window sim.Span) (jobs float64) {
	for i, job := range record.World.Jobs {
		if job.Submit >= window.Start && record.Jobs[i].End > job.Submit+2*job.Length() {
			jobs++
		}
	}
	return jobs
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: library FLEET TRACE OUT")
	}
	ctx, registry := context.Background(), builtin.Registry()
	registry.Metrics = append(registry.Metrics, policies.Metric{Name: "deadline.missed", Of: missed})
	workload := must(study.Load(ctx, traces.Sources{Fleet: os.Args[1:2], Trace: os.Args[2:3]}))
	fcfs, easy := must(study.LoadConfig("fcfs", registry)), must(study.LoadConfig("easy", registry))

	busier := study.Changes{Load: 1.5}
	fmt.Println(must(workload.Measure(ctx, fcfs, study.Settings{WhatIf: busier, Out: os.Args[3]})))

	question := study.Question{Command: "compare", Configs: []*study.Config{fcfs, easy}, Metrics: []string{"min:deadline.missed"}}
	fmt.Println(must(workload.Ask(ctx, question, study.Settings{WhatIf: busier})))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
