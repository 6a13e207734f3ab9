package sim

// A ranking is what is known of one shape's totals, as of some change. If the
// first of the best nodes always wins, that is a shortlist, and otherwise all.
type ranking struct {
	plan
	pool      *pool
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
		size := 14 + len(s.nodes)/512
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
		r.pool, r.trusting = s.search.poolFor(pod.Shape), k.totals == 0
		clear(r.memos)
	}
	if r.used = true; r.volatile {
		s.stir()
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
	p := r.pool
	if r.seen < 0 || p.changes-r.seen >= int64(p.span()) {
		x.restart(r, pod)
	}
	for r.seen < p.changes {
		changed := rows{&p.recent, p.nextRow - int(p.changes-r.seen), p.nextRow}
		if changed.from < 0 {
			changed.from, changed.to = changed.from+p.span(), p.span()
		}
		totals := x.evaluate(&r.plan, pod, changed)
		if r.seen += int64(len(totals)); len(r.totals) == 0 {
			r.shortlist.admit(x, totals, changed.indexes())
			continue
		}
		for i, node := range changed.indexes() {
			r.totals[node] = totals[i]
		}
	}
}

func (x *search) restart(r *ranking, pod *Pod) {
	all := x.wholeOf(r.pool)
	totals := x.evaluate(&r.plan, pod, all)
	if r.seen = r.pool.changes; copy(r.totals, totals) == 0 {
		r.shortlist.draft(x, totals, all.indexes())
	}
}

// evaluate returns the total of each row, which is absent if it cannot take the pod now.
func (x *search) evaluate(p *plan, pod *Pod, rows rows) []float64 {
	totals := p.program.Run(&rows.Table, rows.from, rows.to, x.totals)
	if p.barred != nil {
		for i, node := range rows.indexes() {
			if p.barred[node] {
				totals[i] = absent
			}
		}
	}
	// A term must not be asked about a node that a filter rejects.
	if len(p.filters) > 0 && (!p.trusting || !p.fused) {
		for i, node := range rows.indexes() {
			if totals[i] != absent && !p.passes(pod, x.s.nodes[node], false) {
				totals[i] = absent
			}
		}
	}
	if !p.fused {
		x.addTerms(p, pod, rows, totals)
	}
	return totals
}

// addTerms adds the terms one by one to the totals that are not absent, which are 0.
func (x *search) addTerms(p *plan, pod *Pod, rows rows, totals []float64) {
	wholes := x.wholes[:len(totals)]
	for i := range wholes {
		wholes[i] = p.base
	}
	for _, t := range p.terms {
		sums := totals
		if t.call.Whole {
			sums = wholes
		}
		swept := x.sweep(t, p.shape, rows)
		for i, node := range rows.indexes() {
			if totals[i] != absent {
				sums[i] += t.weighted(swept, i, pod, x.s.nodes[node])
			}
		}
	}
	for i, whole := range wholes {
		totals[i] += whole
	}
}
