package cluster

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/scoria-sim/scoria/sim/world"
)

// Random is all the state that a seeded run draws on. It is small enough to copy.
type Random struct {
	State uint64
	// SampleStart is the node at which the next sample of the fleet starts.
	SampleStart int
}

// IntN draws a number from 0 to n−1, by SplitMix64.
func (r *Random) IntN(n int) int {
	drawn, _ := bits.Mul64(mix(r.State), uint64(n))
	r.State += mixStep
	return int(drawn)
}

const mixStep = 0x9e3779b97f4a7c15

// mix hashes a number. Without the step, one number in sixteen would have half the hash of its
// double, and two changes to a fingerprint could cancel.
func mix(x uint64) uint64 {
	x += mixStep
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// An Eviction is one pod made to give way to another.
type Eviction struct {
	// For is nil if the victim made way for no pod in particular.
	Victim, For *Pod
	Outcome     world.Outcome
	// Plugins are those that agreed to offer the victim.
	Plugins []string
}

// A Change is an entry of the undo log: a pod that was placed or evicted, or a value saved.
type Change struct {
	Pod      *Pod
	Eviction *Eviction
	value    *int64
	was      int64
}

// A Mark is a point to which changes can be undone, within one cycle.
type Mark struct {
	logged int
	random Random
}

// Mark returns the present point.
func (c *State) Mark() Mark { return Mark{len(c.log), c.Random} }

// Since returns the changes since the mark that can still be undone.
func (c *State) Since(mark Mark) []Change { return c.log[min(mark.logged, len(c.log)):] }

// Keep takes those changes off the log.
func (c *State) Keep(mark Mark) { c.log = c.log[:min(mark.logged, len(c.log))] }

// Undo takes back the changes since the mark, and restores the random state.
func (c *State) Undo(mark Mark) {
	for _, change := range slices.Backward(c.Since(mark)) {
		if change.Pod != nil {
			c.revert(change.Pod)
		} else {
			*change.value = change.was
		}
	}
	c.Keep(mark)
	c.Random = mark.random
}

// revert takes back a placement or an eviction that was not committed.
func (c *State) revert(pod *Pod) {
	switch {
	case pod.Held():
		c.Move(pod, PodPending)
	case pod.status == PodEvicted && !pod.evictionCommitted:
		c.Move(pod, PodRunning)
	}
}

// Save logs a value that is about to change.
func (c *State) Save(value *int64) { c.log = append(c.log, Change{value: value, was: *value}) }

// Place puts a pending pod on a node: allocated if there is room now, and pipelined if it must
// wait for releasing pods.
func (c *State) Place(pod *Pod, node *Node) {
	if pod.Shape.BestEffort || node.releasing == 0 || node.HasRoomNow(pod.Shape) {
		c.hold(pod, node, PodAllocated, false)
	} else {
		c.hold(pod, node, PodPipelined, false)
	}
}

// Pipeline holds room on a node for a pending pod, which is not to be bound in this cycle.
func (c *State) Pipeline(pod *Pod, node *Node) { c.hold(pod, node, PodPipelined, false) }

// Overcommit allocates a pending pod, whether or not the node has room.
func (c *State) Overcommit(pod *Pod, node *Node) { c.hold(pod, node, PodAllocated, true) }

func (c *State) hold(pod *Pod, node *Node, status Status, overcommit bool) {
	c.Deciding = pod
	if pod.status != PodPending {
		panic(errors.New("an action placed a pod that is not pending"))
	}
	if !node.present || !overcommit && !pod.Shape.BestEffort && !node.HasRoom(pod.Shape) {
		panic(fmt.Errorf("an action placed the pod on node %s, which has no room for it", node.Spec.Name))
	}
	if pod.HasSiblingOn(node) {
		panic(fmt.Errorf("an action placed the pod on node %s, which %s", node.Spec.Name, SiblingOnNode))
	}
	pod.node = node
	c.chooseDevice(pod, status == PodAllocated)
	c.Move(pod, status)
	if pod.proposed != nil {
		c.Propose(pod, nil)
	}
	c.log = append(c.log, Change{Pod: pod})
	c.moved = append(c.moved, pod)
}

// Evict evicts a running pod, tentatively.
func (c *State) Evict(eviction Eviction) {
	pod := eviction.Victim
	pod.evictionCommitted = false
	c.Move(pod, PodEvicted)
	c.evictions = append(c.evictions, eviction)
	c.log = append(c.log, Change{Pod: pod, Eviction: &c.evictions[len(c.evictions)-1]})
	c.moved, c.evicted = append(c.moved, pod), append(c.evicted, pod)
}

// CommitEviction makes a pod's eviction last. It is releasing from the next cycle.
func (c *State) CommitEviction(pod *Pod) {
	c.review(pod.Job)
	pod.evictionCommitted = true
}

// Evicted returns the pods that this cycle has evicted, tentatively or for good.
func (c *State) Evicted() []*Pod {
	if len(c.evicted) > 0 {
		c.evicted = slices.DeleteFunc(c.evicted, func(pod *Pod) bool { return pod.status != PodEvicted })
	}
	return c.evicted
}

// Moved returns the pods that this cycle has placed, evicted or proposed, even if it undid that.
// A pod may be listed more than once.
func (c *State) Moved() []*Pod { return c.moved }

// Rehearse calls try between cycles, and undoes all that it does.
func (c *State) Rehearse(try func()) {
	mark, moved := c.Mark(), len(c.moved)
	try()
	c.Undo(mark)
	c.moved, c.Deciding = c.moved[:moved], nil
}
