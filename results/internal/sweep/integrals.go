package sweep

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// Integrals are a sweep's sums. A rectangle is cut where an interval ends, which changes their last
// bits, so a sweep that cannot yet know the length of its intervals keeps one for each that is likely.
type Integrals struct {
	Interval sim.Time
	// Total and Spreads are by resource, and Shares by kind of member.
	Total      []Areas
	Spreads    []Mean
	Shares     [kinds]Shares
	NodesInUse float64
	// Rows is empty if the interval is 0.
	Rows []Row

	current sim.Span
	areas   []Areas // over the current interval
}

// A Row has the areas of one interval.
type Row struct {
	sim.Span
	Resources []Areas
	Queues    []ShareAreas
}

// Areas are those of one resource.
type Areas struct{ Capacity, Allocated, Requested, Stranded float64 }

// A Mean is the integral of a figure over the time in which it was defined.
type Mean struct{ Area, Time float64 }

func (m *Mean) add(figure, length float64) {
	m.Area += float64(figure * length)
	m.Time += length
}

// Shares are the integrals of a ledger.
type Shares struct {
	Jain Mean
	// Total is by member. It leaves out the numbers of jobs.
	Total []ShareAreas

	current []ShareAreas
	settled []sim.Time
}

// ShareAreas are those of one member.
type ShareAreas struct {
	// Dominant is by the resource that was dominant.
	Dominant                       []float64
	Fair, RunningJobs, WaitingJobs float64
}

func newShareAreas(members, resources int) []ShareAreas {
	areas, dominant := make([]ShareAreas, members), make([]float64, members*resources)
	for i := range areas {
		areas[i].Dominant = dominant[i*resources:][:resources]
	}
	return areas
}

func (s *Sweep) newIntegrals(interval sim.Time) *Integrals {
	width := len(s.capacity)
	sums := &Integrals{Interval: interval, Total: make([]Areas, width), Spreads: make([]Mean, width), areas: make([]Areas, width)}
	sums.open(s.now)
	for _, l := range s.ledgers {
		n := len(l.members)
		sums.Shares[l.kind] = Shares{Total: newShareAreas(n, width), current: newShareAreas(n, width), settled: slices.Repeat([]sim.Time{s.now}, n)}
	}
	return sums
}

// settle brings a member's areas up to now. It takes the fair share to be the
// demand, and add takes off what the member was not due.
func (s *Shares) settle(m *member, now sim.Time) {
	a, length := &s.current[m.index], float64(now-s.settled[m.index])
	s.settled[m.index] = now
	a.Dominant[m.resource] += float64(m.share * length)
	a.Fair += float64(m.demandShare * length)
	a.RunningJobs += float64(m.running * length)
	a.WaitingJobs += float64(m.waiting * length)
}

// close settles every member, adds its areas to its total, and returns them.
func (s *Shares) close(l *ledger, now sim.Time) []ShareAreas {
	closed := s.current
	for i := range l.members {
		s.settle(&l.members[i], now)
		for r, area := range closed[i].Dominant {
			s.Total[i].Dominant[r] += area
		}
		s.Total[i].Fair += closed[i].Fair
	}
	s.current = newShareAreas(len(l.members), len(l.capacity))
	return closed
}

// extend adds the sweep's state, from its instant until next.
func (sums *Integrals) extend(s *Sweep, next sim.Time) {
	for now := s.now; now < next; {
		end := min(next, sums.current.End)
		sums.add(s, float64(end-now))
		if now = end; now == sums.current.End {
			sums.close(s, now)
		}
	}
}

func (sums *Integrals) add(s *Sweep, length float64) {
	area := func(amount int64) float64 { return float64(float64(amount) * length) }
	queues := s.ledgers[Queues]
	for r, capacity := range s.capacity {
		a, allocated, requested := &sums.areas[r], queues.held[r]+s.reserved[r], queues.demand[r]-queues.held[r]
		a.Capacity += area(capacity)
		a.Allocated += area(allocated)
		a.Requested += area(requested)
		if requested > 0 {
			a.Stranded += area(max(0, capacity-allocated))
		}
		if spread := &s.nodes.spreads[r]; spread.nodes > 0 {
			sums.Spreads[r].add(spread.deviation, length)
		}
	}
	sums.NodesInUse += area(s.nodes.inUse)
	for _, l := range s.ledgers {
		if shares := &sums.Shares[l.kind]; l.active > 0 {
			shares.Jain.add(l.jain, length)
			for _, m := range l.capped {
				shares.current[m.index].Fair -= float64((m.demandShare - m.fair) * length)
			}
		}
	}
}

func (sums *Integrals) open(now sim.Time) {
	sums.current = sim.Span{Start: now, End: sim.Never}
	if sums.Interval > 0 {
		sums.current.End = now + min(sums.Interval, sim.Never-now)
	}
}

func (sums *Integrals) close(s *Sweep, now sim.Time) {
	for r, a := range sums.areas {
		total := &sums.Total[r]
		total.Capacity += a.Capacity
		total.Allocated += a.Allocated
		total.Stranded += a.Stranded
	}
	queues := sums.Shares[Queues].close(s.ledgers[Queues], now)
	if sums.Interval > 0 {
		sums.Rows = append(sums.Rows, Row{sim.Span{Start: sums.current.Start, End: now}, slices.Clone(sums.areas), queues})
	}
	clear(sums.areas)
	sums.open(now)
}

func (sums *Integrals) finish(s *Sweep) {
	if s.now > sums.current.Start {
		sums.close(s, s.now)
	}
	for _, l := range s.ledgers[1:] {
		sums.Shares[l.kind].close(l, s.now)
	}
}
