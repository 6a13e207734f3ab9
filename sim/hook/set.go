package hook

import (
	"reflect"

	"github.com/scoria-sim/scoria/sim/cluster"
)

// A Plugin is one plugin's hooks, as opened for a run.
type Plugin struct {
	Hooks
	Name string
	Tier int
}

// A Named is one plugin's function for some hook.
type Named[F any] struct {
	Call   F
	Plugin string
	Tier   int
}

// A NamedFilter is a filter with the name of its plugin.
type NamedFilter struct {
	Filter
	Plugin string
}

// A NamedTerm is a term with the name of its plugin.
type NamedTerm struct {
	Term
	Plugin string
}

// A Set is all the plugins of a run.
type Set struct {
	Plugins []Plugin
	Filters []*NamedFilter
	// Terms leaves out those of weight 0.
	Terms []*NamedTerm
	// Assume is the zero value in an exhaustive run.
	Assume Assumptions
	// GangPhases is set if a plugin promises Gang, and WholeGangs if no job starts under its minimum.
	GangPhases, WholeGangs bool

	// The hooks that this package asks.
	jobOrder         []Named[func(a, b *cluster.Job) int]
	queueOrder       []Named[func(a, b *cluster.Queue) int]
	podOrder         []Named[func(a, b *cluster.Pod) int]
	victimQueueOrder []Named[func(a, b, evictor *cluster.Queue) int]
	admit            []Named[func(*cluster.Job) Verdict]
	pipelined        []Named[func(*cluster.Job) Vote]
	overused         []Named[func(*cluster.Queue) bool]
	allocatable      []Named[func(*cluster.Pod) Verdict]
	preemptive       []Named[func(*cluster.Pod) bool]
	valid, ready     []Named[func(*cluster.Job) bool]
	starving         []Named[func(*cluster.Job) bool]
}

// NewSet sorts the plugins' hooks by question. It assumes nothing of them.
func NewSet(plugins []Plugin) Set {
	s := Set{Plugins: plugins}
	s.jobOrder = Collect(plugins, func(h *Hooks) func(a, b *cluster.Job) int { return h.JobOrder })
	s.queueOrder = Collect(plugins, func(h *Hooks) func(a, b *cluster.Queue) int { return h.QueueOrder })
	s.podOrder = Collect(plugins, func(h *Hooks) func(a, b *cluster.Pod) int { return h.PodOrder })
	s.victimQueueOrder = Collect(plugins, func(h *Hooks) func(a, b, evictor *cluster.Queue) int { return h.VictimQueueOrder })
	s.admit = Collect(plugins, func(h *Hooks) func(*cluster.Job) Verdict { return h.Admit })
	s.pipelined = Collect(plugins, func(h *Hooks) func(*cluster.Job) Vote { return h.Pipelined })
	s.overused = Collect(plugins, func(h *Hooks) func(*cluster.Queue) bool { return h.Overused })
	s.allocatable = Collect(plugins, func(h *Hooks) func(*cluster.Pod) Verdict { return h.Allocatable })
	s.preemptive = Collect(plugins, func(h *Hooks) func(*cluster.Pod) bool { return h.Preemptive })
	s.valid = Collect(plugins, func(h *Hooks) func(*cluster.Job) bool { return h.Valid })
	s.ready = Collect(plugins, func(h *Hooks) func(*cluster.Job) bool { return h.Ready })
	s.starving = Collect(plugins, func(h *Hooks) func(*cluster.Job) bool { return h.Starving })
	for _, p := range plugins {
		for _, filter := range p.Filters {
			s.Filters = append(s.Filters, &NamedFilter{filter, p.Name})
		}
		for _, term := range p.Terms {
			if term.Weight != 0 {
				s.Terms = append(s.Terms, &NamedTerm{term, p.Name})
			}
		}
		s.GangPhases = s.GangPhases || p.Promises.Gang
		s.WholeGangs = s.WholeGangs || p.Promises.Gang && p.Ready != nil
	}
	return s
}

// Collect returns one hook of each plugin that has it, for a caller that asks it often.
func Collect[F any](plugins []Plugin, hook func(*Hooks) F) (found []Named[F]) {
	for i := range plugins {
		p := &plugins[i]
		if call := hook(&p.Hooks); !reflect.ValueOf(call).IsNil() {
			found = append(found, Named[F]{call, p.Name, p.Tier})
		}
	}
	return found
}
