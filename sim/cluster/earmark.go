package cluster

import "github.com/scoria-sim/scoria/sim/world"

// An Earmark is a pipelined pod as its node's and its queue's totals see it, at a fraction of the
// cost. The pod itself stays pending, and is not among the node's pods. So it is only for a cycle whose
// filters and terms read totals, and whose later actions ask for [State.Earmarks]. OnPlaced and OnRemoved
// get a stand-in that has only the shape and the queue.
type Earmark struct {
	Pod  *Pod
	Node *Node
	// These are the pod's and its job's, which would miss the CPU's cache. The job has no other pod.
	Shape      *world.Shape
	Job, Queue int32
}

// Earmark holds room for a pending pod until the cycle ends. No statement undoes it.
func (c *State) Earmark(e Earmark) {
	c.earmarks = append(c.earmarks, e)
	c.countEarmark(&e, 1, c.OnPlaced)
}

// Earmarks returns this cycle's.
func (c *State) Earmarks() []Earmark { return c.earmarks }

func (c *State) dropEarmarks() {
	for i := range c.earmarks {
		c.countEarmark(&c.earmarks[i], -1, c.OnRemoved)
	}
	c.earmarks = c.earmarks[:0]
}

// Weight is what an earmark for a pod of the shape adds to its node's fingerprint. It does not
// depend on the pod, so a node that holds room for another of that shape in the next cycle has not changed.
func Weight(shape *world.Shape) uint64 { return mix(uint64(shape.Index) + 1) }

func (c *State) countEarmark(e *Earmark, sign int64, hooks []func(*Pod)) {
	shape, node, queue := e.Shape, e.Node, c.Queues[e.Queue]
	c.publish(NodeUsage, &node.watched, node.Index)
	c.publish(QueueAllocation, &queue.watched, queue.Index)
	node.fingerprint += uint64(sign) * Weight(shape)
	c.Fingerprint += uint64(sign) * mix(uint64(e.Job)<<32|uint64(node.Index+1))
	width := len(shape.Requests)
	free, requested, allocated := node.free[:width], node.requested[:width], queue.allocated[:width]
	for r, amount := range shape.Requests {
		free[r] -= sign * amount
		requested[r] += sign * amount
		allocated[r] += sign * amount
	}
	node.assumed[world.CPU] += sign * shape.Assumed[world.CPU]
	node.assumed[world.Memory] += sign * shape.Assumed[world.Memory]
	pod := &c.standIn.firstPod[0]
	pod.Job, pod.Shape, c.standIn.Queue = &c.standIn, shape, queue
	notify(hooks, pod)
}
