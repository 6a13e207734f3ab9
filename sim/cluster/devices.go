package cluster

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/world"
)

// wholeGPU is one device, in the units of a request.
const wholeGPU = 1000

// devices tracks one node's GPUs when GPUs are shared. A request takes its
// whole thousands as devices to itself, and the rest as a share of one device.
// Only devices that are shared need telling apart, so only they have a slot.
type devices struct {
	gpu world.Resource
	// now counts the pods that [Node.Used] does, and later those that [Node.Free] does.
	now, later deviceLoad
}

type deviceLoad struct {
	idle int64 // devices that no pod is on
	// shared has what is taken in each slot. The last is always empty.
	shared []int64
}

func (l *deviceLoad) takes(slot int, request int64) bool {
	whole, share := request/wholeGPU, request%wholeGPU
	if share > 0 && l.shared[slot] == 0 {
		whole++
	}
	return whole <= l.idle && l.shared[slot]+share <= wholeGPU
}

func (l *deviceLoad) add(slot int, request, sign int64) {
	l.idle -= sign * (request / wholeGPU)
	if share := request % wholeGPU; share > 0 {
		l.shared[slot] += sign * share
		if l.shared[slot] == 0 || l.shared[slot] == share && sign > 0 {
			l.idle -= sign
		}
	}
}

// takes reports whether the requests fit in a slot: at once, or after releasing pods are gone.
func (d *devices) takes(slot int, requests world.Vector, atOnce bool) bool {
	request := requests[d.gpu]
	return request == 0 || d.later.takes(slot, request) && (!atOnce || d.now.takes(slot, request))
}

func (d *devices) fit(requests world.Vector, atOnce bool) bool {
	if d == nil {
		return true
	}
	for slot := range d.later.shared {
		if d.takes(slot, requests, atOnce) {
			return true
		}
	}
	return false
}

func (d *devices) count(pod *Pod, in footprint, sign int64) {
	slot, request := int(pod.slot), pod.Shape.Requests[d.gpu]
	if slot == len(d.now.shared)-1 && request%wholeGPU > 0 {
		d.now.shared, d.later.shared = append(d.now.shared, 0), append(d.later.shared, 0)
	}
	if in&inUsed != 0 {
		d.now.add(slot, request, sign)
	}
	if in&inShare != 0 {
		d.later.add(slot, request, sign)
		pod.node.fingerprint += uint64(sign) * mix(pod.id+uint64(slot))
	}
}

// FitsDevices reports whether a shape's GPUs will fit on the devices once releasing pods are
// gone. It is true unless GPUs are shared.
func (n *Node) FitsDevices(shape *world.Shape) bool { return n.devices.fit(shape.Requests, false) }

// SharedGPUs appends the thousandths that are left of each device that pods
// share. The rest of the node's [Node.Free] GPUs are wholly free.
func (n *Node) SharedGPUs(left []int64) []int64 {
	if n.devices != nil {
		for _, taken := range n.devices.later.shared {
			if taken > 0 {
				left = append(left, wholeGPU-taken)
			}
		}
	}
	return left
}

// ShareGPUs starts to track each device of the resource. No node may have pods yet.
func (c *State) ShareGPUs(gpu world.Resource) {
	for _, node := range c.Nodes {
		idle := max(node.free[gpu], 0) / wholeGPU
		node.devices = &devices{gpu, deviceLoad{idle, []int64{0}}, deviceLoad{idle, []int64{0}}}
	}
}

// PlaceAgain is [State.Place] for a pod that returns to its node. It gets back its device, if that has room.
func (c *State) PlaceAgain(pod *Pod, node *Node) {
	slot := pod.slot
	c.Place(pod, node)
	if d := node.devices; pod.slot != slot && int(slot) < len(d.now.shared) {
		d.count(pod, footprints[pod.status], -1)
		if d.takes(int(slot), pod.Shape.Requests, true) {
			pod.slot = slot
		}
		d.count(pod, footprints[pod.status], 1)
	}
}

// chooseDevice gives a slot to a pod that is coming onto its node.
func (c *State) chooseDevice(pod *Pod, atOnce bool) {
	d, requests := pod.node.devices, pod.Shape.Requests
	pod.slot = 0
	if d == nil || requests[d.gpu]%wholeGPU == 0 {
		return
	}
	var slots []int
	var left []int64
	fresh := -1
	for slot, taken := range d.later.shared {
		switch {
		case !d.takes(slot, requests, atOnce):
		case taken > 0:
			slots, left = append(slots, slot), append(left, wholeGPU-taken)
		case fresh < 0:
			fresh = slot
		}
	}
	for i := int64(0); fresh >= 0 && i < d.later.idle; i++ {
		slots, left = append(slots, fresh), append(left, wholeGPU)
	}
	chosen := slices.Index(left, slices.Min(left))
	if len(left) > 1 && c.ChooseDevice != nil {
		chosen = c.ChooseDevice(pod, left)
	}
	pod.slot = int32(slots[chosen])
}
