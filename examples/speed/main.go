// This is Scoria with one more plugin, under which the pods on a node slow each other.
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
		Name: "crowding", Summary: "slows a pod for each other on its node", New: policies.Fixed(crowding),
	})
	cli.Main(registry)
}

func crowding(*sim.Session) sim.Hooks {
	return sim.Hooks{Speed: func(pod *sim.Pod, speed float64) float64 {
		return speed / (0.9 + 0.1*float64(len(pod.Node().Pods())))
	}}
}
