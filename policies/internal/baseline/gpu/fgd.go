package gpu

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/match"
	"github.com/scoria-sim/scoria/sim"
)

func fgdPlugin() policies.Plugin {
	weight, cover := weightOf("fgd"), policies.Argument{Name: "fgd.typicalPercent", Default: "95"}
	return policies.Plugin{
		Name:      "fgd",
		Summary:   "prefers the node and GPU that leave the least that typical pods cannot use",
		Arguments: []policies.Argument{weight, cover},
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			weight, percent := args.Int(weight.Name), int64(args.Int(cover.Name))
			if percent < 1 || percent > 100 {
				return nil, &policies.ArgumentError{Key: cover.Name, Err: errors.New("must be from 1 to 100")}
			}
			return func(s *sim.Session) sim.Hooks {
				d := newDescent(s.World(), percent)
				hooks := scoring("fgd", weight, d.score)
				hooks.BestDevice = d.bestDevice
				return hooks
			}, nil
		},
	}
}

// A typical pod stands for all the trace's pods with its CPU, GPU and choice of nodes.
type typical struct {
	cpu, gpu int64
	pods     int64
	// constraints are those of one of the pods.
	constraints *sim.Constraints
}

// A descent is Fragmentation Gradient Descent. A node's fragmentation is the GPU
// that it has free and that the next typical pod, on average, could not use.
type descent struct {
	*fleet
	// total counts the pods that the typical ones stand for.
	total int64
	// guests has, for each node, the typical pods that ask for GPUs and may run there, by CPU.
	guests [][]typical
}

func newDescent(w *sim.World, percent int64) *descent {
	d := &descent{fleet: newFleet(w), guests: make([][]typical, len(w.Nodes))}
	required := match.Required(w)
	popular := d.typicalPods(w, percent)
	slices.SortStableFunc(popular, func(a, b typical) int { return cmp.Compare(a.cpu, b.cpu) })
	for _, t := range popular {
		d.total += t.pods
		if t.gpu == 0 {
			continue
		}
		for node, matches := range required.Of(t.constraints) {
			if matches && d.gpuOf(w.Capacity(node)) >= t.gpu && match.ToleratesNode(t.constraints, &w.Nodes[node]) {
				d.guests[node] = append(d.guests[node], t)
			}
		}
	}
	return d
}

// mostTypical bounds the work for a trace in which hardly two pods are alike.
const mostTypical = 500

// typicalPods returns the commonest kinds of pod that make up a share of the trace.
func (f *fleet) typicalPods(w *sim.World, percent int64) []typical {
	var kinds []typical
	var all int64
	index := map[typical]int{}
	for j := range w.Jobs {
		for r, role := range w.Jobs[j].Roles {
			shape := w.ShapeOf(j, r)
			kind := typical{cpu: shape.Assumed[sim.CPU], gpu: f.gpuOf(shape.Requests), constraints: shape.Constraints}
			key := kind
			if !match.HasRequired(key.constraints) && len(key.constraints.Tolerations) == 0 {
				key.constraints = nil
			}
			if _, known := index[key]; !known {
				index[key], kinds = len(kinds), append(kinds, kind)
			}
			kinds[index[key]].pods += int64(role.Replicas)
			all += int64(role.Replicas)
		}
	}
	slices.SortStableFunc(kinds, func(a, b typical) int {
		return cmp.Or(cmp.Compare(b.pods, a.pods), cmp.Compare(b.cpu, a.cpu), cmp.Compare(b.gpu, a.gpu))
	})
	kept, covered := 0, int64(0)
	for ; kept < min(len(kinds), mostTypical) && covered*100 < all*percent; kept++ {
		covered += kinds[kept].pods
	}
	return kinds[:kept]
}

// usable returns the GPU in a room that each typical pod could use, summed over the pods.
func usable(r room, guests []typical) (sum int64) {
	for i := range guests {
		t := &guests[i]
		if t.cpu > r.cpu {
			break
		}
		if t.gpu >= device {
			if t.gpu <= r.idle*device {
				sum += t.pods * r.idle * device
			}
			continue
		}
		gpu := r.idle * device
		for _, left := range r.shared {
			if left >= t.gpu {
				gpu += left
			}
		}
		sum += t.pods * gpu
	}
	return sum
}

// scoreOn scores a pod whose share, if it has one, goes on a device with so much
// left. Before is what is usable without the pod.
func (d *descent) scoreOn(left int64, shape *sim.Shape, r room, guests []typical, before int64) float64 {
	request := d.gpuOf(shape.Requests)
	r.cpu, r.idle = r.cpu-shape.Assumed[sim.CPU], r.idle-request/device
	var store [16]int64
	if share := request % device; share > 0 {
		r.shared = append(store[:0], r.shared...)
		if at := slices.Index(r.shared, left); at >= 0 {
			r.shared[at] -= share
		} else {
			r.idle, r.shared = r.idle-1, append(r.shared, device-share)
		}
	}
	// Fragmentation is what is free less what is usable, so this is how far it falls.
	fall := float64(request) - float64(before-usable(r, guests))/float64(d.total)
	return math.Floor(float64(1/(1+math.Exp(-fall/device))) * topScore)
}

// score is that of the best device, on a logistic curve: 50 if fragmentation
// stays as it is, and 73 if it falls by one GPU.
func (d *descent) score(pod *sim.Pod, node *sim.Node) (best float64) {
	r, guests := d.roomOf(node), d.guests[node.Index]
	before, request := usable(r, guests), d.gpuOf(pod.Shape.Requests)
	share := request % device
	if share == 0 || r.idle > request/device {
		best = d.scoreOn(device, pod.Shape, r, guests, before)
	}
	for _, left := range r.shared {
		if share > 0 && left >= share {
			best = max(best, d.scoreOn(left, pod.Shape, r, guests, before))
		}
	}
	return best
}

func (d *descent) bestDevice(pod *sim.Pod, left []int64) (chosen int) {
	r, guests := d.roomOf(pod.Node()), d.guests[pod.Node().Index]
	before, best := usable(r, guests), -1.0
	for i := range left {
		if score := d.scoreOn(left[i], pod.Shape, r, guests, before); score > best {
			best, chosen = score, i
		}
	}
	return chosen
}
