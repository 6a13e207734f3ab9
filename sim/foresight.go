package sim

import (
	"math"
	"slices"
)

// foresight is what the plugins' promises, taken together, let the engine assume.
// The zero value assumes nothing.
type foresight struct {
	steady, rolePodOrder, localJobOrder, localQueueOrder bool
	// room has, for each stage, the limits past which a job is sure to be refused.
	room      [stageCount][]func(*Queue, Vector)
	fleetRoom []func(Vector)
	// local is set if every plugin that matters makes [Promises.Local].
	local bool
	// recalls is set if a [Recall] can tell when work would come out the same.
	recalls bool
	// gang is set if a job under its minimum keeps no placement, unless overdue.
	gang bool
	// preempts and reclaims have an entry for each tier that can offer victims:
	// the promises that all of its victims keep.
	preempts, reclaims [][]Promises
	preemptsLower      bool
}

func foresee(s *Session, plugins []hook[Hooks]) foresight {
	f := foresight{steady: true, local: true, rolePodOrder: true, localJobOrder: true, localQueueOrder: true}
	w, gangReady := s.world, false
	f.recalls = s.evicts && s.options.Seed == nil && !s.options.ShareGPUs
	for _, plugin := range plugins {
		h := plugin.call
		f.steady = f.steady && (h.Promises.Steady || !h.steersPlacement())
		f.local = f.local && (h.Promises.Local || !h.steersPlacement())
		f.recalls = f.recalls && f.local && h.BestNode == nil
		f.rolePodOrder = f.rolePodOrder && (h.PodOrder == nil || h.Promises.RolePodOrder)
		f.localJobOrder = f.localJobOrder && (h.JobOrder == nil || h.Promises.LocalJobOrder)
		f.localQueueOrder = f.localQueueOrder && (h.QueueOrder == nil || h.Promises.LocalQueueOrder)
		keep(&f.room[ToPlace], h.Promises.AllocateRoom, h.Allocatable != nil && h.Promises.AllocateRoom != nil)
		gangReady = gangReady || h.Ready != nil && h.Promises.Gang
	}
	for _, h := range surelyAsked(plugins, func(h Hooks) bool { return h.Admit != nil }) {
		keep(&f.room[ToAdmit], h.Promises.AdmitRoom, h.Promises.AdmitRoom != nil)
		keep(&f.fleetRoom, h.Promises.FleetRoom, h.Promises.FleetRoom != nil)
		if !h.Promises.PureAdmit {
			// Skipping a job that a later plugin refuses would hide it from this one.
			break
		}
	}
	for _, h := range surelyAsked(plugins, func(h Hooks) bool { return h.Pipelined != nil }) {
		f.gang = f.gang || gangReady && h.Promises.Gang
	}
	f.preempts = victimPromises(w, plugins, func(h Hooks) bool { return h.Preemptable != nil })
	f.preemptsLower = !slices.ContainsFunc(f.preempts, func(tier []Promises) bool {
		return !slices.ContainsFunc(tier, func(p Promises) bool { return p.PreemptsLower })
	})
	f.reclaims = victimPromises(w, plugins, func(h Hooks) bool { return h.Reclaimable != nil })
	return f
}

// steersPlacement reports whether a steady action may ask the plugin anything but
// filters and terms, which declare what they read.
func (h *Hooks) steersPlacement() bool {
	return h.JobOrder != nil || h.QueueOrder != nil || h.PodOrder != nil || h.Overused != nil || h.Allocatable != nil ||
		h.Valid != nil || h.Ready != nil || h.Pipelined != nil || h.BestNode != nil || h.Starving != nil ||
		h.Preemptable != nil || h.Reclaimable != nil || h.Preemptive != nil || h.VictimQueueOrder != nil
}

func (f *foresight) reclaimsFrom(queue *Queue) bool {
	for _, tier := range f.reclaims {
		refused := false
		for i := range tier {
			refused = refused || tier[i].ReclaimsFrom != nil && !tier[i].ReclaimsFrom(queue)
		}
		if !refused {
			return true
		}
	}
	return false
}

func victimPromises(w *World, plugins []hook[Hooks], offers func(Hooks) bool) (tiers [][]Promises) {
	for _, plugin := range plugins {
		for plugin.tier >= len(tiers) {
			tiers = append(tiers, nil)
		}
		keep(&tiers[plugin.tier], plugin.call.Promises, offers(plugin.call))
	}
	tiers = slices.DeleteFunc(tiers, func(tier []Promises) bool {
		return len(tier) == 0 || !w.elastic && slices.ContainsFunc(tier, func(p Promises) bool { return p.Gang })
	})
	for i, tier := range tiers {
		if len(tier) > 2 {
			// After two plugins disagree, those that follow start afresh.
			tiers[i] = tier[len(tier)-1:]
		}
	}
	return tiers
}

// surelyAsked returns the first tier's voters on a job that is not overdue. A
// permit from one of them would keep later tiers from being asked.
func surelyAsked(plugins []hook[Hooks], votes func(Hooks) bool) []Hooks {
	var voters []Hooks
	tier := 0
	for _, plugin := range plugins {
		if !votes(plugin.call) || plugin.call.Promises.OnlyOverdue {
			continue
		}
		if len(voters) > 0 && plugin.tier != tier {
			break
		}
		voters, tier = append(voters, plugin.call), plugin.tier
	}
	return voters
}

// unlimited is more than any amount, and can be added to.
const unlimited = math.MaxInt64 / 2

func (s *Session) allocateRoom(queue *Queue, room Vector) Vector {
	room = filled(room, len(s.capacity), unlimited)
	for _, limit := range s.plugins.foresight.room[ToPlace] {
		limit(queue, room)
	}
	return room
}
