package sim

import "cmp"

// firstOpinion returns the first answer that is not 0.
func firstOpinion[T any](orders []func(a, b T) int, a, b T) int {
	for _, order := range orders {
		if opinion := order(a, b); opinion != 0 {
			return opinion
		}
	}
	return 0
}

// CompareJobs returns a negative number if a goes before b: by the plugins, then
// by submit time and name. It spells out [firstOpinion], which is not inlined.
func (s *Session) CompareJobs(a, b *Job) int {
	for _, order := range s.plugins.jobOrder {
		if opinion := order(a, b); opinion != 0 {
			return opinion
		}
	}
	return cmp.Compare(a.Index, b.Index)
}

// CompareQueues returns a negative number if a goes before b: by the plugins,
// then by name.
func (s *Session) CompareQueues(a, b *Queue) int {
	for _, order := range s.plugins.queueOrder {
		if opinion := order(a, b); opinion != 0 {
			return opinion
		}
	}
	return cmp.Compare(a.Index, b.Index)
}

// comparePods returns a negative number if a goes before b: by the plugins, then
// by index, creation time and name.
func (s *Session) comparePods(a, b *Pod) int {
	if opinion := firstOpinion(s.plugins.podOrder, a, b); opinion != 0 {
		return opinion
	}
	return byAge(a, b)
}

// CompareVictims returns a negative number if a is evicted before b to make room
// for a pod of the evictor's: in reverse order of queue, of job and of pod.
func (s *Session) CompareVictims(a, b *Pod, evictor *Queue) int {
	if a.Job.Queue != b.Job.Queue {
		for _, order := range s.plugins.victimQueueOrder {
			if opinion := order(a.Job.Queue, b.Job.Queue, evictor); opinion != 0 {
				return opinion
			}
		}
		return s.CompareQueues(b.Job.Queue, a.Job.Queue)
	}
	if a.Job != b.Job {
		if opinion := firstOpinion(s.plugins.jobOrder, b.Job, a.Job); opinion != 0 {
			return opinion
		}
	}
	return s.comparePods(b, a)
}
