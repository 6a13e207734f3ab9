package waitq

import (
	"math"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/world"
)

// A need is the least that must be available for an attempt on a job to leave
// any trace. While it is not, the job is skipped. The zero need is always met.
type need struct {
	// total must fit in the room that the plugins promise to give the job's queue, which each
	// pass asks for afresh. This is shortcut QueueRoom.
	total world.Vector
	// wants must fit on the nodes: each of them or, if either is set, any one.
	wants  []want
	either bool
}

// A want is a number of pods of one kind.
type want struct {
	kind  int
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

// needOf returns the need of a job that waits at a stage. It is valid until the next call.
func (q *Queue) needOf(job *cluster.Job, stage Stage) *need {
	n := &q.probe
	clear(n.total)
	n.wants, n.either = n.wants[:0], false
	switch {
	case !q.c.Shortcuts.On(shortcut.QueueRoom) && !q.c.Shortcuts.On(shortcut.Slots):
	case stage == ToAdmit:
		if !job.Overdue() {
			copy(n.total, job.MinResources())
		}
	default:
		if q.hooks.Assume.Gang && !job.Overdue() {
			n.wantMinimum(job, q.search)
		}
		if len(n.wants) == 0 {
			n.wantAnyPod(job, q.search)
		}
	}
	n.total[world.Pods] = 0
	return n
}

// wantMinimum wants the pods that a gang lacks, as far as it can tell which those are.
func (n *need) wantMinimum(job *cluster.Job, x *search.Search) {
	for i := range job.Roles {
		role, lack := &job.Roles[i], 0
		if job.RoleMinimums() {
			lack = int(role.Spec.MinAvailable) - role.ReadyCount() - role.Count(cluster.PodPipelined)
		}
		if role.NeedingRoom() == job.NeedingRoom() {
			lack = max(lack, int(job.Spec.MinAvailable)-job.ReadyCount()-job.Count(cluster.PodPipelined))
		}
		if lack > 0 && role.NeedingRoom() > 0 {
			n.wants = append(n.wants, want{kind: x.Kind(job.FirstPod(role)), count: int64(lack)})
			n.total.Add(role.Shape.Requests, int64(lack))
		}
	}
}

func (n *need) wantAnyPod(job *cluster.Job, x *search.Search) {
	n.total.Fill(math.MaxInt64)
	for i := range job.Roles {
		if role := &job.Roles[i]; role.NeedingRoom() > 0 {
			n.wants = append(n.wants, want{kind: x.Kind(job.FirstPod(role)), count: 1})
			for r, amount := range role.Shape.Requests {
				n.total[r] = min(n.total[r], amount)
			}
		}
	}
	n.either = len(n.wants) > 1
}
