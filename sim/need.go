package sim

import "math"

// A need is the least that must be available for an attempt on a job to leave
// any trace. While it is not, the job is skipped. The zero need is always met.
type need struct {
	// total must fit in the room that the plugins give the job's queue.
	total Vector
	// wants must fit on the nodes: each of them or, if either is set, any one.
	wants  []want
	either bool
}

// A want is a number of pods of one shape.
type want struct {
	shape *Shape
	count int64
	// slots is nil until a job with this want has failed, since keeping the
	// count costs something at every placement.
	slots *slotCount
}

// nodesSuffice reports whether the nodes may have room for the need.
func (n *need) nodesSuffice() bool {
	for i := range n.wants {
		w := &n.wants[i]
		if enough := w.slots == nil || w.slots.free >= w.count; enough == n.either {
			return enough
		}
	}
	return !n.either
}

// assess sets the need of a job that waits at a stage.
func (n *need) assess(s *Session, job *Job, stage Stage) {
	clear(n.total)
	n.wants, n.either = n.wants[:0], false
	switch {
	case s.options.Exhaustive:
	case stage == ToAdmit:
		if !job.overdue {
			copy(n.total, job.minResources)
		}
	case s.plugins.foresight.gang && !job.overdue && n.wantMinimum(job):
	default:
		n.wantAnyPod(job)
	}
	n.total[Pods] = 0
}

// wantMinimum wants the pods that a gang lacks, and reports whether it could
// tell which those are.
func (n *need) wantMinimum(job *Job) bool {
	for i := range job.Roles {
		role, lack := &job.Roles[i], 0
		if job.roleMinimums {
			lack = int(role.Spec.MinAvailable) - role.ReadyCount() - role.Count(PodPipelined)
		}
		if role.needingRoom() == job.needingRoom() {
			lack = max(lack, int(job.minimum)-job.ReadyCount()-job.Count(PodPipelined))
		}
		if lack > 0 && role.needingRoom() > 0 {
			n.wants = append(n.wants, want{shape: role.Shape, count: int64(lack)})
			n.total.Add(role.Shape.Requests, int64(lack))
		}
	}
	return len(n.wants) > 0
}

func (n *need) wantAnyPod(job *Job) {
	for r := range n.total {
		n.total[r] = math.MaxInt64
	}
	for i := range job.Roles {
		if role := &job.Roles[i]; role.needingRoom() > 0 {
			n.wants = append(n.wants, want{shape: role.Shape, count: 1})
			for r, amount := range role.Shape.Requests {
				n.total[r] = min(n.total[r], amount)
			}
		}
	}
	n.either = len(n.wants) > 1
}
