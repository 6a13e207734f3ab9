package sim

// A Queue is a queue with the totals of its own jobs, not its children's.
type Queue struct {
	Spec *QueueSpec
	// Index is the queue's place in [World.Queues].
	Index int
	// Parent is nil for the root.
	Parent *Queue

	allocated  Vector
	books      [bookCount]Vector
	unassessed bool // see donors.reassess
	revision   int64
	jobs       int
}

// Allocated returns the requests of its pods that are placed and not evicted.
func (q *Queue) Allocated() Vector { return q.allocated }

// Demand returns the requests of its running and pending pods when the cycle began.
func (q *Queue) Demand() Vector { return q.books[demandBook] }

// Revision changes whenever the queue's demand has.
func (q *Queue) Revision() int64 { return q.revision }

// Promised returns what its admitted jobs lacked of their minimum resources
// when the cycle began.
func (q *Queue) Promised() Vector { return q.books[promisedBook] }

// Elastic returns what its jobs had above their minimum resources when the
// cycle began.
func (q *Queue) Elastic() Vector { return q.books[elasticBook] }

func newQueues(w *World, inqueue Vector) []*Queue {
	queues := make([]*Queue, len(w.Queues))
	byName := make(map[string]*Queue, len(queues))
	for i := range queues {
		queues[i] = &Queue{
			Spec: &w.Queues[i], Index: i,
			allocated: w.Vector(nil), books: [bookCount]Vector{w.Vector(nil), w.Vector(nil), w.Vector(nil), inqueue},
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
