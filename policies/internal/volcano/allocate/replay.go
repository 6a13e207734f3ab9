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

// A step is what the last walk did with a pod.
type step struct {
	kind *kind // nil if the job is no single pod
	// held is the node on which it held room.
	held      *sim.Node
	nominated bool
	// searched is set if best was the best offer.
	searched, valid bool
	// keeps is set once the job has been let keep the room that it held.
	keeps      bool
	pod        *sim.Pod
	nomination search.Nomination
	best       hook.Candidate
}

// A kind is what pods of one [class.Sorter.Kind] share.
type kind struct {
	// unplaceableIn is the last walk in which no node was left for them, and refusedIn no room in the queue.
	unplaceableIn, refusedIn int64
	requests                 sim.Vector
	weight                   uint64
	separable                bool
}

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
			return p.Overused != nil && (!p.Promises.ByQueueTotals || p.Allocatable == nil)
		}) {
		return nil
	}
	r := &replay{s: s, Parts: parts, changed: parts.Cluster.Watch(cluster.NodeUsage), drifts: make([]drift, len(s.Nodes())), room: s.World().Vector(nil)}
	r.roster = waitq.NewRoster(parts.Waiting, r.enter, r.leave, sim.ToPlace)
	return r
}

func (r *replay) enter(m *waitq.Member[step]) {
	job, pod := m.Job, &m.Job.Pods[0]
	if len(job.Pods) > 1 || job.Queue.Spec.Closed || !r.kindOf(pod).separable {
		r.others++
		return
	}
	m.Value = step{kind: r.kindOf(pod), pod: pod, nominated: job.HasNominated(), nomination: r.Search.NominationOf(pod), valid: r.s.Valid(job)}
	if m.Value.nominated {
		r.nominees++
	}
}

func (r *replay) leave(m *waitq.Member[step]) {
	if m.Value.kind == nil {
		r.others--
	}
	if m.Value.nominated {
		r.nominees--
	}
	if m.Value.held != nil {
		r.stale = append(r.stale, m.Value.held)
	}
}

func (r *replay) kindOf(pod *sim.Pod) *kind {
	k := r.kinds.At(r.Search.Kind(pod))
	if *k == nil {
		*k = &kind{requests: pod.Shape.Requests, weight: cluster.Weight(pod.Shape), separable: r.Search.Separable(pod)}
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
	for _, m := range line {
		p := &m.Value
		switch k := p.kind; {
		case p.held != nil:
		case k.refusedIn == r.walk:
			p.searched = false
			continue
		case k.unplaceableIn == r.walk && !p.nominated:
			p.searched, p.best.Node = true, nil
			continue
		}
		r.take(p)
	}
	return true
}

func (r *replay) begin(queue *sim.Queue) {
	r.walk++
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
	k, was, node := p.kind, p.held, (*sim.Node)(nil)
	switch {
	case !k.requests.Fits(r.room):
		k.refusedIn, p.searched = r.walk, false
	case !p.valid:
		p.searched = false
	default:
		node = r.nodeFor(p)
	}
	p.held = node
	switch {
	case node == nil:
	case p.keeps && !node.HasRoomNow(p.pod.Shape):
		r.Cluster.Shortcuts.Hit(shortcut.AllocateReplay)
		r.Cluster.Earmark(p.pod, node)
	default:
		r.place(p, node)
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
func (r *replay) place(p *step, node *sim.Node) {
	st, job := r.s.Begin(), p.pod.Job
	r.Cluster.MarkTried(p.pod)
	st.Place(p.pod, node)
	switch {
	case r.s.Ready(job):
		st.Commit()
	case !r.s.Pipelined(job):
		st.Discard()
		p.held, p.searched = nil, false
		return
	}
	if p.pod.Status() == sim.PodPipelined {
		p.keeps = true
		return
	}
	// To a node, a pod that is allocated is not the same as one that is pipelined.
	p.searched, r.stale = false, append(r.stale, node)
	r.shift(node, staleWeight)
}

// nodeFor is [sim.Session.BestNode].
func (r *replay) nodeFor(p *step) *sim.Node {
	k := p.kind
	if p.nominated {
		if p.nomination.Passes() && k.requests.Fits(p.nomination.Node.Free()) {
			p.searched = false
			return p.nomination.Node
		}
		r.Cluster.MarkTried(p.pod)
	}
	if k.unplaceableIn == r.walk {
		p.searched, p.best.Node = true, nil
		return nil
	}
	if !p.searched || len(r.differing) > mostDiffering || !r.revise(p) {
		p.best = hook.Candidate{Node: r.s.BestNode(p.pod)}
		p.searched = p.best.Node == nil || !p.best.Node.HasRoomNow(p.pod.Shape)
		if p.searched && p.best.Node != nil {
			p.best = r.Search.BestOf(p.pod, append(r.few[:0], p.best.Node)).Candidate
		}
	}
	if p.best.Node == nil {
		k.unplaceableIn = r.walk
	}
	return p.best.Node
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
