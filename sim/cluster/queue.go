package cluster

import "github.com/scoria-sim/scoria/sim/world"

// A Queue is a queue with the totals of its own jobs, not its children's.
type Queue struct {
	Spec *world.QueueSpec
	// Index is the queue's place in [world.World.Queues].
	Index int
	// Parent is nil for the root.
	Parent *Queue

	allocated world.Vector
	totals    [totalCount]world.Vector
	watched
	revision int64
	jobs     int
	none     bool // it is [world.NoQueue]
}

// Jobs returns how many of its jobs have arrived and not finished.
func (q *Queue) Jobs() int { return q.jobs }

// Allocated returns the requests of its pods that are placed and not evicted.
func (q *Queue) Allocated() world.Vector { return q.allocated }

// Demand returns the requests of its running and pending pods when the cycle began.
func (q *Queue) Demand() world.Vector { return q.totals[demandTotal] }

// Revision changes whenever the queue's demand has.
func (q *Queue) Revision() int64 { return q.revision }

// Promised returns what its admitted jobs lacked of their minimum resources
// when the cycle began.
func (q *Queue) Promised() world.Vector { return q.totals[promisedTotal] }

// Elastic returns what its jobs had above their minimum resources when the
// cycle began.
func (q *Queue) Elastic() world.Vector { return q.totals[elasticTotal] }

func newQueues(w *world.World, inqueue world.Vector) []*Queue {
	queues := make([]*Queue, len(w.Queues))
	byName := make(map[string]*Queue, len(queues))
	for i := range queues {
		queues[i] = &Queue{
			Spec: &w.Queues[i], Index: i, none: w.Queues[i].Name == world.NoQueue,
			allocated: w.Vector(nil), totals: [totalCount]world.Vector{w.Vector(nil), w.Vector(nil), w.Vector(nil), inqueue},
		}
		byName[w.Queues[i].Name] = queues[i]
	}
	for _, queue := range queues {
		if queue.Spec.Parent != "" {
			queue.Parent = byName[queue.Spec.Parent]
		}
	}
	return queues
}
