package search

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/class"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/column"
	"github.com/scoria-sim/scoria/sim/world"
)

// Shortcut Rankings. Pods of one shape get the same totals, and a node's total changes only when
// the node does. So a ranking rescores just the rows that its pool's ring has gained since it was
// last used: after one pod is placed and another finishes, two nodes. If the first of the best
// nodes always wins it keeps a shortlist, and otherwise every total.
type ranking struct {
	Plan
	kind      int
	pool      *column.Pool
	shortlist shortlist
	later     laterList
	// totals is absent for a node that cannot take the shape now.
	totals []float64
	// seen counts the changes that it has taken in, once it is scored.
	seen         int64
	scored, used bool
	memos        []memo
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
	byKind class.ByKind[*ranking]
	kept   []*ranking
	most   int
	hand   int // the next to be considered for reuse
	// rare is shortcut RareShapes: it serves one rare shape after another, and so stays in the CPU's cache.
	rare *ranking
	// totals is how many a ranking keeps, which is 0 if a shortlist will do.
	totals int
}

func (x *Search) initRankings() {
	k, nodes := &x.rankings, len(x.c.Nodes)
	if x.options.RandomTies || len(x.bestNode) > 0 || !x.c.Shortcuts.On(shortcut.Shortlists) {
		k.totals = nodes
	}
	bytes := 2048 + 8*k.totals
	if slices.ContainsFunc(x.c.World.Shapes, func(shape *world.Shape) bool { return shape.DistinctNodes }) {
		bytes = 2048 + 8*nodes
	}
	if x.options.Evicts {
		bytes += 16 * nodes
	}
	k.byKind, k.rare, k.most = make([]*ranking, len(x.c.World.Shapes)), &ranking{}, max(rankingBudget/bytes, 1)
}

func (x *Search) rankingOf(pod *cluster.Pod) *ranking {
	r := *x.rankings.byKind.At(x.Kind(pod))
	if r == nil {
		r = x.newRanking(pod)
	}
	r.used = true
	return r
}

func (x *Search) newRanking(pod *cluster.Pod) *ranking {
	k, shortcuts := &x.rankings, x.c.Shortcuts
	// A longer list is slower to read, but less often runs out and rescores the fleet.
	r, size := k.rare, 14+len(x.c.Nodes)/512
	if pod.Shape.Roles <= rareShape && shortcuts.On(shortcut.RareShapes) {
		shortcuts.Hit(shortcut.RareShapes)
		size = min(int(pod.Role.Spec.Replicas), size)
	} else {
		r = k.vacate()
	}
	if r.shape != nil {
		k.byKind[r.kind] = nil
	}
	r.kind, r.later.drafted = x.Kind(pod), false
	k.byKind[r.kind], r.scored, r.shortlist.size = r, false, size
	x.planFast(&r.Plan, pod)
	pool, totals := x.poolFor(pod.Shape), k.totals
	if pod.Shape.DistinctNodes {
		// The nodes of the job's other pods could be the whole of a shortlist.
		pool, totals = x.pools[0], len(x.c.Nodes)
	}
	r.pool, r.totals = pool, slices.Grow(r.totals[:0], totals)[:totals]
	r.lazy = totals == 0 && r.fused && shortcuts.On(shortcut.LazyFilters)
	clear(r.memos)
	return r
}

// vacate returns a new ranking or, over budget, one that has not been used lately.
func (k *rankings) vacate() *ranking {
	if len(k.kept) < k.most {
		k.kept = append(k.kept, &ranking{})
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
func (x *Search) catchUp(r *ranking, pod *cluster.Pod) {
	x.sync()
	p := r.pool
	if !r.scored || !p.HoldsSince(r.seen) {
		x.restart(r, pod)
	}
	for r.seen < p.Changes {
		changed := p.Since(r.seen)
		x.update(r, pod, changed)
		r.seen += int64(changed.To - changed.From)
	}
}

func (x *Search) restart(r *ranking, pod *cluster.Pod) {
	r.seen, r.scored = r.pool.Changes, true
	if r.suited != nil && bitset.Set(r.suited).Len() <= 2+len(x.c.Nodes)/narrowShare && x.c.Shortcuts.On(shortcut.NarrowClasses) {
		x.restartNarrow(r, pod)
		return
	}
	all := r.pool.Whole()
	totals := x.evaluate(&r.Plan, pod, all)
	copy(r.totals, totals)
	if len(r.totals) == 0 {
		r.shortlist.draft(x, totals, all.Indexes())
	}
}

// A class is narrow if at most one node in narrowShare suits it.
const narrowShare = 8

// restartNarrow is shortcut NarrowClasses: if a selector leaves few nodes, it scores only the
// stretches of the fleet that have them.
func (x *Search) restartNarrow(r *ranking, pod *cluster.Pod) {
	const longestGap = 16
	x.c.Shortcuts.Hit(shortcut.NarrowClasses)
	r.shortlist.draft(x, nil, nil)
	for i := range r.totals {
		r.totals[i] = absent
	}
	stretch := x.pools[0].Whole()
	stretch.To = 0
	for i := range bitset.Set(r.suited).All() {
		if i > stretch.To+longestGap {
			x.update(r, pod, stretch)
			stretch.From = i
		}
		stretch.To = i + 1
	}
	x.update(r, pod, stretch)
}

// update scores some rows for a ranking.
func (x *Search) update(r *ranking, pod *cluster.Pod, rows column.Rows) {
	totals := x.evaluate(&r.Plan, pod, rows)
	if len(r.totals) == 0 {
		r.shortlist.admit(x, totals, rows.Indexes())
		return
	}
	for i, node := range rows.Indexes() {
		r.totals[node] = totals[i]
	}
}

// evaluate returns the total of each row, which is absent if it cannot take the pod now.
func (x *Search) evaluate(p *Plan, pod *cluster.Pod, rows column.Rows) []float64 {
	totals := p.program.Run(&rows.Table, rows.From, rows.To, x.totals)
	p.bar(totals, rows.Indexes())
	// A term must not be asked about a node that a filter rejects.
	if len(p.filters) > 0 && p.lazy {
		x.c.Shortcuts.Hit(shortcut.LazyFilters)
	} else if len(p.filters) > 0 {
		for i, node := range rows.Indexes() {
			if totals[i] != absent && !p.passesFilters(pod, x.c.Nodes[node], false) {
				totals[i] = absent
			}
		}
	}
	if !p.fused {
		x.addTerms(p, pod, rows, totals)
	} else if len(p.terms) > 0 {
		x.c.Shortcuts.Hit(shortcut.Formulas)
	}
	return totals
}

// addTerms adds the terms one by one to the totals that are not absent, which are 0.
func (x *Search) addTerms(p *Plan, pod *cluster.Pod, rows column.Rows, totals []float64) {
	wholes := x.wholes[:len(totals)]
	for i := range wholes {
		wholes[i] = p.base
	}
	for _, t := range p.terms {
		sums := totals
		if t.Whole {
			sums = wholes
		}
		swept := x.sweep(t, p.shape, rows)
		for i, node := range rows.Indexes() {
			if totals[i] != absent {
				sums[i] += t.weighted(swept, i, pod, x.c.Nodes[node])
			}
		}
	}
	for i, whole := range wholes {
		totals[i] += whole
	}
}
