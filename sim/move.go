package sim

import "slices"

// A footprint is the set of totals in which a pod of some status counts.
type footprint uint8

const (
	onNode    footprint = 1 << iota
	inUsed              // Node.Used
	inShare             // its job's and queue's allocation, and against Node.Free
	inRequest           // Node.Requested
	releasing
)

var footprints = [statusCount]footprint{
	PodAllocated: onNode | inUsed | inShare | inRequest,
	PodPipelined: onNode | inShare | inRequest,
	PodBound:     onNode | inUsed | inShare | inRequest,
	PodRunning:   onNode | inUsed | inShare | inRequest,
	PodEvicted:   onNode | inUsed | releasing,
	PodReleasing: onNode | inUsed | inRequest | releasing,
}

// onNode is what a pod of the status weighs in its node's fingerprint.
func (status Status) onNode() uint64 { return uint64(footprints[status]&onNode) * uint64(status) }

// holds is 1 for a status that is a tentative placement, and otherwise 0.
func (status Status) holds() int32 { return (1<<PodAllocated | 1<<PodPipelined) >> status & 1 }

// move gives a pod a new status and corrects every total for it. No status
// changes in any other way. A pod that comes onto a node has that node set first.
func (s *Session) move(pod *Pod, to Status) {
	switch from := pod.status; {
	case to == PodPipelined, from == PodPipelined, to == PodEvicted, from == PodEvicted && to == PodRunning:
		// The books never see these, nor does a phase unless an eviction is committed.
		s.lines.release(pod.Job)
		if pod.Shape.BestEffort {
			s.touch(pod.Job) // pending, it counted as ready
		}
	case to == PodAllocated, from == PodAllocated && to == PodPending:
		s.touch(pod.Job)
	case from == PodBound:
		s.touchOccupant(pod.Job)
		s.starts++
	case to == PodSucceeded:
		s.touchOccupant(pod.Job)
		s.stir()
	default:
		s.touch(pod.Job)
		s.stir()
	}
	gained, lost := footprints[to]&^footprints[pod.status], footprints[pod.status]&^footprints[to]
	pod.Job.print += pod.id * uint64(int(to)-int(pod.status))
	if pod.node != nil {
		pod.node.occupancy += pod.id * (to.onNode() - pod.status.onNode())
		pod.node.holds += to.holds() - pod.status.holds()
	}
	pod.Job.move(pod, to)
	pod.Role.move(pod, to)
	pod.status = to
	if gained != 0 {
		s.count(pod, gained, 1)
	}
	if lost != 0 {
		s.count(pod, lost, -1)
	}
	switch {
	case gained&inShare != 0:
		notify(s.plugins.placed, pod)
	case lost&inShare != 0:
		notify(s.plugins.removed, pod)
	}
	if lost&onNode != 0 {
		pod.node = nil
	}
}

func notify[T any](hooks []func(T), subject T) {
	for _, hook := range hooks {
		hook(subject)
	}
}

func (s *Session) count(pod *Pod, in footprint, sign int64) {
	node, requests := pod.node, pod.Shape.Requests
	if in&onNode != 0 {
		if sign > 0 {
			node.seat(pod)
		} else {
			node.unseat(pod)
		}
	}
	if node.devices != nil {
		node.devices.count(pod, in, sign)
	}
	width := len(requests)
	if in&inUsed != 0 {
		used, fleet := node.used[:width], s.used[:width]
		for r, amount := range requests {
			used[r] += sign * amount
			fleet[r] += sign * amount
		}
	}
	if in&inShare != 0 {
		free, job, queue := node.free[:width], pod.Job.allocated[:width], pod.Job.Queue.allocated[:width]
		for r, amount := range requests {
			free[r] -= sign * amount
			job[r] += sign * amount
			queue[r] += sign * amount
		}
		s.prospects.donors.reassess(pod.Job.Queue)
	}
	if in&inRequest != 0 {
		node.requested.Add(requests, sign)
		node.assumed[CPU] += sign * pod.Shape.Assumed[CPU]
		node.assumed[Memory] += sign * pod.Shape.Assumed[Memory]
	}
	s.slots.invalidate(node)
	if in&releasing != 0 {
		switch node.releasing += int32(sign); {
		case node.releasing == 0:
			s.releasing = slices.DeleteFunc(s.releasing, func(other *Node) bool { return other == node })
		case node.releasing == 1 && sign > 0:
			s.releasing = append(s.releasing, node)
		}
	}
	mark := uint64(sign) * uint64(in) * pod.id
	node.print += mark
	s.print += mark * uint64(2*node.Index+1)
	s.search.invalidate(node)
}

// touch must be called before a job changes. It takes the job out of line while
// its rank still holds, and has its phase and its books looked at again.
func (s *Session) touch(job *Job) {
	s.lines.release(job)
	s.review(job)
}

// touchOccupant is touch for a change to a pod that is on its node, which puts no job in line.
func (s *Session) touchOccupant(job *Job) {
	if job.listed != [stageCount]int32{} {
		s.lines.release(job)
	}
	s.review(job)
}

func (s *Session) review(job *Job) {
	s.unbook(job)
	if !job.touched {
		job.touched, job.openingPhase = true, job.phase
		s.touched = append(s.touched, job)
	}
}

func (s *Session) unbook(job *Job) {
	if !job.unbooked {
		job.unbooked = true
		s.unbooked = append(s.unbooked, job)
	}
}
