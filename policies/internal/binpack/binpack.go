// Package binpack is Volcano's binpack plugin.
package binpack

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/vec"
	"github.com/scoria-sim/scoria/policies"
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
			return func(s *sim.Session) sim.Hooks {
				p := newPacker(s.World(), weights)
				return sim.Hooks{Terms: []sim.Term{{
					Name: "binpack", Weight: float64(weight), Scale: 100, Reads: sim.ReadsUsage,
					Score: p.score, Sweep: p.sweep,
				}}}
			}, nil
		},
	}
}

func resourceWeights(args policies.Arguments) map[string]int {
	weights := map[string]int{}
	for name := range strings.SplitSeq(args.String("binpack.resources"), ",") {
		if name = strings.TrimSpace(name); name != "" {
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

type packer struct {
	weights []float64 // by resource
	sums    []float64
}

func newPacker(w *sim.World, weights map[string]int) *packer {
	p := &packer{}
	for _, name := range w.Resources {
		p.weights = append(p.weights, float64(weights[name]))
	}
	return p
}

// score is the weighted mean of how full the pod leaves each resource that it
// asks for, from 0 to 1. It is 0 if the pod overfills one.
func (p *packer) score(pod *sim.Pod, node *sim.Node) float64 {
	var sum, weights float64
	for r, request := range pod.Shape.Requests {
		if request == 0 || p.weights[r] == 0 {
			continue
		}
		weights += p.weights[r]
		if capacity := node.Capacity()[r]; capacity > 0 {
			used := node.Used()[r] + request
			if used > capacity {
				return 0
			}
			sum += float64(float64(used)*p.weights[r]) / float64(capacity)
		}
	}
	if weights == 0 {
		return 0
	}
	return sum / weights
}

func (p *packer) sweep(shape *sim.Shape, nodes *sim.Columns, factor float64, totals []float64) {
	p.sums = slices.Grow(p.sums[:0], len(totals))[:len(totals)]
	clear(p.sums)
	var weights float64
	for r, request := range shape.Requests {
		if request > 0 && p.weights[r] != 0 {
			weights += p.weights[r]
			resource := sim.Resource(r)
			vec.AddFullness(p.sums, vec.Load{Used: nodes.Used(resource), Capacity: nodes.Capacity(resource), Request: float64(request)}, p.weights[r])
		}
	}
	if weights > 0 {
		vec.AddMean(totals, p.sums, weights, factor)
	}
}
