package sim

import (
	"cmp"
	"slices"
)

// Volcano's plugins add up all jobs when a cycle begins. The books keep the same
// totals by correcting them for the jobs that changed since the last cycle.

// The books in which a job counts, as offsets into Job.booked.
const (
	demandBook = iota
	promisedBook
	elasticBook
	inqueueBook
	bookCount
)

func (s *Session) updateBooks() {
	for i, job := range s.unbooked {
		s.book(job)
		job.unbooked, s.unbooked[i] = false, nil
	}
	s.unbooked = s.unbooked[:0]
}

func (s *Session) book(job *Job) {
	queue := job.Queue
	inqueue := job.phase == JobInqueue
	promised := inqueue || job.phase == JobRunning && job.placed() >= job.minimum()
	if job.gone() {
		inqueue, promised = false, false
	}
	for r, allocated := range job.allocated {
		var now [bookCount]int64
		now[demandBook] = allocated
		for i := range job.Roles {
			role := &job.Roles[i]
			now[demandBook] += int64(role.counts[PodPending]) * role.Shape.Requests[r]
		}
		now[elasticBook] = max(allocated-job.minResources[r], 0)
		if promised {
			now[promisedBook] = max(job.minResources[r]-allocated, 0)
		}
		now[inqueueBook] = now[promisedBook]
		if inqueue {
			now[inqueueBook] = job.minResources[r]
		}

		was := (*[bookCount]int64)(job.booked[r*bookCount:])
		if now[demandBook] != was[demandBook] {
			queue.demand[r] += now[demandBook] - was[demandBook]
			s.revision++
			queue.revision = s.revision
		}
		queue.promised[r] += now[promisedBook] - was[promisedBook]
		queue.elastic[r] += now[elasticBook] - was[elasticBook]
		s.inqueue[r] += now[inqueueBook] - was[inqueueBook]
		*was = now
	}
}

// countJob notes that a queue has gained or lost a job.
func (s *Session) countJob(queue *Queue, change int) {
	queue.jobs += change
	if queue.jobs > 0 && queue.jobs != change {
		return
	}
	at, active := slices.BinarySearchFunc(s.active, queue, func(a, b *Queue) int { return cmp.Compare(a.Index, b.Index) })
	if active {
		s.active = slices.Delete(s.active, at, at+1)
	} else {
		s.active = slices.Insert(s.active, at, queue)
	}
	s.revision++
}
