package preemptive

import (
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/sim"
)

// rises is for a ranking in which running jobs fall behind as time passes. To rank them all at each
// instant would cost more than all else. So each has a ceiling, which it does not pass before the
// horizon, and the lots learn only what is true with every job at its ceiling.
type rises struct {
	horizon, followedAt sim.Time
	// span is the time between horizons, and instants counts those that were followed in the last.
	span     sim.Time
	instants int
	// ceilings has, for each node, one that no job which runs there has passed.
	ceilings []rank
	firsts   []rank // scratch space
}

const (
	// instantsPerSpan weighs the cost of new ceilings against that of false hopes.
	instantsPerSpan = 64
	longestSpan     = sim.Hour
)

// latestOf returns a rank that a running job is not behind, and notes its ceiling if it has one.
func (l *line) latestOf(job *sim.Job) rank {
	if l.ranking.Ceiling == nil {
		return l.rankOf(job)
	}
	k := l.ranking.Ceiling(job, max(l.horizon, l.s.Now()))
	ceiling := rank{k[0], k[1], int64(job.Index)}
	l.seats[job.Index].ceiling = ceiling
	l.visitNodes(job, func(node *sim.Node) { l.ceilings[node.Index].raiseTo(ceiling) })
	return ceiling
}

// followRises makes latest right for this instant.
func (l *line) followRises() {
	now := l.s.Now()
	if l.ranking.Ceiling == nil || l.followedAt == now {
		return
	}
	l.followedAt = now
	if l.instants++; now > l.horizon || l.instants > 4*instantsPerSpan {
		if l.instants < instantsPerSpan {
			l.span = min(2*l.span+1, longestSpan)
		} else {
			l.span /= 2
		}
		l.horizon, l.instants = now+l.span, 0
		l.raiseCeilings()
	}
	copy(l.latest, l.ceilings)
}

// raiseCeilings gives the lots hope of the nodes of each job that may now fall behind a lot's first.
func (l *line) raiseCeilings() {
	l.firsts = l.firsts[:0]
	for _, lot := range l.lots {
		if lot.hopeful != nil {
			l.firsts = append(l.firsts, lot.first().rank)
		}
	}
	slices.SortFunc(l.firsts, rank.compare)
	for n := range l.ceilings {
		l.ceilings[n] = foremost
	}
	for job := range l.s.Jobs() {
		if job.Placed() == 0 {
			continue
		}
		was := l.seats[job.Index].ceiling
		at := sort.Search(len(l.firsts), func(i int) bool { return was.before(l.firsts[i]) })
		if ceiling := l.latestOf(job); at < len(l.firsts) && l.firsts[at].before(ceiling) {
			l.visitNodes(job, l.relieve)
		}
	}
}

// roomSoon returns what is free on a node without the jobs that may fall behind a waiter before the horizon.
func (l *line) roomSoon(node *sim.Node, w waiter) sim.Vector {
	if !w.rank.before(l.ceilings[node.Index]) {
		return node.Free()
	}
	copy(l.room, node.Free())
	for _, pod := range node.UnsortedPods() {
		if w.rank.before(l.seats[pod.Job.Index].ceiling) {
			l.room.Add(pod.Shape.Requests, 1)
		}
	}
	return l.room
}
