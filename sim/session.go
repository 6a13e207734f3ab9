package sim

import (
	"iter"
	"slices"
	"sync/atomic"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/autoscale"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/diagnose"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/waitq"
	"github.com/scoria-sim/scoria/sim/work"
)

// A Session is one run, as its actions and plugins see it. It lasts for the whole run, and is
// never copied.
type Session struct {
	options Options
	// admits and evicts are set if any action does.
	admits, evicts bool
	builtIn        bool // see Parts
	canceled       atomic.Bool

	cluster   *cluster.State
	hooks     hook.Set
	search    *search.Search
	waiting   *waitq.Queue
	work      *work.Tracker
	diagnoser *diagnose.Diagnoser
	scaler    *autoscale.Scaler // nil unless the world has pools
	reasons   Reasons
	shared    []any // see Shared
	// onAdmitted is told of each job that is admitted, and onRevised of each that is dropped or gains a pod.
	onAdmitted, onRevised []func(*Job)

	record *Record
	events events
	cycle  cycle
	held   held
}

// Parts are the engine's own. They are for Scoria's schedulers, some of which keep caches, and
// change freely between versions.
type Parts struct {
	Cluster *cluster.State
	Hooks   *hook.Set
	Search  *search.Search
	Waiting *waitq.Queue
	// Later has the actions after the one that is being opened.
	Later []Action
	// BuiltIn is set if every action and plugin is trusted, and no observer looks into a cycle.
	BuiltIn bool
}

// Parts returns them. Only the cluster exists before the actions are opened.
func (s *Session) Parts() Parts {
	return Parts{s.cluster, &s.hooks, s.search, s.waiting, s.cycle.later, s.builtIn}
}

// World returns the inputs of the run.
func (s *Session) World() *World { return s.cluster.World }

// Now returns the virtual time.
func (s *Session) Now() Time { return s.cluster.Now }

// NextEvent is for [Observer.Settled]. It returns when something will next happen,
// or [Never]: until then the cluster stays as it is.
func (s *Session) NextEvent() Time { return s.events.next }

// Cycle returns the number of the scheduling cycle, from 1.
func (s *Session) Cycle() int64 { return s.cluster.Cycle }

// Revision changes whenever the fleet's capacity, the active queues or a
// queue's demand has. That happens only between cycles.
func (s *Session) Revision() int64 { return s.cluster.Revision }

// Evicts reports whether any action may evict pods.
func (s *Session) Evicts() bool { return s.evicts }

// Exhaustive reports whether the run is to take no shortcuts.
func (s *Session) Exhaustive() bool { return s.options.Exhaustive }

// Shortcuts is for Scoria's own actions, some of which have shortcuts of their own.
func (s *Session) Shortcuts() *shortcut.Set { return s.cluster.Shortcuts }

// LocalJobOrder reports whether an action may count on the promise of that name.
func (s *Session) LocalJobOrder() bool { return s.hooks.Assume.LocalJobOrder }

// Nodes returns all nodes in the fleet's order, present or not.
func (s *Session) Nodes() []*Node { return s.cluster.Nodes }

// Capacity returns the capacity of the nodes that are present.
func (s *Session) Capacity() Vector { return s.cluster.Capacity }

// Used returns what the pods hold on the nodes that are present.
func (s *Session) Used() Vector { return s.cluster.Used }

// Inqueue returns what admitted jobs had reserved when the cycle began: the whole
// minimum resources of Inqueue jobs, and what Running ones lacked of theirs.
func (s *Session) Inqueue() Vector { return s.cluster.Inqueue }

// Queues returns all queues by name.
func (s *Session) Queues() []*Queue { return s.cluster.Queues }

// ActiveQueues returns the queues that have jobs, by name.
func (s *Session) ActiveQueues() []*Queue { return s.cluster.ActiveQueues }

// Jobs yields the jobs that have arrived and not finished, in order of arrival.
func (s *Session) Jobs() iter.Seq[*Job] { return s.cluster.Jobs() }

// Waiting appends every job at a stage to jobs, in order of arrival.
func (s *Session) Waiting(stage Stage, jobs []*Job) []*Job { return s.waiting.Waiting(stage, jobs) }

// Pass starts a pass over the jobs at [ToAdmit] or [ToPlace]. At ToPlace, a queue
// is dropped once it is overused, and jobs that are not valid are left out.
func (s *Session) Pass(stage Stage) *Pass { return s.waiting.Pass(stage) }

// PendingPods appends the job's pending pods to pods, in pod order.
func (s *Session) PendingPods(job *Job, pods []*Pod) []*Pod { return s.hooks.PendingPods(job, pods) }

// Started returns when a pod that is on a node was bound to it.
func (s *Session) Started(pod *Pod) Time { return s.work.StayOf(pod).Start }

// Admissible holds the vote on admitting a Pending job.
func (s *Session) Admissible(job *Job) bool {
	_, refused := s.hooks.RefusesAdmission(job)
	return !refused
}

// Allocatable reports whether the pod's queue may have it.
func (s *Session) Allocatable(pod *Pod) bool {
	s.cluster.Deciding = pod
	_, refused := s.hooks.RefusesAllocation(pod)
	return !refused
}

// Overused reports whether the queue is to get nothing more in this cycle.
func (s *Session) Overused(queue *Queue) bool {
	_, overused := s.hooks.Overused(queue)
	return overused
}

// Valid reports whether the job may be scheduled at all.
func (s *Session) Valid(job *Job) bool { return s.hooks.Valid(job) }

