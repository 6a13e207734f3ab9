package sim

import (
	"iter"
	"math"
	"math/bits"
	"slices"
)

// A prospect is the nodes on which a shape would fit if every pod that might be
// offered as a victim were evicted. No other node is worth an attempt. It ignores
// what the current cycle has done tentatively.
type prospect struct {
	prospectKey
	// suited has a bit for each node that could hold the shape when empty.
	suited []uint64
	// fits has a bit for each such node, and yields for those of them that have victims.
	fits, yields []uint64
	// print changes whenever either does.
	print uint64
	// readIn is the last recording that read it, and readAt its place there.
	readIn int64
	readAt int
	counts [2]int // of fits and yields
	// seen counts the changes that it has taken in, or is negative if it is new.
	seen int64
}

// nodes returns the set of those that it has, or only of those that have victims. It is
// nil if there are none.
func (p *prospect) nodes(withVictims bool) []uint64 {
	set, count := p.fits, p.counts[0]
	if withVictims {
		set, count = p.yields, p.counts[1]
	}
	if count == 0 {
		return nil
	}
	return set
}

// A prospectKey is a shape, with a bound on its victims.
type prospectKey struct {
	shape *Shape
	// queue, if set, allows its pods of jobs whose priority is under below.
	queue *Queue
	below int64
	// others, if not empty, has a byte for each queue: whether its pods are allowed.
	// It leaves queue out instead.
	others string
}

func (k *prospectKey) allows(victim *Pod) bool {
	kind := victim.victim
	own := k.queue != nil && int(kind.queue) == k.queue.Index
	if k.others != "" {
		return kind.preemptable && !own && k.others[kind.queue] != 0
	}
	return kind.preemptable && own && int64(kind.priority) < k.below
}

type nodeChange struct {
	node  uint32
	frees bool
}

// prospects keeps the prospects of the pods that have tried to evict.
type prospects struct {
	s      *Session
	byKey  map[prospectKey]*prospect
	suited map[*Shape][]uint64
	// recent is a ring of the nodes that have changed for good, of which changes
	// counts the entries ever written.
	recent  []nodeChange
	changes int64
	// evicted has the pods that this cycle has evicted, if only tentatively.
	evicted []*Pod

	donors donors

	lowest int32 // of the jobs' priorities
	room   Vector
}

const (
	// prospectBudget bounds the bytes of the prospects that are kept.
	prospectBudget = 32 << 20
	ringSize       = 1 << 14
)

func (k *prospects) init(s *Session) {
	if k.s = s; s.evicts {
		k.byKey, k.suited = map[prospectKey]*prospect{}, map[*Shape][]uint64{}
		k.recent, k.donors.flags = make([]nodeChange, ringSize), make([]byte, len(s.queues))
		k.room, k.lowest = s.world.Vector(nil), math.MaxInt32
		for i := range s.world.Jobs {
			k.lowest = min(k.lowest, s.world.Jobs[i].Priority)
		}
	}
}

// note records a lasting change to a node. Unless it frees room, it can add the node
// to no prospect.
func (k *prospects) note(node *Node, frees bool) {
	if len(k.recent) > 0 {
		k.recent[k.changes%ringSize] = nodeChange{uint32(node.Index), frees}
		k.changes++
	}
}

func (k *prospects) keyOf(pod *Pod, scope Scope) prospectKey {
	foresight, job := &k.s.plugins.foresight, pod.Job
	switch {
	case scope == OtherQueues:
		key := prospectKey{shape: pod.Shape, others: k.donors.mask}
		if key.others != "" && key.others[job.Queue.Index] != 0 {
			key.queue = job.Queue
		}
		return key
	case scope == nobody, scope == OwnQueue && foresight.preemptsLower && job.Spec.Priority == k.lowest, len(foresight.preempts) == 0,
		scope == OwnJob && (job.Count(PodRunning) == 0 || foresight.preemptsLower && len(job.Roles) == 1):
		return prospectKey{shape: pod.Shape}
	case scope == OwnQueue && foresight.preemptsLower:
		return prospectKey{shape: pod.Shape, queue: job.Queue, below: int64(job.Spec.Priority)}
	default:
		return prospectKey{shape: pod.Shape, queue: job.Queue, below: math.MaxInt64}
	}
}

// of returns the pod's prospect, up to date.
func (k *prospects) of(pod *Pod, scope Scope) *prospect {
	p := k.lookUp(pod, scope)
	k.catchUp(p)
	return p
}

func (k *prospects) lookUp(pod *Pod, scope Scope) *prospect {
	role, job := pod.Role, pod.Job
	if role.prospects == nil {
		role.prospects = new([scopeCount]knownProspect)
	}
	if job.Count(PodBound) > 0 {
		k.s.stir() // its key may be another once they run
	}
	var when int64
	switch scope {
	case OtherQueues:
		k.s.spoil()
		k.donors.refresh(k.s)
		when = k.donors.changes
	case OwnJob:
		when = int64(min(job.Count(PodRunning), 1))
	}
	known := &role.prospects[scope]
	if known.prospect == nil || known.when != when {
		*known = knownProspect{k.find(k.keyOf(pod, scope), pod), when}
	}
	return known.prospect
}

// A knownProspect is a role's for as long as the part of its key that can change does not.
type knownProspect struct {
	*prospect
	when int64
}

func (k *prospects) catchUp(p *prospect) {
	if p.seen != k.changes {
		k.takeIn(p)
	}
}

