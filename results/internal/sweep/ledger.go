package sweep

import "github.com/scoria-sim/scoria/sim"

// A ledger follows the shares of one kind of member through a sweep.
// An instant costs in proportion to the members that change, wait or ask for
// more than their fair share. The others are integrated when they next change.
type ledger struct {
	kind         int
	of           []int32
	members      []member
	capacity     sim.Vector // the sweep's own
	held, demand sim.Vector // of all members

	changed []*member
	resized bool
	// active counts the members with a demand, waiting lists those of them
	// that hold less, and capped those that are due less.
	active          int
	waiting, capped []*member
	filling         filling
	jain            float64
}

type member struct {
	index                    int
	weight                   float64
	held, demand             sim.Vector
	runningJobs, waitingJobs int

	changed, active bool
	waitingAt       int // 1 + its place in the ledger's waiting list, or 0

	// The rest is as of the last refresh: the dominant shares of held and of
	// demand, the fair one, and the numbers of jobs.
	share, demandShare, fair float64
	resource                 sim.Resource
	running, waiting         float64
}

func newLedger(kind int, members Members, capacity sim.Vector) *ledger {
	width := len(capacity)
	l := &ledger{kind: kind, of: members.Of, capacity: capacity, held: make(sim.Vector, width), demand: make(sim.Vector, width)}
	demands := make(sim.Vector, width*len(members.Weights)) // together, since a filling reads them all
	for i, weight := range members.Weights {
		l.members = append(l.members, member{index: i, weight: weight, held: make(sim.Vector, width), demand: demands[i*width:][:width]})
	}
	l.filling = newFilling(len(l.members), width)
	return l
}

// move changes what a job's member holds, and what it holds or waits for, by
// the given multiples of request. It returns the member.
func (l *ledger) move(job int, request sim.Vector, held, demanded int64) *member {
	m := &l.members[l.of[job]]
	l.touch(m)
	if held != 0 {
		addToBoth(m.held, l.held, request, held)
	}
	if demanded != 0 {
		addToBoth(m.demand, l.demand, request, demanded)
	}
	return m
}

func addToBoth(part, whole, request sim.Vector, times int64) {
	part, whole = part[:len(request)], whole[:len(request)]
	for r, amount := range request {
		part[r] += times * amount
		whole[r] += times * amount
	}
}

func (l *ledger) touch(m *member) {
	if !m.changed {
		m.changed, l.changed = true, append(l.changed, m)
	}
}

// takeChanged returns the members that need a refresh. The last division is void.
func (l *ledger) takeChanged() []*member {
	for _, m := range l.capped {
		m.fair = m.demandShare
	}
	for i := 0; l.resized && i < len(l.members); i++ {
		l.touch(&l.members[i])
	}
	changed := l.changed
	l.changed, l.capped, l.resized = changed[:0], nil, false
	return changed
}

// divide works out the fair shares and their index, once the members are refreshed.
func (l *ledger) divide() {
	if l.active > 0 {
		l.capped = l.filling.fill(l.demand, l.capacity)
		l.jain = l.jainsIndex()
	}
}

func (l *ledger) refresh(m *member) {
	m.changed, m.running, m.waiting = false, float64(m.runningJobs), float64(m.waitingJobs)
	m.share, m.resource = m.held.DominantShare(l.capacity)
	m.demandShare, _ = m.demand.DominantShare(l.capacity)
	m.fair = m.demandShare
	l.filling.update(m)

	if m.active {
		l.active--
	}
	m.active = m.demandShare > 0
	if m.active {
		l.active++
	}
	switch waits := m.active && m.held[sim.Pods] < m.demand[sim.Pods]; {
	case waits && m.waitingAt == 0:
		l.waiting = append(l.waiting, m)
		m.waitingAt = len(l.waiting)
	case !waits && m.waitingAt > 0:
		last := l.waiting[len(l.waiting)-1]
		l.waiting[m.waitingAt-1], last.waitingAt = last, m.waitingAt
		l.waiting, m.waitingAt = l.waiting[:len(l.waiting)-1], 0
	}
}

// jainsIndex returns Jain's index of share ÷ fair share among the active members. For
// one that has all it asks for, that ratio is 1.
func (l *ledger) jainsIndex() float64 {
	sum := float64(l.active - len(l.waiting))
	squares := sum
	for _, m := range l.waiting {
		served := m.share / m.fair
		sum += served
		squares += float64(served * served)
	}
	if squares == 0 {
		return 1 // nobody has anything, which is equal treatment
	}
	return min(1, sum*sum/(float64(l.active)*squares))
}
