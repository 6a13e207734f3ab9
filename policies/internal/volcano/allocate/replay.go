package allocate

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/class"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/waitq"
)

// Shortcut AllocateReplay. After thousands of evictions, as many pods hold room again in every cycle
// until the grace period ends, nearly all as in the last. So while all that wait are single pods of one
// queue, the action walks through them beside what its last walk did. A node that has not changed
// since, and has so far got the same holds in both walks, would offer a pod what it did then. Only
// the few others are looked at, and room is held by an earmark.
type replay struct {
	s *sim.Session
	sim.Parts
	roster *waitq.Roster[step]
	kinds  class.ByKind[*kind]
	// closedIn has, for each kind, the last walk that had no more room for it.
	closedIn class.ByKind[int64]
	queue    *sim.Queue
	// others counts the members that are no single pods, and nominees those that have a nomination.
	others, nominees int
	// rest is the cycles to sit out after finding a walk of no use.
	rest int

	changed *cluster.Feed
	// walk numbers the walks.
	walk int64
	// drifts says by node how this walk differs from the last, and differing lists the nodes that do.
	drifts    []drift
	differing []*sim.Node
	// stale are the nodes that are to differ throughout the next walk.
	stale []*sim.Node
	room  sim.Vector // the queue's
	few   []*sim.Node
}

// A step is what the last walk that came to a pod did with it. Its seat's tag is its kind's number
// or, if no walk may pass over it, needsTurn.
type step struct {
	kind *kind // nil if the job is no single pod
	walk int64
	// held is the node on which it held room.
	held *sim.Node
	pod  *sim.Pod
	job  int32
	// nominee is the index of its nominated node, or −1.
	nominee int32
	outcome outcome
	valid   bool
	// keeps is set once the job has been let keep the room that it held.
	keeps      bool
	best       hook.Candidate
	nomination search.Nomination
}

const needsTurn = -1

// An outcome is what a step tells of the nodes.
type outcome uint8

const (
	unknown outcome = iota
	// nominated: the pod waited for room on its nominated node.
	nominated
	// searched: no nominated node could take it, no node had room now, and best was the best offer.
	searched
)

// A kind is what pods of one [class.Sorter.Kind] share.
type kind struct {
	// unplaceable is when no node was left for them, and refused when their queue had no room.
	unplaceable, refused walks
	shape                *sim.Shape
	requests             sim.Vector
	weight               uint64
	number               int
	separable            bool
}

// walks are the last two in which something happened.
type walks [2]int64

func (w *walks) add(walk int64) {
	if w[0] != walk {
		*w = walks{walk, w[0]}
	}
}

func (w *walks) has(walk int64) bool { return w[0] == walk || w[1] == walk }

type drift struct {
	// weight is that of this walk's holds, less that of the last's.
	weight uint64
	// at is its place among those that differ, unless weight is 0.
	at int
}

const (
	// staleWeight is a drift that no holds make up for.
	staleWeight = 0x9e3779b97f4a7c15
	// mostDiffering is the most nodes that are looked at faster than a search is made.
	mostDiffering = 256
	// A walk pays if there is a nominee or a releasing node for every stepsPerHold pods.
	stepsPerHold = 512
	restCycles   = 16
)

func newReplay(s *sim.Session) *replay {
	parts := s.Parts()
	a := &parts.Hooks.Assume
	heedsEarmarks := func(action sim.Action) bool {
		return slices.Contains([]string{"enqueue", "preempt", "reclaim", "backfill"}, action.Name)
	}
	if !s.Evicts() || !s.Shortcuts().On(shortcut.AllocateReplay) || !parts.BuiltIn || !parts.Search.ByTotalsAlone() ||
		!a.Local || !a.LocalJobOrder || !a.LocalQueueOrder ||
		slices.ContainsFunc(parts.Later, func(action sim.Action) bool { return !heedsEarmarks(action) }) ||
		slices.ContainsFunc(parts.Hooks.Plugins, func(p hook.Plugin) bool {
			return (p.Overused != nil || p.Placed != nil || p.Removed != nil) && !p.Promises.ByQueueTotals || p.Overused != nil && p.Allocatable == nil
		}) {
		return nil
	}
	r := &replay{s: s, Parts: parts, changed: parts.Cluster.Watch(cluster.NodeUsage), drifts: make([]drift, len(s.Nodes())), room: s.World().Vector(nil)}
	r.roster = waitq.NewRoster(parts.Waiting, r.enter, r.leave, sim.ToPlace)
	return r
}