// Ready reports whether the job's placements may be bound.
func (s *Session) Ready(job *Job) bool { return s.hooks.Ready(job) }

// Pipelined holds the vote on letting a job that is not ready keep its placements.
func (s *Session) Pipelined(job *Job) bool { return s.hooks.Pipelined(job) }

// Starving reports whether the job wants more than it has, and so may evict.
func (s *Session) Starving(job *Job) bool { return s.hooks.Starving(job) }

// Preemptive reports whether the pod's queue may reclaim for it.
func (s *Session) Preemptive(pod *Pod) bool {
	s.cluster.Deciding = pod
	return s.hooks.Preemptive(pod)
}

// CompareJobs returns a negative number if a goes before b: by the plugins, then by arrival.
func (s *Session) CompareJobs(a, b *Job) int { return s.hooks.CompareJobs(a, b) }

// CompareQueues returns a negative number if a goes before b: by the plugins, then by name.
func (s *Session) CompareQueues(a, b *Queue) int { return s.hooks.CompareQueues(a, b) }

// CompareVictims returns a negative number if a is evicted before b to make room
// for a pod of the evictor's: in reverse order of queue, of job and of pod.
func (s *Session) CompareVictims(a, b *Pod, evictor *Queue) int {
	return s.hooks.CompareVictims(a, b, evictor)
}

// BestNode returns the node on which the pod should be placed, or nil if none can take it. It
// tries the pod's nominated node, then nodes with room now, then nodes that will have room. A
// best-effort pod needs no room. The pod counts as tried: see [Action.ReadsTried].
func (s *Session) BestNode(pod *Pod) *Node { return s.bestNode(pod, nil) }

// BestNodeExcept is BestNode without the nodes that are rejected already, to which it adds.
// Those may be nil.
func (s *Session) BestNodeExcept(pod *Pod, rejected *Rejected) *Node {
	return s.bestNode(pod, rejected)
}

// BestNodeWith is BestNode with more filters, which are the action's own. They are asked about every node that has room.
func (s *Session) BestNodeWith(pod *Pod, action string, filters ...Filter) *Node {
	more := make([]*hook.NamedFilter, len(filters))
	for i, filter := range filters {
		more[i] = &hook.NamedFilter{Filter: filter, Plugin: action}
	}
	return s.bestNode(pod, nil, more...)
}

func (s *Session) bestNode(pod *Pod, rejected *Rejected, more ...*hook.NamedFilter) *Node {
	s.StopIfCanceled()
	s.cluster.Deciding = pod
	s.cluster.MarkTried(pod)
	switch observer := &s.options.Observer; {
	case observer.Wants != nil && observer.Wants(pod):
		decision := &Decision{Pod: pod}
		decision.Chosen = s.search.Scan(s.search.PlainPlan(pod, more...), pod, rejected, decision)
		if s.reasons.Rejected != nil {
			s.reasons.Rejected(decision)
		}
		observer.Decided(decision)
		return decision.Chosen
	case len(more) > 0:
		return s.search.BestWith(pod, more)
	default:
		return s.search.Best(pod, rejected)
	}
}

// Suits reports whether the filters that read only specs let the pod on the node, present or not.
func (s *Session) Suits(pod *Pod, node *Node) bool { return s.search.Suits(pod, node) }

// Diagnose returns what keeps a job waiting, and whether any pod of it waits. It
// asks the hooks that the actions ask and leaves no trace. Call it between cycles.
func (s *Session) Diagnose(job *Job) (Blocker, bool) {
	s.StopIfCanceled()
	if s.reasons.Waits != nil && job.Waiting() > 0 && !job.AwaitsPods() {
		return s.reasons.Waits(job), true
	}
	blocker, waits := s.diagnoser.Why(job)
	return s.allowForBoots(job, blocker), waits
}

// DiagnoseWith has Diagnose search as [Session.BestNodeExcept] does. It is for the Open of an
// action that searches so.
func (s *Session) DiagnoseWith(rejected *Rejected) { s.diagnoser.Rejected = rejected }

// Assist gives an action that keeps plans of its own the hooks Admitted, Placed, Removed and
// HoldsBack, after the plugins'. It ignores the others, and all promises but Gang, by which it says
// that it starts no job under its minimum. Admitted is also told of a job that gains a late pod, or is
// dropped under [Options.DropWaiting]. The action also gets the jobs of [NoQueue]. Call it from its Open.
func (s *Session) Assist(action string, h Hooks) {
	s.hooks.Plugins = append(s.hooks.Plugins, hook.Plugin{Name: action, Hooks: Hooks{HoldsBack: h.HoldsBack}})
	s.hooks.WholeGangs = s.hooks.WholeGangs || h.Promises.Gang
	s.hooks.Assume.Steady, s.hooks.Assume.Watched = false, true
	s.listen(&h)
	s.onRevised, s.cluster.SetsApart = appendHook(s.onRevised, h.Admitted), false
}

// listen adds the hooks that are only told, of those that an action can have too, through Assist.
func (s *Session) listen(h *Hooks) {
	c := s.cluster
	s.onAdmitted, c.OnPlaced, c.OnRemoved = appendHook(s.onAdmitted, h.Admitted), appendHook(c.OnPlaced, h.Placed), appendHook(c.OnRemoved, h.Removed)
	if h.Supposed != nil {
		c.OnSupposed = append(c.OnSupposed, h.Supposed)
	}
}

func appendHook[T any](hooks []func(T), hook func(T)) []func(T) {
	if hook == nil {
		return hooks
	}
	return append(slices.Clip(hooks), hook)
}
