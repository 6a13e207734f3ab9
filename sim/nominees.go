package sim

// A nominee is a waiting job with nominated pods. Even a failed attempt to allocate it
// bears on what those may preempt: see [Session.MayPreempt]. If it is plain for which pods
// such an attempt would filter nodes, a pass notes them and leaves the job out.
type nominee struct {
	job   *Job
	queue *Queue
	slots *slotCount
	// An attempt that places fewer pods than lack keeps none.
	lack, pending int64
}

// foreseeable reports whether a job's pods are alike, and the counts of slots and of
// room tell exactly how many can be placed.
func (l *lines) foreseeable(job *Job) bool {
	f := &l.s.plugins.foresight
	return job.slots != nil || f.local && f.rolePodOrder && f.localJobOrder && f.localQueueOrder &&
		len(job.Roles) == 1 && !job.Queue.Spec.Closed && l.s.slots.exactFor(l.s, job.Roles[0].Shape)
}

// addNominee takes the place of filing the job at [ToPlace].
func (l *lines) addNominee(job *Job) {
	if job.slots == nil {
		job.slots = l.s.slots.watch(l.s, &job.Pods[0])
	}
	l.probe.assess(l.s, job, ToPlace)
	n := nominee{job, job.Queue, job.slots, l.probe.wants[0].count, int64(job.needingRoom())}
	l.nominees = append(l.nominees, n)
	job.nomineeAt = int32(len(l.nominees))
}

func (l *lines) removeNominee(job *Job) {
	last := l.nominees[len(l.nominees)-1]
	l.nominees[job.nomineeAt-1], last.job.nomineeAt = last, job.nomineeAt
	l.nominees, job.nomineeAt = l.nominees[:len(l.nominees)-1], 0
}

// A doomed job is a nominee that gets no turn in a pass.
type doomed struct {
	job *Job
	// asked is how many of its pods an attempt would filter nodes for, as of a version.
	asked, version int64
}

// An outlook is what a pass knows of a queue.
type outlook struct {
	// room is what it may be allocated as of a version, which is nothing if it is overused.
	room    Vector
	version int64
	// ahead says whether it goes before the queue of some turn.
	ahead bool
	turn  int64
}

// gatherNominees gives a turn to those that may succeed.
func (p *Pass) gatherNominees() {
	p.s.slots.sync()
	for i := range p.s.lines.nominees {
		if d, fails := p.foresee(&p.s.lines.nominees[i]); !fails {
			p.giveTurn(d.job)
		} else if d.asked > 0 && p.s.noting {
			p.doomed = append(p.doomed, d)
		}
	}
}

func (p *Pass) foresee(n *nominee) (d doomed, fails bool) {
	allowed := p.allowed(n)
	return doomed{n.job, min(allowed, n.slots.free+1), p.version}, min(allowed, n.slots.free) < n.lack
}

func (p *Pass) foreseeAgain(job *Job) (d doomed, fails bool) {
	p.s.slots.sync()
	return p.foresee(&p.s.lines.nominees[job.nomineeAt-1])
}

// fails deals with a job whose turn it is, if it is a nominee that earlier turns have doomed.
func (p *Pass) fails(job *Job) bool {
	if job.nomineeAt == 0 {
		return false
	}
	d, fails := p.foreseeAgain(job)
	if fails {
		p.noteFiltered(d)
	}
	return fails
}

// allowed returns how many of a nominee's pods its queue has room for.
func (p *Pass) allowed(n *nominee) int64 {
	o := &p.outlooks[n.queue.Index]
	if o.version != p.version {
		o.version, o.room = p.version, p.s.allocateRoom(n.queue, o.room)
		if p.s.Overused(n.queue) {
			clear(o.room)
		}
		o.room[Pods] = unlimited
	}
	if o.room[n.slots.scarcest] < n.slots.least {
		return 0
	}
	return n.slots.requests.times(o.room, n.pending)
}

// passOver deals with the doomed jobs whose turn would have come before the next job's,
// or with all that are left if that is nil.
func (p *Pass) passOver(next *Job) {
	p.turn++
	left := p.doomed[:0]
	for _, d := range p.doomed {
		if next != nil && !p.precedes(d.job, next) {
			left = append(left, d)
		} else {
			p.noteFiltered(d)
		}
	}
	p.doomed = left
}

func (p *Pass) precedes(job, next *Job) bool {
	if job.Queue == next.Queue {
		return p.s.CompareJobs(job, next) < 0
	}
	o := &p.outlooks[job.Queue.Index]
	if o.turn != p.turn {
		o.turn, o.ahead = p.turn, p.s.CompareQueues(job.Queue, next.Queue) < 0
	}
	return o.ahead
}

// noteFiltered notes the pods that an attempt would place, and the first for which it
// would find no node.
func (p *Pass) noteFiltered(d doomed) {
	if !p.s.Valid(d.job) {
		return
	}
	if d.version != p.version {
		d, _ = p.foreseeAgain(d.job)
	}
	for i := 0; d.asked > 0; i++ {
		if pod := &d.job.Pods[i]; pod.status == PodPending {
			p.s.filter(pod)
			d.asked--
		}
	}
}
