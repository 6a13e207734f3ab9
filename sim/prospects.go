package sim

import (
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
	// It leaves queue out instead.
	others string
}

func (k *prospectKey) allows(victim *Pod) bool {
	job := victim.Job
	if k.others != "" {
		return k.others[job.Queue.Index] != 0 && job.Queue != k.queue && !victim.Role.Spec.Unpreemptable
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

	// yields and others say which queues might be reclaimed from, unassessed aside.
	yields     []byte
	others     string
	unassessed []*Queue
	revision   int64

	room Vector
}

// prospectBudget bounds the bytes of the prospects that are kept.
const prospectBudget = 32 << 20

func (k *prospects) init(s *Session) {
	if k.s = s; s.evicts {
		k.byKey, k.recent, k.yields = map[prospectKey]*prospect{}, make([]*Node, len(s.nodes)), make([]byte, len(s.queues))
	}
}

func (k *prospects) note(node *Node) {
	if len(k.recent) > 0 {
		k.recent[k.changes%int64(len(k.recent))] = node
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
	switch {
	case scope == OtherQueues:
		key := prospectKey{shape: pod.Shape, others: k.yielding()}
		if key.others != "" && key.others[job.Queue.Index] != 0 {
			key.queue = job.Queue
		}
		return key
	case len(foresight.preempts) == 0, scope == OwnJob && job.Count(PodRunning) == 0:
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
