package waitq

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// Shortcut Nominees. A job with nominated pods cannot be parked, since even a failed attempt marks
// the pods that it tries: see [cluster.State.MarkTried]. But if its pods are alike, the count of
// slots and its queue's room tell which those would be. With three slots for a gang of eight, an
// attempt would try four pods, so the pass marks four where its turn would be. That is worked out
// again after every turn that changes something.
type nominee struct {
	slots *slotCount
	// An attempt that places fewer pods than lack keeps none.
	lack, pending int64
	valid         bool
}

// foreseeable reports whether the counts tell exactly how many of a job's pods can be placed.
func (q *Queue) foreseeable(e *entry) bool {
	job, a := e.job, &q.hooks.Assume
	if job.Roles[0].Spec.Roleless && (!a.Gang || int(job.Spec.MinAvailable) < len(job.Pods)) {
		return false // an attempt goes on after a pod that finds no node
	}
	return e.slots != nil || q.c.Shortcuts.On(shortcut.Nominees) && a.Local && a.RolePodOrder && a.LocalJobOrder && a.LocalQueueOrder &&
		len(job.Roles) == 1 && !job.Queue.Spec.Closed && q.slots.exactFor(job.Roles[0].Shape)
}

func (q *Queue) fileNominee(e *entry) {
	if e.slots == nil {
		e.slots = q.slots.watch(&e.job.Pods[0], math.MaxInt64) // each pass looks at every nominee
	}
	e.lack, e.pending = q.needOf(e.job, ToPlace).wants[0].count, int64(e.job.NeedingRoom())
	e.valid = q.hooks.Valid(e.job)
	q.setListed(e, nominees, true)
}

func (q *Queue) unwatchNominee(e *entry) {
	q.slots.unwatch(e.slots)
	e.slots = nil
}

// A forecast is how an attempt on a nominee would go, as of some version of a pass.
type forecast struct {
	*entry
	fails bool
	// tries is how many of its pods the attempt would look for a node for.
	tries, version int64
	// only is its queue if no node has room for it, so that no other queue's turn changes the forecast.
	only *cluster.Queue
}

// An outlook is what a pass knows of a queue.
type outlook struct {
	// room is what it may be allocated as of a version, which is nothing if it is overused.
	room    world.Vector
	version int64
	// ahead says whether it goes before the queue of some turn.
	ahead bool
	turn  int64
}

// gatherNominees gives a turn to those that may succeed.
func (p *Pass) gatherNominees() {
	p.q.slots.sync()
	for _, e := range slices.Backward(p.q.lists[nominees]) { // they were filed in reverse
		if f := p.forecast(e); !f.fails {
			p.giveTurn(e)
		} else if f.tries > 0 && p.q.c.TracksTried {
			p.failing = append(p.failing, f)
		}
	}
}

// forecast needs the slots to be in sync.
func (p *Pass) forecast(e *entry) forecast {
	queue := e.job.Queue
	o := &p.outlooks[queue.Index]
	if o.version != p.version {
		o.version = p.version
		p.q.hooks.Assume.RoomToAllocate(queue, o.room)
		if p.overused(queue) {
			clear(o.room)
		}
		o.room[world.Pods] = hook.Unlimited
	}
	var allowed int64 // how many pods the queue has room for, as far as that matters
	if o.room[e.slots.scarcest] >= e.slots.least {
		allowed = e.slots.requests.Times(o.room, min(e.pending, e.slots.free+1))
	}
	f := forecast{entry: e, fails: min(allowed, e.slots.free) < e.lack, tries: allowed, version: p.version}
	if e.slots.free == 0 {
		f.only = queue
	}
	return f
}

// markFailing marks the failing nominees whose turn would have come before the next job's, or
// all that are left if that is nil.
func (p *Pass) markFailing(next *cluster.Job) {
	p.turn++
	for i := len(p.failing) - 1; i >= 0; i-- {
		if f := &p.failing[i]; next == nil || (f.only == nil || f.only == next.Queue) && p.precedes(f.job, next) {
			p.markTried(*f)
			last := len(p.failing) - 1
			*f, p.failing = p.failing[last], p.failing[:last]
		}
	}
}

func (p *Pass) precedes(job, next *cluster.Job) bool {
	if job.Queue == next.Queue {
		return p.q.hooks.CompareJobs(job, next) < 0
	}
	o := &p.outlooks[job.Queue.Index]
	if o.turn != p.turn {
		o.turn, o.ahead = p.turn, p.q.hooks.CompareQueues(job.Queue, next.Queue) < 0
	}
	return o.ahead
}

// markTried marks the pods that an attempt would place, and the first for which it would find no node.
func (p *Pass) markTried(f forecast) {
	p.q.c.Shortcuts.Hit(shortcut.Nominees)
	if !f.valid {
		return
	}
	if f.version != p.version {
		p.q.slots.sync()
		f = p.forecast(f.entry)
	}
	for i := 0; f.tries > 0; i++ {
		if pod := &f.job.Pods[i]; pod.Status() == cluster.PodPending {
			p.q.c.MarkTried(pod)
			f.tries--
		}
	}
}
