package volcano

import "github.com/scoria-sim/scoria/sim"

const hierarchySwitch = "enableHierarchy"

// A hookSwitch is one of the keys that a plugin's entry may have beside its name.
type hookSwitch struct {
	name string
	// clear turns the hook off. It is nil if Scoria has no such hook.
	clear func(*sim.Hooks)
	// askedBy lists the actions that ask the hook, if only some do.
	askedBy []string
}

// switches are spelt as in Volcano, where some have a "d" and one a capital.
var switches = []hookSwitch{
	{name: "enableJobOrder", clear: func(h *sim.Hooks) { h.JobOrder = nil }},
	{name: "enableQueueOrder", clear: func(h *sim.Hooks) { h.QueueOrder = nil }, askedBy: []string{"enqueue", "allocate", "backfill", "preempt", "reclaim"}},
	{name: "enableTaskOrder", clear: func(h *sim.Hooks) { h.PodOrder = nil }},
	{name: "enableJobEnqueued", clear: func(h *sim.Hooks) { h.Admit, h.Admitted = nil, nil }, askedBy: []string{"enqueue"}},
	{name: "enabledOverused", clear: func(h *sim.Hooks) { h.Overused = nil }},
	{name: "enabledAllocatable", clear: func(h *sim.Hooks) { h.Allocatable = nil }},
	{name: "enableJobReady", clear: func(h *sim.Hooks) { h.Ready = nil }},
	{name: "enableJobPipelined", clear: func(h *sim.Hooks) { h.Pipelined = nil }, askedBy: []string{"allocate", "preempt", "reclaim"}},
	{name: "enablePredicate", clear: func(h *sim.Hooks) { h.Filters = nil }},
	{name: "enableNodeOrder", clear: func(h *sim.Hooks) { h.Terms = nil }},
	{name: "enableBestNode", clear: func(h *sim.Hooks) { h.BestNode = nil }},
	{name: "enableJobStarving", clear: func(h *sim.Hooks) { h.Starving = nil }, askedBy: []string{"preempt", "reclaim"}},
	{name: "enablePreemptable", clear: func(h *sim.Hooks) { h.Preemptable = nil }, askedBy: []string{"preempt"}},
	{name: "enableReclaimable", clear: func(h *sim.Hooks) { h.Reclaimable = nil }, askedBy: []string{"reclaim"}},
	{name: "enablePreemptive", clear: func(h *sim.Hooks) { h.Preemptive = nil }, askedBy: []string{"reclaim"}},
	{name: hierarchySwitch},
	{name: "EnabledClusterOrder"},
	{name: "enableTargetJob"},
	{name: "enableReservedNodes"},
	{name: "enabledVictim"},
	{name: "enabledHyperNodeOrder"},
	{name: "enabledHyperNodeGradient"},
	{name: "enabledSubJobReady"},
	{name: "enabledSubJobPipelined"},
	{name: "enabledSubJobOrder"},
}

func switchNames() []string {
	names := make([]string, len(switches))
	for i, s := range switches {
		names[i] = s.name
	}
	return names
}

// isOn applies Volcano's defaults to the switches that an entry sets.
func isOn(set map[string]bool, name string) bool {
	if on, ok := set[name]; ok {
		return on
	}
	return name != hierarchySwitch && name != "EnabledClusterOrder"
}
