package hook

import (
	"math"
	"reflect"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// Assumptions are the plugins' [Promises], taken together. The zero value assumes nothing.
type Assumptions struct {
	// Each of these is set if every plugin that it concerns makes the promise of that name.
	Steady, Local, RolePodOrder, LocalJobOrder, LocalQueueOrder bool
	// Gang is set if a job under its minimum keeps no placement, unless it is overdue.
	Gang bool
	// Watched is set if an action is told of placements, so that even one which is undone counts.
	Watched bool
	// These are the limits past which a job is sure to be refused.
	AdmitRoom, AllocateRoom []func(*cluster.Queue, world.Vector)
	FleetRoom               []func(world.Vector)
}

// Assume combines the plugins' promises, as far as the shortcuts that are on use them.
func Assume(plugins []Plugin, shortcuts *shortcut.Set) Assumptions {
	rooms, orders := shortcuts.On(shortcut.QueueRoom), shortcuts.On(shortcut.LocalOrders)
	a := Assumptions{Steady: shortcuts.On(shortcut.IdleCycles), Local: rooms, RolePodOrder: orders, LocalJobOrder: orders, LocalQueueOrder: orders}
	gangReady := false
	for _, p := range plugins {
		steers := steersPlacement(p.Hooks)
		a.Steady = a.Steady && (!steers || p.Promises.Steady)
		a.Local = a.Local && (!steers || p.Promises.Local)
		a.RolePodOrder = a.RolePodOrder && (p.PodOrder == nil || p.Promises.RolePodOrder)
		a.LocalJobOrder = a.LocalJobOrder && (p.JobOrder == nil || p.Promises.LocalJobOrder)
		a.LocalQueueOrder = a.LocalQueueOrder && (p.QueueOrder == nil || p.Promises.LocalQueueOrder)
		gangReady = gangReady || p.Ready != nil && p.Promises.Gang
		if rooms && p.Allocatable != nil && p.Promises.AllocateRoom != nil {
			a.AllocateRoom = append(a.AllocateRoom, p.Promises.AllocateRoom)
		}
	}
	for _, promises := range surelyAsked(plugins, func(p Plugin) bool { return rooms && p.Admit != nil }) {
		if promises.AdmitRoom != nil {
			a.AdmitRoom = append(a.AdmitRoom, promises.AdmitRoom)
		}
		if promises.FleetRoom != nil {
			a.FleetRoom = append(a.FleetRoom, promises.FleetRoom)
		}
		if !promises.PureAdmit {
			break // skipping a job that a later plugin refuses would hide it from this one
		}
	}
	for _, promises := range surelyAsked(plugins, func(p Plugin) bool { return p.Pipelined != nil }) {
		a.Gang = a.Gang || gangReady && promises.Gang
	}
	return a
}

// steersPlacement reports whether the plugin has any hook but those known not to: the ones that
// are only told, the ones on admission and speed, and filters and terms, which declare what they read.
func steersPlacement(h Hooks) bool {
	h.BeginCycle, h.Admitted, h.Placed, h.Removed, h.Supposed, h.HoldsBack, h.Speed = nil, nil, nil, nil, nil, nil, nil
	h.Admit, h.Deadline, h.BestDevice, h.Filters, h.Terms, h.Promises = nil, nil, nil, nil, nil, Promises{}
	return !reflect.ValueOf(h).IsZero()
}

// surelyAsked returns the promises of the first tier's voters on a job that is not overdue. A
// permit from one of them would keep later tiers from being asked.
func surelyAsked(plugins []Plugin, votes func(Plugin) bool) (voters []Promises) {
	tier := 0
	for _, p := range plugins {
		if !votes(p) || p.Promises.OnlyOverdue {
			continue
		}
		if len(voters) > 0 && p.Tier != tier {
			break
		}
		voters, tier = append(voters, p.Promises), p.Tier
	}
	return voters
}

// Unlimited is more than any amount, and can be added to.
const Unlimited = math.MaxInt64 / 2

// RoomToAllocate sets room to what the queue may still be allocated.
func (a *Assumptions) RoomToAllocate(queue *cluster.Queue, room world.Vector) {
	room.Fill(Unlimited)
	for _, limit := range a.AllocateRoom {
		limit(queue, room)
	}
}
