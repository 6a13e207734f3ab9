package results

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A sweep replays a record from instant to instant. Nothing changes between two
// instants, so each integral is a sum of rectangles. A state that lasts no time
// is never measured, so the order of one instant's events does not matter.
//
// Areas are in the engine's units times microseconds.
type sweep struct {
	*run
	now                                      sim.Time
	nextJob, nextArrival, nextStart, nextEnd int
	nextWithdrawal                           int
	released                                 []int // see inOrderOfRelease
	changes                                  []fleetChange
	capacity, allocated, requested           sim.Vector
	request                                  sim.Vector // scratch
	pods                                     []podCount // by job
	podsOnNode                               []int32
	nodesInUse                               int
	queues, users, accounts                  *ledger
	balance                                  *balance

	nodesInUseArea float64
	peak           []float64
	total          []areas // by resource, over the window

	// An interval of 0 asks for no rows.
	interval     sim.Time
	current      sim.Span
	areas        []areas // by resource, over the current interval
	timelineRows []timelineRow
	queueRows    []queueRow
}

type areas struct{ capacity, allocated, requested, stranded float64 }

func (a *areas) add(b areas) {
	a.capacity += b.capacity
	a.allocated += b.allocated
	a.requested += b.requested
	a.stranded += b.stranded
}

type podCount struct{ running, unfinished int32 }

// state returns 1 and 0 for a job with a pod on a node, and 0 and 1 for one
// that has pods to run and none running.
func (p podCount) state() (running, waiting int) {
	switch {
	case p.running > 0:
		return 1, 0
	case p.unfinished > 0:
		return 0, 1
	}
	return 0, 0
}

// A fleetChange is a node joining (+1) or leaving (-1).
type fleetChange struct {
	at         sim.Time
	node, sign int
}

func (r *run) fleetChanges() []fleetChange {
	var changes []fleetChange
	for node := range r.World.Nodes {
		for _, span := range r.Presence(node) {
			changes = append(changes, fleetChange{span.Start, node, +1})
			if span.End != sim.Never {
				changes = append(changes, fleetChange{span.End, node, -1})
			}
		}
	}
	slices.SortFunc(changes, func(a, b fleetChange) int { return cmp.Compare(a.at, b.at) })
	return changes
}

func (r *run) sweep(interval sim.Time) *sweep {
	w := r.World
	s := &sweep{
		run: r, now: r.window.Start, changes: r.fleetChanges(), interval: interval, balance: newBalance(w),
		capacity: w.Vector(nil), allocated: w.Vector(nil), requested: w.Vector(nil), request: w.Vector(nil),
		released: r.inOrderOfRelease(), pods: make([]podCount, len(w.Jobs)), podsOnNode: make([]int32, len(w.Nodes)),
		peak: make([]float64, len(w.Resources)), total: make([]areas, len(w.Resources)), areas: make([]areas, len(w.Resources)),
	}
	s.queues, s.users = newLedger(r.queues, s.capacity, s.now), newLedger(r.users, s.capacity, s.now)
	s.accounts = newLedger(r.accounts, s.capacity, s.now)
	for s.now < r.window.End {
		s.current = sim.Span{Start: s.now, End: r.window.End}
		if interval > 0 && interval < r.window.End-s.now {
			s.current.End = s.now + interval
		}
		for s.now < s.current.End {
			next := min(s.changeFleet(), s.submitJobs(), s.addLatePods(), s.startStays(), s.endStays(), s.withdrawPods(), s.current.End)
			s.measure(next)
			s.now = next
		}
		s.closeInterval()
	}
	return s
}

// changeFleet, like the five that follow, applies its events up to now and
// returns the time of the next.
func (s *sweep) changeFleet() sim.Time {
	for ; len(s.changes) > 0; s.changes = s.changes[1:] {
		change := s.changes[0]
		if change.at > s.now {
			return change.at
		}
		s.capacity.Add(s.World.Capacity(change.node), int64(change.sign))
		if reserved := s.World.Nodes[change.node].Reserved; reserved != nil {
			s.allocated.Add(s.World.Vector(reserved), int64(change.sign))
		}
		s.balance.changeFleet(change)
		s.queues.resized, s.users.resized, s.accounts.resized = true, true, true
	}
	return sim.Never
}

func (s *sweep) submitJobs() sim.Time {
	for ; s.nextJob < len(s.World.Jobs); s.nextJob++ {
		job := s.nextJob
		if s.released != nil {
			job = s.released[job]
		}
		if submit := s.Released(job); submit > s.now {
			return submit
		}
		clear(s.request)
		for r, roles := 0, s.World.Jobs[job].Roles; r < len(roles); r++ {
			s.request.Add(s.World.ShapeOf(job, r).Requests, int64(roles[r].Prompt()))
		}
		s.move(job, s.request, 0, +1, podCount{unfinished: int32(s.request[sim.Pods])})
	}
	return sim.Never
}

