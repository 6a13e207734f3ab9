package cluster

// Propose has a pod nominated to a node when the cycle ends, unless it is placed again or bound
// before then. Nil withdraws the proposal. [State.Undo] does not.
func (c *State) Propose(pod *Pod, node *Node) {
	c.setNomination(pod, pod.nominated, node)
	if pod.proposed != nil {
		c.moved = append(c.moved, pod)
	}
}

// Nominate sets or, with nil, clears a pod's nomination at once.
func (c *State) Nominate(pod *Pod, node *Node) { c.setNomination(pod, node, nil) }

func (c *State) setNomination(pod *Pod, nominated, proposed *Node) {
	if proposed == nominated {
		proposed = nil
	}
	if nominated == pod.nominated && proposed == pod.proposed {
		return
	}
	c.announceNomination(pod, nominated)
	pod.countNomination(-1)
	pod.nominated, pod.proposed = nominated, proposed
	pod.countNomination(1)
}

func (p *Pod) countNomination(sign int32) {
	if p.nominated != nil {
		p.Job.nominated += sign
		p.Job.fingerprint += uint64(sign) * mix(p.id+uint64(p.nominated.Index))
	}
	if p.proposed != nil {
		p.Job.proposed += sign
		p.Job.fingerprint += uint64(sign) * mix(p.id-uint64(p.proposed.Index)-1)
	}
}

// MarkTried notes that an action has looked for a node for the pod. Like a proposal, the mark
// outlasts an attempt that is undone, so no shortcut may skip an attempt on a nominated pod
// without making it.
func (c *State) MarkTried(pod *Pod) {
	if pod.nominated == nil || !c.TracksTried || c.Tried(pod) {
		return
	}
	job := pod.Job
	if job.triedIn != c.Cycle {
		job.triedIn, job.triedFingerprint = c.Cycle, 0
	}
	job.triedFingerprint += pod.id << 8
	pod.triedIn = c.Cycle
	c.triedFingerprint += pod.id
}

// Tried reports whether this cycle has marked a nominated pod.
func (c *State) Tried(pod *Pod) bool { return pod.triedIn == c.Cycle }

// JobFingerprint is a hash of all that an action can know of a job but its phase: its pods'
// statuses, nominations and marks, and whether it is overdue.
func (c *State) JobFingerprint(job *Job) uint64 {
	if job.triedIn == c.Cycle {
		return job.fingerprint + job.triedFingerprint
	}
	return job.fingerprint
}
