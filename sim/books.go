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
		if job.phase != JobPending || job.everBooked {
			s.book(job)
		}
		job.unbooked, s.unbooked[i] = false, nil
	}
	s.unbooked = s.unbooked[:0]
}

func (s *Session) book(job *Job) {
	queue := job.Queue
	job.everBooked = true
	inqueue := job.phase == JobInqueue
	promised := inqueue || job.phase == JobRunning && job.placed() >= job.minimum()
	demand := job.allocated
	if job.Count(PodPending) > 0 {
		demand = append(s.scratch[:0], demand...)
		for i := range job.Roles {
			demand.Add(job.Roles[i].Shape.Requests, int64(job.Roles[i].counts[PodPending]))
		}
		s.scratch = demand
	}
	for r, allocated := range job.allocated {
		minimum, was := job.minResources[r], (*[bookCount]int64)(job.booked[r*bookCount:])
		elastic, lack := max(allocated-minimum, 0), int64(0)
		if promised {
			lack = max(minimum-allocated, 0)
		}
		reserved := lack
		if inqueue {
			reserved = minimum
		}
		if rebook(queue.demand, r, &was[demandBook], demand[r]) {
			s.revision++
			queue.revision = s.revision
		}
		rebook(queue.promised, r, &was[promisedBook], lack)
		rebook(queue.elastic, r, &was[elasticBook], elastic)
		rebook(s.inqueue, r, &was[inqueueBook], reserved)
	}
}

// rebook corrects a total for an entry, and reports whether that has changed.
func rebook(total Vector, r int, entry *int64, now int64) bool {
	if *entry == now {
		return false
	}
	total[r] += now - *entry
	*entry = now
	return true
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
