package sim

func newRecord(w *World) *Record {
	record := &Record{World: w, Jobs: make([]JobRecord, len(w.Jobs))}
	pods := 0
	for j := range w.Jobs {
		record.Jobs[j] = JobRecord{Start: Never, End: Never}
		for r := range w.Jobs[j].Roles {
			pods += int(w.Jobs[j].Roles[r].Replicas)
		}
	}
	record.Stays, record.Ends = make([]Stay, 0, pods), make([]int32, 0, pods)
	return record
}

// Bind starts a pod that is allocated, for good. [Statement.Commit] calls it.
func (s *Session) Bind(pod *Pod) {
	if pod.status != PodAllocated {
		return
	}
	s.move(pod, PodBound)
	pod.setNomination(nil, nil)
	s.prospects.note(pod.node, false)
	pod.stay = int32(len(s.record.Stays))
	stay := Stay{
		Start: s.now, End: Never,
		Job: int32(pod.Job.Index), Role: int32(pod.Role.Index), Pod: int32(pod.Index), Node: int32(pod.node.Index),
	}
	s.record.Stays = append(s.record.Stays, stay)
	job := &s.record.Jobs[pod.Job.Index]
	job.Start = min(job.Start, s.now)
	s.events.push(s.after(pod.Duration()), podFinishes, pod)
	s.progress = true
	if bound := s.options.Observer.Bound; bound != nil {
		bound(pod, stay)
	}
}

func (s *Session) after(wait Time) Time {
	if s.now+wait > 2*maxInstant {
		panic(ErrClockOverflow)
	}
	return s.now + wait
}

func (s *Session) beginGrace(eviction *Eviction) {
	pod := eviction.Victim
	s.touch(pod.Job)
	s.record.Stays[pod.stay].Outcome = eviction.Outcome
	s.loops.evicted(eviction, s.now)
	s.events.push(s.after(s.options.Grace), podDisappears, pod)
	s.progress = true
	s.checkpoint(pod)
}

// checkpoint keeps what a pod had saved when it was interrupted. Until its stay
// ends, the stay's Lost holds minus that.
func (s *Session) checkpoint(pod *Pod) {
	if every := s.options.Checkpoint; every > 0 {
		stay := &s.record.Stays[pod.stay]
		kept := (s.now - stay.Start) / every * every
		pod.saved += kept
		if stay.Lost = -kept; kept > 0 {
			s.loops.headway()
		}
	}
}

func (s *Session) endStay(pod *Pod) *Stay {
	stay := &s.record.Stays[pod.stay]
	stay.End = s.now
	s.prospects.note(pod.node, true)
	s.record.Ends = append(s.record.Ends, pod.stay)
	return stay
}

func (s *Session) finish(pod *Pod) {
	s.endStay(pod)
	s.move(pod, PodSucceeded)
	s.loops.headway()
	if job := pod.Job; job.gone() {
		s.record.Jobs[job.Index].End = s.now
		s.setPhase(job, JobCompleted)
		s.unlink(job)
		s.countJob(job.Queue, -1)
		s.spares.retire(job)
		s.events.finished++
	}
}

// disappear takes an evicted or lost pod off its node and replaces it.
func (s *Session) disappear(pod *Pod) {
	if pod.status == PodRunning {
		s.record.Stays[pod.stay].Outcome = NodeLost
		s.checkpoint(pod)
	}
	stay := s.endStay(pod)
	stay.Lost += stay.End - stay.Start
	s.move(pod, PodAbsent)
	if pod.Job.phase != JobPending {
		s.create(pod)
	}
}

func (s *Session) create(pod *Pod) {
	pod.created = s.now
	s.move(pod, PodPending)
}
