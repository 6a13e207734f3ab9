package sim

// dropWaiting takes away the jobs that arrived in this instant and did not start.
// The record keeps what stopped each.
func (s *Session) dropWaiting() {
	var next *Job
	for job := s.last; job != nil && job.Spec.Submit == s.now; job = next {
		next = job.prev
		if s.record.Jobs[job.Index].Start != Never {
			continue
		}
		blocker, _ := s.Diagnose(job)
		s.record.Jobs[job.Index].Blocker = &blocker
		s.Admit(job) // so that it no longer counts as Pending
		for i := range job.Pods {
			s.move(&job.Pods[i], PodSucceeded)
		}
		s.unlink(job)
		s.countJob(job.Queue, -1)
		s.events.finished++
	}
}
