package results

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/results/internal/sweep"
	"github.com/scoria-sim/scoria/sim"
)

// A partition puts each job in one group. No group is empty.
type partition struct {
	names   []string
	weights []float64
	// of is each job's group. It is nil if there are no groups.
	of []int32
}

func (p partition) members() sweep.Members { return sweep.Members{Weights: p.weights, Of: p.of} }

// newPartition takes each job's index among the candidates, and drops the
// candidates that have no job.
func newPartition(of []int32, candidates int, describe func(candidate int) (name string, weight float64)) partition {
	used := make([]bool, candidates)
	for _, candidate := range of {
		used[candidate] = true
	}
	p := partition{of: of}
	group := make([]int32, candidates)
	for candidate := range candidates {
		if used[candidate] {
			group[candidate] = int32(len(p.names))
			name, weight := describe(candidate)
			p.names, p.weights = append(p.names, name), append(p.weights, weight)
		}
	}
	for job, candidate := range of {
		of[job] = group[candidate]
	}
	return p
}

func byQueue(w *sim.World, due shares) partition {
	of := make([]int32, len(w.Jobs))
	for job := range of {
		of[job] = int32(w.QueueOf(job))
	}
	return newPartition(of, len(w.Queues), func(q int) (string, float64) {
		return w.Queues[q].Name, cmp.Or(due.accounts[w.Queues[q].Name], float64(max(w.Queues[q].Weight, 1)))
	})
}

// bySize classes jobs by their GPUs if the trace asks for any, and otherwise by
// their CPUs: none, up to 1, up to 4, up to 16 and so on. The fleet plays no
// part, so the classes are the same in every run of a trace.
func bySize(w *sim.World) partition {
	resource, noun := sim.CPU, "CPU"
	if gpu, ok := w.Resource(sim.GPU); ok && slices.ContainsFunc(w.Shapes, func(s *sim.Shape) bool { return s.Requests[gpu] > 0 }) {
		resource, noun = gpu, "GPU"
	}
	unit := sim.Unit(w.Resources[resource])
	of := make([]int32, len(w.Jobs))
	request := w.Vector(nil)
	classes := int32(0)
	for job := range of {
		whole := (requestOf(w, job, request)[resource] + unit - 1) / unit
		class := int32(0)
		for limit := int64(0); whole > limit; limit = max(1, 4*limit) {
			class++
		}
		of[job], classes = class, max(classes, class+1)
	}
	return newPartition(of, int(classes), func(class int) (string, float64) {
		switch class {
		case 0:
			return "no " + noun, 1
		case 1:
			return "up to 1 " + noun, 1
		}
		limit := int64(1) << (2 * (class - 1))
		return fmt.Sprintf("%d-%d %ss", limit/4+1, limit, noun), 1
	})
}

// requestOf sets request to the sum over a job's pods, and returns it.
func requestOf(w *sim.World, job int, request sim.Vector) sim.Vector {
	clear(request)
	roles := w.Jobs[job].Roles
	for role := range roles {
		request.Add(w.ShapeOf(job, role).Requests, int64(roles[role].Replicas))
	}
	return request
}
