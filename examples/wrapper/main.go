// This is Scoria with leastrequested wrapped, so that it halves a spot node's score.
package main

import (
	"github.com/scoria-sim/scoria/cmd/cli"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

func main() {
	registry := builtin.Registry()
	nodeorder, _ := registry.Plugin("nodeorder")
	registry.Plugins = append(registry.Plugins, policies.Wrap(nodeorder, policies.Wrapper{
		Target: "leastrequested",
		Name:   "least-but-spot",
		Weight: new(2.0),
		Reads:  sim.ReadsSpecs,
		Open: func(*sim.Session) policies.Around {
			return policies.Around{AfterScore: halveSpot}
		},
	}))
	cli.Main(registry)
}

func halveSpot(_ *sim.Pod, node *sim.Node, score float64) float64 {
	if node.Spec.Labels["spot"] == "true" {
		return score / 2
	}
	return score
}
