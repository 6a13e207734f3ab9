package results

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A ledger follows the shares of the queues, or of the users, through a sweep.
// An instant costs in proportion to the members that change, wait or ask for
// more than their fair share. The others are integrated when they next change.
type ledger struct {
	partition
	members  []member
	capacity sim.Vector // the sweep's own
	demand   sim.Vector // of all members
	now      sim.Time

	changed []*member
	resized bool
	// active counts the members with a demand, and waiting lists those of them
	// that hold less.
	active  int
	waiting []*member
	filling filling

	jainArea, activeTime float64
}

type member struct {
	index                    int
	weight                   float64
	held, demand             sim.Vector
	runningJobs, waitingJobs int

	changed, active bool
	waitingAt       int // 1 + its place in the ledger's waiting list, or 0
	// The dominant shares of held and of demand, and the fair one.
	share, demandShare, fair float64
	resource                 sim.Resource

	settled        sim.Time
	current, total shareAreas
}

// shareAreas are integrals over time.
type shareAreas struct {
	dominant                       []float64 // by the resource that was dominant
	fair, runningJobs, waitingJobs float64
}

func (a *shareAreas) mean(length float64, resources []string) Share {
	sum := 0.0
	for _, area := range a.dominant {
		sum += area
	}
	share := Share{Dominant: ratio(sum, length), Fair: ratio(max(0, a.fair), length)}
	if sum > 0 {
		share.Resource = resources[slices.Index(a.dominant, slices.Max(a.dominant))]
	}
	return share
}

func (m *member) closeInterval() {
	for r, area := range m.current.dominant {
		m.total.dominant[r] += area
	}
	m.total.fair += m.current.fair
	clear(m.current.dominant)
	m.current = shareAreas{dominant: m.current.dominant}
}

func newLedger(p partition, capacity sim.Vector, start sim.Time) *ledger {
	width := len(capacity)
	l := &ledger{partition: p, capacity: capacity, demand: make(sim.Vector, width), now: start}
	demands := make(sim.Vector, width*len(p.weights)) // together, since a filling reads them all
	for i, weight := range p.weights {
		l.members = append(l.members, member{
			index: i, weight: weight, settled: start, held: make(sim.Vector, width), demand: demands[i*width:][:width],
			current: shareAreas{dominant: make([]float64, width)}, total: shareAreas{dominant: make([]float64, width)},
		})
	}
	l.filling = newFilling(len(l.members), width)
	return l
}

// move is the sweep's move for a job's member, which it returns.
func (l *ledger) move(job int, request sim.Vector, held, demanded int64) *member {
	m := &l.members[l.of[job]]
	l.touch(m)
	m.held.Add(request, held)
	if demanded != 0 {
		m.demand.Add(request, demanded)
		l.demand.Add(request, demanded)
	}
	return m
}

func (l *ledger) touch(m *member) {
	if !m.changed {
		l.settle(m.index)
		m.changed = true
		l.changed = append(l.changed, m)
	}
}

// settle brings a member's areas up to now. It takes the fair share to be the
// demand, and measure takes off what the member was not due.
func (l *ledger) settle(index int) *shareAreas {
	m := &l.members[index]
	length := float64(l.now - m.settled)
	m.settled = l.now
	m.current.dominant[m.resource] += float64(m.share * length)
	m.current.fair += float64(m.demandShare * length)
	m.current.runningJobs += float64(float64(m.runningJobs) * length)
	m.current.waitingJobs += float64(float64(m.waitingJobs) * length)
	return &m.current
}

// measure adds the time from now until next.
func (l *ledger) measure(next sim.Time) {
	if l.resized {
		for i := range l.members {
			l.touch(&l.members[i])
		}
	}
	for _, m := range l.changed {
		l.refresh(m)
	}
	l.changed, l.resized = l.changed[:0], false

	length := float64(next - l.now)
	l.now = next
	if l.active == 0 {
		return
	}
	capped := l.filling.fill(l.demand, l.capacity)
	l.jainArea += float64(l.jain() * length)
	l.activeTime += length
	for _, m := range capped {
		m.current.fair -= float64((m.demandShare - m.fair) * length)
		m.fair = m.demandShare
	}
}

func (l *ledger) refresh(m *member) {
	m.changed = false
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

// jain returns Jain's index of share ÷ fair share among the active members. For
// one that has all it asks for, that ratio is 1.
func (l *ledger) jain() float64 {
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

func (l *ledger) fairness() float64 { return ratio(l.jainArea, l.activeTime) }
