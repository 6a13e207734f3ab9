package sim

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A prospect is the nodes on which a shape would fit if every pod that might be
// offered as a victim were evicted. No other node is worth an attempt. It ignores
// what the current cycle has done tentatively.
type prospect struct {
	prospectKey
	barred []bool
	// fits has a bit for each such node, and yields for those of them that have victims.
	fits, yields []uint64
	count        int
	// seen counts the changes that it has taken in, or is negative if it is new.
	seen int64
}

// A prospectKey is a shape, with a bound on its victims.
type prospectKey struct {
	shape *Shape
	// queue, if set, allows its pods of jobs whose priority is under below.
	queue *Queue
	below int64
	// others, if not empty, has a byte for each queue: whether its pods are allowed.
	others string
}

func (k *prospectKey) allows(victim *Pod) bool {
	job := victim.Job
	if k.others != "" {
		return k.others[job.Queue.Index] != 0 && !victim.Role.Spec.Unpreemptable
	}
	return job.Queue == k.queue && int64(job.Spec.Priority) < k.below && !victim.Role.Spec.Unpreemptable
}

// prospects keeps the prospects of the pods that have tried to evict.
type prospects struct {
	s     *Session
	byKey map[prospectKey]*prospect
	// recent is a ring of the nodes that have changed for good, of which changes
	// counts the entries ever written.
	recent  []*Node
	changes int64
	// evicted has the pods that this cycle has evicted, if only tentatively.
	evicted []*Pod

	others []byte
	room   Vector
}

// prospectBudget bounds the bytes of the prospects that are kept.
const prospectBudget = 32 << 20

func (k *prospects) init(s *Session) {
	if k.s = s; s.evicts {
		k.byKey, k.recent, k.others = map[prospectKey]*prospect{}, make([]*Node, len(s.nodes)), make([]byte, len(s.queues))
	}
}

func (k *prospects) note(node *Node) {
	if len(k.recent) > 0 {
		k.recent[k.changes%int64(len(k.recent))] = node
		k.changes++
	}
}

// bound returns the key of the pod's prospect. For reclaim, it leaves the queues
// in k.others, and reports whether any is allowed.
func (k *prospects) bound(pod *Pod, scope Scope) (key prospectKey, others bool) {
	foresight, job := &k.s.plugins.foresight, pod.Job
	key.shape = pod.Shape
	switch {
	case scope == OtherQueues:
		clear(k.others)
		for _, queue := range k.s.active {
			yields := func(tier []Promises) bool {
				return !slices.ContainsFunc(tier, func(p Promises) bool { return p.ReclaimsFrom != nil && !p.ReclaimsFrom(queue) })
			}
			if queue != job.Queue && !queue.Spec.Unreclaimable && slices.ContainsFunc(foresight.reclaims, yields) {
				k.others[queue.Index], others = 1, true
			}
		}
	case len(foresight.preempts) == 0, scope == OwnJob && job.Count(PodRunning) == 0:
	case scope == OwnQueue && foresight.preemptsLower:
		key.queue, key.below = job.Queue, int64(job.Spec.Priority)
	default:
		key.queue, key.below = job.Queue, math.MaxInt64
	}
	return key, others
}

// of returns the pod's prospect, up to date.
func (k *prospects) of(pod *Pod, scope Scope) *prospect {
	if pod.Role.prospects == nil {
		pod.Role.prospects = new([scopeCount]*prospect)
	}
	key, others := k.bound(pod, scope)
	p := pod.Role.prospects[scope]
	if others && p != nil && p.others == string(k.others) {
		key.others = p.others
	} else if others {
		key.others = string(k.others)
	}
	if p == nil || p.prospectKey != key {
		p = k.find(key, pod)
		pod.Role.prospects[scope] = p
	}
	if p.seen < 0 || k.changes-p.seen > int64(len(k.recent)) {
		for _, node := range k.s.nodes {
			k.update(p, node)
		}
		p.seen = k.changes
	}
	for ; p.seen < k.changes; p.seen++ {
		k.update(p, k.recent[p.seen%int64(len(k.recent))])
	}
	return p
}

