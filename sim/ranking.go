package sim

import (
	"github.com/scoria-sim/scoria/internal/vec"
)

// A ranking is what is known of one shape's totals, as of some change. If the
// first of the best nodes always wins, that is a shortlist, and otherwise all.
type ranking struct {
	plan
	shortlist shortlist
	// totals is absent for a node that cannot take the shape now.
	totals []float64
	// seen counts the changes that it has taken in, or is negative if it is new.
	seen int64
	used bool
	// memos is for preempt, which scores full nodes too.
	memos []memo
}

const (
	// rankingBudget bounds the bytes of the rankings that are kept.
	rankingBudget = 64 << 20
	// rareShape is the most roles that a shape can have and not be worth a
	// ranking of its own.
	rareShape = 2
)

// rankings keeps the rankings of the shapes that were used lately.
type rankings struct {
	byShape []*ranking
	kept    []*ranking
	most    int
	hand    int // the next to be considered for reuse
	// rare serves one rare shape after another, and so stays in the CPU's cache.
	rare *ranking
	// totals is how many a ranking keeps, which is 0 if a shortlist will do.
	totals int
}

func (k *rankings) init(s *Session) {
	if s.options.Seed != nil || len(s.plugins.bestNode) > 0 {
		k.totals = len(s.nodes)
	}
	bytes := 2048 + 8*k.totals
	if s.evicts {
		bytes += 16 * len(s.nodes)
	}
	k.byShape, k.rare, k.most = make([]*ranking, len(s.world.Shapes)), k.create(), max(rankingBudget/bytes, 1)
}

func (k *rankings) create() *ranking {
	return &ranking{totals: make([]float64, k.totals)}
}

func (k *rankings) of(s *Session, pod *Pod) *ranking {
	r := k.byShape[pod.Shape.Index]
	if r == nil {
		// A longer list is slower to read, but less often runs out and rescores the fleet.
		size := 16 + len(s.nodes)/256
		if pod.Shape.roles > rareShape {
			r = k.vacate()
		} else {
			r, size = k.rare, min(int(pod.Role.Spec.Replicas), size)
		}
		if r.shape != nil {
			k.byShape[r.shape.Index] = nil
		}
		k.byShape[pod.Shape.Index], r.seen, r.shortlist.size = r, -1, size
		r.planFast(s, pod)
		r.trusting = k.totals == 0
		clear(r.memos)
	}
	if r.used = true; r.volatile {
		s.stirs++
	}
	if !r.cacheable {
		s.spoil()
	}
	return r
}

// vacate returns a new ranking or, over budget, one that has not been used lately.
func (k *rankings) vacate() *ranking {
	if len(k.kept) < k.most {
		k.kept = append(k.kept, k.create())
		return k.kept[len(k.kept)-1]
	}
	for {
		k.hand = (k.hand + 1) % len(k.kept)
		r := k.kept[k.hand]
		if !r.used {
			return r
		}
		r.used = false
	}
}

// catchUp rescores the nodes that have changed, or all if that is less work.
func (x *search) catchUp(r *ranking, pod *Pod) {
	x.sync()
	size := int64(len(x.s.nodes))
	if r.seen < 0 || x.changes-r.seen >= size {
		x.restart(r, pod)
	}
	for r.seen < x.changes {
		from := r.seen % size
		rows := Columns{&x.recent, int(from), int(min(size, from+x.changes-r.seen))}
		totals := x.evaluate(&r.plan, pod, rows)
		if r.seen += int64(len(totals)); len(r.totals) == 0 {
			r.shortlist.admit(totals, rows, x.prints)
			continue
		}
		for i, node := range x.recent.indexes[rows.from:rows.to] {
			r.totals[node] = totals[i]
		}
	}
}

func (x *search) restart(r *ranking, pod *Pod) {
	totals := x.evaluate(&r.plan, pod, x.wholeFleet())
	if r.seen = x.changes; copy(r.totals, totals) == 0 {
		r.shortlist.draft(totals, x)
	}
}

// evaluate returns the total of each row. A row that a later one supersedes may
// come out wrong, as it no longer counts.
func (x *search) evaluate(p *plan, pod *Pod, rows Columns) []float64 {
	x.batch = rows
	nodes := rows.nodes()
	floats, wholes := x.floats[:len(nodes)], x.wholes[:len(nodes)]
	clear(floats)
	vec.Fill(wholes, p.base)
	for _, t := range p.terms {
		sums := floats
		if t.call.Whole {
			sums = wholes
		}
		if t.sweeps {
			t.call.Sweep(p.shape, &x.batch, t.call.factor(), sums)
			continue
		}
		for i, node := range nodes {
			if t.flat {
				sums[i] += t.value
			} else if p.feasible(pod, node) {
				sums[i] += weigh(t.hook, t.call.Score(pod, node), node)
			}
		}
	}
	vec.Add(floats, wholes)
	p.exclude(pod, &x.batch, floats)
	return floats
}

// exclude makes the totals absent of the rows that cannot take the pod now.
func (p *plan) exclude(pod *Pod, rows *Columns, totals []float64) {
	if p.shape.BestEffort {
		vec.Exclude(totals, rows.column(roomView, Pods), noRoom/2)
	} else {
		for r, amount := range p.shape.Requests {
			if amount > 0 {
				vec.Exclude(totals, rows.column(roomView, Resource(r)), float64(amount))
			}
		}
	}
	if p.barred != nil {
		for i, node := range rows.table.indexes[rows.from:rows.to] {
			if p.barred[node] {
				totals[i] = absent
			}
		}
	}
	if len(p.filters) == 0 || p.trusting {
		return
	}
	for i, node := range rows.nodes() {
		if totals[i] != absent && !p.passes(pod, node, false) {
			totals[i] = absent
		}
	}
}
