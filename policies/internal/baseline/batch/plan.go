package batch

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// A plan is the fleet's expected future: the running pods until their estimates
// run out, and the reservations. It knows when nodes will join and leave, but
// not when they will fail, nor what an autoscaler will do.
type plan struct {
	state *sim.Session
	// forecasts is false if estimates play no part: a pod then holds its room for
	// as long as it runs, and needs it only now.
	forecasts bool
	timelines []*timeline // by node index
	// running counts the pods on nodes. Each has a claim, if the plan forecasts.
	running      int
	claims       claims
	claimOf      map[*sim.Pod]*claim
	unusedClaims []*claim
	holders      []*entry
	// soonest is no later than the start of any holder.
	soonest sim.Time
	gains   gains
	holes   []holes // by shape index
	// relieved has the nodes that may have more room now than when the lots were last woken.
	relieved []*timeline

	// shifts are the instants at which nodes come and go, of which fleetEpoch is the next.
	shifts     []shift
	fleetEpoch int
	// pooled has the nodes that an autoscaler adds and removes, as of the cluster's pooledEpoch.
	pooled      []*timeline
	pooledEpoch int64

	open vacancies

	// What follows is scratch space.
	times []sim.Time
	spots []spot
	room  sim.Vector
}

// A shift is a node's coming or going.
type shift struct {
	at   sim.Time
	node *sim.Node
	// sudden is set if it fails or is mended.
	sudden bool
}

// A claim is a pod on a node, until it is expected to end.
type claim struct {
	pod   *sim.Pod
	on    *timeline
	until sim.Time
	rank  int
}

// claims is a heap, with the soonest to end first.
type claims []*claim

func (c claims) Len() int           { return len(c) }
func (c claims) Less(i, j int) bool { return c[i].until < c[j].until }
func (c claims) Swap(i, j int)      { c[i], c[j] = c[j], c[i]; c[i].rank, c[j].rank = i, j }
func (c *claims) Push(x any)        { x.(*claim).rank = len(*c); *c = append(*c, x.(*claim)) }
func (c *claims) Pop() any          { *c = (*c)[:len(*c)-1]; return nil }

func newPlan(s *sim.Session, forecasts bool) plan {
	p := plan{
		state: s, forecasts: forecasts, claimOf: map[*sim.Pod]*claim{},
		open: newVacancies(s), shifts: []shift{{}}, fleetEpoch: 1, room: s.World().Vector(nil), holes: make([]holes, len(s.World().Shapes)),
	}
	for _, node := range s.Nodes() {
		t := newTimeline(node)
		p.timelines = append(p.timelines, t)
		if node.Spec.Pool != nil {
			t.opens, p.pooled = sim.Never, append(p.pooled, t)
		}
		for _, at := range []sim.Time{node.Spec.Join, node.Spec.Leave} {
			if at > 0 {
				p.shifts = append(p.shifts, shift{at, node, false})
			}
		}
		for _, outage := range node.Spec.Outages {
			p.shifts = append(p.shifts, shift{max(outage.Start, node.Spec.Join), node, true}, shift{max(outage.End, node.Spec.Join), node, true})
		}
	}
	slices.SortStableFunc(p.shifts, func(a, b shift) int { return cmp.Compare(a.at, b.at) })
	return p
}

// advance brings the plan up to now, and reports whether something that it did
// not expect has broken the reservations.
func (p *plan) advance() (broken bool) {
	now := p.state.Now()
	p.forgetGains()
	for ; p.fleetEpoch < len(p.shifts) && p.shifts[p.fleetEpoch].at <= now; p.fleetEpoch++ {
		t := p.timelines[p.shifts[p.fleetEpoch].node.Index]
		p.relieve(t)
		if p.shifts[p.fleetEpoch].sudden {
			p.follow(t)
			broken = true
		}
	}
	if epoch := p.state.Parts().Cluster.FleetEpoch; epoch != p.pooledEpoch {
		p.pooledEpoch = epoch
		for _, t := range p.pooled {
			if t.node.Present() == (t.opens == sim.Never) {
				p.follow(t)
				broken = true
			}
		}
	}
	// A pod that has outrun its estimate is expected to end at any moment.
	for len(p.claims) > 0 && p.claims[0].until <= now {
		c := p.claims[0]
		c.until, broken = now+1, true
		p.book(c.on, c.pod.Shape, -1, now, c.until)
		heap.Fix(&p.claims, 0)
	}
	if p.soonest <= now {
		p.soonest = sim.Never
		for _, e := range p.holders {
			p.soonest = min(p.soonest, e.start)
		}
	}
	return broken || p.soonest < now
}

// follow takes note of a node that has come or gone unannounced.
func (p *plan) follow(t *timeline) {
	t.opens = t.node.Spec.Join
	if !t.node.Present() {
		t.opens = sim.Never
	}
	p.relieve(t)
	p.gains.add(t, sim.Span{Start: p.state.Now(), End: sim.Never})
}

