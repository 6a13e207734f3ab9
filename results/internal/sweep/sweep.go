// Package sweep works out the metrics that are integrals over time. It replays a record from
// instant to instant, and can follow one that is still growing.
//
// Nothing changes between two instants, so each integral is a sum of rectangles. A state that
// lasts no time is never measured, so the order of one instant's events does not matter. Areas
// are in the engine's units times microseconds.
package sweep

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// Members divides the jobs among queues, users or accounts.
type Members struct {
	Weights []float64
	// Of is each job's member. It is nil if there are none.
	Of []int32
}

// The kinds of member whose shares are followed.
const (
	Queues = iota
	Users
	Accounts
	kinds
)

// A Sweep is the state of the cluster at one instant of a record.
type Sweep struct {
	// Integrals has one for each length of interval. Those that are not needed may be deleted.
	Integrals []*Integrals
	// Peak is the highest allocated share of each resource.
	Peak []float64

	record                                   *sim.Record
	now                                      sim.Time
	nextJob, nextArrival, nextStart, nextEnd int
	nextWithdrawal                           int
	released                                 []int // see inOrderOfRelease
	changes                                  []FleetChange

	capacity, reserved sim.Vector
	pods               []podCount // by job
	ledgers            []*ledger  // those that have members, the queues' first
	nodes              *nodes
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

// A FleetChange is a node joining (+1) or leaving (-1).
type FleetChange struct {
	At         sim.Time
	Node, Sign int
}

func fleetChanges(record *sim.Record) (changes []FleetChange) {
	for node := range record.World.Nodes {
		for _, span := range record.Presence(node) {
			changes = append(changes, FleetChange{span.Start, node, +1})
			if span.End != sim.Never {
				changes = append(changes, FleetChange{span.End, node, -1})
			}
		}
	}
	slices.SortFunc(changes, func(a, b FleetChange) int { return cmp.Compare(a.At, b.At) })
	return changes
}

// inOrderOfRelease returns the jobs' indexes, or nil if that is their own order.
func inOrderOfRelease(record *sim.Record) (jobs []int) {
	for j := range record.Releases {
		jobs = append(jobs, j)
	}
	slices.SortStableFunc(jobs, func(a, b int) int { return cmp.Compare(record.Releases[a], record.Releases[b]) })
	return jobs
}

// CanFollow reports whether a record can be swept as it grows. The releases of jobs and the spans
// of a pool's nodes are not kept in order of time, so they must be complete.
func CanFollow(record *sim.Record) bool { return record.Releases == nil && record.Scaled == nil }

// New returns a sweep that measures from the given start, by intervals of each of the lengths. A
// length of 0 asks for the totals alone.
func New(record *sim.Record, start sim.Time, members [kinds]Members, intervals ...sim.Time) *Sweep {
	w := record.World
	s := &Sweep{
		record: record, now: start, changes: fleetChanges(record), released: inOrderOfRelease(record),
		capacity: w.Vector(nil), reserved: w.Vector(nil),
		pods: make([]podCount, len(w.Jobs)), Peak: make([]float64, len(w.Resources)),
		nodes: newNodes(w, slices.Max(intervals) > 0),
	}
	for kind := range members {
		if kind == Queues || members[kind].Of != nil {
			s.ledgers = append(s.ledgers, newLedger(kind, members[kind], s.capacity))
		}
	}
	for _, interval := range intervals {
		s.Integrals = append(s.Integrals, s.newIntegrals(interval))
	}
	return s
}

// Advance measures up to the latest end of a stay, given the record as it is now.
func (s *Sweep) Advance(record *sim.Record) {
	s.record = record
	for end := record.LastEnd(); s.now < end; {
		next := min(s.changeFleet(), s.submitJobs(), s.addLatePods(), s.startStays(), s.endStays(), s.withdrawPods(), end)
		s.measure(next)
		s.now = next
	}
}

// Finish is [Sweep.Advance] for the whole record. It closes the last interval.
func (s *Sweep) Finish(record *sim.Record) {
	s.Advance(record)
	for _, sums := range s.Integrals {
		sums.finish(s)
	}
	s.nodes.finish(s.now)
}

// changeFleet, like the five that follow, applies its events up to now and
// returns the time of the next.
func (s *Sweep) changeFleet() sim.Time {
	for w := s.record.World; len(s.changes) > 0; s.changes = s.changes[1:] {
		change := s.changes[0]
		if change.At > s.now {
			return change.At
		}
		s.capacity.Add(w.Capacity(change.Node), int64(change.Sign))
		if reserved := w.Nodes[change.Node].Reserved; reserved != nil {
			s.reserved.Add(w.Vector(reserved), int64(change.Sign))
		}
		s.nodes.changeFleet(change)
		for _, l := range s.ledgers {
			l.resized = true
		}
	}
	return sim.Never
}

func (s *Sweep) submitJobs() sim.Time {
	for w := s.record.World; s.nextJob < len(w.Jobs); s.nextJob++ {
		job := s.nextJob
		if s.released != nil {
			job = s.released[job]
		}
		if submit := s.record.Released(job); submit > s.now {
			return submit
		}
		for r, roles := 0, w.Jobs[job].Roles; r < len(roles); r++ {
			prompt := roles[r].Prompt()
			s.move(job, w.ShapeOf(job, r).Requests, podCount{unfinished: prompt})
		}
	}
	return sim.Never
}

func (s *Sweep) addLatePods() sim.Time { return s.countPods(s.record.Arrivals, &s.nextArrival, +1) }

func (s *Sweep) withdrawPods() sim.Time {
	return s.countPods(s.record.Withdrawals, &s.nextWithdrawal, -1)
}

func (s *Sweep) countPods(pods []world.Arrival, next *int, sign int32) sim.Time {
	for ; *next < len(pods); *next++ {
		pod := &pods[*next]
		if pod.At > s.now {
			return pod.At
		}
		s.move(int(pod.Job), s.record.World.ShapeOf(int(pod.Job), int(pod.Role)).Requests, podCount{unfinished: sign})
	}
	return sim.Never
}

func (s *Sweep) startStays() sim.Time {
	var role rolePods
	next := sim.Never
	for stays := s.record.Stays; s.nextStart < len(stays); s.nextStart++ {
		stay := &stays[s.nextStart]
		if stay.Start > s.now {
			next = stay.Start
			break
		}
		s.gather(&role, stay)
		role.running++
		s.nodes.allocate(int(stay.Node), role.request, +1, s.now)
	}
	s.flush(&role)
	return next
}

func (s *Sweep) endStays() sim.Time {
	var role rolePods
	next := sim.Never
	for stays, ends := s.record.Stays, s.record.Ends; s.nextEnd < len(ends); s.nextEnd++ {
		stay := &stays[ends[s.nextEnd]]
		if stay.End > s.now {
			next = stay.End
			break
		}
		s.gather(&role, stay)
		role.running--
		if stay.Outcome == sim.Completed {
			role.unfinished--
		}
		s.nodes.allocate(int(stay.Node), role.request, -1, s.now)
	}
	s.flush(&role)
	return next
}

// rolePods are pods of one role that start or end one after another, as a gang's do, and are moved as one.
type rolePods struct {
	job, role int32
	request   sim.Vector // nil if there are none
	podCount
}

func (s *Sweep) gather(pods *rolePods, stay *sim.Stay) {
	if pods.request == nil || pods.job != stay.Job || pods.role != stay.Role {
		s.flush(pods)
		pods.job, pods.role, pods.podCount = stay.Job, stay.Role, podCount{}
		pods.request = s.record.World.ShapeOf(int(stay.Job), int(stay.Role)).Requests
	}
}

func (s *Sweep) flush(pods *rolePods) {
	if pods.request != nil {
		s.move(int(pods.job), pods.request, pods.podCount)
	}
}

// move changes how many of a job's pods with some request run, and how many run or wait.
func (s *Sweep) move(job int, request sim.Vector, pods podCount) {
	count := &s.pods[job]
	wasRunning, wasWaiting := count.state()
	count.running += pods.running
	count.unfinished += pods.unfinished
	running, waiting := count.state()
	for _, l := range s.ledgers {
		m := l.move(job, request, int64(pods.running), int64(pods.unfinished))
		m.runningJobs += running - wasRunning
		m.waitingJobs += waiting - wasWaiting
	}
}

// measure adds the rectangles from now until next.
func (s *Sweep) measure(next sim.Time) {
	queues := s.ledgers[Queues]
	for r, capacity := range s.capacity {
		if share := float64(queues.held[r]+s.reserved[r]) / float64(capacity); capacity > 0 && share > s.Peak[r] {
			s.Peak[r] = share
		}
	}
	s.nodes.refresh()
	for _, l := range s.ledgers {
		for _, m := range l.takeChanged() {
			for _, sums := range s.Integrals {
				sums.Shares[l.kind].settle(m, s.now)
			}
			l.refresh(m)
		}
		l.divide()
	}
	for _, sums := range s.Integrals {
		sums.extend(s, next)
	}
}