func (s *sweep) addLatePods() sim.Time {
	for ; s.nextArrival < len(s.Arrivals); s.nextArrival++ {
		late := s.Arrivals[s.nextArrival]
		if late.At > s.now {
			return late.At
		}
		s.move(int(late.Job), s.World.ShapeOf(int(late.Job), int(late.Role)).Requests, 0, +1, podCount{unfinished: +1})
	}
	return sim.Never
}

func (s *sweep) withdrawPods() sim.Time {
	for ; s.nextWithdrawal < len(s.Withdrawals); s.nextWithdrawal++ {
		spare := s.Withdrawals[s.nextWithdrawal]
		if spare.At > s.now {
			return spare.At
		}
		s.move(int(spare.Job), s.World.ShapeOf(int(spare.Job), int(spare.Role)).Requests, 0, -1, podCount{unfinished: -1})
	}
	return sim.Never
}

func (s *sweep) startStays() sim.Time {
	for ; s.nextStart < len(s.Stays); s.nextStart++ {
		stay := &s.Stays[s.nextStart]
		if stay.Start > s.now {
			return stay.Start
		}
		s.podsOnNode[stay.Node]++
		if s.podsOnNode[stay.Node] == 1 {
			s.nodesInUse++
		}
		request := s.requestsOf(stay)
		s.balance.allocate(int(stay.Node), request, +1)
		s.move(int(stay.Job), request, +1, 0, podCount{running: +1})
	}
	return sim.Never
}

func (s *sweep) endStays() sim.Time {
	for ; s.nextEnd < len(s.Ends); s.nextEnd++ {
		stay := &s.Stays[s.Ends[s.nextEnd]]
		if stay.End > s.now {
			return stay.End
		}
		s.podsOnNode[stay.Node]--
		if s.podsOnNode[stay.Node] == 0 {
			s.nodesInUse--
		}
		request := s.requestsOf(stay)
		s.balance.allocate(int(stay.Node), request, -1)
		if stay.Outcome == sim.Completed {
			s.move(int(stay.Job), request, -1, -1, podCount{running: -1, unfinished: -1})
		} else {
			s.move(int(stay.Job), request, -1, 0, podCount{running: -1})
		}
	}
	return sim.Never
}

func (r *run) requestsOf(stay *sim.Stay) sim.Vector {
	return r.World.ShapeOf(int(stay.Job), int(stay.Role)).Requests
}

// move changes what a job holds, and what it holds or waits for, by the given
// multiples of request.
func (s *sweep) move(job int, request sim.Vector, held, demanded int64, pods podCount) {
	s.allocated.Add(request, held)
	s.requested.Add(request, demanded-held)
	count := &s.pods[job]
	wasRunning, wasWaiting := count.state()
	count.running += pods.running
	count.unfinished += pods.unfinished
	running, waiting := count.state()

	queue := s.queues.move(job, request, held, demanded)
	queue.runningJobs += running - wasRunning
	queue.waitingJobs += waiting - wasWaiting
	if s.accounts.of != nil {
		s.accounts.move(job, request, held, demanded)
	}
	if s.users.of != nil {
		s.users.move(job, request, held, demanded)
	}
}

// measure adds the rectangles from now until next.
func (s *sweep) measure(next sim.Time) {
	length := float64(next - s.now)
	area := func(amount int64) float64 { return float64(float64(amount) * length) }
	for r, capacity := range s.capacity {
		allocated := s.allocated[r]
		a := areas{capacity: area(capacity), allocated: area(allocated), requested: area(s.requested[r])}
		if s.requested[r] > 0 {
			a.stranded = area(max(0, capacity-allocated))
		}
		s.areas[r].add(a)
		if capacity > 0 {
			s.peak[r] = max(s.peak[r], float64(allocated)/float64(capacity))
		}
	}
	s.nodesInUseArea += area(int64(s.nodesInUse))
	s.balance.measure(length)
	s.queues.measure(next)
	s.users.measure(next)
	s.accounts.measure(next)
}

func (s *sweep) closeInterval() {
	for r, a := range s.areas {
		s.total[r].add(a)
		if s.interval > 0 {
			a.allocated, a.requested = s.known(r, a.allocated), s.known(r, a.requested)
			s.timelineRows = append(s.timelineRows, timelineRow{s.current, s.World.Resources[r], a})
		}
	}
	clear(s.areas)
	length := float64(s.current.End - s.current.Start)
	for i := range s.queues.members {
		a := s.queues.settle(i)
		if s.interval > 0 {
			s.queueRows = append(s.queueRows, queueRow{
				s.current, s.queues.names[i], a.mean(length, s.World.Resources), a.runningJobs / length, a.waitingJobs / length,
			})
		}
		s.queues.members[i].closeInterval()
	}
	if s.now == s.window.End {
		for i := range s.users.members {
			s.users.settle(i)
			s.users.members[i].closeInterval()
		}
	}
}
