package sweep

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A filling finds weighted max-min fair dominant shares, as DRF's progressive
// filling does: a level rises, and each member's share is its weight times the
// level until it has its whole demand or a resource that it needs runs out.
//
// It works down from the whole demand rather than up from nothing, over members
// that it keeps in order, so it visits only those that get less than they ask.
type filling struct {
	// claims holds the members with a demand, from the highest need down.
	claims []claim
	places []int // by member: its index in claims, if it has a demand

	excess []float64 // by resource: demand beyond capacity that is yet to be cut
	capped []*member
}

type claim struct {
	// need is the level at which the member has its whole demand, and perNeed
	// its reciprocal.
	need, perNeed float64
	member        *member
}

func (c claim) before(other claim) bool {
	return c.need > other.need || c.need == other.need && c.member.index < other.member.index
}

func newFilling(members, resources int) filling {
	return filling{places: make([]int, members), excess: make([]float64, resources)}
}

// update moves a member to the place that its demand now gives it, which is
// seldom far from where it was.
func (f *filling) update(m *member) {
	c, at := claim{m.demandShare / m.weight, m.weight / m.demandShare, m}, f.places[m.index]
	if !m.active {
		at, f.claims = len(f.claims), append(f.claims, c)
	} else if f.claims[at].need == c.need {
		return
	}
	for ; at > 0 && c.before(f.claims[at-1]); at-- {
		f.put(f.claims[at-1], at)
	}
	for ; at+1 < len(f.claims) && f.claims[at+1].before(c); at++ {
		f.put(f.claims[at+1], at)
	}
	f.put(c, at)
	if c.need == 0 {
		f.claims = f.claims[:at]
	}
}

func (f *filling) put(c claim, at int) { f.claims[at], f.places[c.member.index] = c, at }

// fill lowers the fair share of the members that cannot have their whole
// demand, and returns them. On entry, every member's fair share is its demand.
func (f *filling) fill(demand, capacity sim.Vector) []*member {
	f.capped = f.capped[:0]
	for r := range f.excess {
		// A resource that the fleet lacks is no part of any share.
		f.excess[r] = 0
		if capacity[r] > 0 {
			f.excess[r] = float64(demand[r] - capacity[r])
		}
	}
	for {
		scarcest, level := -1, math.Inf(1)
		for r, excess := range f.excess {
			if excess > 0 {
				if exhausted := f.exhaustion(r); exhausted < level {
					scarcest, level = r, exhausted
				}
			}
		}
		if scarcest < 0 {
			return f.capped
		}
		f.capUsersOf(scarcest, level)
	}
}

// rising reports whether the member uses a resource and has not been capped.
func (m *member) rising(r int) bool { return m.demand[r] > 0 && m.fair == m.demandShare }

// exhaustion returns the level at which a resource runs out. At a level below
// its need, a member uses demand × level ÷ need.
func (f *filling) exhaustion(r int) float64 {
	room, slope := -f.excess[r], 0.0
	for _, c := range f.claims {
		if room >= float64(c.need*slope) {
			break
		}
		if c.member.rising(r) {
			amount := float64(c.member.demand[r])
			room += amount
			slope += float64(amount * c.perNeed)
		}
	}
	if room <= 0 || slope == 0 {
		return math.Inf(1) // the excess is only rounding
	}
	return room / slope
}

func (f *filling) capUsersOf(scarce int, level float64) {
	f.excess[scarce] = 0
	othersShort := slices.Max(f.excess) > 0
	for _, c := range f.claims {
		if c.need <= level {
			break
		}
		if m := c.member; m.rising(scarce) {
			m.fair = m.weight * level
			f.capped = append(f.capped, m)
			if othersShort {
				cut := 1 - float64(level*c.perNeed)
				for r, amount := range m.demand {
					f.excess[r] -= float64(cut * float64(amount))
				}
			}
		}
	}
}
