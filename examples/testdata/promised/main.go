// This program uses every Go name that a release's docs have shown, as they
// showed it, so it must always compile. Add to it, but change nothing.
package main

import (
	"context"

	"github.com/scoria-sim/scoria/cmd/cli"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study"
	"github.com/scoria-sim/scoria/traces"
)

func main() {
	registry := builtin.Registry()
	nodeorder, _ := registry.Plugin("nodeorder")
	registry.Plugins = append(registry.Plugins, policies.Wrap(nodeorder, wrapper), policies.Plugin{
		Name: "plugin", Summary: "", New: plugin,
		Arguments: []policies.Argument{{Name: "weight", Kind: policies.Int, Default: "1", Weighs: "term"}, {Name: "label", Kind: policies.String}},
	})
	registry.Actions = append(registry.Actions, policies.Action{Name: "action", Arguments: nil, New: action})
	cli.Main(registry)
}

func plugin(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	term := sim.Term{Name: "term", Weight: float64(args.Int("weight")), Reads: sim.ReadsSpecs, Score: func(pod *sim.Pod, node *sim.Node) float64 {
		return float64(len(pod.Job.Pods[0].Node().Spec.Labels[args.String("label")]))
	}}
	_ = term.Formula
	return func(*sim.Session) sim.Hooks { return sim.Hooks{Terms: []sim.Term{term}, Promises: sim.Promises{}} }, nil
}

var wrapper = policies.Wrapper{Target: "leastrequested", Name: "wrapped", Weight: new(2.0), Reads: sim.ReadsSpecs, Open: func(*sim.Session) policies.Around {
	return policies.Around{
		BeforeFilter:    func(*sim.Pod, *sim.Node) (string, bool) { return "", false },
		AfterFilter:     func(_ *sim.Pod, _ *sim.Node, reason string) string { return reason },
		BeforeScore:     func(*sim.Pod, *sim.Node) (float64, bool) { return 0, false },
		AfterScore:      func(_ *sim.Pod, _ *sim.Node, score float64) float64 { return score },
		BeforeNormalize: func(*sim.Pod, []*sim.Node, []float64) bool { return false },
		AfterNormalize:  func(*sim.Pod, []*sim.Node, []float64) {},
	}
}}

func action(policies.Arguments) (func(*sim.Session) func(), error) {
	return func(s *sim.Session) func() {
		s.Assist("action", sim.Hooks{})
		return func() {
			_ = s.Pass(sim.ToPlace)
			for _, job := range s.Waiting(sim.ToPlace, nil) {
				statement, drawn := s.Begin(), int64(s.Lot(2))
				s.Save(&drawn)
				for _, pod := range s.PendingPods(job, nil) {
					statement.Place(pod, s.BestNode(pod))
					statement.Place(pod, s.BestNodeWith(pod, "action", sim.Filter{}))
				}
				if s.Ready(job) {
					statement.Commit()
				} else {
					statement.Discard()
				}
			}
		}
	}, nil
}

func library(ctx context.Context) (string, int, float64, []string) {
	workload, _ := study.Load(ctx, traces.Sources{Fleet: []string{""}, Trace: []string{""}})
	config, _ := study.LoadConfig("binpack", builtin.Registry())
	config, _ = study.ParseConfig("mine", []byte{}, builtin.Registry())
	record, _ := workload.Run(ctx, config, sim.Options{})
	summary := results.Summarize(record, results.Options{})

	inputs, _ := traces.Load(ctx, traces.Sources{})
	inputs, _ = traces.Generate("name", []byte{}, 1)
	_, _ = sim.NewWorld(inputs.Nodes, []sim.JobSpec(inputs.Jobs), inputs.Queues)
	return config.Name, summary.Completed, summary.NodesInUse, config.Warnings
}

var (
	_ = library
	_ policies.ArgumentError
	_ sim.Formula
)
