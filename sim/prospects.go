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
	print  uint64
	readIn int64 // the last recording that read it
	count  int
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

	// yields and others say which queues might be reclaimed from, unassessed aside.
	yields     []byte
	others     string
	unassessed []*Queue
	revision   int64

	room Vector
}

const (
	// prospectBudget bounds the bytes of the prospects that are kept.
	prospectBudget = 32 << 20
	ringSize       = 1 << 14
)

func (k *prospects) init(s *Session) {
	if k.s = s; s.evicts {
		k.byKey, k.suited = map[prospectKey]*prospect{}, map[*Shape][]uint64{}
		k.recent, k.yields = make([]nodeChange, ringSize), make([]byte, len(s.queues))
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

// reassess notes that a queue's allocation has changed.
func (k *prospects) reassess(queue *Queue) {
	if k.byKey != nil && !queue.unassessed {
		queue.unassessed, k.unassessed = true, append(k.unassessed, queue)
	}
}

// yielding returns a byte for each queue: whether its pods might be reclaimed.
func (k *prospects) yielding() string {
	if k.revision != k.s.revision {
		k.revision = k.s.revision
		for _, queue := range k.s.active {
			k.reassess(queue)
		}
	}
	if len(k.unassessed) == 0 {
		return k.others
	}
	for _, queue := range k.unassessed {
		queue.unassessed, k.yields[queue.Index] = false, 0
		if queue.allocated[Pods] > 0 && !queue.Spec.Unreclaimable && k.s.plugins.foresight.reclaimsFrom(queue) {
			k.yields[queue.Index] = 1
		}
	}
	if k.unassessed = k.unassessed[:0]; k.others != string(k.yields) {
		k.others = string(k.yields)
	}
	return k.others
}

func (k *prospects) keyOf(pod *Pod, scope Scope) prospectKey {
	foresight, job := &k.s.plugins.foresight, pod.Job
	if job.Count(PodBound) > 0 {
		k.s.stirs++ // its key may be another once they run
	}
	switch {
	case scope == OtherQueues:
		key := prospectKey{shape: pod.Shape, others: k.yielding()}
		k.s.readYielding(key.others)
		if key.others != "" && key.others[job.Queue.Index] != 0 {
			key.queue = job.Queue
		}
		return key
	case scope == nobody, len(foresight.preempts) == 0, scope == OwnJob && job.Count(PodRunning) == 0:
		return prospectKey{shape: pod.Shape}
	case scope == OwnQueue && foresight.preemptsLower:
		return prospectKey{shape: pod.Shape, queue: job.Queue, below: int64(job.Spec.Priority)}
	default:
		return prospectKey{shape: pod.Shape, queue: job.Queue, below: math.MaxInt64}
	}
}

// of returns the pod's prospect, up to date.
func (k *prospects) of(pod *Pod, scope Scope) *prospect {
	if pod.Role.prospects == nil {
		pod.Role.prospects = new([scopeCount]*prospect)
	}
	key, p := k.keyOf(pod, scope), pod.Role.prospects[scope]
	if p == nil || p.prospectKey != key {
		p = k.find(key, pod)
		pod.Role.prospects[scope] = p
	}
	k.catchUp(p)
	k.s.readProspect(p)
	return p
}

func (k *prospects) catchUp(p *prospect) {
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

func (k *prospects) update(p *prospect, node *Node) {
	var fits, yields bool
	if node.present {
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
	if fits == (p.fits[word]&bit != 0) && (fits && yields) == (p.yields[word]&bit != 0) {
		return
	}
	p.print++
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
		for i := range members(set) {
			nodes = append(nodes, k.s.nodes[i])
		}
	}
	for _, victim := range k.stillEvicted() {
		if at, found := slices.BinarySearchFunc(nodes, victim.node, byIndex); !found {
			nodes = slices.Insert(nodes, at, victim.node)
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
