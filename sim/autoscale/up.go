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

// expect finds room for the waiting pods on the nodes that are present or booting. It returns those
// that have none, but of each group no more than the spare nodes could take.
func (a *Scaler) expect() (left []*cluster.Pod) {
	a.waiting.update()
	a.c.Rehearse(func() {
		for _, g := range a.waiting.groups {
			for pod := range a.unschedulable(g) {
				g.fitsNow = a.search.Best(pod, nil) != nil || g.shape.DistinctNodes || len(a.c.Releasing) > 0
				break
			}
		}
	})
	fleet := len(a.c.Nodes)
	a.places = a.places[:fleet]
	for _, change := range a.booting {
		a.places = append(a.places, change.Node)
	}
	a.trial.fill(a.places, func(at int) bool { return at >= fleet || a.places[at].Present() })
	for _, g := range a.waiting.groups {
		skipped, most := fleet, len(left)+a.spareRoom(g.shape)
		if g.fitsNow {
			skipped = 0
		}
		for pod := range a.unschedulable(g) {
			if node := a.trial.firstFit(pod, skipped); node == nil {
				left = append(left, pod)
			} else if m := a.members[node.Index]; m != nil {
				m.expectsIn = a.now
			}
			// Under rules of its own, a scheduler may let a later job have what an earlier one cannot.
			if len(left) > most && a.rules.Suits == nil {
				break
			}
		}
	}
	return left
}

// spareRoom returns the most pods of a shape that any pool's spare nodes could hold.
func (a *Scaler) spareRoom(shape *world.Shape) (most int) {
	for _, p := range a.pools {
		if p.counts[spare] > 0 {
			most = max(most, p.counts[spare]*int(shape.Requests.Times(p.largest, math.MaxInt32)))
		}
	}
	return most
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
	idle, capacity := a.c.World.Vector(nil), a.c.World.Vector(nil)
	defer a.trial.undo(len(a.trial.steps))
	a.trial.fill(p.nodes, func(at int) bool { return a.members[p.nodes[at].Index].state == spare })
	for _, pod := range pods {
		node := a.trial.firstFit(pod, 0)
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
