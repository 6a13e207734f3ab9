package cluster

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/prefetch"
	"github.com/scoria-sim/scoria/sim/world"
)

// A Node is a machine with the pods that are on it. Volcano's plugins disagree
// on how full a node is while pods are being evicted, hence the several views.
type Node struct {
	Spec *world.NodeSpec
	// Index is the node's place in [world.World.Nodes].
	Index int

	capacity, used, free, requested world.Vector
	assumed                         [2]int64

	devices *devices // nil unless GPUs are shared
	pods    []*Pod
	watched
	releasing int32 // how many of its pods are
	present   bool
	sorted    bool // pods is in order of name

	// amounts backs the vectors, unless the world has more resources.
	amounts [4 * usualResources]int64
}

// Present reports whether the node is in the fleet now.
func (n *Node) Present() bool { return n.present }

// Capacity returns what the node can allocate.
func (n *Node) Capacity() world.Vector { return n.capacity }

// Used returns what its pods hold now: releasing ones count, pipelined ones do not.
func (n *Node) Used() world.Vector { return n.used }

// Free returns what will be left once its releasing pods are gone and its
// pipelined ones have come.
func (n *Node) Free() world.Vector { return n.free }

// Requested returns its usage as Kubernetes' plugins see it: pipelined pods
// count, and those evicted in this cycle do not.
func (n *Node) Requested() world.Vector { return n.requested }

// Assumed is Requested for CPU and memory, by each pod's [world.Shape.Assumed].
func (n *Node) Assumed() [2]int64 { return n.assumed }

// Pods returns the pods on the node by name, whatever their status. The slice
// is valid until the node changes.
func (n *Node) Pods() []*Pod {
	if !n.sorted {
		slices.SortFunc(n.pods, ByName)
		for i, pod := range n.pods {
			pod.position = int32(i)
		}
		n.sorted = true
	}
	return n.pods
}

// Hosts reports whether a pod of the job is on the node, whatever its status.
func (n *Node) Hosts(job *Job) bool {
	return slices.ContainsFunc(n.pods, func(pod *Pod) bool { return pod.Job == job })
}

// UnsortedPods is Pods in no fixed order, and faster.
func (n *Node) UnsortedPods() []*Pod { return n.pods }

// Releasing reports whether it has pods that are evicted or releasing.
func (n *Node) Releasing() bool { return n.releasing > 0 }

// Fingerprint is a hash of its presence and its pods, with their statuses and devices. It does
// not tell a bound pod from a running one.
func (n *Node) Fingerprint() uint64 { return n.fingerprint }

// HasRoom reports whether a shape fits in [Node.Free] and, if GPUs are shared, on the devices.
func (n *Node) HasRoom(shape *world.Shape) bool {
	return shape.Requests.Fits(n.free) && n.devices.fit(shape.Requests, false)
}

// HasRoomNow reports whether a shape that has room need not wait for releasing pods.
func (n *Node) HasRoomNow(shape *world.Shape) bool {
	for r, amount := range shape.Requests {
		if amount > 0 && amount > n.capacity[r]-n.used[r] {
			return false
		}
	}
	return n.devices.fit(shape.Requests, true)
}

// Prefetch loads what the end of the pod will touch, beyond the node and the job themselves.
func Prefetch(pod *Pod) {
	if node := pod.node; node != nil {
		prefetch.Each(node.pods[:min(len(node.pods), fewPods)])
	}
	if job := pod.Job; job.prev != nil && job.next != nil {
		prefetch.Of(&job.prev.next)
		prefetch.Of(&job.next.prev)
	}
}

func (n *Node) add(pod *Pod) {
	pod.position = int32(len(n.pods))
	n.pods = append(n.pods, pod)
	n.sorted = false
}

// Among fewPods, one that has moved is found faster than it is told, which would miss the CPU's cache.
const fewPods = 64

func (n *Node) remove(pod *Pod) {
	at, last := int(pod.position), len(n.pods)-1
	if at > last || n.pods[at] != pod {
		at = slices.Index(n.pods, pod)
	}
	if n.pods[at] = n.pods[last]; last > fewPods {
		n.pods[at].position = int32(at)
	}
	n.pods[last] = nil
	n.pods, n.sorted = n.pods[:last], n.sorted && at == last
}

func newNodes(w *world.World) []*Node {
	width := len(w.Resources)
	store, nodes := make([]Node, len(w.Nodes)), make([]*Node, len(w.Nodes))
	for i := range store {
		node := &store[i]
		amounts := slices.Grow(node.amounts[:0], 4*width)
		copyOf := func(from world.Vector) world.Vector {
			amounts = append(amounts, from...)
			return slices.Clip(amounts[len(amounts)-width:])
		}
		capacity, reserved := w.Capacity(i), w.Vector(w.Nodes[i].Reserved)
		node.Spec, node.Index, node.assumed = &w.Nodes[i], i, [2]int64(reserved)
		node.capacity, node.used, node.free, node.requested = copyOf(capacity), copyOf(reserved), copyOf(capacity), copyOf(reserved)
		node.free.Add(reserved, -1)
		nodes[i] = node
	}
	return nodes
}
