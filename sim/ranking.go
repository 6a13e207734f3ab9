package sim

import (
	"github.com/scoria-sim/scoria/internal/vec"
)

// A ranking is one shape's total on every node, as of some change.
type ranking struct {
	plan
	// totals is absent for a node that cannot take the shape now.
	totals []float64
	// bounds is, for each block of nodes, at least its highest total.
	bounds []float64
	// seen counts the changes that it has taken in, or is negative if it is new.
	seen int64
	used bool
	// memos is for preempt, which scores full nodes too.
	memos []memo
}

const (
	blockSize = 64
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
	hand    int // the next to be considered for reuse
	// rare serves one rare shape after another, and so stays in the CPU's cache.
	rare *ranking
}

func (k *rankings) init(w *World) {
	k.byShape, k.rare = make([]*ranking, len(w.Shapes)), newRanking(len(w.Nodes))
}

func newRanking(nodes int) *ranking {
	return &ranking{totals: make([]float64, nodes), bounds: make([]float64, (nodes+blockSize-1)/blockSize)}
}

func (k *rankings) of(s *Session, pod *Pod) *ranking {
	r := k.byShape[pod.Shape.Index]
	if r == nil {
		if r = k.rare; pod.Shape.roles > rareShape {
			r = k.vacate(len(s.nodes))
		}
		if r.shape != nil {
			k.byShape[r.shape.Index] = nil
		}
		k.byShape[pod.Shape.Index], r.seen = r, -1
		r.planFast(s, pod)
		clear(r.memos)
	}
	if r.used = true; r.volatile {
		s.stirs++
	}
	return r
}

// vacate returns a new ranking or, over budget, one that has not been used lately.
func (k *rankings) vacate(nodes int) *ranking {
	if len(k.kept)*max(nodes, blockSize)*8 < rankingBudget {
		k.kept = append(k.kept, newRanking(nodes))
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

func (r *ranking) block(b int) []float64 {
	return r.totals[b*blockSize : min((b+1)*blockSize, len(r.totals))]
}

// catchUp rescores the nodes that have changed, or all if that is less work.
func (x *search) catchUp(r *ranking, pod *Pod) {
	x.sync()
	size := int64(len(r.totals))
	if r.seen < 0 || x.changes-r.seen > size-size/8 {
		copy(r.totals, x.evaluate(&r.plan, pod, x.wholeFleet()))
		for b := range r.bounds {
			r.bounds[b] = vec.Max(r.block(b))
		}
		r.seen = x.changes
	}
	for r.seen < x.changes {
		from := r.seen % size
		rows := Columns{&x.recent, int(from), int(min(size, from+x.changes-r.seen))}
		r.update(x.recent.indexes[rows.from:rows.to], x.evaluate(&r.plan, pod, rows))
		r.seen += int64(rows.to - rows.from)
	}
}

func (r *ranking) update(nodes []uint32, fresh []float64) {
	totals, bounds := r.totals, r.bounds
	for i, total := range fresh[:len(nodes)] {
		at := nodes[i]
		totals[at] = total
		if total > bounds[at/blockSize] {
			bounds[at/blockSize] = total
		}
	}
}

// evaluate returns the total of each row. A row that a later one supersedes may
// come out wrong, as the later one overwrites it.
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
	if p.barred == nil && len(p.filters) == 0 {
		return
	}
	for i, node := range rows.nodes() {
		if totals[i] != absent && !p.passes(pod, node, false) {
			totals[i] = absent
		}
	}
}
