// Package binpack is Volcano's binpack plugin.
package binpack

import (
	"strings"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/volcano/fullness"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "binpack",
		Summary: "prefers the fullest node",
		Arguments: []policies.Argument{
			{Name: "binpack.weight", Default: "1", Weighs: "binpack"},
			{Name: "binpack.cpu", Default: "1"},
			{Name: "binpack.memory", Default: "1"},
			{Name: "binpack.resources", Kind: policies.String},
			{Name: "binpack.resources.*", Default: "1"},
		},
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			weight, weights := args.Int("binpack.weight"), resourceWeights(args)
			aim := func(resource string) sim.Aim { return sim.Aim{Weight: weights[resource]} }
			return func(s *sim.Session) sim.Hooks {
				return sim.Hooks{Terms: []sim.Term{fullness.Term(s.World(), "binpack", weight, aim)}}
			}, nil
		},
	}
}

func resourceWeights(args policies.Arguments) map[string]int {
	weights := map[string]int{}
	for name := range strings.SplitSeq(args.String("binpack.resources"), ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			weights[name] = args.Int("binpack.resources." + name)
		}
	}
	weights["cpu"], weights["memory"] = args.Int("binpack.cpu"), args.Int("binpack.memory")
	for name, weight := range weights {
		if weight < 0 {
			weights[name] = 1
		}
	}
	return weights
}
