package sim

import "slices"

// A cycle is the steps of a scheduling cycle. The last ones may be steady, and of
// those, the ones from the first that evicts are kept apart.
type cycle struct {
	steps, steady, evicting []func()
	// steadyAt and evictingAt are how things stood when those steps last ran. If
	// they stand so again, the steps left nothing behind, and would not now.
	steadyAt, evictingAt happenings
}

// happenings counts all that could make a steady action do something else.
type happenings struct {
	stirs, starts, revision int64
	// placed and filtered are fingerprints of what earlier steps of the cycle did.
	placed, filtered uint64
}

func (s *Session) openCycle(actions []Action) *cycle {
	c := &cycle{steps: slices.Clone(s.plugins.beginCycle)}
	steps := make([]func(), len(actions))
	for i, action := range actions {
		steps[i] = s.openStep(action, actions[i+1:]) // which may lower the foresight
	}
	for i, action := range actions {
		switch step, foresight := steps[i], &s.plugins.foresight; {
		case !action.Steady || !foresight.steady:
			c.steps, c.steady, c.evicting = slices.Concat(c.steps, c.steady, c.evicting, []func(){step}), nil, nil
		case len(c.evicting) > 0 || action.Evicts && foresight.recalls:
			c.evicting = append(c.evicting, step)
		default:
			c.steady = append(c.steady, step)
		}
	}
	return c
}

func (s *Session) openStep(action Action, later []Action) func() {
	step, noting := action.Open(s), slices.ContainsFunc(later, func(a Action) bool { return a.Preempts })
	if !s.preempts {
		return step
	}
	return func() {
		s.preempting, s.noting = action.Preempts, noting
		step()
	}
}

func run(steps []func()) {
	for _, step := range steps {
		step()
	}
}

func (s *Session) runCycle(c *cycle) {
	s.beginCycle()
	opening := s.chance
	run(c.steps)
	// Any but the last steps may have placed pods, and without enqueue it is allocate
	// that admits jobs.
	if s.pending > 0 && !s.HasAction("enqueue") {
		s.stirs++
	}
	if now := (happenings{stirs: s.stirs, starts: s.starts, revision: s.revision, filtered: s.filteredPrint}); now != c.steadyAt || len(s.tentative) > 0 {
		if c.steadyAt = now; len(s.tentative) > 0 {
			s.stirs++ // the next cycle may find other pods placed, or none
		}
		s.runSteady(c)
	}
	if !s.progress {
		// Nothing was bound or evicted, so holding a node has used up no lots.
		s.chance = opening
	}
	s.endCycle()
}

func (s *Session) runSteady(c *cycle) {
	run(c.steady)
	// A pod that begins to run matters to the evicting steps only if they met it bound.
	now := happenings{stirs: s.stirs, revision: s.revision, placed: s.print, filtered: s.filteredPrint}
	if len(c.evicting) == 0 || now != c.evictingAt {
		c.evictingAt, s.held, s.heldIn = now, s.held[:0], s.cycle
		run(c.evicting)
	}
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
		s.prospects.note(pod.node, true)
	case pod.proposed != nil:
		s.stirs++
		pod.setNomination(pod.proposed, nil)
	}
}
