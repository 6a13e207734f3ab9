package cluster

import "slices"

// Suppose counts a pod as on a node or, with a sign of −1, as off it, so that filters can be asked
// what if. The pod is pending, or its place is on that node. Its status stays and nothing is
// announced, so the caller must take it back before any search or change.
func (c *State) Suppose(pod *Pod, node *Node, sign int64) {
	in := footprints[pod.status] &^ releasing
	if pod.status == PodPending {
		in, pod.node = footprints[PodRunning], node
		if d := node.devices; d != nil && sign > 0 {
			pod.slot = int32(d.likelySlot(pod))
		}
	}
	for _, supposed := range c.OnSupposed {
		supposed(pod, sign)
	}
	c.count(pod, in, sign)
	if pod.status == PodPending && sign < 0 {
		pod.node = nil
	}
}

// likelySlot returns the first slot that has room for the pod, or else an empty one.
func (d *devices) likelySlot(pod *Pod) int {
	for slot, taken := range d.now.shared {
		if taken > 0 && d.takes(slot, pod.Shape.Requests, true) {
			return slot
		}
	}
	return slices.Index(d.now.shared, 0)
}
