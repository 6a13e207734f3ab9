package sim

import "slices"

// A cycle is the steps of a scheduling cycle. The last ones may be steady.
type cycle struct {
	steps, steady []func()
	// idleAt is what had happened, at the end of the last cycle whose steady steps
	// ran, if they left nothing behind.
	idleAt happenings
	idle   bool
}

// happenings counts all that could make a steady action do something else.
type happenings struct{ stirs, revision int64 }

func (s *Session) openCycle(actions []Action) *cycle {
	c := &cycle{steps: slices.Clone(s.plugins.beginCycle)}
	for _, action := range actions {
		if step := action.Open(s); action.Steady && s.plugins.foresight.steady {
			c.steady = append(c.steady, step)
		} else {
			c.steps, c.steady = append(append(c.steps, c.steady...), step), nil
		}
	}
	return c
}

func (s *Session) runCycle(c *cycle) {
	s.beginCycle()
	opening := s.chance
	for _, step := range c.steps {
		step()
	}
	// Without enqueue, it is allocate that admits jobs.
	admitting := s.pending > 0 && !s.HasAction("enqueue")
	if before := (happenings{s.stirs, s.revision}); !c.idle || before != c.idleAt || admitting || len(s.tentative) > 0 {
		c.idleAt, c.idle = before, len(s.tentative) == 0
		s.held = s.held[:0] // Steps that are skipped would hold the same again.
		for _, step := range c.steady {
			step()
		}
	}
	if !s.progress {
		// Nothing was bound or evicted, so holding a node has used up no lots.
		s.chance = opening
	}
	s.endCycle()
}

func (s *Session) beginCycle() {
	s.cycle++
	s.progress = false
	if s.options.Exhaustive {
		for job := range s.Jobs() {
			s.touch(job)
		}
	}
	s.updateBooks()
}

// endCycle settles the jobs' phases, and then what the cycle did to their pods.
func (s *Session) endCycle() {
	// Jobs that get new pods stay touched, at the front of the list.
	again := s.touched[:0]
	for _, job := range s.touched {
		job.touched = false
		if !job.gone() && s.settlePhase(job) {
			again = append(again, job)
		}
	}
	clear(s.touched[len(again):])
	s.touched = again[:0]
	for _, job := range again {
		job.fresh = s.cycle + 1
		for i := range job.Pods {
			if pod := &job.Pods[i]; pod.status == PodAbsent {
				s.create(pod)
			}
		}
	}
	for i, pod := range s.tentative {
		if pod.status == PodAllocated || pod.status == PodPipelined {
			s.held = append(s.held, hold{pod, pod.node})
		}
		if pod.status == PodAllocated || pod.status == PodPipelined && pod.Shape.BestEffort {
			s.stirs++ // it counted in its job's phase, as it would not in a skipped cycle
		}
		s.settlePod(pod)
		s.tentative[i] = nil
	}
	s.prospects.evicted, s.eviction.made = s.prospects.evicted[:0], s.eviction.made[:0]
	s.tentative, s.log, s.current = s.tentative[:0], s.log[:0], nil
}

// settlePhase reports whether the job is now owed pods.
func (s *Session) settlePhase(job *Job) bool {
	if phase := job.nextPhase(s.plugins.gangPhase); phase != job.phase {
		s.amend(job)
		s.setPhase(job, phase)
	}
	s.progress = s.progress || job.phase != job.openingPhase
	return job.phase != JobPending && job.Count(PodAbsent) > 0
}

func (s *Session) setPhase(job *Job, phase Phase) {
	if was := job.phase == JobPending; was != (phase == JobPending) {
		if job.Count(PodAbsent) < len(job.Pods) {
			s.stirs++
		}
		if was {
			s.pending--
		} else {
			s.pending++
		}
	}
	job.phase = phase
}

func (s *Session) settlePod(pod *Pod) {
	s.revert(pod)
	switch {
	case pod.status == PodBound:
		s.move(pod, PodRunning)
	case pod.status == PodEvicted:
		s.move(pod, PodReleasing)
		s.prospects.note(pod.node)
	case pod.proposed != nil:
		if pod.proposed != pod.nominated {
			s.stirs++
		}
		pod.setNomination(pod.proposed, nil)
	}
}
