// Package schedule is kube-scheduler's loop: it takes the next pod from the scheduling queue, and
// binds it, or preempts for it, or parks it until something happens that may help.
//
// A cycle ends as soon as a pod is bound or evicted, so every attempt sees a settled cluster.
package schedule

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/budget"
	"github.com/scoria-sim/scoria/sim"
)

// Settings are a KubeSchedulerConfiguration, less the plugins' own arguments.
type Settings struct {
	InitialBackoff, MaxBackoff sim.Time
	// ByPriority is set if PrioritySort orders the queue, before any plugin's job order does.
	ByPriority bool
	Profiles   []Profile
}

// A Profile is how the pods of one schedulerName are treated.
type Profile struct {
	Name string
	// Filters are the plugins that filter, in order.
	Filters []Filter
	// Percentage is percentageOfNodesToScore. Without Scores, the first node that passes will do.
	Percentage int
	Scores     bool
	// Preemption is nil without DefaultPreemption.
	Preemption *Preemption
	// Claims is set if DynamicResources has its say on a pod that fits nowhere.
	Claims bool
	// Spread has the topology spread constraints in effect for a pod.
	Spread Spread
}

// A Filter is a plugin by its Name in the registry, and the Label that its hooks go by.
type Filter struct{ Name, Label string }

// DefaultScheduler is the schedulerName of a pod that gives none.
const DefaultScheduler = "default-scheduler"

// ProfileOf returns the index of a pod's profile. A pod that is meant for some other scheduler
// gets the default one or else the first, so that any trace can be replayed.
func ProfileOf(profiles []Profile, pod *sim.Constraints) int {
	for _, name := range [...]string{pod.Scheduler, DefaultScheduler} {
		if i := slices.IndexFunc(profiles, func(p Profile) bool { return p.Name == name }); i >= 0 {
			return i
		}
	}
	return 0
}

// Action returns the one action of a kube-scheduler.
func Action(settings Settings) sim.Action {
	return sim.Action{
		Name: "schedule", Admits: true, Trusted: true,
		Evicts: slices.ContainsFunc(settings.Profiles, func(p Profile) bool { return p.Preemption != nil }),
		Open:   func(s *sim.Session) func() { return open(s, settings).cycle },
	}
}

type action struct {
	Settings
	s     *sim.Session
	parts sim.Parts
	queue queue
	kinds kinds
	freed freedLog
	// nominees has the pods that are nominated to each node, and promised the nodes that have any.
	nominees [][]*sim.Pod
	promised []*sim.Node
	budgets  bool
	// binding is the pod that is being bound, and lastEvent the time of the latest change.
	binding   *sim.Pod
	lastEvent sim.Time
	// prepared is the pod for which the filters are prepared, as the cluster is supposed to be now.
	prepared *sim.Pod

	// What follows is scratch space.
	room, bound sim.Vector
	reserved    []*sim.Node
	potential   []*sim.Node
	lower       []*sim.Pod
	best, next  candidate
}

func open(s *sim.Session, settings Settings) *action {
	a := &action{
		Settings: settings, s: s, parts: s.Parts(), budgets: budget.Used(s.World()),
		nominees: make([][]*sim.Pod, len(s.Nodes())), room: s.World().Vector(nil), bound: s.World().Vector(nil),
		freed: freedLog{recent: make([]*sim.Node, max(256, 1<<bits.Len(uint(len(s.Nodes())))))},
	}
	a.queue.init(s, settings)
	a.kinds.init(s.World())
	s.Dispatch(sim.Dispatcher{Moved: a.moved, FleetChanged: a.fleetChanged, Reserved: a.reservedFor, SampleSize: a.sampleSize})
	s.GiveReasons(sim.Reasons{Unschedulable: a.unschedulable, Rejected: a.rejected, Evicted: a.evicted, Started: a.started})
	s.Assist("schedule", sim.Hooks{HoldsBack: func(*sim.Job) string {
		return "no event has woken it since it last failed, so it awaits the five-minute retry"
	}})
	return a
}

// patience is how long a run goes on retrying after its last event.
const patience = 6 * sim.Minute

func (a *action) cycle() {
	q := &a.queue
	q.wakeOverdue()
	for b := q.first(); b != nil; b = q.first() {
		l := a.firstHopeful(b)
		if l < 0 {
			a.noteFailure(b)
			q.failAll(b)
			continue
		}
		kind, failures := b.lines[l].kind, b.failures
		if a.attempt(q.take(b, l), kind, failures) {
			return
		}
	}
	if retry := q.nextRetry(); retry <= a.lastEvent+patience {
		a.s.WakeAt(retry)
	} else {
		a.s.TickAt(retry)
	}
}

// attempt tries a pod that has failed so often before, and reports whether it bound or evicted any.
func (a *action) attempt(pod *sim.Pod, k *kind, failures int) bool {
	if node := a.s.BestNode(pod); node != nil {
		a.bind(pod, node)
		return true
	}
	a.prepared = nil
	rejectedBy, was := a.rejectors(k, pod), pod.Nominated()
	nominated, evicted := was, false
	if k.profile.Preemption == nil || a.ineligible(k, pod) == "" {
		nominated, evicted = a.preempt(k, pod)
	}
	if was == nil && nominated == nil {
		k.failed(a, rejectedBy)
	}
	a.queue.fail(pod, k, failures, rejectedBy, nominated != nil)
	a.nominate(pod, nominated)
	return evicted
}

func (a *action) bind(pod *sim.Pod, node *sim.Node) {
	a.dropNomination(pod)
	if len(a.nominees[node.Index]) > 0 {
		a.noteFreed(node) // a nominee may now count on another shared GPU
	}
	a.binding = pod
	st := a.s.Begin()
	st.Place(pod, node)
	st.Commit()
	a.binding = nil
}

// sampleSize is how many nodes that pass are enough, in a fleet of some size.
func (a *action) sampleSize(pod *sim.Pod, fleet int) int {
	const least, leastPercent = 100, 5
	profile := a.kindOf(pod).profile
	if !profile.Scores {
		return 1
	}
	return max(fleet*cmp.Or(profile.Percentage, max(50-fleet/125, leastPercent))/100, least)
}

func priority(pod *sim.Pod) int32 { return pod.Role.Spec.Priority }