func (r *replay) enter(m *waitq.Member[step]) (tag int) {
	job, pod := m.Job, &m.Job.Pods[0]
	if len(job.Pods) > 1 || job.Queue.Spec.Closed || !r.kindOf(pod).separable {
		r.others++
		return needsTurn
	}
	m.Value = step{kind: r.kindOf(pod), walk: r.walk, pod: pod, job: int32(job.Index), nominee: -1, valid: r.s.Valid(job)}
	if pod.Nominated() == nil {
		return m.Value.kind.number
	}
	m.Value.nominee, m.Value.nomination = int32(pod.Nominated().Index), r.Search.NominationOf(pod)
	r.nominees++
	return needsTurn
}

func (r *replay) leave(m *waitq.Member[step]) {
	if m.Value.kind == nil {
		r.others--
	} else if m.Value.nominee >= 0 {
		r.nominees--
	}
	if m.Value.held != nil {
		r.stale = append(r.stale, m.Value.held)
	}
}

func (r *replay) kindOf(pod *sim.Pod) *kind {
	number := r.Search.Kind(pod)
	k := r.kinds.At(number)
	if *k == nil {
		*k = &kind{shape: pod.Shape, requests: pod.Shape.Requests, weight: cluster.Weight(pod.Shape), number: number, separable: r.Search.Separable(pod)}
		*r.closedIn.At(number) = 0
	}
	return *k
}

// run does the action's work for a cycle, or reports that a pass must.
func (r *replay) run() bool {
	c := r.Cluster
	r.rest--
	if r.rest >= 0 || r.nominees+len(c.Releasing) == 0 || len(c.Moved()) > 0 || r.Hooks.Assume.Watched {
		return false
	}
	if r.roster.Refresh() {
		for _, line := range r.roster.Busy {
			for _, m := range r.roster.Lines[line] {
				m.Value.valid, m.Value.keeps = r.s.Valid(m.Job), false
			}
		}
	}
	if len(r.roster.Busy) == 0 {
		return false
	}
	queue := c.Queues[r.roster.Busy[0]]
	line := r.roster.Lines[queue.Index]
	if len(r.roster.Busy) > 1 || r.others > 0 || len(line) > stepsPerHold*(r.nominees+len(c.Releasing)) {
		r.rest = restCycles
		return false
	}
	r.begin(queue)
	walk, closedIn := r.walk, r.closedIn
	for i := range line {
		if seat := &line[i]; seat.Tag == needsTurn || closedIn[seat.Tag] != walk {
			p := &seat.Value
			r.take(p)
			seat.Tag = needsTurn
			if p.held == nil && p.nominee < 0 {
				seat.Tag = p.kind.number
			}
		}
	}
	return true
}

func (r *replay) begin(queue *sim.Queue) {
	r.walk, r.queue = r.walk+1, queue
	r.Hooks.Assume.RoomToAllocate(queue, r.room)
	r.room[sim.Pods] = hook.Unlimited
	for _, node := range r.differing {
		r.drifts[node.Index].weight = 0
	}
	r.differing = r.differing[:0]
	for _, i := range r.changed.Drain() {
		r.stale = append(r.stale, r.Cluster.Nodes[i])
	}
	for _, node := range r.stale {
		if r.drifts[node.Index].weight == 0 {
			r.shift(node, staleWeight)
		}
	}
	r.stale = r.stale[:0]
}

