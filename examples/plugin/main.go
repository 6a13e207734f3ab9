// This is Scoria with one more plugin, which keeps a job's pods in one rack.
package main

import (
	"github.com/scoria-sim/scoria/cmd/cli"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

func main() {
	registry := builtin.Registry()
	registry.Plugins = append(registry.Plugins, policies.Plugin{
		Name:    "samerack",
		Summary: "prefers the rack that a job's other pods are in",
		Arguments: []policies.Argument{
			{Name: "weight", Kind: policies.Int, Default: "1", Weighs: "samerack"},
			{Name: "label", Kind: policies.String, Default: "rack"},
		},
		New: sameRack,
	})
	cli.Main(registry)
}

func sameRack(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	label := args.String("label")
	term := sim.Term{
		Name:   "samerack",
		Weight: float64(args.Int("weight")),
		// The percentage of the job's pods that are in the node's rack.
		Score: func(pod *sim.Pod, node *sim.Node) float64 {
			near := 0
			for i := range pod.Job.Pods {
				other := pod.Job.Pods[i].Node()
				if other != nil && other.Spec.Labels[label] == node.Spec.Labels[label] {
					near++
				}
			}
			return 100 * float64(near) / float64(len(pod.Job.Pods))
		},
	}
	return func(*sim.Session) sim.Hooks { return sim.Hooks{Terms: []sim.Term{term}} }, nil
}
