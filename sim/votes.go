package sim

// A refusal is a verdict against, with the plugin that gave it.
type refusal struct {
	Verdict
	plugin string
}

func (s *Session) refusesAdmission(job *Job) (refusal, bool) {
	permitted := -1
	for i := range s.plugins.admit {
		h := &s.plugins.admit[i]
		if permitted >= 0 && h.tier > permitted {
			break
		}
		switch verdict := h.call(job); {
		case verdict.Vote < Abstain:
			return refusal{verdict, h.plugin}, true
		case verdict.Vote > Abstain:
			permitted = h.tier
		}
	}
	return refusal{}, false
}

// Admissible holds the vote on admitting a Pending job.
func (s *Session) Admissible(job *Job) bool {
	_, refused := s.refusesAdmission(job)
	return !refused
}

// Pipelined holds the vote on letting a job that is not ready keep its placements.
func (s *Session) Pipelined(job *Job) bool {
	permitted := -1
	for _, h := range s.plugins.pipelined {
		if permitted >= 0 && h.tier > permitted {
			break
		}
		switch vote := h.call(job); {
		case vote < Abstain:
			return false
		case vote > Abstain:
			permitted = h.tier
		}
	}
	return true
}

func (s *Session) refusesAllocation(pod *Pod) (refusal, bool) {
	s.current = pod
	for i := range s.plugins.allocatable {
		h := &s.plugins.allocatable[i]
		if verdict := h.call(pod); verdict.Vote < Abstain {
			return refusal{verdict, h.plugin}, true
		}
	}
	return refusal{}, false
}

// Allocatable reports whether the pod's queue may have it.
func (s *Session) Allocatable(pod *Pod) bool {
	_, refused := s.refusesAllocation(pod)
	s.readAllocatable(pod, !refused)
	return !refused
}

func (s *Session) findsOverused(queue *Queue) (plugin string, overused bool) {
	for _, h := range s.plugins.overused {
		if h.call(queue) {
			return h.plugin, true
		}
	}
	return "", false
}

// Overused reports whether the queue is to get nothing more in this cycle.
func (s *Session) Overused(queue *Queue) bool {
	_, overused := s.findsOverused(queue)
	return overused
}

func all[T any](hooks []func(T) bool, subject T) bool {
	for _, hook := range hooks {
		if !hook(subject) {
			return false
		}
	}
	return true
}

// Valid reports whether the job may be scheduled at all.
func (s *Session) Valid(job *Job) bool {
	if !s.plugins.foresight.recalls {
		return all(s.plugins.valid, job)
	}
	return s.answersOn(job).valid
}

// Ready reports whether the job's placements may be bound.
func (s *Session) Ready(job *Job) bool {
	if known := &job.answers; s.plugins.foresight.recalls && known.holdsFor(s, job) {
		return known.ready
	}
	return all(s.plugins.ready, job)
}

// answers are what plugins that promise to be local last said of a job.
type answers struct {
	print                  uint64
	fleet                  int64
	valid, ready, starving bool
}

func (a *answers) holdsFor(s *Session, job *Job) bool {
	return a.print == job.print && a.fleet == s.fleetChanges+1
}

func (s *Session) answersOn(job *Job) *answers {
	if !job.answers.holdsFor(s, job) {
		job.answers = answers{job.print, s.fleetChanges + 1, all(s.plugins.valid, job), all(s.plugins.ready, job), s.starving(job)}
	}
	return &job.answers
}

// Starving reports whether the job wants more than it has, and so may evict.
func (s *Session) Starving(job *Job) bool {
	if known := &job.answers; s.plugins.foresight.recalls && known.holdsFor(s, job) {
		return known.starving
	}
	return s.starving(job)
}

func (s *Session) starving(job *Job) bool {
	hooks := s.plugins.starving
	for i := range hooks {
		if hooks[i].tier != hooks[0].tier {
			break
		}
		if !hooks[i].call(job) {
			return false
		}
	}
	return len(hooks) > 0
}

// Preemptive reports whether the pod's queue may reclaim for it.
func (s *Session) Preemptive(pod *Pod) bool {
	s.current = pod
	s.spoil()
	return all(s.plugins.preemptive, pod)
}
