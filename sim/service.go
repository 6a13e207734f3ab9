package sim

import (
	"math"

	"github.com/scoria-sim/scoria/sim/cluster"
)

// What follows tells a policy how far a job has got. Work is in time at speed 1.

// Attained returns how much of its duration a pod has behind it: what checkpoints and
// suspensions have kept, and its work since.
func (s *Session) Attained(pod *Pod) Time {
	switch progress := cluster.ProgressOf(pod); {
	case pod.Status() == PodSucceeded:
		return pod.Duration()
	case !progress.Works:
		return progress.Saved
	case s.pacing != nil:
		return progress.Saved + Time(math.Round(s.pacing.of(pod).doneAt(s.Now())))
	default:
		return progress.Saved + s.Now() - progress.Began
	}
}

// Remaining returns the work that a pod has left, or its even part of what its job shares.
func (s *Session) Remaining(pod *Pod) Time {
	if job := pod.Job; job.Spec.SharesWork {
		return Time(math.Round(s.sharedLeft(job) / float64(len(job.Pods))))
	}
	return max(pod.Duration()-s.Attained(pod), 0)
}

// JobRemaining returns how long the job would still take at speed 1, with all its pods on nodes.
func (s *Session) JobRemaining(job *Job) (longest Time) {
	if job.Spec.SharesWork {
		return s.Remaining(&job.Pods[0])
	}
	for i := range job.Pods {
		longest = max(longest, s.Remaining(&job.Pods[i]))
	}
	return longest
}

// Speed returns the speed at which a pod works, as of the last cycle's end, and from when: a later time while
// it restores its work. The speed is 0 if it does not work.
func (s *Session) Speed(pod *Pod) (speed float64, from Time) {
	switch progress := cluster.ProgressOf(pod); {
	case !progress.Works:
		return 0, Never
	case s.pacing != nil:
		return s.pacing.of(pod).speed, s.pacing.of(pod).since
	default:
		return 1, progress.Began
	}
}

// served sums the stays that have ended. It is brought up to date only when it is read.
type served struct {
	ends  int
	byJob []float64
}

// Service returns the job's attained service: the GPU-seconds for which it has been on nodes,
// whatever work came of them. For a job that asks for no GPU, they are CPU-seconds.
func (s *Session) Service(job *Job) float64 {
	v, record := &s.served, s.record
	if v.byJob == nil {
		v.byJob = make([]float64, len(record.Jobs))
	}
	for ; v.ends < len(record.Ends); v.ends++ {
		stay := &record.Stays[record.Ends[v.ends]]
		v.byJob[stay.Job] += float64(s.unitsOf(int(stay.Job), int(stay.Role)) * float64(stay.End-stay.Start))
	}
	total := v.byJob[job.Index]
	for r := range job.Roles {
		role, held := &job.Roles[r], Time(0)
		for i := range int(role.Spec.Replicas) {
			if stay := s.lastStay(job.PodOf(role, i)); stay != nil && stay.End == Never {
				held += s.Now() - stay.Start
			}
		}
		if held > 0 {
			total += float64(s.unitsOf(job.Index, r) * float64(held))
		}
	}
	return total / float64(Second)
}

// ServiceRate returns by how much [Session.Service] rises in a second, as the job is placed now.
func (s *Session) ServiceRate(job *Job) (rate float64) {
	for r := range job.Roles {
		rate += float64(s.unitsOf(job.Index, r) * float64(job.Roles[r].Placed()))
	}
	return rate
}

func (s *Session) unitsOf(job, role int) float64 {
	w, resource := s.World(), CPU
	if w.Jobs[job].GPUs() > 0 {
		resource, _ = w.Resource(GPU)
	}
	return float64(w.ShapeOf(job, role).Requests[resource]) / float64(Unit(w.Resources[resource]))
}

// FirstStart returns when the job's work first began, or [Never].
func (s *Session) FirstStart(job *Job) Time { return s.record.Jobs[job.Index].Start }

// Released returns when the job came before the scheduler: at its submit time, or later if it waited for other jobs.
func (s *Session) Released(job *Job) Time { return s.record.Released(job.Index) }
