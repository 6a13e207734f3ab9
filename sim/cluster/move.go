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

// A transition is what follows from two statuses alone.
type transition struct {
	gained, lost footprint
	reach        reach
	weight       int8
}

var transitions = func() (all [statusCount][statusCount]transition) {
	for from := range statusCount {
		for to := range statusCount {
			had, has := footprints[from], footprints[to]
			all[from][to] = transition{has &^ had, had &^ has, reachOf(from, to), int8(weights[to] - weights[from])}
		}
	}
	return all
}()

// Move gives a pod a new status, and corrects every total for it. It is not logged: to put
// a pod on a node or evict it, use [State.Place] and [State.Evict].
func (c *State) Move(pod *Pod, to Status) {
	from := pod.status
	t := &transitions[from][to]
	c.announceMove(pod, to, t)
	pod.Job.fingerprint += pod.id * uint64(int(to)-int(from))
	if t.weight != 0 {
		change := pod.id * uint64(t.weight)
		pod.node.fingerprint += change
		c.Fingerprint += change * uint64(2*pod.node.Index+1)
	}
	pod.setStatus(to)
	if t.gained != 0 {
		c.count(pod, t.gained, 1)
	}
	if t.lost != 0 {
		c.count(pod, t.lost, -1)
	}
	switch {
	case t.gained&inShare != 0:
		notify(c.OnPlaced, pod)
	case t.lost&inShare != 0:
		notify(c.OnRemoved, pod)
	}
	if c.OnMoved != nil {
		c.OnMoved(pod, from)
	}
	if t.lost&onNode != 0 {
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
	// Each sign is 0 for the totals that do not change, so that one loop serves all.
	signOf := func(total footprint) int64 { return sign & -int64(in&total/total) }
	useSign, shareSign, requestSign := signOf(inUsed), signOf(inShare), signOf(inRequest)
	width := len(requests)
	used, requested, free := node.used[:width], node.requested[:width], node.free[:width]
	for r, amount := range requests {
		used[r] += useSign * amount
		requested[r] += requestSign * amount
		free[r] -= shareSign * amount
	}
	fleet, job, queue := c.Used[:width], pod.Job.allocated[:width], pod.Job.Queue.allocated[:width]
	for r, amount := range requests {
		fleet[r] += useSign * amount
		job[r] += shareSign * amount
		queue[r] += shareSign * amount
	}
	node.assumed[world.CPU] += requestSign * pod.Shape.Assumed[world.CPU]
	node.assumed[world.Memory] += requestSign * pod.Shape.Assumed[world.Memory]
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
	if pod.nominated != nil || pod.proposed != nil {
		c.setNomination(pod, nil, nil)
	}
}
