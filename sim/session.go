package sim

import (
	"iter"
	"slices"
)

// A Session is the state of one run, as its actions and plugins see it. Unlike
// Volcano's, it lasts for the whole run and is never copied.
type Session struct {
	world   *World
	options Options
	actions []string
	// evicts and preempts are set if any action does.
	evicts, preempts bool
	plugins          plugins
	record           *Record

	now      Time
	cycle    int64
	revision int64
	stirs    int64 // see [Session.stir]
	// starts counts the bound pods that have begun to run, which is no stir.
	starts int64
	// filteredPrint is a fingerprint of the nominated pods filtered in this cycle.
	filteredPrint uint64
	// preempting is set during an action that preempts, and noting before one.
	preempting, noting bool
	pending            int  // jobs in that phase
	progress           bool // this cycle has bound, evicted or changed a phase

	nodes          []*Node
	print          uint64 // a fingerprint of which pods are on which nodes
	fleetChanges   int64
	present        int
	releasing      []*Node // those that have such pods
	capacity, used Vector
	inqueue        Vector
	queues, active []*Queue
	first, last    *Job

	touched   []*Job // since the last cycle ended
	unbooked  []*Job // since the last cycle began
	tentative []*Pod // placed or evicted in this cycle
	held      []hold // placed in the last cycle, and not bound
	heldIn    int64  // the cycle that held them

	log     []change
	chance  chance
	current *Pod // the pod being decided, for errors

	events events
	spares spares
	lines  lines
	slots  slots
	search search
	loops  loops

	recording recording
	eviction  eviction
	prospects prospects
}

func newSession(w *World, scheduler Scheduler, options Options) *Session {
	s := &Session{
		world: w, options: options,
		nodes:    newNodes(w),
		capacity: w.Vector(nil), used: w.Vector(nil), inqueue: w.Vector(nil),
		record: newRecord(w),
	}
	s.queues = newQueues(w, s.inqueue)
	s.spares.on = scheduler.Forgets && !options.Exhaustive && !options.Observer.watches()
	if options.Seed != nil {
		s.chance.lots = *options.Seed
	}
	for _, action := range scheduler.Actions {
		s.actions = append(s.actions, action.Name)
		s.evicts, s.preempts = s.evicts || action.Evicts, s.preempts || action.Preempts
	}
	return s
}

// World returns the inputs of the run.
func (s *Session) World() *World { return s.world }

// Now returns the virtual time.
func (s *Session) Now() Time { return s.now }

// Cycle returns the number of the scheduling cycle, from 1.
func (s *Session) Cycle() int64 { return s.cycle }

// Revision changes whenever the fleet's capacity, the active queues or a
// queue's demand has. That happens only between cycles.
func (s *Session) Revision() int64 { return s.revision }

// HasAction reports whether the configuration has the named action.
func (s *Session) HasAction(name string) bool { return slices.Contains(s.actions, name) }

// Evicts reports whether any action may evict pods.
func (s *Session) Evicts() bool { return s.evicts }

// Exhaustive reports whether the run is to take no shortcuts.
func (s *Session) Exhaustive() bool { return s.options.Exhaustive }

// Nodes returns all nodes in the fleet's order, present or not.
func (s *Session) Nodes() []*Node { return s.nodes }

// Capacity returns the capacity of the nodes that are present.
func (s *Session) Capacity() Vector { return s.capacity }

// Used returns the sum of [Node.Used] over the nodes that are present.
func (s *Session) Used() Vector { return s.used }

// Inqueue returns what admitted jobs had reserved when the cycle began: the whole
// minimum resources of Inqueue jobs, and what Running ones lacked of theirs.
func (s *Session) Inqueue() Vector { return s.inqueue }

// Queues returns all queues by name.
func (s *Session) Queues() []*Queue { return s.queues }

// ActiveQueues returns the queues that have jobs, by name.
func (s *Session) ActiveQueues() []*Queue { return s.active }

// Jobs yields the jobs that have arrived and not finished, in order of arrival.
func (s *Session) Jobs() iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		for job := s.first; job != nil && yield(job); job = job.next {
		}
	}
}

// PendingPods appends the job's pending pods to pods, in pod order.
func (s *Session) PendingPods(job *Job, pods []*Pod) []*Pod {
	start := len(pods)
	for i := range job.Pods {
		if pod := &job.Pods[i]; pod.status == PodPending {
			pods = append(pods, pod)
		}
	}
	if len(job.Roles) > 1 || !s.plugins.foresight.rolePodOrder {
		slices.SortFunc(pods[start:], s.comparePods)
	}
	return pods
}

// Started returns when a pod that is on a node was bound to it.
func (s *Session) Started(pod *Pod) Time { return s.record.Stays[pod.stay].Start }

func (s *Session) link(job *Job) {
	if job.prev = s.last; job.prev != nil {
		job.prev.next = job
	} else {
		s.first = job
	}
	s.last = job
}

func (s *Session) unlink(job *Job) {
	if job.prev != nil {
		job.prev.next = job.next
	} else {
		s.first = job.next
	}
	if job.next != nil {
		job.next.prev = job.prev
	} else {
		s.last = job.prev
	}
	job.prev, job.next = nil, nil
}
