package sim

func (s *Session) runCycle(c *cycle) {
	s.beginCycle()
	opening := s.chance
	s.runSteps(c)
	if !s.progress {
		// Nothing was bound or evicted, so holding a node has used up no lots.
		s.chance = opening
	}
	s.endCycle()
}

func (s *Session) beginCycle() {
	s.cycle++
	s.progress, s.filteredPrint = false, 0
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
		// Had steps been skipped, they would have held the same as before.
		keep(&s.held, hold{pod, pod.node}, s.heldIn == s.cycle && (pod.status == PodAllocated || pod.status == PodPipelined))
		if pod.status == PodAllocated || pod.status == PodPipelined && pod.Shape.BestEffort {
			s.stir() // it counted in its job's phase, as it would not in a skipped cycle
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
		if phase == JobPending || job.phase == JobPending {
			s.lines.release(job)
		}
		s.unbook(job)
		s.setPhase(job, phase)
	}
	if job.phase != job.openingPhase && !s.loops.wavers(job) {
		s.progress = true
	}
	return job.phase != JobPending && job.Count(PodAbsent) > 0
}

func (s *Session) setPhase(job *Job, phase Phase) {
	if was := job.phase == JobPending; was != (phase == JobPending) {
		if job.Count(PodAbsent) < len(job.Pods) {
			s.stir()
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
		s.prospects.note(pod.node, true)
	case pod.proposed != nil:
		s.stir()
		pod.setNomination(pod.proposed, nil)
	}
}
