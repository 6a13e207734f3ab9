package sim

// dropWaiting takes away the jobs that arrived in this instant and did not start.
// The record keeps what stopped each.
func (s *Session) dropWaiting() {
	// The plugins answer for the last cycle, so nothing may change until all are diagnosed.
	var waiting []*Job
	for job := s.last; job != nil && job.Spec.Submit == s.now; job = job.prev {
		if s.record.Jobs[job.Index].Start == Never {
			blocker, _ := s.Diagnose(job)
			s.record.Jobs[job.Index].Blocker, waiting = &blocker, append(waiting, job)
		}
	}
	for _, job := range waiting {
		s.Admit(job) // so that it no longer counts as Pending
		for i := range job.Pods {
			s.move(&job.Pods[i], PodSucceeded)
		}
		notify(s.plugins.dropped, job)
		s.unlink(job)
		s.countJob(job.Queue, -1)
		s.events.finished++
	}
}
