package cluster

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/world"
)

// A footprint is the set of totals in which a pod of some status counts.
type footprint uint8

const (
	onNode    footprint = 1 << iota
	inUsed              // Node.Used
	inShare             // its job's and queue's allocation, and against Node.Free
	inRequest           // Node.Requested
	releasing           // Node.Releasing
)

var footprints = [statusCount]footprint{
	PodAllocated: onNode | inUsed | inShare | inRequest,
	PodPipelined: onNode | inShare | inRequest,
	PodBound:     onNode | inUsed | inShare | inRequest,
	PodRunning:   onNode | inUsed | inShare | inRequest,
	PodEvicted:   onNode | inUsed | releasing,
	PodReleasing: onNode | inUsed | inRequest | releasing,
}

// weights is what a pod of each status weighs in its node's fingerprint.
var weights = [statusCount]uint64{PodAllocated: 1, PodPipelined: 2, PodBound: 3, PodRunning: 3, PodEvicted: 4, PodReleasing: 5}

// Move gives a pod a new status, and corrects every total for it. It is not logged: to put
// a pod on a node or evict it, use [State.Place] and [State.Evict].
func (c *State) Move(pod *Pod, to Status) {
	c.announceMove(pod, to)
	from := pod.status
	pod.Job.fingerprint += pod.id * uint64(int(to)-int(from))
	if node := pod.node; node != nil {
		change := pod.id * (weights[to] - weights[from])
		node.fingerprint += change
		c.Fingerprint += change * uint64(2*node.Index+1)
		node.held += to.held() - from.held()
	}
	pod.Job.move(pod, to)
	pod.Role.move(pod, to)
	pod.status = to

	gained, lost := footprints[to]&^footprints[from], footprints[from]&^footprints[to]
	if gained != 0 {
		c.count(pod, gained, 1)
	}
	if lost != 0 {
		c.count(pod, lost, -1)
	}
	switch {
	case gained&inShare != 0:
		notify(c.OnPlaced, pod)
	case lost&inShare != 0:
		notify(c.OnRemoved, pod)
	}
	if c.OnMoved != nil {
		c.OnMoved(pod, from)
	}
	if lost&onNode != 0 {
		pod.node = nil
	}
}

func notify(hooks []func(*Pod), pod *Pod) {
	for _, hook := range hooks {
		hook(pod)
	}
}

// count adds the pod to some totals or, with a sign of −1, takes it out of them.
func (c *State) count(pod *Pod, in footprint, sign int64) {
	node, requests := pod.node, pod.Shape.Requests
	if in&onNode != 0 {
		if sign > 0 {
			node.add(pod)
		} else {
			node.remove(pod)
		}
	}
	if node.devices != nil {
		node.devices.count(pod, in, sign)
	}
	width := len(requests)
	if in&inUsed != 0 {
		used, fleet := node.used[:width], c.Used[:width]
		for r, amount := range requests {
			used[r] += sign * amount
			fleet[r] += sign * amount
		}
	}
	if in&inShare != 0 {
		free, job, queue := node.free[:width], pod.Job.allocated[:width], pod.Job.Queue.allocated[:width]
		for r, amount := range requests {
			free[r] -= sign * amount
			job[r] += sign * amount
			queue[r] += sign * amount
		}
	}
	if in&inRequest != 0 {
		node.requested.Add(requests, sign)
		node.assumed[world.CPU] += sign * pod.Shape.Assumed[world.CPU]
		node.assumed[world.Memory] += sign * pod.Shape.Assumed[world.Memory]
	}
	if in&releasing != 0 {
		node.releasing += int32(sign)
		if node.releasing == 0 {
			c.Releasing = slices.DeleteFunc(c.Releasing, func(other *Node) bool { return other == node })
		} else if node.releasing == 1 && sign > 0 {
			c.Releasing = append(c.Releasing, node)
		}
	}
}

// Create makes an absent or late pod pending.
func (c *State) Create(pod *Pod) {
	pod.created = c.Now
	c.Move(pod, PodPending)
}

// Suspend makes a running pod pending. Its job stays admitted.
func (c *State) Suspend(pod *Pod) {
	c.Move(pod, PodPending)
	c.setPhase(pod.Job, min(pod.Job.phase, JobInqueue))
}

// Bind makes an allocated pod's placement last, which ends its nomination.
func (c *State) Bind(pod *Pod) {
	c.Move(pod, PodBound)
	c.setNomination(pod, nil, nil)
}