func (k *prospects) takeIn(p *prospect) {
	if p.seen < 0 || k.changes-p.seen > int64(min(2*len(k.s.nodes), ringSize)) {
		for i := range members(p.suited) {
			k.update(p, k.s.nodes[i])
		}
		p.seen = k.changes
	}
	for ; p.seen < k.changes; p.seen++ {
		change, affected := k.recent[p.seen%ringSize], p.fits
		if change.frees {
			affected = p.suited
		}
		if i := change.node; affected[i/64]>>(i%64)&1 != 0 {
			k.update(p, k.s.nodes[i])
		}
	}
}

func (k *prospects) find(key prospectKey, pod *Pod) *prospect {
	p := k.byKey[key]
	if p == nil {
		words := (len(k.s.nodes) + 63) / 64
		if len(k.byKey)*(24*words+len(key.others)+200) > prospectBudget {
			clear(k.byKey)
			clear(k.suited)
		}
		p = &prospect{prospectKey: key, suited: k.suitedTo(pod), fits: make([]uint64, words), yields: make([]uint64, words), seen: -1}
		k.byKey[key] = p
	}
	return p
}

func (k *prospects) suitedTo(pod *Pod) []uint64 {
	suited := k.suited[pod.Shape]
	if suited == nil {
		suited = make([]uint64, (len(k.s.nodes)+63)/64)
		class := k.s.search.classOf(pod)
		for i, node := range k.s.nodes {
			if pod.Shape.Requests.Fits(node.capacity) && !class.bars(node) {
				suited[i/64] |= 1 << (i % 64)
			}
		}
		k.suited[pod.Shape] = suited
	}
	return suited
}

// assess reports whether the shape would fit on the node once its victims are gone,
// and whether it has any. Tentative placements count only if held is set.
func (k *prospects) assess(p *prospect, node *Node, held bool) (fits, yields bool) {
	if !node.present {
		return false, false
	}
	if p.queue == nil && p.others == "" && (held || node.holds == 0) {
		return p.shape.Requests.Fits(node.free), false
	}
	room := k.room
	copy(room, node.free)
	for _, pod := range node.pods {
		switch pod.status {
		case PodAllocated, PodPipelined:
			if !held {
				room.Add(pod.Shape.Requests, 1)
			}
		case PodBound, PodRunning:
			if p.allows(pod) {
				room.Add(pod.Shape.Requests, 1)
				yields = true
			}
		case PodEvicted:
			yields = yields || p.allows(pod)
		}
	}
	return p.shape.Requests.Fits(room), yields
}

// taken reports whether tentative placements leave no hope of one of a prospect's nodes.
func (k *prospects) taken(p *prospect, node *Node) bool {
	if node.holds == 0 {
		return false
	}
	fits, _ := k.assess(p, node, true)
	return !fits
}

func (k *prospects) update(p *prospect, node *Node) {
	fits, yields := k.assess(p, node, false)
	word, bit := node.Index/64, uint64(1)<<(node.Index%64)
	if fits == (p.fits[word]&bit != 0) && (fits && yields) == (p.yields[word]&bit != 0) {
		return
	}
	p.print++
	for i, set := range [2][]uint64{p.fits, p.yields} {
		p.counts[i] -= bits.OnesCount64(set[word] & bit)
		if set[word] &^= bit; fits && (yields || i == 0) {
			set[word] |= bit
			p.counts[i]++
		}
	}
}

// promising appends the nodes that are worth an attempt, in the fleet's order.
func (k *prospects) promising(pod *Pod, scope Scope, nodes []*Node) []*Node {
	// Only an eviction can bring a queue back within its limit.
	p, overLimit := k.lookUp(pod, scope), scope != OtherQueues && !k.s.Allocatable(pod)
	if !overLimit || p.queue != nil {
		k.catchUp(p)
		nodes = k.appendOpen(nodes, p, overLimit)
	}
	for _, victim := range k.stillEvicted() {
		// Work that is being recorded has read the node, since it began with no pod evicted.
		if at, found := slices.BinarySearchFunc(nodes, victim.node, byIndex); !found && !k.taken(p, victim.node) {
			nodes = slices.Insert(nodes, at, victim.node)
		}
	}
	return nodes
}

// offersAny is false if no node is worth an attempt.
func (k *prospects) offersAny(pod *Pod, scope Scope) bool {
	p := k.of(pod, scope)
	for i := range members(p.nodes(false)) {
		if !k.taken(p, k.s.nodes[i]) {
			return true
		}
	}
	return len(k.stillEvicted()) > 0
}

// appendOpen appends those of a prospect's nodes that are not taken.
func (k *prospects) appendOpen(nodes []*Node, p *prospect, withVictims bool) []*Node {
	k.s.readProspect(p, withVictims)
	for i := range members(p.nodes(withVictims)) {
		if node := k.s.nodes[i]; k.taken(p, node) {
			k.s.readTaken(node)
		} else {
			k.s.readNode(node)
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (k *prospects) stillEvicted() []*Pod {
	if len(k.evicted) > 0 {
		k.evicted = slices.DeleteFunc(k.evicted, func(victim *Pod) bool { return victim.status != PodEvicted })
	}
	return k.evicted
}

// members yields the bits that are set.
func members(set []uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range set {
			for ; word != 0; word &= word - 1 {
				if !yield(at*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func byIndex(a, b *Node) int { return a.Index - b.Index }
