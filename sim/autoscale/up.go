package autoscale

import (
	"cmp"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// Upstream waits for another scan while its oldest pod is younger than this, or its oldest with a GPU.
const (
	podBuffer    = 2 * world.Second
	gpuPodBuffer = 30 * world.Second
)

// expect finds room for the pods on the nodes that are present or booting, and returns those that have none.
func (a *Scaler) expect(pods []*cluster.Pod) []*cluster.Pod {
	if len(pods) == 0 {
		return nil
	}
	nodes := a.nodesWhere(nil, a.c.Nodes, func(node *cluster.Node, _ *member) bool { return node.Present() })
	for _, change := range a.booting {
		nodes = append(nodes, change.Node)
	}
	a.trial.begin()
	return slices.DeleteFunc(pods, func(pod *cluster.Pod) bool {
		node := a.trial.firstFit(pod, nodes, 0)
		if node != nil && a.members[node.Index] != nil {
			a.members[node.Index].expectsIn = a.now
		}
		return node != nil
	})
}

// scaleUp grows the one pool that wastes least on the pods, and reports whether nodes may go in this scan.
func (a *Scaler) scaleUp(pods []*cluster.Pod) (mayShrink bool) {
	all := len(pods)
	pods = slices.DeleteFunc(pods, func(pod *cluster.Pod) bool {
		return a.NewPodScaleUpDelay > 0 && a.now-pod.Created() <= a.NewPodScaleUpDelay
	})
	a.unsettled = len(pods) < all
	if len(pods) == 0 {
		return true
	}
	if a.allNew(pods) {
		a.unsettled = true
		return false
	}
	var best []*cluster.Node
	least := math.Inf(1)
	for _, p := range a.pools {
		if nodes, waste := a.estimate(p, pods); len(nodes) > 0 && waste < least {
			best, least = nodes, waste
		}
	}
	for _, node := range best {
		a.boot(node)
		a.unsettled, a.calm = true, a.now+a.ScaleDownDelayAfterAdd
	}
	return true
}

// allNew reports whether more pods are likely to follow these at once.
func (a *Scaler) allNew(pods []*cluster.Pod) bool {
	oldest, oldestWithGPU := world.Never, world.Never
	for _, pod := range pods {
		oldest = min(oldest, pod.Created())
		if a.gpu >= 0 && pod.Shape.Requests[a.gpu] > 0 {
			oldestWithGPU = min(oldestWithGPU, pod.Created())
		}
	}
	return a.now-oldest < podBuffer || oldestWithGPU != world.Never && a.now-oldestWithGPU < gpuPodBuffer
}

// estimate packs the pods on a pool's spare nodes, the largest first. It returns the nodes that get
// any, and the fractions of their CPU and of their memory that stay idle, added up.
func (a *Scaler) estimate(p *pool, pods []*cluster.Pod) (nodes []*cluster.Node, waste float64) {
	if p.counts[spare] == 0 {
		return nil, 0
	}
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod *cluster.Pod) bool { return !pod.Shape.Requests.Fits(p.largest) })
	if len(pods) == 0 {
		return nil, 0
	}
	slices.SortStableFunc(pods, func(x, y *cluster.Pod) int {
		return cmp.Compare(fractions(y.Shape.Requests, p.largest), fractions(x.Shape.Requests, p.largest))
	})
	spares := a.nodesWhere(nil, p.nodes, func(_ *cluster.Node, m *member) bool { return m.state == spare })
	idle, capacity := a.c.World.Vector(nil), a.c.World.Vector(nil)
	defer a.trial.undo(len(a.trial.steps))
	a.trial.begin()
	for _, pod := range pods {
		node := a.trial.firstFit(pod, spares, 0)
		if node == nil {
			continue
		}
		if len(node.UnsortedPods()) == 1 {
			nodes = append(nodes, node)
			idle.Add(node.Capacity(), 1)
			capacity.Add(node.Capacity(), 1)
		}
		idle.Add(pod.Shape.Requests, -1)
	}
	return nodes, fractions(idle, capacity)
}

// fractions adds up the fractions that a part is of the whole's CPU and of its memory.
func fractions(part, whole world.Vector) (sum float64) {
	for _, r := range [...]world.Resource{world.CPU, world.Memory} {
		if whole[r] > 0 {
			sum += float64(part[r]) / float64(whole[r])
		}
	}
	return sum
}