// book takes room for pods for a span if their number is negative, or gives it back.
func (p *plan) book(t *timeline, shape *sim.Shape, pods int, from, until sim.Time) {
	t.forget(p.state.Now())
	t.add(shape.Requests, int64(pods), from, until)
	if pods > 0 {
		p.relieve(t)
		if until > p.state.Now() {
			p.gains.add(t, sim.Span{Start: from, End: until})
		}
	}
}

func (p *plan) relieve(t *timeline) {
	if !t.isRelieved {
		t.isRelieved, p.relieved = true, append(p.relieved, t)
	}
}

func (p *plan) claim(pod *sim.Pod) {
	now, on, until := p.state.Now(), p.timelines[pod.Node().Index], sim.Never
	p.running++
	if p.forecasts {
		since := now
		if pod.Status() == sim.PodRunning { // its eviction was undone
			since = p.state.Started(pod)
		}
		until = max(since+pod.Job.Spec.ExpectedLength(), now+1)
		c := reuse(&p.unusedClaims)
		*c = claim{pod: pod, on: on, until: until}
		p.claimOf[pod] = c
		heap.Push(&p.claims, c)
	}
	p.book(on, pod.Shape, -1, now, until)
}

func (p *plan) unclaim(pod *sim.Pod) {
	until := sim.Never
	p.running--
	if p.forecasts {
		c := p.claimOf[pod]
		delete(p.claimOf, pod)
		heap.Remove(&p.claims, c.rank)
		until, p.unusedClaims = c.until, append(p.unusedClaims, c)
	}
	p.open.note(pod.Node())
	p.book(p.timelines[pod.Node().Index], pod.Shape, 1, p.state.Now(), until)
}

// A spot is the pods of one role that a plan has on one node.
type spot struct {
	on   *timeline
	pods []*sim.Pod
}

func (p *plan) bookSpots(spots []spot, sign int, from, length sim.Time) {
	for _, spot := range spots {
		p.book(spot.on, spot.pods[0].Shape, sign*len(spot.pods), from, from+length)
	}
}

func (p *plan) reserve(e *entry, start sim.Time, spots []spot) {
	e.start, e.spots, e.holder = start, spots, len(p.holders)
	p.holders, e.holes = append(p.holders, e), &p.holes[e.wants[0].shape.Index]
	p.soonest = min(p.soonest, start)
	e.holes.cover(e)
	p.bookSpots(spots, -1, start, e.length)
}

// release gives up a job's reservation, if it has one.
func (p *plan) release(e *entry) {
	if e.spots == nil {
		return
	}
	p.bookSpots(e.spots, 1, e.start, e.length)
	last := p.holders[len(p.holders)-1]
	p.holders[e.holder], last.holder = last, e.holder
	p.holders, e.spots, e.planned = p.holders[:len(p.holders)-1], nil, neverPlanned
}

// replan gives a job a reservation or moves its own forward, never back, and
// reports whether it has one. If it does, the displaced job has lost its own.
func (p *plan) replan(e, displaced *entry) bool {
	giver, within := displaced, sim.Span{Start: p.state.Now(), End: sim.Never}
	if e.spots != nil {
		giver, within.End = e, e.start
	}
	gains, foreseen := p.gains.count(), e.fitsByRoom() && p.state.Shortcuts().On(shortcut.BatchPlans)
	if foreseen && e.spots != nil {
		within = p.mayMove(e, p.openings(e))
	}
	if foreseen && (e.planned == gains || within.Start >= within.End) {
		p.state.Shortcuts().Hit(shortcut.BatchPlans)
		e.planned = gains
		return e.spots != nil
	}
	var held []spot
	if giver != nil {
		held = giver.spots
		p.release(giver)
	}
	among := p.timelines
	if foreseen && giver == e {
		among = p.sift(e, held)
	} else {
		e.hopeful = nil
	}
	if start, spots := p.earliest(e, within, among); spots != nil {
		p.reserve(e, start, spots)
		if foreseen && giver == e {
			p.narrow(gains, e, held)
		}
	} else {
		p.gains.revert(gains)
		if held != nil {
			p.reserve(giver, giver.start, held)
		}
	}
	e.planned = p.gains.count()
	return e.spots != nil
}

// obstacle returns the job with the first of the reservations that keep a job
// from starting now, or nil.
func (p *plan) obstacle(e *entry) (first *entry) {
	now := p.state.Now()
	crowds := func(s spot, at sim.Time) bool {
		return slices.ContainsFunc(e.wants, func(w want) bool {
			hoped := slotsIn(s.on.node.Free(), w.shape.Requests, w.perNode(len(w.pods)))
			return p.state.Suits(w.pods[0], s.on.node) && s.on.slots(w.shape.Requests, hoped, at, 1) < hoped
		})
	}
	for _, other := range p.holders {
		sooner := first == nil || cmp.Or(cmp.Compare(other.start, first.start), other.job.Index-first.job.Index) < 0
		inTheWay := func(s spot) bool { return crowds(s, other.start) }
		if other != e && sooner && other.start < now+e.length && slices.ContainsFunc(other.spots, inTheWay) {
			first = other
		}
	}
	return first
}
