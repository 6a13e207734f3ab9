package sim

import (
	"cmp"
	"slices"
)

// Volcano's plugins add up all jobs when a cycle begins. The books keep the same
// totals by correcting them for the jobs that changed since the last cycle.

// The books in which a job counts. The last is the whole fleet's.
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

// A booking is how a job counts, given what it has and its minimum.
type booking struct{ inqueue, promised bool }

func (b booking) entries(allocated, pending, minimum int64) (entries [bookCount]int64) {
	entries[demandBook], entries[elasticBook] = allocated+pending, max(allocated-minimum, 0)
	if b.promised {
		entries[promisedBook] = max(minimum-allocated, 0)
	}
	if entries[inqueueBook] = entries[promisedBook]; b.inqueue {
		entries[inqueueBook] = minimum
	}
	return entries
}

func (s *Session) book(job *Job) {
	job.everBooked = true
	queue, inqueue := job.Queue, job.phase == JobInqueue
	b := booking{inqueue, inqueue || job.phase == JobRunning && job.placed() >= int(job.minimum)}
	var demandChanged bool
	if job.uniform {
		demandChanged = b.inPods(job)
	} else {
		demandChanged = b.inAmounts(job)
	}
	if demandChanged {
		s.revision++
		queue.revision = s.revision
	}
}

func (b booking) inPods(job *Job) (demandChanged bool) {
	requests := job.Roles[0].Shape.Requests
	for book, pods := range b.entries(int64(job.placed()), int64(job.Count(PodPending)), int64(job.minimum)) {
		if change := pods - int64(job.bookedPods[book]); change != 0 {
			job.bookedPods[book], demandChanged = int32(pods), demandChanged || book == demandBook
			job.Queue.books[book].Add(requests, change)
		}
	}
	return demandChanged
}

func (b booking) inAmounts(job *Job) (demandChanged bool) {
	if job.booked == nil {
		job.booked = make(Vector, bookCount*len(job.allocated))
	}
	for r, allocated := range job.allocated {
		var pending int64
		for i := range job.Roles {
			pending += job.Roles[i].Shape.Requests[r] * int64(job.Roles[i].counts[PodPending])
		}
		was := job.booked[r*bookCount:]
		for book, amount := range b.entries(allocated, pending, job.minResources[r]) {
			if amount != was[book] {
				job.Queue.books[book][r] += amount - was[book]
				was[book], demandChanged = amount, demandChanged || book == demandBook
			}
		}
	}
	return demandChanged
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
