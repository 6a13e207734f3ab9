package cluster

import "github.com/scoria-sim/scoria/sim/world"

// An Earmark is a pipelined pod as its node's and its queue's totals see it, at a fraction of the
// cost. The pod itself stays pending, and is not among the node's pods. So it is only for a cycle whose
// filters and terms read totals, and whose later actions ask for [State.Earmarks].
type Earmark struct {
	Pod  *Pod
	Node *Node
}

// Earmark holds room for a pending pod until the cycle ends. No statement undoes it.
func (c *State) Earmark(pod *Pod, node *Node) {
	c.earmarks = append(c.earmarks, Earmark{pod, node})
	c.countEarmark(pod, node, 1, c.OnPlaced)
}

// Earmarks returns this cycle's.
func (c *State) Earmarks() []Earmark { return c.earmarks }

func (c *State) dropEarmarks() {
	for _, e := range c.earmarks {
		c.countEarmark(e.Pod, e.Node, -1, c.OnRemoved)
	}
	c.earmarks = c.earmarks[:0]
}

// Weight is what an earmark for a pod of the shape adds to its node's fingerprint. It does not
// depend on the pod, so a node that holds room for another of that shape in the next cycle has not changed.
func Weight(shape *world.Shape) uint64 { return mix(uint64(shape.Index) + 1) }

func (c *State) countEarmark(pod *Pod, node *Node, sign int64, hooks []func(*Pod)) {
	shape, queue := pod.Shape, pod.Job.Queue
	c.publish(NodeUsage, node.Index)
	c.publish(QueueAllocation, queue.Index)
	node.fingerprint += uint64(sign) * Weight(shape)
	c.Fingerprint += uint64(sign) * pod.id * weights[PodPipelined] * uint64(2*node.Index+1)
	width := len(shape.Requests)
	free, requested, allocated := node.free[:width], node.requested[:width], queue.allocated[:width]
	for r, amount := range shape.Requests {
		free[r] -= sign * amount
		requested[r] += sign * amount
		allocated[r] += sign * amount
	}
	node.assumed[world.CPU] += sign * shape.Assumed[world.CPU]
	node.assumed[world.Memory] += sign * shape.Assumed[world.Memory]
	pod.node = node
	notify(hooks, pod)
	pod.node = nil
}