func (k *prospects) find(key prospectKey, pod *Pod) *prospect {
	p := k.byKey[key]
	if p == nil {
		words := (len(k.s.nodes) + 63) / 64
		if len(k.byKey)*(16*words+len(key.others)+200) > prospectBudget {
			clear(k.byKey)
		}
		p = &prospect{prospectKey: key, barred: k.s.search.classOf(pod).barred, fits: make([]uint64, words), yields: make([]uint64, words), seen: -1}
		k.byKey[key] = p
	}
	return p
}

func (k *prospects) update(p *prospect, node *Node) {
	if !p.shape.Requests.Fits(node.capacity) {
		return
	}
	var fits, yields bool
	if node.present && (p.barred == nil || !p.barred[node.Index]) {
		k.room = append(k.room[:0], node.free...)
		for _, pod := range node.pods {
			switch pod.status {
			case PodAllocated, PodPipelined:
				k.room.Add(pod.Shape.Requests, 1)
			case PodBound, PodRunning:
				if p.allows(pod) {
					k.room.Add(pod.Shape.Requests, 1)
					yields = true
				}
			case PodEvicted:
				yields = yields || p.allows(pod)
			}
		}
		fits = p.shape.Requests.Fits(k.room)
	}
	word, bit := node.Index/64, uint64(1)<<(node.Index%64)
	p.count -= bits.OnesCount64(p.fits[word] & bit)
	p.fits[word] &^= bit
	p.yields[word] &^= bit
	if fits {
		p.fits[word] |= bit
		p.count++
		if yields {
			p.yields[word] |= bit
		}
	}
}

// promising appends the nodes that are worth an attempt, in the fleet's order.
func (k *prospects) promising(pod *Pod, scope Scope, nodes []*Node) []*Node {
	p := k.of(pod, scope)
	if p.count > 0 {
		set := p.fits
		if scope != OtherQueues && !k.s.Allocatable(pod) {
			// Only an eviction can bring the queue back within its limit.
			set = p.yields
		}
		for word, members := range set {
			for ; members != 0; members &= members - 1 {
				nodes = append(nodes, k.s.nodes[word*64+bits.TrailingZeros64(members)])
			}
		}
	}
	k.evicted = slices.DeleteFunc(k.evicted, func(victim *Pod) bool { return victim.status != PodEvicted })
	for _, victim := range k.evicted {
		if at, found := slices.BinarySearchFunc(nodes, victim.node, byIndex); !found {
			nodes = slices.Insert(nodes, at, victim.node)
		}
	}
	return nodes
}

func byIndex(a, b *Node) int { return a.Index - b.Index }

// EvictionNodes returns the nodes on which to try to make room for the pod, in
// order: best first to preempt, and the fleet's to reclaim. It may leave out nodes
// on which that is sure to fail. The result is valid until the next search.
func (s *Session) EvictionNodes(pod *Pod, scope Scope) []*Node {
	s.current, pod.filtered = pod, s.cycle
	x, nodes := &s.search, s.eviction.nodes[:0]
	if s.options.Exhaustive {
		nodes = append(nodes, s.nodes...)
	} else if nodes = s.prospects.promising(pod, scope, nodes); len(nodes) == 0 {
		return nil
	}
	s.eviction.nodes = nodes

	p := x.planFor(pod)
	p.prepare(pod)
	passes := func(node *Node) bool { return p.passes(pod, node, true) }
	if p.cacheable && s.sampleSize() == 0 {
		// No node's total depends on which others are scored.
		x.nodes = slices.DeleteFunc(append(x.nodes[:0], nodes...), func(node *Node) bool { return !passes(node) })
	} else {
		x.nodes = s.sample(x.nodes[:0], passes)
	}
	if scope != OtherQueues && len(x.nodes) > 1 {
		candidates := x.score(p, pod, x.nodes, nil)
		slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(b.Total, a.Total) })
		for i, c := range candidates {
			x.nodes[i] = c.Node
		}
	}
	if p.cacheable && s.sampleSize() == 0 {
		return x.nodes
	}
	return slices.DeleteFunc(x.nodes, func(node *Node) bool {
		_, promising := slices.BinarySearchFunc(nodes, node, byIndex)
		return !promising
	})
}

func (x *search) planFor(pod *Pod) *plan {
	if x.s.options.Exhaustive {
		return x.plainPlan(pod)
	}
	return &x.rankings.of(x.s, pod).plan
}
