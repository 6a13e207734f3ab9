package sim

import "slices"

// A Node is a machine with the pods that are on it. Volcano's plugins disagree
// on how full a node is while pods are being evicted, hence the several views.
type Node struct {
	Spec *NodeSpec
	// Index is the node's place in [World.Nodes].
	Index int

	// amounts holds the vectors that follow, one for each view.
	amounts                         Vector
	capacity, used, free, requested Vector
	assumed                         *[2]int64

	devices   *devices // nil unless GPUs are shared
	pods      []*Pod
	releasing int32
	holds     int32 // its pods that are allocated or pipelined
	present   bool
	sorted    bool // pods is in order of name
	stale     bool // the search's pools may lag behind it
	uncounted bool // the slot counts may
	// print is a fingerprint of its pods, which undoing a change restores.
	// occupancy is one that tells all statuses apart.
	print, occupancy uint64
	synced           uint64 // the print that the pools last saw
	readIn, takenIn  int64  // the last recordings that read it whole, and as taken
	counted          Vector // what the slot counts take to be free
}

// Present reports whether the node is in the fleet now.
func (n *Node) Present() bool { return n.present }

// Capacity returns what the node can allocate.
func (n *Node) Capacity() Vector { return n.capacity }

// Used returns what its pods hold now: releasing ones count, pipelined ones do not.
func (n *Node) Used() Vector { return n.used }

// Free returns what will be left once its releasing pods are gone and its
// pipelined ones have come.
func (n *Node) Free() Vector { return n.free }

// Requested returns its usage as Kubernetes' plugins see it: pipelined pods
// count, and those evicted in this cycle do not.
func (n *Node) Requested() Vector { return n.requested }

// Assumed is Requested for CPU and memory, by each pod's [Shape.Assumed].
func (n *Node) Assumed() [2]int64 { return *n.assumed }

// Pods returns the pods on the node by name, whatever their status. The slice
// is valid until the node changes.
func (n *Node) Pods() []*Pod {
	if !n.sorted {
		slices.SortFunc(n.pods, byName)
		for seat, pod := range n.pods {
			pod.seat = int32(seat)
		}
		n.sorted = true
	}
	return n.pods
}

// idleFor reports whether the requests fit without waiting for releasing pods.
func (n *Node) idleFor(requests Vector) bool {
	for r, amount := range requests {
		if amount > 0 && amount > n.capacity[r]-n.used[r] {
			return false
		}
	}
	return n.devices.fit(requests, true)
}

func (n *Node) seat(pod *Pod) {
	pod.seat = int32(len(n.pods))
	n.pods = append(n.pods, pod)
	n.sorted = false
}

func (n *Node) unseat(pod *Pod) {
	last := n.pods[len(n.pods)-1]
	n.sorted = n.sorted && last == pod
	n.pods[pod.seat], last.seat = last, pod.seat
	n.pods[len(n.pods)-1] = nil
	n.pods = n.pods[:len(n.pods)-1]
}

// measureRoom works out what a pod can be allocated now.
func (n *Node) measureRoom() {
	for r, free := range n.free {
		if n.amounts[r] = noRoom; n.present {
			n.amounts[r] = min(free, n.capacity[r]-n.used[r])
		}
	}
}

func newNodes(w *World) []*Node {
	width := len(w.Resources)
	size := int(viewCount) * width
	amounts := make(Vector, size*len(w.Nodes))
	store, nodes := make([]Node, len(w.Nodes)), make([]*Node, len(w.Nodes))
	for i := range store {
		node := &store[i]
		node.Spec, node.Index, node.amounts = &w.Nodes[i], i, amounts[i*size:][:size]
		vector := func(v view, from Vector) Vector {
			part := node.amounts[int(v)*width:][:width:width]
			copy(part, from)
			return part
		}
		node.capacity, node.free = vector(capacityView, w.capacity[i]), vector(freeView, w.capacity[i])
		node.used = w.fill(vector(usedView, nil), node.Spec.Reserved)
		node.requested, node.counted = vector(requestedView, node.used), vector(countedView, nil)
		node.assumed = (*[2]int64)(vector(assumedView, node.used))
		node.free.Add(node.used, -1)
		node.measureRoom()
		nodes[i] = node
	}
	return nodes
}
