// Package gpu has the policies for shared GPUs that Weng et al. (USENIX ATC 2023)
// compare. None is Volcano's. As in the authors' simulator, scores are whole
// numbers up to 100 that look at CPUs and GPUs alone, and the first node wins a
// tie: the scores are coarse, so lots would scatter what they mean to pack.
package gpu

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// device is one GPU, in the units of a request.
const device = 1000

// Plugins declares the six policies.
func Plugins() []policies.Plugin {
	return []policies.Plugin{
		fgdPlugin(),
		heuristic("best-fit", "prefers the node with the least CPU and GPU left", (*fleet).bestFit),
		heuristic("dot-product", "prefers the node whose free CPU and GPU have the least dot product with the pod's", (*fleet).dotProduct),
		heuristic("gpu-packing", "prefers a GPU that is already shared, then a node whose GPUs are in use", (*fleet).packing),
		heuristic("gpu-clustering", "prefers the node whose pods ask for the same number of GPUs", (*fleet).clustering),
		{Name: "random", Summary: "takes any node and any GPU that fit, at random", New: policies.Fixed(random)},
	}
}

func weightOf(name string) policies.Argument {
	return policies.Argument{Name: name + ".weight", Default: "1", Weighs: name}
}

func heuristic(name, summary string, score func(*fleet, *sim.Shape, *sim.Node) int64) policies.Plugin {
	weight := weightOf(name)
	return policies.Plugin{
		Name: name, Summary: summary, Arguments: []policies.Argument{weight},
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			weight := args.Int(weight.Name)
			return func(s *sim.Session) sim.Hooks {
				f := newFleet(s.World())
				return scoring(name, weight, func(pod *sim.Pod, node *sim.Node) float64 { return float64(score(f, pod.Shape, node)) })
			}, nil
		},
	}
}

func scoring(name string, weight int, score func(*sim.Pod, *sim.Node) float64) sim.Hooks {
	if weight == 0 {
		return sim.Hooks{}
	}
	return sim.Hooks{
		Terms:    []sim.Term{{Name: name, Weight: float64(weight), Reads: sim.ReadsUsage, Score: score}},
		BestNode: firstOfTied,
	}
}

// firstOfTied returns the first node with the highest total, if there are several.
func firstOfTied(_ *sim.Pod, candidates []sim.Candidate) *sim.Node {
	best, tied := candidates[0], false
	for _, c := range candidates[1:] {
		if c.Total > best.Total {
			best, tied = c, false
		} else if c.Total == best.Total {
			tied = true
		}
	}
	if !tied {
		return nil
	}
	return best.Node
}

func random(s *sim.Session) sim.Hooks {
	return sim.Hooks{
		BestNode:   func(_ *sim.Pod, candidates []sim.Candidate) *sim.Node { return candidates[s.Lot(len(candidates))].Node },
		BestDevice: func(_ *sim.Pod, left []int64) int { return s.Lot(len(left)) },
	}
}

// A fleet is what the policies know of the world.
type fleet struct {
	gpu    sim.Resource
	hasGPU bool
	// mostCPU and mostGPU are the largest that any node has, and so scale the scores.
	mostCPU, mostGPU int64
	shared           []int64 // scratch space
}

func newFleet(w *sim.World) *fleet {
	f := &fleet{mostCPU: 1, mostGPU: device}
	f.gpu, f.hasGPU = w.Resource(sim.GPU)
	for node := range w.Nodes {
		f.mostCPU, f.mostGPU = max(f.mostCPU, w.Capacity(node)[sim.CPU]), max(f.mostGPU, f.gpuOf(w.Capacity(node)))
	}
	return f
}

func (f *fleet) gpuOf(v sim.Vector) int64 {
	if !f.hasGPU {
		return 0
	}
	return v[f.gpu]
}

// A room is what a node has free.
type room struct {
	cpu int64
	// idle counts the wholly free GPUs, and shared has what is left of each other one.
	idle   int64
	shared []int64
}

// roomOf returns a node's room, which is valid until the next call.
func (f *fleet) roomOf(node *sim.Node) room {
	f.shared = node.SharedGPUs(f.shared[:0])
	rest := max(f.gpuOf(node.Free()), 0)
	for _, left := range f.shared {
		rest -= left
	}
	if rest%device > 0 { // devices are not tracked
		f.shared = append(f.shared, rest%device)
	}
	return room{node.Free()[sim.CPU], rest / device, f.shared}
}