// take gives a pod its turn.
func (r *replay) take(p *step) {
	k, was := p.kind, p.held
	if last := r.walk - 1; p.walk != last { // the last walk passed over it
		p.outcome, p.best = unknown, hook.Candidate{}
		if k.unplaceable.has(last) && !k.refused.has(last) {
			p.outcome = searched
		}
	}
	p.walk, p.held = r.walk, nil
	switch {
	case !k.requests.Fits(r.room):
		k.refused.add(r.walk)
		p.outcome, r.closedIn[k.number] = unknown, r.walk
	case !p.valid:
		p.outcome = unknown
	default:
		p.held = r.nodeFor(p)
	}
	switch {
	case p.held == nil:
	case p.keeps && p.outcome != unknown:
		r.Cluster.Shortcuts.Hit(shortcut.AllocateReplay)
		r.Cluster.Earmark(cluster.Earmark{Pod: p.pod, Node: p.held, Shape: k.shape, Job: p.job, Queue: int32(r.queue.Index)})
	default:
		r.place(p)
	}
	if p.held != nil {
		r.room.Add(k.requests, -1)
	}
	if was != p.held {
		r.shift(was, -k.weight)
		r.shift(p.held, k.weight)
	}
}

// place is the end of an ordinary turn.
func (r *replay) place(p *step) {
	st, job := r.s.Begin(), p.pod.Job
	r.Cluster.MarkTried(p.pod)
	st.Place(p.pod, p.held)
	switch {
	case r.s.Ready(job):
		st.Commit()
	case !r.s.Pipelined(job):
		st.Discard()
		p.held = nil
		return
	}
	if p.pod.Status() == sim.PodPipelined {
		p.keeps = true
		return
	}
	// To a node, a pod that is allocated is not the same as one that is pipelined.
	r.stale = append(r.stale, p.held)
	r.shift(p.held, staleWeight)
}

// nodeFor is [sim.Session.BestNode]. It leaves the outcome unknown if the node has room now.
func (r *replay) nodeFor(p *step) *sim.Node {
	k := p.kind
	if p.nominee >= 0 {
		if r.takesNominated(p) {
			return p.nomination.Node
		}
		r.Cluster.MarkTried(p.pod)
	}
	switch {
	case k.unplaceable[0] == r.walk:
		p.outcome, p.best.Node = searched, nil
	case p.outcome == searched && len(r.differing) <= mostDiffering && r.revise(p):
	default:
		p.outcome, p.best = searched, hook.Candidate{Node: r.s.BestNode(p.pod)}
		if node := p.best.Node; node != nil && node.HasRoomNow(k.shape) {
			p.outcome = unknown
		} else if node != nil {
			p.best = r.Search.BestOf(p.pod, append(r.few[:0], node)).Candidate
		}
	}
	if p.best.Node == nil {
		k.unplaceable.add(r.walk)
		r.closedIn[k.number] = r.walk
	}
	return p.best.Node
}

func (r *replay) takesNominated(p *step) bool {
	node := p.nomination.Node
	switch {
	case p.outcome != unknown && r.drifts[p.nominee].weight == 0:
		return p.outcome == nominated
	case node == nil || !p.kind.requests.Fits(node.Free()) || !p.nomination.Passes():
		if p.outcome == nominated {
			p.outcome = unknown
		}
		return false
	case node.HasRoomNow(p.kind.shape):
		p.outcome = unknown
	default:
		p.outcome = nominated
	}
	return true
}

// revise finds the best offer from the last walk's and the nodes that differ, unless the last has
// got worse: the second best is not known.
func (r *replay) revise(p *step) bool {
	r.few = r.few[:0]
	for _, node := range r.differing {
		if p.kind.requests.Fits(node.Free()) {
			r.few = append(r.few, node)
		}
	}
	last, offer := search.Offer{Candidate: p.best}, search.Offer{}
	if len(r.few) > 0 {
		offer = r.Search.BestOf(p.pod, r.few)
	}
	if !last.Beats(offer) {
		p.best = offer.Candidate
		if offer.Now {
			p.outcome = unknown
		}
		return true
	}
	return r.drifts[last.Node.Index].weight == 0
}

// shift adds to the drift of a node, which may be nil.
func (r *replay) shift(node *sim.Node, weight uint64) {
	if node == nil {
		return
	}
	d := &r.drifts[node.Index]
	if d.weight == 0 {
		d.at, r.differing = len(r.differing), append(r.differing, node)
	}
	d.weight += weight
	if d.weight == 0 {
		last := r.differing[len(r.differing)-1]
		r.differing[d.at], r.drifts[last.Index].at = last, d.at
		r.differing = r.differing[:len(r.differing)-1]
	}
}
